// CAST and TRY_CAST between any two types that coercion.h allows.
#include <cmath>

#include "columns/engine_types.h"
#include "columns/parse_value.h"
#include "columns/spark_text.h"
#include "expression/coercion.h"
#include "expression/functions/decimal.h"
#include "expression/functions/wall_clock.h"
#include "expression/interval_text.h"
#include "expression/kernels/nested.h"
#include "expression/kernels/value_kernel.h"

namespace croupier {
namespace {

using arrow::Type;
using Text = std::string_view;

Result<Kernel> CastKernel(const TypePtr& from, const TypePtr& to, const EvalContext& context);

template <typename T>
Checked<T> OrFault(const std::optional<T>& value, Fault fault = Fault::kMalformed) {
  return value ? Checked<T>(*value) : Checked<T>(fault);
}

// `first` gives a value of `middle`, which is then cast.
Result<Kernel> Then(Kernel first, const TypePtr& middle, const TypePtr& to, const EvalContext& context) {
  if (SameType(*middle, *to)) return first;
  ARROW_ASSIGN_OR_RAISE(Kernel second, CastKernel(middle, to, context));
  return [first = std::move(first), second = std::move(second),
          middle](const KernelCall& call) -> Result<Column> {
    ARROW_ASSIGN_OR_RAISE(const Column value, first(call.Of(call.args[0], middle)));
    return second(call.Of(value, call.type));
  };
}

Result<Kernel> Through(const TypePtr& from, const TypePtr& middle, const TypePtr& to,
                       const EvalContext& context) {
  ARROW_ASSIGN_OR_RAISE(Kernel first, CastKernel(from, middle, context));
  return Then(std::move(first), middle, to, context);
}

template <typename T>
Kernel TextToInteger() {
  return RowKernel([](Text text) -> Checked<T> {
    const std::optional<int64_t> value = ParseInteger(text);
    return value && *value == static_cast<T>(*value) ? Checked<T>(*value) : Fault::kMalformed;
  });
}

template <typename T>
Kernel TextToDecimal(DecimalDigits digits) {
  return RowKernel([digits](Text text) -> Checked<T> {
    const std::optional<DecimalText> number = DecimalText::Split(text);
    if (!number) return Fault::kMalformed;
    const Checked<Int128> value = OrFault(number->Round(digits), Fault::kOverflow);
    return {static_cast<T>(value.value), value.fault};
  });
}

// The numbers alone, or a whole literal of the same fields.
template <typename T>
Kernel TextToInterval(IntervalFields fields) {
  return RowKernel([fields](Text text) -> Checked<T> {
    if (const std::optional<int64_t> value = ParseIntervalNumbers(text, fields))
      return static_cast<T>(*value);
    const Result<IntervalValue> literal = ParseInterval(text);
    const bool quoted = text.find('\'') != Text::npos;
    return quoted && literal.ok() && literal->fields == fields ? Checked<T>(literal->value)
                                                               : Fault::kMalformed;
  });
}

Result<Kernel> TextToTimestamp(const TypePtr& to, const EvalContext& context) {
  ARROW_ASSIGN_OR_RAISE(WallClock session, WallClock::For(*to, context));
  return RowKernel([session, instant = IsInstant(*to), now = context.now_micros,
                    zones = ZoneByName()](Text text) mutable -> Checked<int64_t> {
    text = TrimBlanks(text);
    // A time alone is today's.
    const bool time_only = instant && (text.starts_with('T') || text.substr(0, 3).find(':') != Text::npos);
    const std::string on_day_zero =
        time_only ? "1970-01-01T" + std::string(text.substr(text[0] == 'T' ? 1 : 0)) : "";
    std::optional<TimestampText> parsed = ParseTimestamp(time_only ? on_day_zero : text);
    WallClock* named = !parsed ? nullptr : parsed->zone.empty() ? &session : zones.Find(parsed->zone);
    if (named == nullptr) return Fault::kMalformed;
    if (time_only)
      parsed->local_seconds += FloorDiv(named->ToLocal(now).value, kMicrosPerDay) * kSecondsPerDay;
    return (instant ? *named : session)
        .ToInstant(MultiplyAdd(parsed->local_seconds, kMicrosPerSecond, parsed->micros));
  });
}

Result<Kernel> FromText(const TypePtr& to, const EvalContext& context) {
  switch (to->id()) {
    case Type::BOOL:
      return RowKernel([](Text text) { return OrFault(ParseBoolean(text)); });
    case Type::INT8:
      return TextToInteger<int8_t>();
    case Type::INT16:
      return TextToInteger<int16_t>();
    case Type::INT32:
      return TextToInteger<int32_t>();
    case Type::INT64:
      return TextToInteger<int64_t>();
    case Type::FLOAT:
      return RowKernel([](Text text) { return OrFault(ParseFloating<float>(text)); });
    case Type::DOUBLE:
      return RowKernel([](Text text) { return OrFault(ParseFloating<double>(text)); });
    case Type::DECIMAL64:
      return TextToDecimal<int64_t>(DigitsOf(*to));
    case Type::DECIMAL128:
      return TextToDecimal<Int128>(DigitsOf(*to));
    case Type::DATE32:
      return RowKernel([](Text text) { return OrFault(ParseDate(text)); });
    case Type::TIMESTAMP:
      return TextToTimestamp(to, context);
    case Type::INTERVAL_MONTHS:
      return TextToInterval<int32_t>(FieldsOf(*to));
    case Type::DURATION:
      return TextToInterval<int64_t>(FieldsOf(*to));
    default:
      return Kernel(RetypeKernel);
  }
}

template <typename T>
Kernel DecimalToFloating(int scale) {
  // One division is exact to the last bit while both its operands are exact.
  const int64_t exact_below =
      scale > (sizeof(T) == 8 ? 22 : 10) ? 0 : int64_t{1} << std::numeric_limits<T>::digits;
  return ValueKernel([=, divisor = static_cast<T>(PowerOfTen(scale))](Int128 value) {
    if (value < exact_below && value > -exact_below)
      return static_cast<T>(static_cast<int64_t>(value)) / divisor;
    char text[kMaxValueText];
    return *ParseFloating<T>({text, WriteDecimal(value, scale, text)});
  });
}

Checked<int64_t> DoubleToLong(double value) {
  return OverflowIf(!(std::abs(value) <= 0x1p63), SaturatingLong(value));
}

Kernel FromDouble(const arrow::DataType& to) {
  if (to.id() == Type::FLOAT) return ValueKernel([](double value) { return static_cast<float>(value); });
  if (to.id() == Type::BOOL) return ValueKernel([](double value) { return value != 0; });
  if (IsIntegral(to)) return ValueKernel([](double value) { return DoubleToLong(value); });
  if (IsInstant(to))
    return ValueKernel([](double seconds) { return DoubleToLong(seconds * kMicrosPerSecond); });
  const DecimalDigits digits = DigitsOf(to);
  return ValueKernel([digits, quick = QuickRounding(digits.scale)](double value) -> Checked<Int128> {
    if (const auto unscaled = quick.Unscaled(value))
      return OverflowIf<Int128>(std::abs(*unscaled) >= PowerOfTen(digits.precision), *unscaled);
    if (!std::isfinite(value)) return Fault::kNull;
    char text[kMaxValueText];
    return OrFault(DecimalText::Split({text, WriteFloating(value, text)})->Round(digits), Fault::kOverflow);
  });
}

Kernel FromExactNumber(const arrow::DataType& from, const arrow::DataType& to) {
  const int scale = DigitsOf(from).scale;
  if (to.id() == Type::BOOL) return ValueKernel([](Int128 value) { return value != 0; });
  if (IsDecimal(to)) return RescaleKernel(from, to, DigitsOf(to).scale, Rounding::kHalfUp);
  if (IsDecimal(from)) {
    if (IsIntegral(to)) return RescaleKernel(from, to, 0, Rounding::kDown);
    if (IsInstant(to)) return RescaleKernel(from, *DecimalType(19, 6), 6, Rounding::kDown);
    return to.id() == Type::DOUBLE ? DecimalToFloating<double>(scale) : DecimalToFloating<float>(scale);
  }
  if (IsIntegral(to)) return ValueKernel([](int64_t value) { return value; });
  if (to.id() == Type::DOUBLE) return ValueKernel([](int64_t value) { return static_cast<double>(value); });
  if (to.id() == Type::FLOAT) return ValueKernel([](int64_t value) { return static_cast<float>(value); });
  if (IsInterval(to))
    return ValueKernel(
        [unit = LengthOf(FieldsOf(to).last)](int64_t count) { return MultiplyAdd(count, unit); });
  return ValueKernel([](int64_t seconds) {
    const Checked<int64_t> micros = MultiplyAdd(seconds, kMicrosPerSecond);
    return micros.fault == Fault::kNone ? micros.value : seconds < 0 ? INT64_MIN : INT64_MAX;
  });
}

Result<Kernel> FromDateOrTimestamp(const TypePtr& from, const TypePtr& to, const EvalContext& context) {
  if (IsIntegral(*to)) return ValueKernel([](int64_t micros) { return FloorDiv(micros, kMicrosPerSecond); });
  if (IsNumeric(*to)) {
    const Kernel to_seconds =
        ValueKernel([](int64_t micros) { return static_cast<double>(micros) / kMicrosPerSecond; });
    return Then(to_seconds, arrow::float64(), to, context);
  }
  ARROW_ASSIGN_OR_RAISE(WallClock clock, WallClock::For(IsInstant(*from) ? *from : *to, context));
  if (from->id() == Type::DATE32)
    return ValueKernel([clock](int32_t days) mutable { return clock.StartOfDay(days); });
  if (to->id() == Type::DATE32) {
    if (clock.is_utc())
      return ValueKernel(
          [](int64_t micros) { return static_cast<int32_t>(FloorDiv(micros, kMicrosPerDay)); });
    return ValueKernel(
        [clock](int64_t micros) mutable { return FloorDiv(clock.ToLocal(micros).value, kMicrosPerDay); });
  }
  if (clock.is_utc()) return Kernel(RetypeKernel);
  if (IsInstant(*from)) return ValueKernel([clock](int64_t micros) mutable { return clock.ToLocal(micros); });
  return ValueKernel([clock](int64_t micros) mutable { return clock.ToInstant(micros); });
}

Kernel FromInterval(const arrow::DataType& from, const arrow::DataType& to) {
  if (IsIntegral(to))
    return ValueKernel([unit = LengthOf(FieldsOf(from).last)](int64_t value) { return value / unit; });
  if (FieldsOf(to).last >= FieldsOf(from).last) return RetypeKernel;
  return ValueKernel([unit = LengthOf(FieldsOf(to).last)](int64_t value) { return value - value % unit; });
}

Result<Kernel> StructKernel(const TypePtr& from, const TypePtr& to, const EvalContext& context) {
  std::vector<Kernel> casts;
  for (int i = 0; i < from->num_fields(); ++i) {
    ARROW_ASSIGN_OR_RAISE(casts.emplace_back(),
                          CastKernel(from->field(i)->type(), to->field(i)->type(), context));
  }
  return [casts](const KernelCall& call) -> Result<Column> {
    std::vector<Column> fields;
    for (int i = 0; i < call.type->num_fields(); ++i) {
      const Column field = FieldOf(call.args[0], i);
      ARROW_ASSIGN_OR_RAISE(fields.emplace_back(), casts[i](call.Of(field, call.type->field(i)->type())));
    }
    return MakeStructs(call.type, call.rows, ValidityBuffer(*call.args[0]), std::move(fields));
  };
}

Result<Kernel> ListKernel(const TypePtr& from, const TypePtr& to, const EvalContext& context) {
  ARROW_ASSIGN_OR_RAISE(const Kernel cast, CastKernel(from->field(0)->type(), to->field(0)->type(), context));
  return [cast](const KernelCall& call) -> Result<Column> {
    ARROW_ASSIGN_OR_RAISE(const Column lists, CompactLists(call.args[0]));
    const Column& source = lists->child_data[0];
    const TypePtr& item_type = call.type->field(0)->type();
    ARROW_ASSIGN_OR_RAISE(
        Column items, source->length == 0 ? MakeNullColumn(item_type, 0) : cast(call.Of(source, item_type)));
    if (call.type->id() == Type::MAP && items->child_data[0]->GetNullCount() > 0) {
      return Status::Invalid("a cast to ", SparkTypeName(*call.type),
                             " makes a key null, which a map cannot hold");
    }
    return WithItems(lists, call.type, std::move(items));
  };
}

// To or from a type that Spark lacks.
Result<Kernel> ForeignKernel(const TypePtr& from, const TypePtr& to, const EvalContext& context) {
  const TypePtr source = SparkTypeOf(from);
  const Kernel convert = [](const KernelCall& call) { return ConvertColumn(call.args[0], call.type); };
  if (source == from)
    return SameType(*from, *SparkTypeOf(to)) ? convert : Through(from, SparkTypeOf(to), to, context);
  const bool in_nanoseconds = from->id() == Type::TIMESTAMP &&
                              static_cast<const arrow::TimestampType&>(*from).unit() == arrow::TimeUnit::NANO;
  return Then(in_nanoseconds ? ValueKernel([](int64_t nanos) { return FloorDiv(nanos, 1000); }) : convert,
              source, to, context);
}

Result<Kernel> CastKernel(const TypePtr& from, const TypePtr& to, const EvalContext& context) {
  if (from->id() == Type::NA)
    return [](const KernelCall& call) { return MakeNullColumn(call.type, call.rows); };
  if (to->id() == Type::STRING) {
    return [zone = context.time_zone](const KernelCall& call) { return ToSparkText(call.args[0], zone); };
  }
  if (from->id() == Type::STRUCT) return StructKernel(from, to, context);
  if (from->id() == Type::LIST || from->id() == Type::MAP) return ListKernel(from, to, context);
  if (SameType(*from, *to)) return Kernel(RetypeKernel);
  if (SparkTypeOf(from) != from || SparkTypeOf(to) != to) return ForeignKernel(from, to, context);
  if (from->id() == Type::STRING) return FromText(to, context);
  if (from->id() == Type::BOOL) {
    return Then(ValueKernel([](bool value) -> int32_t { return value ? 1 : 0; }), arrow::int32(), to,
                context);
  }
  if (from->id() == Type::FLOAT)
    return Then(ValueKernel([](float value) -> double { return value; }), arrow::float64(), to, context);
  if (from->id() == Type::DOUBLE) return FromDouble(*to);
  if (IsNumeric(*from)) return FromExactNumber(*from, *to);
  if (!IsInterval(*from)) return FromDateOrTimestamp(from, to, context);
  if (!IsDecimal(*to)) return FromInterval(*from, *to);
  if (FieldsOf(*from).last != IntervalField::kSecond) return Through(from, arrow::int64(), to, context);
  return RescaleKernel(*DecimalType(19, 6), *to, DigitsOf(*to).scale, Rounding::kHalfUp);
}

bool CastIsSafe(const Expr& cast) {
  const TypePtr& from = cast.args()[0]->type();
  const TypePtr& to = cast.type();
  return to->id() == Type::STRING || IsLosslessCast(from, to) || (IsNumeric(*from) && IsFloating(*to)) ||
         (from->id() == Type::TIMESTAMP && to->id() == Type::DATE32);
}

}  // namespace

void AddCasts(FunctionCatalog& catalog) {
  const KernelMaker make = [](const Expr& cast, const EvalContext& context) {
    return CastKernel(cast.args()[0]->type(), cast.type(), context);
  };
  // A cast of NaN to a decimal is null.
  catalog.Add("cast", {}, make, kInternal | kMayFail | kMakesNulls).is_safe = CastIsSafe;
  catalog.Add("try_cast", {}, make, kInternal | kLenient);
  for (const char* name : {"boolean", "tinyint", "smallint", "int", "bigint", "float", "double", "decimal",
                           "string", "binary", "date", "timestamp"}) {
    catalog.Add(name,
                {1, 1,
                 [](const Function& function, const Args& args) {
                   return Cast(args[0], *ParseSparkType(function.name));
                 }},
                kAnyType);
  }
}

}  // namespace croupier
