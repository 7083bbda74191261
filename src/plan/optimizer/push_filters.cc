#include <algorithm>
#include <unordered_map>

#include "columns/spark_types.h"
#include "expression/simplify.h"
#include "plan/builders.h"
#include "plan/optimizer/passes.h"
#include "plan/optimizer/predicates.h"

namespace croupier {
namespace {

using Predicates = std::vector<ExprPtr>;

Predicates TakeOver(const IdSet& columns, Predicates& predicates) {
  return TakeIf(predicates, [&](const ExprPtr& predicate) { return RefersOnlyTo(predicate, columns); });
}

Substitutions DefinitionsOf(const Plan& project) {
  Substitutions definitions;
  for (size_t i = 0; i < project.output.size(); ++i)
    definitions.emplace(project.output[i].id, ExpressionsOf(project)[i]);
  return definitions;
}

// An outer join's unmatched rows need not be made if a filter above drops them all.
JoinKind NarrowedKind(JoinKind kind, const Predicates& above, const IdSet& left, const IdSet& right) {
  if (kind == JoinKind::kSemi || kind == JoinKind::kAnti) return kind;
  const auto allows_nulls = [&](const IdSet& side) {
    return std::ranges::none_of(above,
                                [&](const ExprPtr& predicate) { return RejectsNulls(*predicate, side); });
  };
  const bool keeps_left = (kind == JoinKind::kLeft || kind == JoinKind::kFull) && allows_nulls(right);
  const bool keeps_right = (kind == JoinKind::kRight || kind == JoinKind::kFull) && allows_nulls(left);
  if (keeps_left) return keeps_right ? JoinKind::kFull : JoinKind::kLeft;
  return keeps_right ? JoinKind::kRight : JoinKind::kInner;
}

// One input of a join, and the predicates that go down into it.
struct JoinSide {
  IdSet columns;
  bool takes_filters;     // its columns are never padded with nulls
  bool takes_conditions;  // its rows matter only if they match
  Predicates pushed;

  void Take(Predicates& predicates) {
    Append(TakeOver(columns, predicates), pushed);
    for (const ExprPtr& predicate : predicates) {
      if (ExprPtr implied = ImpliedPredicate(predicate, columns)) pushed.push_back(std::move(implied));
    }
  }

  // With a = b, what is known of the other side's a holds for this side's b.
  Predicates InferredFrom(const JoinSide& other, const Predicates& conditions) const {
    Predicates inferred;
    if (!takes_conditions) return inferred;
    for (const ExprPtr& condition : conditions) {
      const std::optional<Equality> equality = SplitEquality(condition, other.columns);
      if (!equality || !equality->left->is_column() || !equality->right->is_column()) continue;
      // -0.0 equals 0.0, and yet a predicate can tell them apart, also inside an array.
      if (IsFloating(*equality->left->type()) || equality->left->type()->num_fields() > 0) continue;
      const ColumnId known = equality->left->column();
      for (const ExprPtr& predicate : other.pushed) {
        if (predicate->may_fail() || ReferencedColumns(predicate) != std::vector{known}) continue;
        inferred.push_back(Substitute(predicate, {{known, equality->right}}));
      }
    }
    return inferred;
  }
};

class FilterPusher {
 public:
  explicit FilterPusher(const EvalContext& context) : context_(context) {}

  // `plan`, filtered by `above`. REQUIRES: they are deterministic.
  PlanPtr Push(const PlanPtr& plan, Predicates above) {
    if (plan->As<FilterNode>()) return IntoFilter(*plan, above);
    if (plan->As<ProjectNode>()) return IntoProject(*plan, std::move(above));
    if (plan->As<UnionNode>()) return IntoUnion(*plan, above);
    above = NormalizePredicates(above, context_);
    if (plan->As<JoinNode>()) return IntoJoin(*plan, std::move(above));
    if (plan->As<ScanNode>()) {
      ScanNode scan = *plan->As<ScanNode>();
      scan.filters = above;
      return MakeFilter(MakePlan(std::move(scan), {}, plan->output), std::move(above));
    }
    if (plan->inputs.empty()) return MakeFilter(plan, std::move(above));
    if (plan->As<SharedNode>()) {
      PlanPtr& input = shared_[plan->input().get()];
      if (!input) input = Push(plan->input(), {});
      return MakeFilter(WithInputs(*plan, {input}), std::move(above));
    }
    const IdSet columns = ColumnsToFilterFirst(*plan);
    PlanPtr input = Push(plan->input(), columns.empty() ? Predicates() : TakeOver(columns, above));
    return MakeFilter(WithInputs(*plan, {std::move(input)}), std::move(above));
  }

