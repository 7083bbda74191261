// Builds calls as Spark 4's analyzer does in ANSI mode: finds the function, casts its arguments and derives
// the result type. An error names the function and the types; the caller adds the position.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "expression/expression.h"

namespace croupier {

// Deeper trees are refused, because everything that walks one recurses.
inline constexpr int kMaxExpressionDepth = 1000;
inline constexpr int64_t kMaxExpressionSize = 1'000'000;

// `name` is a function of docs/functions.md in any case, or an operator:
//   "+" "-" (one or two arguments) "*" "/" "%" "div" "&" "|" "^" "~" "<<" ">>" ">>>" "||"
//   "=" "==" "!=" "<>" "<" "<=" ">" ">=" "<=>" "and" "or" "not" "!" "isnull" "isnotnull"
//   "between" (value, low, high)   "in" (value, item...)   "like" "ilike" (value, pattern[, escape]) "rlike"
//   "case" (when, then, ...[, else])   "[]" (array or map, index)
// Keyword forms are plain calls with the keyword as a string: "extract" ('YEAR', x), "timestampadd"
// ('DAY', n, x), "trim" "ltrim" "rtrim" ([characters, ]text), "position" (part, text), "substring".
// The result may be a call of another name, or no call at all.
Result<ExprPtr> Call(std::string_view name, std::vector<ExprPtr> args);
bool IsScalarFunction(std::string_view name);
// Sorted, with operators and aliases.
std::vector<std::string> ScalarFunctionNames();

// Return `value` itself if it has the type. They fail for the pairs of types that Spark refuses.
Result<ExprPtr> Cast(ExprPtr value, const TypePtr& type);
Result<ExprPtr> TryCast(ExprPtr value, const TypePtr& type);

// The cast that Spark would add for a function that expects `type`, if it would add one.
Result<ExprPtr> ImplicitCast(ExprPtr value, const TypePtr& type);
// The cast that INSERT adds under the ANSI store assignment policy, if it allows one.
Result<ExprPtr> AssignmentCast(ExprPtr value, const TypePtr& type);

// value.name, ignoring case: a field of a struct, of each struct in an array, or a map's entry.
Result<ExprPtr> GetField(ExprPtr value, std::string_view name);

// Balanced, and evaluated left to right. No operands give TRUE and FALSE. REQUIRES: all are BOOLEAN.
ExprPtr AllOf(std::span<const ExprPtr> predicates);
ExprPtr AnyOf(std::span<const ExprPtr> predicates);

// The quotient of two decimals or integers rounded once, half up, to the decimal `type`: the last step of
// avg. Null where the divisor is zero.
Result<ExprPtr> DivideToDecimal(ExprPtr dividend, ExprPtr divisor, const TypePtr& type);

}  // namespace croupier
