#include "report/event_log/link_stages.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace croupier::report {
namespace {

using Kind = Operator::Kind;
using Role = PlanNode::Role;

constexpr size_t kMostNameCharacters = 300;
// Of operators, joins, shuffles or tables. A union of thousands of scans is one stage.
constexpr size_t kMostListed = 32;

template <typename T>
void Append(std::vector<T>& list, T item) {
  if (list.size() < kMostListed) list.push_back(std::move(item));
}

struct QueryFacts {
  const std::unordered_map<int64_t, int64_t>& values;
  const Secrets& secrets;
  // The stage that filled each exchange, by the accumulator of its size.
  std::map<int64_t, int> writers;
};

class StageLinker {
 public:
  StageLinker(const StageToLink& linked, const SparkPlan& plan, const QueryFacts& query)
      : linked_(linked), plan_(plan), query_(query), stage_(*linked.stage), detail_(*stage_.detail) {}

  void AddFragment(int top) {
    if (top < 0) return Visit(0, false);
    const PlanNode& end = plan_[top];
    // A stage that only samples a fragment's keys writes nothing.
    if (end.role == Role::kBroadcast || (end.role == Role::kShuffle && stage_.total.shuffle_write_bytes > 0))
      detail_.exchange = ExchangeOf(end);
    for (const int child : end.children) Visit(child, false);
  }

 private:
  int64_t ValueOf(const PlanNode& node, Metric metric) const {
    const auto found = query_.values.find(node.id_of(metric));
    return found != query_.values.end() ? found->second : 0;
  }

  int64_t HeaviestTasks(const PlanNode& node, Metric metric) const {
    const auto found =
        std::ranges::find(linked_.heaviest_task, node.id_of(metric), &Accumulated::value_type::first);
    return found != linked_.heaviest_task.end() ? found->second : 0;
  }

  std::string Hidden(std::string_view text) const { return query_.secrets.Hide(text, kMostNameCharacters); }
  Keys Hidden(Keys keys) const {
    for (std::string& key : keys) key = Hidden(key);
    return keys;
  }

  void Decide(DecisionKind kind, std::string why) {
    if (std::ranges::find(detail_.decisions, why, &Decision::why) == detail_.decisions.end())
      Append(detail_.decisions, {stage_.id, kind, std::move(why)});
  }

  // The first node under `node` that changes rows or moves them, and that `passes` does not pass over.
  template <typename Passes>
  const PlanNode& Below(const PlanNode& node, Passes passes) const {
    const PlanNode* at = &node;
    while (!at->children.empty() &&
           (at == &node || at->role == Role::kWrapper || at->role == Role::kShuffleRead ||
            at->role == Role::kReuse || passes(*at))) {
      at = &plan_[at->children[0]];
    }
    return *at;
  }
  const PlanNode& Below(const PlanNode& node) const {
    return Below(node, [](const PlanNode&) { return false; });
  }

  FileTotals FilesOf(const PlanNode& node) const {
    return {Hidden(node.table), ValueOf(node, Metric::kFiles), ValueOf(node, Metric::kFileBytes),
            std::max<int64_t>(ValueOf(node, Metric::kDirectories), 1)};
  }

  static Exchange::Origin OriginOf(const PlanNode& shuffle) {
    const std::string& how = shuffle.how;
    if (how == "Single") return Exchange::Origin::kSinglePartition;
    // Spark 3.0 says only whether the number may change, and Spark 2 nothing.
    if (Contains(how, "_NUM") || Contains(how, ", false") ||
        (shuffle.op.keys.empty() && !Contains(how, "REBALANCE")))
      return Exchange::Origin::kRepartitionByNumber;
    return Contains(how, "REPARTITION") ? Exchange::Origin::kRepartitionByKeys : Exchange::Origin::kSetting;
  }

  Exchange ExchangeOf(const PlanNode& node) const {
    Exchange exchange{.is_broadcast = node.role == Role::kBroadcast,
                      .origin = OriginOf(node),
                      .keys = Hidden(node.op.keys),
                      .is_hashed = node.how.starts_with("hash"),
                      .partitions = node.partitions,
                      .bytes = ValueOf(node, Metric::kShuffleBytes),
                      .data_bytes = ValueOf(node, Metric::kDataBytes),
                      .hot_rows = HeaviestTasks(node, Metric::kRowsRead),
                      .hot_bytes = HeaviestTasks(node, Metric::kLocalBytesRead) +
                                   HeaviestTasks(node, Metric::kRemoteBytesRead)};
    if (exchange.bytes == 0) exchange.bytes = exchange.data_bytes;
    if (const auto writer = query_.writers.find(node.id_of(Metric::kDataBytes));
        writer != query_.writers.end())
      exchange.stage = writer->second;
    const PlanNode& source = Below(node, [](const PlanNode& at) { return at.role == Role::kRowByRow; });
    if (source.op.kind == Kind::kScan) exchange.source = FilesOf(source);
    return exchange;
  }

