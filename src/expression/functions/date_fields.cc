// The parts of dates, timestamps and intervals: taking them out, truncating to them, and building from them.
#include <arrow/util/string.h>

#include "columns/engine_types.h"
#include "expression/functions/wall_clock.h"
#include "expression/interval_text.h"
#include "expression/kernels/value_kernel.h"

namespace croupier {
namespace {

int32_t DayOfYear(int64_t days) {
  return static_cast<int32_t>(days - DaysFromCivil({CivilFromDays(days).year, 1, 1})) + 1;
}

// As CivilFromDays(days).year, but in steps that vector instructions have.
int32_t YearOf(int32_t days) {
  constexpr auto kCycle = static_cast<uint32_t>(kDaysPerCycle);
  // Unsigned counts begin at the least date, which lies this far into a cycle.
  constexpr int64_t kFirstCycle = FloorDiv(INT32_MIN + kDaysFromCycleStartToEpoch, kDaysPerCycle);
  constexpr auto kFirstDay =
      static_cast<uint32_t>(FloorMod(INT32_MIN + kDaysFromCycleStartToEpoch, kDaysPerCycle));
  const uint32_t count = static_cast<uint32_t>(days) ^ 0x80000000;
  const uint32_t quarters = 4 * (count % kCycle + kFirstDay) + 3;
  const uint32_t in_century = (quarters % kCycle) | 3;
  const uint32_t years = count / kCycle * 400 + quarters / kCycle * 100 + in_century / 1461;
  return static_cast<int32_t>(kFirstCycle * 400) + static_cast<int32_t>(years) +
         (in_century % 1461 >= 4 * 306 ? 1 : 0);
}

// An ISO week belongs to the year of its Thursday.
int64_t ThursdayOfWeek(int64_t days) { return days - Weekday(days) + 3; }

template <typename F>
void AddDateField(FunctionCatalog& catalog, std::string_view names, F field, unsigned traits = 0) {
  catalog.Add(names, Takes({arrow::date32()}, arrow::int32()),
              ValueKernel([field](int32_t days) { return static_cast<int32_t>(field(days)); }), traits);
}

template <int64_t kUnit, int64_t kCycle>
void AddTimeField(FunctionCatalog& catalog, std::string_view name, const TypePtr& type, unsigned traits = 0) {
  const Binder bind = [type](const Function& function, const Args& args) -> Result<ExprPtr> {
    ARROW_ASSIGN_OR_RAISE(ExprPtr timestamp, AsTimestamp(args[0]));
    ARROW_ASSIGN_OR_RAISE(ExprPtr local, Cast(std::move(timestamp), TimestampNtzType()));
    return function.Of({std::move(local)}, type);
  };
  catalog.Add(name, {1, 1, bind}, ValueKernel([](int64_t local) {
                return static_cast<int32_t>(FloorMod(local, kCycle) / kUnit);
              }),
              traits);
}

// Spellings of a part, each between spaces, and the function or unit that they stand for.
struct Part {
  std::string_view spellings;
  std::string_view meaning;
};

Result<std::string_view> FindPart(std::span<const Part> parts, const ExprPtr& arg) {
  ARROW_ASSIGN_OR_RAISE(const ExprPtr literal, ConstantArgument(arg, arrow::utf8(), "the unit"));
  const std::string word = arrow::internal::AsciiToLower(StringValue(*literal).value_or("?"));
  for (const Part& part : parts) {
    if (word.find(' ') == std::string::npos && part.spellings.find(" " + word + " ") != std::string::npos)
      return part.meaning;
  }
  return std::string_view();
}

Result<ExprPtr> ExtractFromInterval(std::string_view part, const ExprPtr& interval) {
  constexpr std::string_view kParts[] = {"year", "month", "day", "hour", "minute", "fractional_second"};
  const auto field = static_cast<IntervalField>(std::ranges::find(kParts, part) - kParts);
  const IntervalFields fields = FieldsOf(*interval->type());
  if (field < fields.first || field > fields.last) return Status::TypeError("the interval has no such field");
  const bool leading = field == IntervalField::kYear || field == IntervalField::kDay;
  const bool seconds = field == IntervalField::kSecond;
  const int64_t cycle =
      leading ? INT64_MAX : LengthOf(static_cast<IntervalField>(static_cast<int>(field) - 1));
  return ApplyUnchecked("interval_field",
                        {interval, LongLiteral(cycle), LongLiteral(seconds ? 1 : LengthOf(field))},
                        seconds   ? DecimalType(8, 6)
                        : leading ? arrow::int32()
                                  : arrow::int8());
}

Result<ExprPtr> BindExtract(const Function&, const Args& args) {
  static constexpr Part kParts[] = {{" year y years yr yrs ", "year"},
                                    {" yearofweek ", "year_of_week"},
                                    {" quarter qtr ", "quarter"},
                                    {" month mon mons months ", "month"},
                                    {" week w weeks ", "weekofyear"},
                                    {" day d days ", "day"},
                                    {" dayofweek dow ", "dayofweek"},
                                    {" dayofweek_iso dow_iso ", "iso_day_of_week"},
                                    {" doy ", "dayofyear"},
                                    {" hour h hours hr hrs ", "hour"},
                                    {" minute m min mins minutes ", "minute"},
                                    {" second s sec seconds secs ", "fractional_second"}};
  ARROW_ASSIGN_OR_RAISE(const std::string_view part, FindPart(kParts, args[0]));
  if (part.empty()) return Status::TypeError(args[0]->ToString(), " is not a field of a date or time");
  return IsInterval(*args[1]->type()) ? ExtractFromInterval(part, args[1]) : Apply(part, {args[1]});
}

constexpr Part kTruncations[] = {{" year yyyy yy ", "year"},
                                 {" quarter ", "quarter"},
                                 {" month mm mon ", "month"},
                                 {" week ", "week"},
                                 {" day dd ", "day"},
                                 {" hour ", "hour"},
                                 {" minute ", "minute"},
                                 {" second ", "second"},
                                 {" millisecond ", "millisecond"},
                                 {" microsecond ", "microsecond"}};
constexpr size_t kDateTruncations = 4;

// Zero for a week.
int MonthsIn(std::string_view unit) {
  return unit == "year" ? 12 : unit == "quarter" ? 3 : unit == "month" ? 1 : 0;
}

int64_t TruncateDate(int64_t days, int months) {
  if (months == 0) return days - Weekday(days);
  const CivilDate date = CivilFromDays(days);
  if (months == 1) return days - date.day + 1;
  return DaysFromCivil({date.year, months == 12 ? 1 : date.month - (date.month - 1) % 3, 1});
}

// Both functions become (value, unit), and an unknown unit gives null.
Result<ExprPtr> BindTruncation(const Function& function, Args args) {
  const bool of_date = function.name == "trunc";
  if (!of_date) std::swap(args[0], args[1]);
  const TypePtr type = of_date ? arrow::date32() : TimestampType();
  ARROW_ASSIGN_OR_RAISE(const ExprPtr value, ImplicitCast(args[0], type));
  ARROW_ASSIGN_OR_RAISE(
      const std::string_view unit,
      FindPart(std::span(kTruncations, of_date ? kDateTruncations : std::size(kTruncations)), args[1]));
  return unit.empty() ? NullLiteral(type) : function.Of({value, StringLiteral(unit)}, type);
}

template <int64_t kUnit>
Kernel TruncateTimeKernel(WallClock clock) {
  const auto truncate = [](int64_t micros) { return MultiplyAdd(FloorDiv(micros, kUnit), kUnit); };
  if (clock.is_utc()) return ValueKernel(truncate);
  return ValueKernel(
      [=](int64_t instant) mutable { return clock.MoveTo(truncate(clock.ToLocal(instant).value), instant); });
}

Result<Kernel> TruncateTimestampKernel(const Expr& call, const EvalContext& context) {
  ARROW_ASSIGN_OR_RAISE(WallClock clock, WallClock::For(*call.type(), context));
  const std::string_view unit = *StringValue(*call.args()[1]);
  if (unit == "microsecond") return Kernel(RetypeKernel);
  if (unit == "millisecond") return TruncateTimeKernel<1000>(clock);
  if (unit == "second") return TruncateTimeKernel<kMicrosPerSecond>(clock);
  if (unit == "minute") return TruncateTimeKernel<kMicrosPerMinute>(clock);
  if (unit == "hour") return TruncateTimeKernel<kMicrosPerHour>(clock);
  if (unit == "day") return TruncateTimeKernel<kMicrosPerDay>(clock);
  if (clock.is_utc()) {
    return ValueKernel([months = MonthsIn(unit)](int64_t instant) {
      return MultiplyAdd(TruncateDate(FloorDiv(instant, kMicrosPerDay), months), kMicrosPerDay);
    });
  }
  return ValueKernel([clock, months = MonthsIn(unit)](int64_t instant) mutable {
    return clock.StartOfDay(TruncateDate(FloorDiv(clock.ToLocal(instant).value, kMicrosPerDay), months));
  });
}

Checked<int64_t> MakeDate(int32_t year, int32_t month, int32_t day) {
  if (month < 1 || month > 12 || day < 1 || day > DaysInMonth(year, month)) return Fault::kOutOfRange;
  return DaysFromCivil({year, month, day});
}

Checked<int64_t> MakeLocalTime(int32_t days, int32_t hour, int32_t minute, int64_t micros) {
  if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || micros < 0 || micros > kMicrosPerMinute)
    return Fault::kOutOfRange;
  return MultiplyAdd(days, kMicrosPerDay, hour * kMicrosPerHour + minute * kMicrosPerMinute + micros);
}

Result<ExprPtr> BindMakeTimestamp(const Function& function, const Args& args) {
  ARROW_ASSIGN_OR_RAISE(ExprPtr local, Apply("local_time", {Apply("make_date", {args[0], args[1], args[2]}),
                                                            args[3], args[4], args[5]}));
  return function.name == "make_timestamp_ntz" ? local : Cast(local, TimestampType());
}

void AddNow(FunctionCatalog& catalog) {
  catalog.Add("current_timestamp now", Takes({}, TimestampType()),
              [](const Expr&, const EvalContext& context) -> Result<Kernel> {
                return [now = IntegerLiteral(TimestampType(), context.now_micros)](const KernelCall&) {
                  return now->value();
                };
              });
  for (const auto& [names, type] :
       {std::pair{"current_date curdate", arrow::date32()}, {"localtimestamp", TimestampNtzType()}}) {
    catalog.Add(names,
                {0, 0, [to = type](const Function&, const Args&) { return Cast(*Apply("now", {}), to); }});
  }
  catalog.Add("current_timezone", Takes({}, arrow::utf8()),
              [](const Expr&, const EvalContext& context) -> Result<Kernel> {
                return [zone = StringLiteral(context.time_zone)](const KernelCall&) { return zone->value(); };
              });
}

}  // namespace

