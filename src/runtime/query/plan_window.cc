#include <fmt/format.h>

#include <algorithm>

#include "base/metrics.h"
#include "operators/top_rows.h"
#include "operators/window/window.h"
#include "runtime/key_sampler.h"
#include "runtime/query/hot_window_keys.h"

namespace croupier {
namespace {

// Leaves room for the hot keys' ranges in a single-level shuffle.
constexpr uint32_t kMostPartitionsBesideHotKeys = 512;

class WindowPlanner {
 public:
  WindowPlanner(const Query& query, const Plan& plan, const Relation& input)
      : query_(query), node_(*plan.As<WindowNode>()) {
    auto spec = std::make_shared<WindowSpec>(WindowSpec{
        SchemaOf(input.columns), input.Positions(node_.partition_by), input.SortKeys(node_.order_by)});
    for (const Attribute& column : plan.output) {
      if (PositionOf(input.columns, column.id) >= 0) output_.push_back(column);
    }
    spec->kept = input.Positions(IdsOf(output_));
    std::string calls;
    for (const WindowCall& call : node_.calls) {
      spec->calls.push_back({call.function, input.Positions(call.args)});
      output_.push_back(call.result);
      calls += fmt::format("{}{}({})", calls.empty() ? "" : ", ", NameOf(call.function),
                           ListColumns(input.columns, call.args));
    }
    text_ = fmt::format("Window [{}], [{}], [{}]", calls, ListColumns(input.columns, node_.partition_by),
                        ListOrder(input.columns, node_.order_by));
    spec_ = std::move(spec);
    if (node_.top_n && *node_.top_n <= kMostGroupLimit && !node_.order_by.empty()) {
      limit_ = {spec_->partition_by, spec_->order_by, std::max<int64_t>(*node_.top_n, 1),
                node_.calls[0].function.kind == WindowKind::kDenseRank};
    }
  }

  Result<Relation> Run(Relation rows) const {
    if (IsClusteredBy(query_, rows, node_.partition_by)) {
      ApplyWindow(rows);
    } else {
      if (limit_) {
        rows.MergeTasks();
        ApplyLimit(rows);
        rows.Describe(fmt::format("WindowGroupLimit {}", limit_->limit));
      }
      ARROW_ASSIGN_OR_RAISE(rows, Spread(std::move(rows)));
    }
    rows.Describe(text_);
    return rows;
  }

 private:
  void ApplyLimit(Relation& rows) const {
    rows.ApplyHolding(rows.columns, [limit = *limit_](StreamPtr input, int64_t, const Pipeline& pipeline) {
      return GroupLimitStream(std::move(input), limit, pipeline.memory);
    });
  }

  void ApplyWindow(Relation& rows) const {
    if (limit_) ApplyLimit(rows);
    rows.ApplyHolding(output_, [spec = spec_](StreamPtr input, int64_t, const Pipeline& pipeline) {
      return WindowStream(std::move(input), spec, pipeline.memory, pipeline.task);
    });
  }

  // Hot keys are best known before the shuffle, which a sample can tell if the input is cheap to start twice.
  // Otherwise they show as skewed partitions, and each of those is shuffled again.
  Result<Relation> Spread(Relation input) const {
    const Capacity capacity = query_.capacity();
    const bool is_large = WeightOf(input.size()) > 2 * SkewThreshold(capacity, input.size());
    const bool samples = capacity.isolates_hot_keys() && !query_.dry && !limit_ && is_large &&
                         (input.is_cheap() || input.stored != nullptr);
    const uint32_t partitions = node_.partition_by.empty() ? 1 : InternalPartitions(capacity, input.size());
    return ShuffleAndEvaluate(std::move(input), partitions, samples, true);
  }

