#include "operators/functions.h"

#include <arrow/type_traits.h>

#include <algorithm>
#include <utility>

#include "columns/engine_types.h"
#include "columns/sort_key.h"
#include "columns/spark_text.h"

namespace croupier {
namespace {

// A function's first name is the one that plans show.
constexpr std::pair<std::string_view, AggregateKind> kAggregates[] = {
    {"count", AggregateKind::kCount},
    {"sum", AggregateKind::kSum},
    {"avg", AggregateKind::kAvg},
    {"mean", AggregateKind::kAvg},
    {"min", AggregateKind::kMin},
    {"max", AggregateKind::kMax},
    {"first", AggregateKind::kFirst},
    {"first_value", AggregateKind::kFirst},
    {"any_value", AggregateKind::kFirst},
    {"last", AggregateKind::kLast},
    {"last_value", AggregateKind::kLast},
    {"stddev_samp", AggregateKind::kStddevSamp},
    {"stddev", AggregateKind::kStddevSamp},
    {"std", AggregateKind::kStddevSamp},
    {"stddev_pop", AggregateKind::kStddevPop},
    {"var_samp", AggregateKind::kVarSamp},
    {"variance", AggregateKind::kVarSamp},
    {"var_pop", AggregateKind::kVarPop},
    {"collect_list", AggregateKind::kCollectList},
    {"array_agg", AggregateKind::kCollectList},
    {"collect_set", AggregateKind::kCollectSet},
};

constexpr std::pair<std::string_view, WindowKind> kWindowFunctions[] = {
    {"row_number", WindowKind::kRowNumber},
    {"rank", WindowKind::kRank},
    {"dense_rank", WindowKind::kDenseRank},
    {"percent_rank", WindowKind::kPercentRank},
    {"cume_dist", WindowKind::kCumeDist},
    {"ntile", WindowKind::kNtile},
    {"lag", WindowKind::kLag},
    {"lead", WindowKind::kLead},
};

template <typename Kind, size_t N>
std::optional<Kind> KindNamed(const std::pair<std::string_view, Kind> (&names)[N], std::string_view name) {
  const auto* found = std::ranges::find(names, name, &std::pair<std::string_view, Kind>::first);
  return found == std::end(names) ? std::nullopt : std::optional(found->second);
}

template <typename Kind, size_t N>
std::string_view FirstName(const std::pair<std::string_view, Kind> (&names)[N], Kind kind) {
  return std::ranges::find(names, kind, &std::pair<std::string_view, Kind>::second)->first;
}

Result<TypePtr> NumericArgumentType(AggregateKind kind, const TypePtr& argument) {
  const arrow::Type::type id = argument->id();
  const bool exact = kind == AggregateKind::kSum || kind == AggregateKind::kAvg;
  if (exact && (id == arrow::Type::DECIMAL64 || id == arrow::Type::DECIMAL128)) return argument;
  if (exact && id == arrow::Type::UINT64) return DecimalType(20, 0);
  if (kind == AggregateKind::kSum && arrow::is_integer(id)) return arrow::int64();
  if (arrow::is_numeric(id) || arrow::is_decimal(id) || id == arrow::Type::STRING || id == arrow::Type::NA) {
    return arrow::float64();
  }
  return Status::TypeError(NameOf(kind), " needs a number, not ", SparkTypeName(*argument));
}

TypePtr WidenedDecimal(const arrow::DataType& type, int more_digits, int more_scale) {
  const auto& decimal = static_cast<const arrow::DecimalType&>(type);
  return DecimalType(std::min(38, decimal.precision() + more_digits),
                     std::min(38, decimal.scale() + more_scale));
}

}  // namespace

std::optional<AggregateKind> FindAggregate(std::string_view name) { return KindNamed(kAggregates, name); }

std::string_view NameOf(AggregateKind kind) { return FirstName(kAggregates, kind); }

Result<TypePtr> AggregateArgumentType(AggregateKind kind, const TypePtr& argument) {
  switch (kind) {
    case AggregateKind::kCount:
    case AggregateKind::kFirst:
    case AggregateKind::kLast:
    case AggregateKind::kCollectList:
      return argument;
    case AggregateKind::kMin:
    case AggregateKind::kMax:
    case AggregateKind::kCollectSet: {
      const SortKey key;
      if (CheckOrderable(arrow::Schema({arrow::field("value", argument)}), {&key, 1}).ok()) return argument;
      return Status::TypeError(NameOf(kind), " cannot compare values of type ", SparkTypeName(*argument));
    }
    default:
      return NumericArgumentType(kind, argument);
  }
}

TypePtr AggregateResultType(AggregateKind kind, std::span<const TypePtr> arguments) {
  if (kind == AggregateKind::kCount) return arrow::int64();
  const TypePtr& argument = arguments[0];
  const bool decimal = arrow::is_decimal(argument->id());
  if (kind == AggregateKind::kSum && decimal) return WidenedDecimal(*argument, 10, 0);
  if (kind == AggregateKind::kAvg && decimal) return WidenedDecimal(*argument, 4, 4);
  if (kind == AggregateKind::kCollectList || kind == AggregateKind::kCollectSet) return arrow::list(argument);
  return argument;
}

std::optional<WindowKind> FindWindowFunction(std::string_view name) {
  return KindNamed(kWindowFunctions, name);
}

std::string_view NameOf(const WindowFunction& function) {
  return function.kind == WindowKind::kAggregate ? NameOf(function.aggregate.kind)
                                                 : FirstName(kWindowFunctions, function.kind);
}

TypePtr WindowResultType(const WindowFunction& function, std::span<const TypePtr> arguments) {
  switch (function.kind) {
    case WindowKind::kPercentRank:
    case WindowKind::kCumeDist:
      return arrow::float64();
    case WindowKind::kLag:
    case WindowKind::kLead:
      return arguments[0];
    case WindowKind::kAggregate:
      return AggregateResultType(function.aggregate.kind, arguments);
    default:
      return arrow::int32();
  }
}

}  // namespace croupier
