// Chooses a join's strategy, and chooses again as the sides' real sizes become known.
#include <fmt/format.h>

#include <algorithm>

#include "base/metrics.h"
#include "runtime/query/broadcast.h"
#include "runtime/query/join_sides.h"

namespace croupier {
namespace {

// A nested loop does far more work than its probe side's size suggests.
constexpr int64_t kNestedLoopPairsPerTask = 100'000'000;

// The hint of the highest priority that this join can follow.
JoinHint UsableHint(const JoinNode& node) {
  const auto usable = [&](JoinHint hint) {
    const bool needs_keys = hint == JoinHint::kMerge || hint == JoinHint::kShuffleHash;
    const bool fits = needs_keys ? !node.keys.empty()
                                 : hint != JoinHint::kReplicateNestedLoop || node.kind == JoinKind::kInner;
    return fits ? hint : JoinHint::kNone;
  };
  return std::min(usable(node.left_hint), usable(node.right_hint));
}

class JoinPlanner {
 public:
  JoinPlanner(Query& query, JoinSides join, JoinHint hint, const Demand& demand)
      : query_(query), join_(std::move(join)), plan_(join_.plan()), hint_(hint), demand_(demand) {}

  Result<Relation> Run() {
    const int build = BuildSide();
    if (hint_ == JoinHint::kReplicateNestedLoop) return Replicate(build);
    ARROW_RETURN_NOT_OK(PlanSide(build));
    const bool may_broadcast = hint_ == JoinHint::kNone || hint_ == JoinHint::kBroadcast;
    if (may_broadcast) {
      ARROW_ASSIGN_OR_RAISE(std::optional<Relation> joined, ConsiderBroadcast(build, SizeKind::kEstimated));
      if (joined) return std::move(*joined);
    }
    if (join_.keys(kLeft).empty()) return Replicate(build);

    // A side whose size is only a guess is shuffled first, in case it turns out small.
    const bool may_switch = may_broadcast && !query_.dry &&
                            ChooseBroadcast(query_.capacity(), {}, {}, SizeKind::kExact, false).broadcasts;
    if (may_switch && !tried_[build] && inputs_[build].rows.stored == nullptr) {
      ARROW_RETURN_NOT_OK(
          ShuffleUnlessClustered(query_, join_, build, inputs_[build], plan_.inputs[1 - build]->estimate));
      if (inputs_[build].exchanged) {
        ARROW_ASSIGN_OR_RAISE(std::optional<Relation> joined, ConsiderBroadcast(build, SizeKind::kExact));
        if (joined) return std::move(*joined);
      }
    }
    ARROW_RETURN_NOT_OK(PlanSide(1 - build));
    if (may_switch && !tried_[1 - build]) {
      // The other side's own stages have run by now, and may have left far less than was expected.
      ARROW_ASSIGN_OR_RAISE(std::optional<Relation> joined,
                            ConsiderBroadcast(1 - build, SizeKind::kEstimated));
      if (joined) return std::move(*joined);
    }
    const SplitJoin method{hint_ == JoinHint::kMerge,
                           hint_ == JoinHint::kShuffleHash ? std::optional(build) : std::nullopt};
    return JoinShuffled(query_, join_, std::move(inputs_), method);
  }

 private:
  bool IsHinted(int side) const {
    const JoinNode& node = *plan_.As<JoinNode>();
    return hint_ != JoinHint::kNone && (side == kLeft ? node.left_hint : node.right_hint) == hint_;
  }

  int BuildSide() const {
    if (IsHinted(kLeft) != IsHinted(kRight) && hint_ != JoinHint::kMerge)
      return IsHinted(kLeft) ? kLeft : kRight;
    return plan_.As<JoinNode>()->build_left ? kLeft : kRight;
  }

  RowsAndBytes SizeOf(int side) const {
    return planned_[side] ? inputs_[side].size() : plan_.inputs[side]->estimate;
  }

  Status PlanSide(int side, Demand demand) {
    if (std::exchange(planned_[side], true)) return Status::OK();
    for (KeyFilter& filter : FiltersForSide(demand_.filters, plan_, side == kLeft))
      demand.filters.push_back(std::move(filter));
    return PlanNode(query_, *plan_.inputs[side], demand).Value(&inputs_[side].rows);
  }
  Status PlanSide(int side) { return PlanSide(side, {.clustered_by = join_.keys(side)}); }

  Relation RowsOf(int side) const {
    const JoinInput& input = inputs_[side];
    return input.exchanged ? input.exchanged->Read(PlanReads(query_.capacity(), input.exchanged->sizes))
                           : input.rows;
  }