 private:
  // A predicate over just these columns gives the same result below the node as above it.
  static IdSet ColumnsToFilterFirst(const Plan& plan) {
    if (const auto* aggregate = plan.As<AggregateNode>())
      return {aggregate->keys.begin(), aggregate->keys.end()};
    if (const auto* window = plan.As<WindowNode>())
      return {window->partition_by.begin(), window->partition_by.end()};
    return plan.As<LimitNode>() ? IdSet() : IdSetOf(plan.input()->output);
  }

  PlanPtr IntoFilter(const Plan& plan, const Predicates& above) {
    Predicates kept = NormalizePredicates(plan.As<FilterNode>()->predicates, context_);
    // Passing rand() changes which numbers it draws, which only finding a join's keys is worth.
    bool blocked = false;
    Predicates pushed = TakeIf(kept, [&](const ExprPtr& predicate) {
      blocked |= !predicate->deterministic() && !plan.input()->As<JoinNode>();
      return !blocked && predicate->deterministic();
    });
    Append(above, kept.empty() ? pushed : kept);
    return MakeFilter(Push(plan.input(), std::move(pushed)), std::move(kept));
  }

  PlanPtr IntoProject(const Plan& plan, Predicates above) {
    Predicates exprs = plan.As<ProjectNode>()->exprs;
    const bool deterministic = AllDeterministic(exprs);
    const Substitutions definitions = DefinitionsOf(plan);
    bool blocked = !deterministic;
    const Predicates pushed = TakeIf(above, [&](const ExprPtr& predicate) {
      blocked |= !StaysSmall(predicate, definitions);
      return !blocked;
    });
    PlanPtr input = Push(plan.input(), Substitute(pushed, definitions));

    if (input->As<ProjectNode>() && AllDeterministic(ExpressionsOf(*input))) {
      const Substitutions below = DefinitionsOf(*input);
      if (std::ranges::all_of(exprs, [&](const ExprPtr& expr) { return StaysSmall(expr, below); })) {
        exprs = Substitute(std::move(exprs), below);
        input = input->input();
      }
    }
    for (ExprPtr& expr : exprs) expr = Simplify(expr, context_);
    return MakeFilter(MakePlan(ProjectNode{std::move(exprs)}, {std::move(input)}, plan.output),
                      std::move(above));
  }

  PlanPtr IntoUnion(const Plan& plan, const Predicates& above) {
    std::vector<PlanPtr> inputs;
    inputs.reserve(plan.inputs.size());
    for (const PlanPtr& input : plan.inputs) {
      inputs.push_back(Push(input, Substitute(above, ByPosition(plan.output, input->output))));
    }
    return WithInputs(plan, std::move(inputs));
  }

  PlanPtr IntoJoin(const Plan& plan, Predicates above) {
    using enum JoinKind;
    JoinNode join = *plan.As<JoinNode>();
    IdSet left_columns = IdSetOf(plan.inputs[0]->output);
    IdSet right_columns = IdSetOf(plan.inputs[1]->output);
    const JoinKind kind = join.kind = NarrowedKind(join.kind, above, left_columns, right_columns);
    JoinSide left{std::move(left_columns), kind != kRight && kind != kFull,
                  kind == kInner || kind == kRight || kind == kSemi};
    JoinSide right{std::move(right_columns), kind == kInner || kind == kRight,
                   kind != kRight && kind != kFull};

    if (kind == kInner) Append(std::exchange(above, {}), join.conditions);
    join.conditions = NormalizePredicates(join.conditions, context_);
    for (JoinSide* side : {&left, &right}) {
      if (side->takes_conditions) side->Take(join.conditions);
      if (side->takes_filters) side->Take(above);
    }
    const Predicates for_left = left.InferredFrom(right, join.conditions);
    Append(right.InferredFrom(left, join.conditions), right.pushed);
    Append(for_left, left.pushed);

    std::vector<PlanPtr> inputs = {Push(plan.inputs[0], std::move(left.pushed)),
                                   Push(plan.inputs[1], std::move(right.pushed))};
    return MakeFilter(MakePlan(std::move(join), std::move(inputs), plan.output), std::move(above));
  }

  const EvalContext& context_;
  std::unordered_map<const Plan*, PlanPtr> shared_;
};

}  // namespace

PlanPtr PushFilters(const PlanPtr& plan, const EvalContext& context) {
  return FilterPusher(context).Push(plan, {});
}

}  // namespace croupier
