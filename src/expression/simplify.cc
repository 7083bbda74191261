#include "expression/simplify.h"

#include <algorithm>

#include "columns/gather.h"
#include "expression/coercion.h"
#include "expression/function.h"

namespace croupier {
namespace {

// Larger constants are left to the tasks, which know their memory.
constexpr int64_t kMaxFoldedBytes = 1 << 20;

struct Comparison {
  std::string_view name;
  std::string_view mirrored;
  std::string_view negated;
};
constexpr Comparison kComparisons[] = {{"=", "=", "!="},  {"!=", "!=", "="}, {"<", ">", ">="},
                                       {"<=", ">=", ">"}, {">", "<", "<="},  {">=", "<=", "<"},
                                       {"<=>", "<=>", ""}};

const Comparison* ComparisonOf(const Expr& expr) {
  const auto* found =
      std::ranges::find_if(kComparisons, [&](const Comparison& c) { return expr.is_call(c.name); });
  return found == std::end(kComparisons) ? nullptr : found;
}

ExprPtr Predicate(std::string_view name, Args args) {
  return ApplyUnchecked(name, std::move(args), arrow::boolean());
}

class Simplifier {
 public:
  explicit Simplifier(const EvalContext& context) : context_(context) {}

  ExprPtr Visit(const ExprPtr& expr) {
    if (!expr->is_call()) return expr;
    Args args = expr->args();
    for (ExprPtr& arg : args) arg = Visit(arg);
    const ExprPtr rebuilt = args == expr->args() ? expr : expr->WithArgs(std::move(args));
    return Reduce(rebuilt);
  }

 private:
  // REQUIRES: the arguments are simplified.
  ExprPtr Reduce(const ExprPtr& expr) {
    const Args& args = expr->args();
    if (ExprPtr literal = Fold(expr)) return literal;
    if (!expr->function().has(kSeesNulls) &&
        std::ranges::any_of(args, [](auto& arg) { return IsNullLiteral(*arg); })) {
      return NullLiteral(expr->type());
    }
    if (expr->is_call("and") || expr->is_call("or")) return ReduceConnective(expr);
    if (expr->is_call("not")) return Negate(args[0]);
    if (expr->is_call("case")) return ReduceCase(expr);
    if (expr->is_call("coalesce")) return ReduceCoalesce(expr);
    if (expr->is_call("in")) return Narrow(expr);
    if (const Comparison* comparison = ComparisonOf(*expr)) {
      return Narrow(args[0]->is_literal() ? Predicate(comparison->mirrored, {args[1], args[0]}) : expr);
    }
    return expr;
  }

  // Null unless the expression is a constant that can be computed.
  ExprPtr Fold(const ExprPtr& expr) {
    if (!expr->constant()) return nullptr;
    const auto evaluator = Evaluator::Make({expr}, context_);
    if (!evaluator.ok()) return nullptr;
    const Result<Batch> value = (*evaluator)->ProjectWithin({1, {}}, kMaxFoldedBytes);
    return value.ok() ? Expr::Literal(Retype(Decode(value->columns[0]), expr->type())) : nullptr;
  }

  static ExprPtr ReduceConnective(const ExprPtr& expr) {
    const bool deciding = expr->is_call("or");
    const Args& args = expr->args();
    for (size_t i = 0; i < 2; ++i) {
      if (const auto value = BoolValue(*args[i])) return *value == deciding ? args[i] : args[1 - i];
    }
    return args[0]->deterministic() && args[0]->Equals(*args[1]) ? args[0] : expr;
  }

  static ExprPtr Negate(const ExprPtr& operand) {
    const Args& args = operand->args();
    if (operand->is_call("not")) return args[0];
    if (operand->is_call("isnull")) return Predicate("isnotnull", args);
    if (operand->is_call("isnotnull")) return Predicate("isnull", args);
    if (operand->is_call("and")) return Predicate("or", {Negate(args[0]), Negate(args[1])});
    if (operand->is_call("or")) return Predicate("and", {Negate(args[0]), Negate(args[1])});
    const Comparison* comparison = ComparisonOf(*operand);
    if (comparison != nullptr && !comparison->negated.empty()) return Predicate(comparison->negated, args);
    return Predicate("not", {operand});
  }

  static ExprPtr ReduceCase(const ExprPtr& expr) {
    const Args& args = expr->args();
    Args kept;
    size_t i = 0;
    for (; i + 1 < args.size() && BoolValue(*args[i]) != true; i += 2) {
      if (!args[i]->is_literal()) kept.insert(kept.end(), {args[i], args[i + 1]});
    }
    kept.push_back(args[std::min(i + 1, args.size() - 1)]);
    return kept.size() == 1 ? kept[0] : expr->WithArgs(std::move(kept));
  }

  static ExprPtr ReduceCoalesce(const ExprPtr& expr) {
    Args kept;
    for (const ExprPtr& arg : expr->args()) {
      if (IsNullLiteral(*arg)) continue;
      kept.push_back(arg);
      if (arg->is_literal()) break;
    }
    return kept.size() == 1 ? kept[0] : expr->WithArgs(std::move(kept));
  }

  // CAST(x AS wide) against literals that are all values of x's own type.
  ExprPtr Narrow(const ExprPtr& expr) {
    const Args& args = expr->args();
    if (!args[0]->is_call("cast")) return expr;
    const ExprPtr& narrow = args[0]->args()[0];
    if (!IsLosslessCast(narrow->type(), args[0]->type())) return expr;
    Args narrowed = {narrow};
    for (const ExprPtr& wide : std::span(args).subspan(1)) {
      const ExprPtr literal =
          wide->is_literal() ? Fold(ApplyUnchecked("cast", {wide}, narrow->type())) : nullptr;
      const ExprPtr back = literal ? Fold(ApplyUnchecked("cast", {literal}, wide->type())) : nullptr;
      if (back == nullptr || !back->Equals(*wide)) return expr;
      narrowed.push_back(literal);
    }
    return Narrow(expr->WithArgs(std::move(narrowed)));
  }

  const EvalContext& context_;
};

}  // namespace

ExprPtr Simplify(const ExprPtr& expr, const EvalContext& context) { return Simplifier(context).Visit(expr); }

}  // namespace croupier
