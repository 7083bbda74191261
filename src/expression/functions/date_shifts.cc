#include "expression/functions/date_shifts.h"

#include <arrow/util/string.h>

#include <cmath>

#include "columns/engine_types.h"
#include "expression/coercion.h"
#include "expression/functions/wall_clock.h"
#include "expression/kernels/row_kernel.h"
#include "expression/kernels/value_kernel.h"

namespace croupier {
namespace {

using arrow::Type;

constexpr IntervalFields kWholeDays = {IntervalField::kDay, IntervalField::kDay};
constexpr IntervalFields kDayToSecond = {IntervalField::kDay, IntervalField::kSecond};
constexpr IntervalFields kYearToMonth = {IntervalField::kYear, IntervalField::kMonth};

// The stored integer as a value of another type that is stored as one.
Result<ExprPtr> Reinterpret(const Result<ExprPtr>& value, const TypePtr& type) {
  ARROW_RETURN_NOT_OK(value.status());
  return ApplyUnchecked("reinterpret", {*value}, type);
}

Result<ExprPtr> Shift(const ExprPtr& time, const ExprPtr& interval) {
  const bool months = TypeId(interval) == Type::INTERVAL_MONTHS;
  if (TypeId(time) == Type::DATE32 && months)
    return Apply("add_months", {time, Reinterpret(interval, arrow::int32())});
  if (TypeId(time) == Type::DATE32 && FieldsOf(*interval->type()) == kWholeDays) {
    return Apply("date_add", {time, Cast(interval, arrow::int32())});
  }
  if (!IsDateOrTimestamp(*time->type()) && (TypeId(time) != Type::STRING || months)) {
    return Status::TypeError("an interval is added to a date, a timestamp or an interval of its kind");
  }
  ARROW_ASSIGN_OR_RAISE(const ExprPtr timestamp, AsTimestamp(time));
  ExprPtr shifted = ApplyUnchecked(months ? "timestamp_add_months" : "timestamp_add_time",
                                   {timestamp, interval}, timestamp->type());
  return TypeId(time) == Type::STRING ? Cast(shifted, arrow::utf8()) : shifted;
}

Result<ExprPtr> Difference(Args args) {
  if (TypeId(args[0]) == Type::TIMESTAMP && TypeId(args[1]) == Type::TIMESTAMP) {
    ARROW_RETURN_NOT_OK(CastEach(args, {TimestampNtzType(), TimestampNtzType()}));
  }
  ARROW_ASSIGN_OR_RAISE(const TypePtr type, Unify(args));
  if (type->id() == Type::DATE32) {
    ARROW_ASSIGN_OR_RAISE(ExprPtr days, Call("datediff", args));
    return Cast(std::move(days), IntervalType(kWholeDays));
  }
  return Reinterpret(Apply("-", {Reinterpret(Cast(args[0], TimestampNtzType()), arrow::int64()),
                                 Reinterpret(Cast(args[1], TimestampNtzType()), arrow::int64())}),
                     IntervalType(kDayToSecond));
}

Result<ExprPtr> Scale(Arithmetic op, const ExprPtr& interval, const ExprPtr& by) {
  ARROW_ASSIGN_OR_RAISE(ExprPtr number, IsNumeric(*by->type()) ? by : ImplicitCast(by, arrow::float64()));
  ARROW_ASSIGN_OR_RAISE(ExprPtr amount, Reinterpret(interval, arrow::int64()));
  if (op == Arithmetic::kDivide && IsIntegral(*number->type())) {
    ARROW_ASSIGN_OR_RAISE(number, Cast(number, DecimalType(19, 0)));
  }
  ARROW_ASSIGN_OR_RAISE(ExprPtr rounded,
                        Apply("round", {Apply(op == Arithmetic::kDivide ? "/" : "*", {amount, number})}));
  return Reinterpret(Cast(std::move(rounded), arrow::int64()),
                     IntervalType(TypeId(interval) == Type::DURATION ? kDayToSecond : kYearToMonth));
}

Result<ExprPtr> BindDaysFrom(const Function& function, Args args) {
  if (args.size() == 3) return Call("timestampadd", args);
  if (IsNumeric(*args[1]->type()) && !IsLosslessCast(args[1]->type(), arrow::int32())) {
    return Status::TypeError("the number of days must be an INT");
  }
  ARROW_RETURN_NOT_OK(CastEach(args, {arrow::date32(), arrow::int32()}));
  return function.Of(std::move(args), arrow::date32());
}

struct TimeUnit {
  std::string_view name;
  int64_t length;
  bool in_months = false;
};

Result<TimeUnit> FindTimeUnit(const ExprPtr& arg) {
  static constexpr TimeUnit kUnits[] = {{"YEAR", 12, true},
                                        {"QUARTER", 3, true},
                                        {"MONTH", 1, true},
                                        {"WEEK", 7 * kMicrosPerDay},
                                        {"DAY", kMicrosPerDay},
                                        {"DAYOFYEAR", kMicrosPerDay},
                                        {"HOUR", kMicrosPerHour},
                                        {"MINUTE", kMicrosPerMinute},
                                        {"SECOND", kMicrosPerSecond},
                                        {"MILLISECOND", 1000},
                                        {"MICROSECOND", 1}};
  const auto* unit = std::ranges::find(kUnits, arrow::internal::AsciiToUpper(StringValue(*arg).value_or("")),
                                       &TimeUnit::name);
  if (unit == std::end(kUnits))
    return Status::TypeError(arg->ToString(), " is not a unit from YEAR to MICROSECOND");
  return *unit;
}

Result<ExprPtr> BindTimestampAdd(const Function&, Args args) {
  ARROW_ASSIGN_OR_RAISE(const TimeUnit unit, FindTimeUnit(args[0]));
  ARROW_RETURN_NOT_OK(CastEach(args, {nullptr, arrow::int64()}));
  ARROW_ASSIGN_OR_RAISE(const ExprPtr start, AsTimestamp(args[2]));
  const Result<ExprPtr> amount = Apply("*", {args[1], LongLiteral(unit.length)});
  // Hours and less are elapsed time, however many days they come to.
  if (!unit.in_months && unit.length < kMicrosPerDay) {
    return Reinterpret(Apply("+", {Reinterpret(start, arrow::int64()), amount}), start->type());
  }
  return Apply("+", {start, Reinterpret(amount, IntervalType(unit.in_months ? kYearToMonth : kDayToSecond))});
}

Result<ExprPtr> BindTimestampDiff(const Function&, Args args) {
  ARROW_ASSIGN_OR_RAISE(const TimeUnit unit, FindTimeUnit(args[0]));
  ARROW_RETURN_NOT_OK(CastEach(args, {nullptr, TimestampType(), TimestampType()}));
  const Result<ExprPtr> elapsed = unit.in_months
                                      ? Apply("whole_months", {args[1], args[2]})
                                      : Reinterpret(Difference({args[2], args[1]}), arrow::int64());
  return Apply("div", {elapsed, LongLiteral(unit.length)});
}

int64_t MonthNumber(const CivilDate& date) { return date.year * 12 + date.month; }

int64_t WholeMonths(int64_t start, int64_t end) {
  const auto position = [](int64_t local) {
    const CivilDate date = CivilFromDays(FloorDiv(local, kMicrosPerDay));
    return std::pair(MonthNumber(date), date.day * kMicrosPerDay + FloorMod(local, kMicrosPerDay));
  };
  const auto [first_month, first_time] = position(start);
  const auto [last_month, last_time] = position(end);
  const int64_t months = last_month - first_month;
  return months - (months > 0 && last_time < first_time ? 1 : 0) +
         (months < 0 && last_time > first_time ? 1 : 0);
}

// Months count as 31 days, except between equal or last days of months.
Kernel MonthsBetweenKernel(WallClock clock) {
  return ValueKernel([clock](int64_t end, int64_t start, bool round) mutable {
    const auto split = [&](int64_t instant) {
      const int64_t days = FloorDiv(clock.ToLocal(instant).value, kMicrosPerDay);
      const CivilDate date = CivilFromDays(days);
      const int64_t into_day = MultiplyAdd(clock.StartOfDay(days).value, -1, instant).value;
      return std::tuple(date, date.day == DaysInMonth(date.year, date.month),
                        date.day * kSecondsPerDay + into_day / kMicrosPerSecond);
    };
    const auto [last, last_ends_month, last_seconds] = split(end);
    const auto [first, first_ends_month, first_seconds] = split(start);
    const auto whole = static_cast<double>(MonthNumber(last) - MonthNumber(first));
    if (last.day == first.day || (last_ends_month && first_ends_month)) return whole;
    const double months = whole + static_cast<double>(last_seconds - first_seconds) / (31 * kSecondsPerDay);
    return round ? std::floor(months * 1e8 + 0.5) / 1e8 : months;
  });
}

Checked<int32_t> NextDay(int32_t days, std::string_view name) {
  constexpr std::string_view kDays[] = {"MONDAY", "TUESDAY",  "WEDNESDAY", "THURSDAY",
                                        "FRIDAY", "SATURDAY", "SUNDAY"};
  const std::string upper = arrow::internal::AsciiToUpper(name);
  for (int day = 0; day < 7; ++day) {
    if (upper == kDays[day] || upper == kDays[day].substr(0, 2) || upper == kDays[day].substr(0, 3)) {
      return static_cast<int32_t>(days + 1 + FloorMod(day - Weekday(days) - 1, 7));
    }
  }
  return Fault::kMalformed;
}

Kernel ZoneShiftKernel(bool to_local) {
  return RowKernel(
      [to_local, zones = ZoneByName()](int64_t micros, std::string_view zone) mutable -> Checked<int64_t> {
        WallClock* clock = zones.Find(zone);
        if (clock == nullptr) return Fault::kMalformed;
        return to_local ? clock->ToLocal(micros) : clock->ToInstant(micros);
      });
}

void AddEpochCounts(FunctionCatalog& catalog) {
  for (const auto& [name, length] :
       {std::pair{"seconds", kMicrosPerSecond}, {"millis", 1000}, {"micros", 1}}) {
    const int64_t unit = length;
    const Binder bind = [unit](const Function& function, Args args) -> Result<ExprPtr> {
      if (IsIntegral(*args[0]->type()) || TypeId(args[0]) == Type::NA) {
        ARROW_RETURN_NOT_OK(CastEach(args, {arrow::int64()}));
        return function.Of(std::move(args), TimestampType());
      }
      if (unit != kMicrosPerSecond || !IsNumeric(*args[0]->type()))
        return Status::TypeError("it takes an integer");
      return Cast(args[0], TimestampType());
    };
    catalog.Add(std::string("timestamp_") + name, {1, 1, bind},
                ValueKernel([unit](int64_t count) { return MultiplyAdd(count, unit); }), kMayFail);
    catalog.Add(std::string("unix_") + name, Takes({TimestampType()}, arrow::int64()),
                ValueKernel([unit](int64_t micros) { return FloorDiv(micros, unit); }));
  }
  catalog.Add("unix_date", Takes({arrow::date32()}, arrow::int32()), RetypeKernel);
  catalog.Add("date_from_unix_date", Takes({arrow::int32()}, arrow::date32()), RetypeKernel);
}

}  // namespace

Result<ExprPtr> BindTemporalOperator(Arithmetic op, ExprPtr a, ExprPtr b) {
  const auto is_time = [](const ExprPtr& operand) { return IsDateOrTimestamp(*operand->type()); };
  const bool time_last = is_time(b) && TypeId(a) != Type::STRING;
  if (op == Arithmetic::kAdd && (time_last || (!is_time(a) && TypeId(b) == Type::STRING))) std::swap(a, b);
  if (op == Arithmetic::kMultiply && IsInterval(*b->type())) std::swap(a, b);
  if ((op == Arithmetic::kMultiply || op == Arithmetic::kDivide) && IsInterval(*a->type()))
    return Scale(op, a, b);
  if (op > Arithmetic::kSubtract) return Status::TypeError("it takes numbers");

  const bool add = op == Arithmetic::kAdd;
  if (TypeId(a) == Type::NA || TypeId(b) == Type::NA) {
    const ExprPtr& known = TypeId(a) == Type::NA ? b : a;
    if (!is_time(known)) return NullLiteral(known->type());
    if (add) return Shift(a, NullLiteral(IntervalType(kDayToSecond)));
  }
  if (IsInterval(*b->type())) {
    ARROW_ASSIGN_OR_RAISE(const ExprPtr interval, add ? b : Apply("negative", {b}));
    return Shift(a, interval);
  }
  if (TypeId(a) == Type::DATE32 && (IsNumeric(*b->type()) || (add && TypeId(b) == Type::STRING))) {
    return Apply(add ? "date_add" : "date_sub", {a, b});
  }
  if (add || IsInterval(*a->type()))
    return Status::TypeError("a date takes days or an interval, and a timestamp an interval");
  return Difference({a, b});
}

void AddDateShifts(FunctionCatalog& catalog) {
  const TypePtr& date = arrow::date32();
  const TypePtr& timestamp = TimestampType();
  const auto wrapping = [](int64_t days) { return static_cast<int32_t>(days); };
  const Kernel subtract = VectorKernel([=](int32_t a, int32_t b) { return wrapping(int64_t{a} - b); });
  catalog.Add("date_add dateadd", {2, 3, BindDaysFrom},
              VectorKernel([=](int32_t a, int32_t b) { return wrapping(int64_t{a} + b); }));
  catalog.Add("date_sub", {2, 2, BindDaysFrom}, subtract);
  catalog.Add("datediff date_diff",
              {2, 3,
               [days = Takes({date, date}, arrow::int32())](const Function& function, const Args& args) {
                 return args.size() == 3 ? Call("timestampdiff", args) : days.bind(function, args);
               }},
              subtract);
  catalog.Add("add_months", Takes({date, arrow::int32()}, date),
              ValueKernel([](int32_t days, int32_t months) { return AddMonthsToDate(days, months); }),
              kMayFail);
  catalog.Add("next_day", Takes({date, arrow::utf8()}, date),
              RowKernel([](int32_t days, std::string_view name) { return NextDay(days, name); }), kMayFail);
  catalog.AddLenient("next_day");
  catalog.Add("months_between",
              Takes({timestamp, timestamp, arrow::boolean()}, arrow::float64(), {BoolLiteral(true)}),
              WithClock(MonthsBetweenKernel));
  catalog.Add("timestampadd", {3, 3, BindTimestampAdd});
  catalog.Add("timestampdiff", {3, 3, BindTimestampDiff});
  catalog.Add("from_utc_timestamp", Takes({timestamp, arrow::utf8()}, timestamp), ZoneShiftKernel(true),
              kMayFail);
  catalog.Add("to_utc_timestamp", Takes({timestamp, arrow::utf8()}, timestamp), ZoneShiftKernel(false),
              kMayFail);
  AddEpochCounts(catalog);

  catalog.Add("reinterpret", {}, ValueKernel([](int64_t value) { return value; }), kInternal | kMayFail);
  catalog.Add("whole_months", Takes({TimestampNtzType(), TimestampNtzType()}, arrow::int64()),
              ValueKernel([](int64_t start, int64_t end) { return WholeMonths(start, end); }), kInternal);
  catalog.Add("timestamp_add_months", {}, WithClock([](WallClock clock) {
                return ValueKernel(
                    [clock](int64_t time, int32_t months) mutable { return clock.AddMonths(time, months); });
              }),
              kInternal | kMayFail);
  catalog.Add(
      "timestamp_add_time", {}, WithClock([](WallClock clock) {
        if (clock.is_utc())
          return ValueKernel([](int64_t time, int64_t micros) { return MultiplyAdd(time, 1, micros); });
        return ValueKernel(
            [clock](int64_t time, int64_t micros) mutable { return clock.AddDayTime(time, micros); });
      }),
      kInternal | kMayFail);
}

}  // namespace croupier
