// The nodes that arrange rows: sorts, limits, and the partitioning that a query asks for.
#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <numeric>

#include "base/metrics.h"
#include "operators/row_operators.h"
#include "operators/sort.h"
#include "operators/top_rows.h"
#include "runtime/exchange.h"
#include "runtime/query/exchanges.h"

namespace croupier {
namespace {

// Beyond this the tasks' top rows are too many for one task to finish.
constexpr int64_t kMostTopRows = 1'000'000;

Result<Exchanged> ExchangeByRange(const Query& query, Relation rows, std::span<const OrderKey> order,
                                  uint32_t partitions) {
  PartitionerPtr partitioner = MakeRoundRobinPartitioner(partitions);
  if (!query.dry) {
    SourcePtr source = rows.ToSource();
    const SourcePtr sampled = source;
    ARROW_ASSIGN_OR_RAISE(partitioner, SampleRanges(query.job, source, rows.SortKeys(order), partitions));
    if (source != sampled) {
      const StepPtr step = rows.step;
      rows = Relation::Of(source, rows.columns);
      rows.step = step;
    }
  }
  const std::string text =
      fmt::format("rangepartitioning({}, {})", ListOrder(rows.columns, order), partitioner->num_partitions());
  return Exchange(query, std::move(rows), std::move(partitioner), text);
}

// Splits that are in order among themselves.
Result<Relation> ToRanges(const Query& query, Relation rows, std::span<const OrderKey> order) {
  const Capacity capacity = query.capacity();
  if (rows.num_splits() == 1 && FitsOneTask(capacity, rows.size())) return rows;
  if (rows.stored == nullptr) {
    ARROW_ASSIGN_OR_RAISE(rows, query.Store("keep rows for sorting", std::move(rows)));
  }
  if (!query.dry && FitsOneTask(capacity, rows.size())) {
    query.Decide(*rows.step, DecisionKind::kSkipShuffle,
                 fmt::format("one task sorts {}", DescribeSize(rows.size())));
    rows.MergeSplits({rows.num_splits()});
    return rows;
  }
  const uint32_t partitions = InternalPartitions(capacity, rows.size());
  ARROW_ASSIGN_OR_RAISE(const Exchanged exchanged,
                        ExchangeByRange(query, std::move(rows), order, partitions));
  return ReadMerged(query, exchanged, PlanReads(capacity, exchanged.sizes));
}

// A split need not be read once those before it are known to have enough rows.
class LimitProgress {
 public:
  LimitProgress(int64_t splits, int64_t wanted) : rows_(splits, 0), wanted_(wanted) {}

  void Count(int64_t split, int64_t rows_so_far) {
    const std::scoped_lock lock(mutex_);
    rows_[split] = std::max(rows_[split], rows_so_far);
  }

  bool IsNeeded(int64_t split) {
    const std::scoped_lock lock(mutex_);
    if (split < unneeded_from_ &&
        std::accumulate(rows_.begin(), rows_.begin() + split, int64_t{0}) >= wanted_)
      unneeded_from_ = split;
    return split < unneeded_from_;
  }

