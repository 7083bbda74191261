#include "plan/optimizer/predicates.h"

#include <algorithm>

#include "expression/calls.h"
#include "expression/literals.h"
#include "expression/simplify.h"

namespace croupier {
namespace {

using ExprSet = std::unordered_set<ExprPtr, ExprHash, ExprEqual>;

std::vector<ExprPtr> FactorDisjunction(const ExprPtr& predicate) {
  if (!predicate->is_call("or") || !predicate->deterministic()) return {predicate};
  std::vector<ExprPtr> branches = Disjuncts(predicate);
  std::vector<ExprPtr> common = Conjuncts(branches.front());
  for (const ExprPtr& branch : branches) {
    const std::vector<ExprPtr> parts = Conjuncts(branch);
    const ExprSet present(parts.begin(), parts.end());
    std::erase_if(common, [&](const ExprPtr& part) { return !present.contains(part); });
  }
  if (common.empty()) return {predicate};

  const ExprSet factored(common.begin(), common.end());
  for (ExprPtr& branch : branches) {
    std::vector<ExprPtr> parts = Conjuncts(branch);
    std::erase_if(parts, [&](const ExprPtr& part) { return factored.contains(part); });
    if (parts.empty()) return common;
    branch = AllOf(parts);
  }
  // A factor that can fail may have been guarded by the rest of its branch.
  const std::vector<ExprPtr> unsafe = TakeIf(common, &Expr::may_fail);
  common.push_back(AnyOf(branches));
  Append(unsafe, common);
  return common;
}

// Whether `expr` is null whenever all these columns are.
bool BecomesNull(const Expr& expr, const IdSet& columns) {
  static const std::unordered_set<std::string_view> kNullIfAnyArgumentIs = {
      "=", "!=", "<", "<=", ">", ">=", "+", "-", "*", "/", "%", "not", "cast", "like"};
  if (expr.is_column()) return columns.contains(expr.column());
  if (expr.is_call("in")) return BecomesNull(*expr.args()[0], columns);
  return expr.is_call() && kNullIfAnyArgumentIs.contains(expr.name()) &&
         std::ranges::any_of(expr.args(), [&](const ExprPtr& arg) { return BecomesNull(*arg, columns); });
}

}  // namespace

std::vector<ExprPtr> NormalizePredicates(const std::vector<ExprPtr>& predicates, const EvalContext& context) {
  std::vector<ExprPtr> normalized;
  ExprSet seen;
  for (const ExprPtr& predicate : predicates) {
    for (const ExprPtr& conjunct : Conjuncts(Simplify(predicate, context))) {
      for (const ExprPtr& factor : FactorDisjunction(conjunct)) {
        const bool is_new = seen.insert(factor).second || !factor->deterministic();
        if (is_new && !BoolValue(*factor).value_or(false)) normalized.push_back(factor);
      }
    }
  }
  return normalized;
}

ExprPtr ImpliedPredicate(const ExprPtr& predicate, const IdSet& columns) {
  const bool is_or = predicate->is_call("or");
  if (!is_or && !predicate->is_call("and")) {
    return !predicate->may_fail() && RefersOnlyTo(predicate, columns) ? predicate : nullptr;
  }
  std::vector<ExprPtr> implied;
  for (const ExprPtr& operand : is_or ? Disjuncts(predicate) : Conjuncts(predicate)) {
    if (ExprPtr part = ImpliedPredicate(operand, columns)) {
      implied.push_back(std::move(part));
    } else if (is_or) {
      return nullptr;
    }
  }
  if (implied.empty()) return nullptr;
  return is_or ? AnyOf(implied) : AllOf(implied);
}

bool RejectsNulls(const Expr& predicate, const IdSet& columns) {
  const auto rejects = [&](const ExprPtr& operand) { return RejectsNulls(*operand, columns); };
  if (predicate.is_call("and")) return std::ranges::any_of(predicate.args(), rejects);
  if (predicate.is_call("or")) return std::ranges::all_of(predicate.args(), rejects);
  return BecomesNull(predicate.is_call("isnotnull") ? *predicate.args()[0] : predicate, columns);
}

}  // namespace croupier