  void AddJoin(const PlanNode& node, bool partitioning_is_reused) {
    if (node.children.size() < 2 || node.op.keys.empty()) return;
    ShuffledJoin join{Hidden(node.op.name),
                      node.how,
                      {{{Hidden(node.op.keys)}, {Hidden(node.right_keys)}}},
                      partitioning_is_reused};
    for (const int side : {0, 1}) {
      const PlanNode start{.children = {node.children[side]}};
      const PlanNode& input = Below(start, [](const PlanNode& at) { return at.op.kind == Kind::kSort; });
      if (input.role == Role::kShuffle) join.sides[side].exchange = ExchangeOf(input);
    }
    Append(detail_.joins, std::move(join));
  }

  void AddScan(const PlanNode& node) {
    FileTotals files = FilesOf(node);
    // Spark 2 counts a scan's files, but not their bytes.
    if (node.id_of(Metric::kFileBytes) < 0) files.bytes = stage_.total.input_bytes;
    if (node.is_pruned)
      Decide(DecisionKind::kPrune, files.table + ": a join's other side chose the directories to read");
    if (node.is_bucketed) Decide(DecisionKind::kSkipShuffle, files.table + " is read by its buckets");
    if (files.files > 0) Append(detail_.read, files);
  }

  void AddAdaptiveRead(const PlanNode& node) {
    const PlanNode& shuffle = Below(node);
    if (Contains(node.how, "coalesced")) {
      detail_.is_coalesced = true;
      Decide(DecisionKind::kCoalesce, fmt::format("{} were small, so neighbours are merged and {} read them",
                                                  FormatCount(shuffle.partitions, "partition"),
                                                  FormatCount(stage_.planned_tasks, "task")));
    }
    if (Contains(node.how, "skewed")) {
      detail_.is_split = true;
      Decide(
          DecisionKind::kSplitSkew,
          fmt::format("{} of the shuffle by {} passed the size from which AQE splits them",
                      FormatCount(std::max<int64_t>(ValueOf(node, Metric::kSplitPartitions), 1), "partition"),
                      Listed(Hidden(shuffle.op.keys))));
    }
  }

  void AddBroadcast(const PlanNode& node) {
    const Exchange broadcast = ExchangeOf(node);
    if (broadcast.stage >= 0 && std::ranges::count(stage_.inputs, broadcast.stage) == 0)
      Append(stage_.inputs, broadcast.stage);
    const PlanNode& input = Below(node);
    if (input.role != Role::kShuffle || !plan_.is_adaptive() || OriginOf(input) != Exchange::Origin::kSetting)
      return;
    Decide(DecisionKind::kBroadcast,
           fmt::format("one side of a join turned out to have only {}, so it is broadcast",
                       FormatSize(ValueOf(input, Metric::kDataBytes))));
  }

  // `is_below_keyed` says that an operator of this stage, above the node, needs its rows partitioned.
  void Visit(int index, bool is_below_keyed) {
    const PlanNode& node = plan_[index];
    if (node.role == Role::kShuffle) Append(detail_.shuffles_read, ExchangeOf(node));
    if (node.role == Role::kBroadcast) AddBroadcast(node);
    if (node.ends_fragment()) return;
    if (node.role == Role::kShuffleRead) AddAdaptiveRead(node);
    if (node.role == Role::kReuse)
      Decide(DecisionKind::kSkipShuffle, "an equal exchange has already run, and is read again");

    const Kind kind = node.op.kind;
    const bool writes_files = kind == Kind::kWrite && node.id_of(Metric::kFiles) >= 0;
    if (writes_files && stage_.total.shuffle_write_bytes == 0) detail_.written = FilesOf(node);
    if (kind == Kind::kScan) AddScan(node);
    if (kind == Kind::kShuffledJoin) AddJoin(node, is_below_keyed);
    if (kind != Kind::kOther && (kind != Kind::kWrite || writes_files))
      Append(detail_.operators, {kind, Hidden(node.op.name), Hidden(node.op.keys)});
    is_below_keyed |= kind == Kind::kShuffledJoin || kind == Kind::kAggregate || kind == Kind::kWindow;
    for (const int child : node.children) Visit(child, is_below_keyed);
  }

  const StageToLink& linked_;
  const SparkPlan& plan_;
  const QueryFacts& query_;
  Stage& stage_;
  StageDetail& detail_;
};

}  // namespace

void LinkStages(std::span<const StageToLink> stages, SparkPlan& last_plan,
                const std::function<SparkPlan&()>& first_plan,
                const std::unordered_map<int64_t, int64_t>& values, const Secrets& secrets) {
  QueryFacts query{values, secrets};
  // Stages come in the order they began, so each finds the writers of what it reads.
  for (const StageToLink& linked : stages) {
    const Accumulated& updated = linked.accumulated.empty() ? linked.heaviest_task : linked.accumulated;
    SparkPlan* plan = &last_plan;
    std::vector<int> fragments = plan->FragmentsOf(updated);
    if (fragments.empty()) {
      plan = &first_plan();
      fragments = plan->FragmentsOf(updated);
    }
    linked.stage->detail->is_adaptive = plan->is_adaptive();
    for (const int top : fragments) {
      if (top >= 0 && (*plan)[top].id_of(Metric::kDataBytes) >= 0)
        query.writers[(*plan)[top].id_of(Metric::kDataBytes)] = linked.stage->id;
      StageLinker(linked, *plan, query).AddFragment(top);
    }
  }
}

}  // namespace croupier::report
