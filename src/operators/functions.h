// The aggregate and window functions: their names and Spark's result types.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "base/status.h"
#include "columns/batch.h"

namespace croupier {

enum class AggregateKind {
  kCount,  // no argument counts rows; otherwise the rows in which no argument is null
  kSum,
  kAvg,
  kMin,
  kMax,
  kFirst,
  kLast,
  kStddevSamp,
  kStddevPop,
  kVarSamp,
  kVarPop,
  kCollectList,
  kCollectSet,
};

// What a sum does when it overflows.
enum class SumOverflow {
  kFails,
  kWraps,      // for integers
  kGivesNull,  // for decimals. The states are Spark's own: the sum, and whether the group is empty.
};

struct AggregateFunction {
  AggregateKind kind = AggregateKind::kCount;
  bool distinct = false;
  bool ignore_nulls = false;  // for first and last
  SumOverflow overflow = SumOverflow::kFails;

  bool operator==(const AggregateFunction&) const = default;
};

// Takes a lower-case name or alias, such as "mean" or "stddev".
std::optional<AggregateKind> FindAggregate(std::string_view name);
std::string_view NameOf(AggregateKind kind);

// The type to which the caller must cast an argument: integers are summed as BIGINT, and anything but a
// decimal is averaged as DOUBLE. Fails if the function does not take this type.
Result<TypePtr> AggregateArgumentType(AggregateKind kind, const TypePtr& argument);
// REQUIRES: the arguments have been cast. Only count takes other than one.
TypePtr AggregateResultType(AggregateKind kind, std::span<const TypePtr> arguments);

enum class WindowKind {
  kRowNumber,
  kRank,
  kDenseRank,
  kPercentRank,
  kCumeDist,
  kNtile,
  kLag,   // arguments: the value and, optionally, a default of the same type
  kLead,  // as kLag
  kAggregate,
};

// ROWS frames take any bounds. The bounds of a RANGE frame are unbounded or 0, the current row's peers.
struct WindowFrame {
  bool rows = false;
  // Relative to the current row, so PRECEDING is negative. Empty is unbounded.
  std::optional<int64_t> start;
  std::optional<int64_t> end = 0;

  bool operator==(const WindowFrame&) const = default;
};

struct WindowFunction {
  WindowKind kind = WindowKind::kRowNumber;
  int64_t parameter = 1;        // the offset of lag and lead, or the buckets of ntile
  AggregateFunction aggregate;  // for kAggregate; never distinct
  WindowFrame frame;            // for kAggregate. Without an order all rows are peers.

  bool operator==(const WindowFunction&) const = default;
};

// Takes a lower-case name. Aggregates are found by FindAggregate.
std::optional<WindowKind> FindWindowFunction(std::string_view name);
std::string_view NameOf(const WindowFunction& function);
TypePtr WindowResultType(const WindowFunction& function, std::span<const TypePtr> arguments);

}  // namespace croupier
