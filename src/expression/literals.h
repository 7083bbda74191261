// Constants, to and from C++ values.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/status.h"
#include "expression/expression.h"

namespace croupier {

ExprPtr NullLiteral();  // of the null type, which casts to every other
ExprPtr NullLiteral(const TypePtr& type);
ExprPtr BoolLiteral(bool value);
ExprPtr IntLiteral(int32_t value);
ExprPtr LongLiteral(int64_t value);
ExprPtr DoubleLiteral(double value);
ExprPtr StringLiteral(std::string_view value);
ExprPtr BinaryLiteral(std::string_view value);
// Any type that is stored as one integer: days for a date, microseconds for a timestamp.
ExprPtr IntegerLiteral(const TypePtr& type, int64_t value);

// A number as SQL writes it, perhaps with a minus sign: 12, 3000000000, 1.50, 1e3, 1Y, 1S, 1L, 1F, 1D, 1BD.
Result<ExprPtr> NumberLiteral(std::string_view text);

// DATE '2020-01-31', TIMESTAMP '...', TIMESTAMP_NTZ '...': `text` cast to `type`.
Result<ExprPtr> TypedLiteral(const TypePtr& type, std::string_view text, const std::string& time_zone);

// What follows the word INTERVAL, with or without its quotes: "'90' DAY", "1 year 2 months", "'3 hours'",
// "'1-2' YEAR TO MONTH", "'1 02:03:04.5' DAY TO SECOND".
Result<ExprPtr> IntervalLiteral(std::string_view text);

bool IsNullLiteral(const Expr& expr);
// Empty unless `expr` is a literal of that kind and not null.
std::optional<bool> BoolValue(const Expr& expr);
std::optional<int64_t> IntegerValue(const Expr& expr);  // TINYINT to BIGINT
std::optional<std::string_view> StringValue(const Expr& expr);

}  // namespace croupier