  Result<Relation> ShuffleAndEvaluate(Relation input, uint32_t partitions, bool samples,
                                      bool may_repeat) const {
    std::vector<HotWindowKey> hot;
    if (samples) {
      const uint32_t fewer = std::min(partitions, kMostPartitionsBesideHotKeys);
      ARROW_ASSIGN_OR_RAISE(hot, SampleHotKeys(query_, input, *spec_, fewer));
      if (!hot.empty()) partitions = fewer;
    }
    const std::string text = node_.partition_by.empty()
                                 ? "SinglePartition"
                                 : fmt::format("hashpartitioning({}, {})",
                                               ListColumns(input.columns, node_.partition_by), partitions);
    const auto by_key = std::make_shared<KeyPartitioner>(spec_->partition_by, partitions);
    ARROW_ASSIGN_OR_RAISE(
        Exchanged exchanged,
        Exchange(query_, std::move(input), IsolateHotKeys(by_key, hot, *spec_), text, spec_->partition_by));
    exchanged.by_key = by_key;

    std::vector<Relation> parts;
    for (const HotWindowKey& key : hot) {
      ARROW_ASSIGN_OR_RAISE(parts.emplace_back(), EvaluateHotKey(query_, exchanged, key, spec_));
      const std::string subject = node_.partition_by.empty()
                                      ? "a window without PARTITION BY"
                                      : "window key " + DescribeKey(key.key, query_.context.time_zone);
      query_.Decide(
          *exchanged.step, DecisionKind::kSplitSkew,
          fmt::format("{} has about {:.0f}% of the rows, so it is sorted and evaluated in {}", subject,
                      100 * key.share, FormatCount(key.ranges->num_partitions(), "range")));
    }
    exchanged.sizes.resize(partitions);
    ARROW_ASSIGN_OR_RAISE(Relation rows, EvaluateHashed(exchanged, may_repeat));
    if (parts.empty()) return rows;
    parts.insert(parts.begin(), std::move(rows));
    rows = Append(std::move(parts));
    rows.step = exchanged.step;
    return rows;
  }

  std::vector<SkewedPartition> SkewOf(std::vector<RowsAndBytes> sizes) const {
    if (!query_.capacity().isolates_hot_keys() || query_.dry) return {};
    // A lone partition is measured against the tasks that it leaves idle.
    if (sizes.size() == 1 && !FitsOneTask(query_.capacity(), sizes[0])) sizes.resize(3);
    return FindSkew(query_.capacity(), sizes);
  }

  Result<Relation> EvaluateHashed(const Exchanged& exchanged, bool may_repeat) const {
    const auto skewed = may_repeat ? SkewOf(exchanged.sizes) : std::vector<SkewedPartition>();
    const ReadPlan reads = PlanReads(query_.capacity(), exchanged.sizes, skewed);
    std::vector<std::pair<int64_t, Relation>> spread;
    for (const SkewedPartition& partition : skewed) {
      query_.Decide(*exchanged.step, DecisionKind::kSplitSkew,
                    exchanged.WhySkewed(partition, query_) + ", so it is shuffled again");
      ARROW_ASSIGN_OR_RAISE(
          Relation pieces, exchanged.ReadPieces(partition.partition, std::max<int64_t>(partition.pieces, 8)));
      // What is not hot in it is one partition's worth of rows.
      ARROW_ASSIGN_OR_RAISE(Relation again, ShuffleAndEvaluate(std::move(pieces), 1, true, false));
      exchanged.step->notes.insert(exchanged.step->notes.end(), again.step->notes.begin(),
                                   again.step->notes.end());
      spread.emplace_back(SplitOf(reads, partition.partition), std::move(again));
    }
    Relation rows = ReadMerged(query_, exchanged, reads);
    if (spread.empty() && !node_.partition_by.empty()) {
      rows.clustering = Clustering::By(node_.partition_by, Clustering::Hash::kInternal, reads.split_ends);
    }
    ApplyWindow(rows);
    return ReplaceSplits(rows, std::move(spread));
  }

  const Query& query_;
  const WindowNode& node_;
  Attributes output_;
  std::string text_;
  WindowSpecPtr spec_;
  std::optional<GroupLimit> limit_;
};

}  // namespace

Result<Relation> PlanWindow(Query& query, const Plan& plan, const Demand& demand) {
  ARROW_ASSIGN_OR_RAISE(
      Relation input, PlanNode(query, *plan.input(), {demand.filters, plan.As<WindowNode>()->partition_by}));
  const WindowPlanner planner(query, plan, input);
  ARROW_ASSIGN_OR_RAISE(Relation rows, planner.Run(std::move(input)));
  rows.Select(plan.output);
  rows.Scale(plan.input()->estimate, plan.estimate);
  return rows;
}

}  // namespace croupier
