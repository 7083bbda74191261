#include "plan/optimizer/optimizer.h"

#include <algorithm>

#include "expression/literals.h"
#include "plan/builders.h"
#include "plan/optimizer/passes.h"
#include "plan/rewriting.h"

namespace croupier {
namespace {

// Turns the equalities of a join's condition into keys, which are computed below it.
PlanPtr FindJoinKeys(const PlanPtr& plan) {
  if (!plan->As<JoinNode>()) return plan;
  JoinNode join = *plan->As<JoinNode>();
  const IdSet left_columns = IdSetOf(plan->inputs[0]->output);
  ColumnAdder left(plan->inputs[0]);
  ColumnAdder right(plan->inputs[1]);
  TakeIf(join.conditions, [&](const ExprPtr& condition) {
    const std::optional<Equality> equality = SplitEquality(condition, left_columns);
    if (equality)
      join.keys.push_back({left.Add(equality->left).id, right.Add(equality->right).id, equality->null_safe});
    return equality.has_value();
  });
  return MakePlan(std::move(join), {left.Finish(), right.Finish()}, plan->output);
}

bool IgnoresInputOrder(const Plan& plan) {
  if (const auto* sort = plan.As<SortNode>()) return sort->global;
  const auto* aggregate = plan.As<AggregateNode>();
  if (aggregate == nullptr) return plan.As<JoinNode>() != nullptr;
  return std::ranges::none_of(aggregate->calls, [](const AggregateCall& call) {
    const AggregateKind kind = call.function.kind;
    return kind == AggregateKind::kFirst || kind == AggregateKind::kLast ||
           kind == AggregateKind::kCollectList;
  });
}

PlanPtr WithoutSort(const PlanPtr& plan) {
  if (plan->As<SortNode>()) return plan->input();
  const bool keeps_order = plan->As<ProjectNode>() || plan->As<FilterNode>();
  if (!keeps_order || !AllDeterministic(ExpressionsOf(*plan))) return plan;
  return WithInputs(*plan, {WithoutSort(plan->input())});
}

PlanPtr DropNeedlessSorts(const PlanPtr& plan) {
  if (!IgnoresInputOrder(*plan)) return plan;
  std::vector<PlanPtr> inputs;
  for (const PlanPtr& input : plan->inputs) inputs.push_back(WithoutSort(input));
  return WithInputs(*plan, std::move(inputs));
}

// Brings a limit down to the sort that makes it a top-N.
PlanPtr PushLimit(const PlanPtr& plan) {
  if (!plan->As<LimitNode>()) return plan;
  const Plan& project = *plan->input();
  if (!project.As<ProjectNode>() || !AllDeterministic(ExpressionsOf(project))) return plan;
  return WithInputs(project, {PushLimit(MakeOver(project.input(), plan->node))});
}

// The highest rank that `predicate` lets through, if it bounds the column `rank`.
std::optional<int64_t> HighestRank(const Expr& predicate, ColumnId rank) {
  if (!predicate.is_call("=") && !predicate.is_call("<=") && !predicate.is_call("<")) return std::nullopt;
  const Expr& column = *predicate.args()[0];
  const std::optional<int64_t> bound = IntegerValue(*predicate.args()[1]);
  if (!bound || !column.is_column() || column.column() != rank) return std::nullopt;
  return std::max<int64_t>(predicate.is_call("<") ? *bound - 1 : *bound, 1);
}

PlanPtr FindTopNPerGroup(const PlanPtr& plan) {
  const auto* filter = plan->As<FilterNode>();
  if (filter == nullptr || !plan->input()->As<WindowNode>() || !AllDeterministic(filter->predicates))
    return plan;
  WindowNode window = *plan->input()->As<WindowNode>();
  const bool only_ranks = std::ranges::all_of(window.calls, [](const WindowCall& call) {
    const WindowKind kind = call.function.kind;
    return kind == WindowKind::kRowNumber || kind == WindowKind::kRank || kind == WindowKind::kDenseRank;
  });
  if (!only_ranks) return plan;
  for (WindowCall& call : window.calls) {
    for (const ExprPtr& predicate : filter->predicates) {
      window.top_n = HighestRank(*predicate, call.result.id);
      if (!window.top_n) continue;
      std::swap(call, window.calls.front());
      return WithInputs(*plan, {MakePlan(std::move(window), plan->input()->inputs, plan->input()->output)});
    }
  }
  return plan;
}

JoinHint DefaultHint(const Settings& settings) {
  if (settings.join_strategy == "broadcast") return JoinHint::kBroadcast;
  if (settings.join_strategy == "merge") return JoinHint::kMerge;
  if (settings.join_strategy == "shuffle_hash") return JoinHint::kShuffleHash;
  return settings.join_strategy == "shuffle_replicate_nl" ? JoinHint::kReplicateNestedLoop : JoinHint::kNone;
}

PlanPtr AddEstimates(const PlanPtr& root, Estimator& estimator, JoinHint default_hint) {
  return RewriteUp(root, [&](const PlanPtr& node) {
    auto plan = std::make_shared<Plan>(*node);
    if (auto* join = std::get_if<JoinNode>(&plan->node)) {
      join->build_left = plan->inputs[0]->estimate.bytes < plan->inputs[1]->estimate.bytes;
      if (join->left_hint == JoinHint::kNone && join->right_hint == JoinHint::kNone) {
        join->left_hint = join->right_hint = default_hint;
      }
    }
    plan->estimate = estimator.Size(plan);
    return plan;
  });
}

}  // namespace

Result<PlanPtr> Optimize(Job& job, const PlanPtr& plan, const EvalContext& context) {
  PlanPtr result = PruneColumns(RewriteUp(PushFilters(InlineSharedPlans(plan), context), DropNeedlessSorts));
  Estimator estimator;
  ARROW_RETURN_NOT_OK(estimator.ReadStatistics(job, result));
  if (job.settings().reorder_joins) result = ReorderJoins(result, estimator);
  result = PruneColumns(RewriteUp(result, FindJoinKeys));
  result = RewriteUp(RewriteUp(result, PushLimit), FindTopNPerGroup);
  return AddEstimates(result, estimator, DefaultHint(job.settings()));
}

}  // namespace croupier