void AddDateFields(FunctionCatalog& catalog) {
  const TypePtr& date = arrow::date32();
  const TypePtr& integer = arrow::int32();
  catalog.Add("year", Takes({date}, integer), VectorKernel([](int32_t days) { return YearOf(days); }));
  AddDateField(catalog, "quarter", [](int64_t days) { return (CivilFromDays(days).month + 2) / 3; });
  AddDateField(catalog, "month", [](int64_t days) { return CivilFromDays(days).month; });
  AddDateField(catalog, "day dayofmonth", [](int64_t days) { return CivilFromDays(days).day; });
  AddDateField(catalog, "dayofyear", [](int64_t days) { return DayOfYear(days); });
  AddDateField(catalog, "dayofweek", [](int64_t days) { return Weekday(days + 1) + 1; });
  AddDateField(catalog, "weekday", [](int64_t days) { return Weekday(days); });
  AddDateField(catalog, "weekofyear", [](int64_t days) { return (DayOfYear(ThursdayOfWeek(days)) + 6) / 7; });
  AddDateField(catalog, "iso_day_of_week", [](int64_t days) { return Weekday(days) + 1; }, kInternal);
  AddDateField(
      catalog, "year_of_week", [](int64_t days) { return CivilFromDays(ThursdayOfWeek(days)).year; },
      kInternal);
  AddTimeField<kMicrosPerHour, kMicrosPerDay>(catalog, "hour", integer);
  AddTimeField<kMicrosPerMinute, kMicrosPerHour>(catalog, "minute", integer);
  AddTimeField<kMicrosPerSecond, kMicrosPerMinute>(catalog, "second", integer);
  AddTimeField<1, kMicrosPerMinute>(catalog, "fractional_second", DecimalType(8, 6), kInternal);
  catalog.Add("interval_field", {},
              ValueKernel([](int64_t value, int64_t cycle, int64_t unit) { return value % cycle / unit; }),
              kInternal);
  catalog.Add("extract date_part datepart", {2, 2, BindExtract});

  catalog.Add("trunc", {2, 2, BindTruncation}, [](const Expr& call, const EvalContext&) -> Result<Kernel> {
    return ValueKernel([months = MonthsIn(*StringValue(*call.args()[1]))](int32_t days) {
      return static_cast<int32_t>(TruncateDate(days, months));
    });
  });
  catalog.Add("date_trunc", {2, 2, BindTruncation}, TruncateTimestampKernel, kMayFail);
  catalog.Add("last_day", Takes({date}, date), ValueKernel([](int32_t days) {
                const CivilDate civil = CivilFromDays(days);
                return static_cast<int32_t>(int64_t{days} + DaysInMonth(civil.year, civil.month) - civil.day);
              }));

  catalog.Add(
      "make_date", Takes({integer, integer, integer}, date),
      ValueKernel([](int32_t year, int32_t month, int32_t day) { return MakeDate(year, month, day); }),
      kMayFail);
  catalog.AddLenient("make_date");
  catalog.Add("local_time", Takes({date, integer, integer, DecimalType(16, 6)}, TimestampNtzType()),
              ValueKernel([](int32_t days, int32_t hour, int32_t minute, int64_t micros) {
                return MakeLocalTime(days, hour, minute, micros);
              }),
              kMayFail | kInternal);
  catalog.Add("make_timestamp", {6, 6, BindMakeTimestamp});
  catalog.Add("make_timestamp_ntz", {6, 6, BindMakeTimestamp});
  AddNow(catalog);
}

}  // namespace croupier