 private:
  std::mutex mutex_;
  std::vector<int64_t> rows_;
  const int64_t wanted_;
  int64_t unneeded_from_ = INT64_MAX;
};

void ApplyLocalLimit(Relation& rows, int64_t wanted) {
  rows.MergeTasks();
  rows.stored = nullptr;
  rows.open = [open = std::move(rows.open),
               progress = std::make_shared<LimitProgress>(rows.num_splits(), wanted),
               wanted](int64_t split, const Pipeline& pipeline) -> Result<StreamPtr> {
    if (!progress->IsNeeded(split)) return StreamOf({});
    ARROW_ASSIGN_OR_RAISE(StreamPtr input, open(split, pipeline));
    return MapStream(LimitStream(std::move(input), 0, wanted),
                     [&progress, split, count = int64_t{0}](Batch batch) mutable {
                       progress->Count(split, count += batch.num_rows);
                       return batch;
                     });
  };
}

void ApplyTopRows(Relation& rows, std::span<const OrderKey> order, int64_t wanted) {
  rows.MergeTasks();
  rows.ApplyHolding(rows.columns, [schema = SchemaOf(rows.columns), keys = rows.SortKeys(order), wanted](
                                      StreamPtr input, int64_t, const Pipeline& pipeline) {
    return TopRowsStream(std::move(input), schema, keys, wanted, pipeline.memory, pipeline.task);
  });
}

void CapSizes(Relation& rows, int64_t most_rows) {
  for (RowsAndBytes& size : rows.sizes) {
    if (size.rows > most_rows) size = {most_rows, size.bytes / size.rows * most_rows};
  }
}

// Spark's grouping of neighbours, which takes no notice of sizes.
Relation Coalesce(Relation rows, int64_t partitions) {
  rows.MergeTasks();
  const int64_t count = std::min(partitions, rows.num_splits());
  std::vector<int64_t> ends;
  for (int64_t group = 1; group <= count; ++group) ends.push_back(group * rows.num_splits() / count);
  rows.MergeSplits(ends);
  rows.Describe(fmt::format("Coalesce {}", partitions));
  return rows;
}

Result<Exchanged> ExchangeAsAsked(const Query& query, Relation rows, const RepartitionNode& node,
                                  std::span<const ColumnId> keys) {
  const auto partitions = static_cast<uint32_t>(node.partitions.value_or(UserPartitions(query.settings())));
  if (node.kind == RepartitionNode::Kind::kRange)
    return ExchangeByRange(query, std::move(rows), node.keys, partitions);
  if (!keys.empty())
    return ExchangeByKeys(query, std::move(rows), keys, Clustering::Hash::kSpark, partitions);
  return Exchange(
      query, std::move(rows), MakeRoundRobinPartitioner(partitions),
      partitions == 1 ? "SinglePartition" : fmt::format("RoundRobinPartitioning({})", partitions));
}

Result<Relation> Repartition(const Query& query, Relation input, const RepartitionNode& node) {
  std::vector<ColumnId> keys;
  keys.reserve(node.keys.size());
  for (const OrderKey& key : node.keys) keys.push_back(key.column);
  ARROW_ASSIGN_OR_RAISE(const Exchanged exchanged, ExchangeAsAsked(query, std::move(input), node, keys));

  const bool rebalances = node.kind == RepartitionNode::Kind::kRebalance;
  const auto oversized = rebalances && !query.dry ? FindOversized(query.capacity(), exchanged.sizes)
                                                  : std::vector<SkewedPartition>();
  const ReadPlan reads = node.partitions && !rebalances
                             ? TaskPerPartition(exchanged.sizes.size())
                             : PlanVisibleReads(query.capacity(), exchanged.sizes, oversized);
  Relation rows = ReadMerged(query, exchanged, reads);
  if (!keys.empty() && node.kind != RepartitionNode::Kind::kRange) {
    rows.clustering = Clustering::By(keys, Clustering::Hash::kSpark, reads.split_ends);
  }
  std::vector<std::pair<int64_t, Relation>> pieces;
  for (const SkewedPartition& partition : oversized) {
    query.Decide(*exchanged.step, DecisionKind::kSplitSkew,
                 fmt::format("{}, so it is read in {} pieces", partition.why, partition.pieces));
    ARROW_ASSIGN_OR_RAISE(Relation cut, exchanged.ReadPieces(partition.partition, partition.pieces));
    pieces.emplace_back(SplitOf(reads, partition.partition), std::move(cut));
  }
  return ReplaceSplits(rows, std::move(pieces));
}

}  // namespace

Result<Relation> PlanSort(Query& query, const Plan& plan, const Demand& demand) {
  const SortNode& node = *plan.As<SortNode>();
  ARROW_ASSIGN_OR_RAISE(Relation rows, PlanNode(query, *plan.input(), {demand.filters}));
  const SchemaPtr schema = SchemaOf(rows.columns);
  const std::vector<SortKey> keys = rows.SortKeys(node.keys);
  ARROW_RETURN_NOT_OK(CheckOrderable(*schema, keys));
  if (node.global) {
    ARROW_ASSIGN_OR_RAISE(rows, ToRanges(query, std::move(rows), node.keys));
  } else {
    rows.MergeTasks();
  }
  rows.fixed_splits = !node.global;
  rows.ApplyHolding(rows.columns, [schema, keys](StreamPtr input, int64_t, const Pipeline& pipeline) {
    return SortStream(std::move(input), schema, keys, pipeline.memory, pipeline.task);
  });
  rows.Describe(fmt::format("Sort [{}], {}", ListOrder(rows.columns, node.keys),
                            node.global ? "global" : "within partitions"));
  rows.Select(plan.output);
  return rows;
}

Result<Relation> PlanLimit(Query& query, const Plan& plan) {
  const LimitNode& node = *plan.As<LimitNode>();
  const int64_t limit = std::min(node.limit.value_or(INT64_MAX), INT64_MAX - node.offset);
  const int64_t wanted = node.offset + limit;
  const SortNode* sort = plan.input()->As<SortNode>();
  const bool is_top = sort != nullptr && sort->global && wanted <= kMostTopRows;
  ARROW_ASSIGN_OR_RAISE(Relation rows, PlanNode(query, is_top ? *plan.input()->input() : *plan.input(), {}));
  if (rows.num_splits() > 1) {
    is_top ? ApplyTopRows(rows, sort->keys, wanted) : ApplyLocalLimit(rows, wanted);
    CapSizes(rows, wanted);
    if (node.limit) rows.Describe(fmt::format("{} {}", is_top ? "LocalTopN" : "LocalLimit", wanted));
    ARROW_ASSIGN_OR_RAISE(rows, GatherToOneSplit(query, std::move(rows)));
  }
  if (is_top) ApplyTopRows(rows, sort->keys, wanted);
  rows.Apply(rows.columns, [offset = node.offset, limit](StreamPtr input, int64_t, const Pipeline&) {
    return LimitStream(std::move(input), offset, limit);
  });
  CapSizes(rows, limit);
  std::string text =
      is_top ? fmt::format("TakeOrdered [{}]", ListOrder(rows.columns, sort->keys)) : "GlobalLimit";
  if (node.limit) text += fmt::format(" {}", limit);
  if (node.offset > 0) text += fmt::format(" offset {}", node.offset);
  rows.Describe(std::move(text));
  rows.Select(plan.output);
  return rows;
}

Result<Relation> PlanRepartition(Query& query, const Plan& plan) {
  const RepartitionNode& node = *plan.As<RepartitionNode>();
  if (const int64_t count = node.partitions.value_or(UserPartitions(query.settings()));
      count < 1 || (count > kMaxPartitions && node.kind != RepartitionNode::Kind::kCoalesce)) {
    return Status::Invalid("cannot make ", FormatCount(count, "partition"), "; ask for 1 to ",
                           FormatCount(kMaxPartitions));
  }
  ARROW_ASSIGN_OR_RAISE(Relation rows, PlanNode(query, *plan.input(), {}));
  if (node.kind == RepartitionNode::Kind::kCoalesce) {
    rows = Coalesce(std::move(rows), node.partitions.value_or(1));
  } else {
    ARROW_ASSIGN_OR_RAISE(rows, Repartition(query, std::move(rows), node));
  }
  rows.fixed_splits = true;
  rows.Select(plan.output);
  return rows;
}

}  // namespace croupier