  Result<std::optional<Relation>> ConsiderBroadcast(int side, SizeKind kind) {
    const BroadcastChoice choice =
        ChooseBroadcast(query_.capacity(), SizeOf(side), SizeOf(1 - side), kind, IsHinted(side));
    if (!choice.broadcasts) return std::nullopt;
    tried_[side] = true;
    Relation build = RowsOf(side);
    ARROW_ASSIGN_OR_RAISE(const std::optional<Broadcast> broadcast,
                          TryBroadcast(query_, build, *join_.Building(side), choice.most_bytes));
    const std::string subject = fmt::format("the {} side of a join {}", SideName(side), choice.why);
    if (!broadcast) {
      query_.Decide(*build.step, DecisionKind::kBroadcast,
                    subject + ", but it turned out too large and is not broadcast after all");
      return std::nullopt;
    }
    const auto exchange = std::make_shared<Step>(Step{"BroadcastExchange", {build.step}});
    if (!query_.dry) exchange->text += fmt::format(" [{}]", DescribeSize(broadcast->size));
    build = {};
    inputs_[side] = {};

    ARROW_RETURN_NOT_OK(PlanSide(1 - side, {FiltersFrom(*broadcast, side), demand_.clustered_by}));
    Relation rows = RowsOf(1 - side);
    if (join_.keys(side).empty()) {
      ARROW_ASSIGN_OR_RAISE(rows, SpreadForNestedLoop(std::move(rows), broadcast->size.rows));
    }
    query_.Decide(*exchange, DecisionKind::kBroadcast, subject);
    const StepPtr probe = rows.step;
    ApplyBroadcastJoin(rows, plan_.output, join_.Building(side), *broadcast);
    rows.clustering = join_.ClusteringAfter(std::move(rows.clustering), 1 - side);
    rows.Scale(plan_.inputs[1 - side]->estimate, plan_.estimate);
    Finish(rows, join_.keys(side).empty() ? "BroadcastNestedLoopJoin" : "BroadcastHashJoin", side, exchange,
           probe);
    return rows;
  }

  void Finish(Relation& rows, std::string_view strategy, int build_side, const StepPtr& build,
              const StepPtr& probe) const {
    join_.Finish(rows, strategy, build_side == kLeft ? std::array{build, probe} : std::array{probe, build});
    rows.step->text += build_side == kLeft ? ", BuildLeft" : ", BuildRight";
  }

  // What the probe side may leave out, now that the other side's keys are known.
  std::vector<KeyFilter> FiltersFrom(const Broadcast& broadcast, int side) const {
    const std::vector<ColumnId>& keys = join_.keys(1 - side);
    if (query_.dry || !query_.settings().dynamic_pruning || !join_.DropsUnmatched(1 - side)) {
      return {};
    }
    std::vector<KeyFilter> filters = {{.columns = keys, .table = broadcast.table}};
    for (size_t key = 0; key < broadcast.key_bounds.size(); ++key)
      filters.push_back({{keys[key]}, broadcast.key_bounds[key]});
    return filters;
  }

  Result<Relation> SpreadForNestedLoop(Relation probe, int64_t build_rows) const {
    const double pairs = static_cast<double>(probe.size().rows) * static_cast<double>(build_rows);
    const auto tasks =
        static_cast<uint32_t>(std::min<double>(pairs / kNestedLoopPairsPerTask, 2.0 * query_.job.threads()));
    if (!query_.settings().adaptive || probe.fixed_splits || tasks < 2 * probe.num_splits()) return probe;
    ARROW_ASSIGN_OR_RAISE(const Exchanged spread,
                          Exchange(query_, std::move(probe), MakeRoundRobinPartitioner(tasks),
                                   fmt::format("RoundRobinPartitioning({})", tasks)));
    return spread.Read(TaskPerPartition(tasks));
  }

  // Every task reads all of the build side, which may be of any size.
  Result<Relation> Replicate(int side) {
    if (join_.lone(side) != LoneRows::kNone && join_.lone(1 - side) == LoneRows::kNone) side = 1 - side;
    ARROW_RETURN_NOT_OK(PlanSide(side));
    ARROW_ASSIGN_OR_RAISE(Relation build, query_.Store("replicate", std::move(inputs_[side].rows)));
    ARROW_RETURN_NOT_OK(PlanSide(1 - side));
    Relation rows = std::move(inputs_[1 - side].rows);
    if (join_.lone(side) == LoneRows::kNone) {
      ARROW_ASSIGN_OR_RAISE(rows, SpreadForNestedLoop(std::move(rows), build.size().rows));
      rows.MergeTasks();
    } else {
      // Only a task that has seen every probe row knows which build rows are lone.
      rows.MergeSplits({rows.num_splits()});
    }
    const StepPtr probe = rows.step;
    const StepPtr replicated = build.step;
    ApplyReplicatedJoin(rows, std::move(build), join_, side);
    rows.clustering.reset();
    rows.Scale(plan_.inputs[1 - side]->estimate, plan_.estimate);
    Finish(rows, "CartesianProduct", side, replicated, probe);
    return rows;
  }

  Query& query_;
  const JoinSides join_;
  const Plan& plan_;
  const JoinHint hint_;
  const Demand& demand_;
  std::array<JoinInput, 2> inputs_;
  std::array<bool, 2> planned_{};
  std::array<bool, 2> tried_{};  // as a broadcast
};

}  // namespace

Result<Relation> PlanJoin(Query& query, const Plan& plan, const Demand& demand) {
  const JoinHint hint = UsableHint(*plan.As<JoinNode>());
  ARROW_ASSIGN_OR_RAISE(JoinSides join,
                        JoinSides::Of(plan, query.context, hint == JoinHint::kReplicateNestedLoop));
  return JoinPlanner(query, std::move(join), hint, demand).Run();
}

}  // namespace croupier
