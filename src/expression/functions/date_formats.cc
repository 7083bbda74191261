// Dates and timestamps to and from text by a pattern.
#include "expression/functions/date_pattern.h"
#include "expression/functions/wall_clock.h"
#include "expression/kernels/row_kernel.h"

namespace croupier {
namespace {

using arrow::Type;

constexpr std::string_view kDefaultPattern = "yyyy-MM-dd HH:mm:ss";

Result<ExprPtr> WithPattern(std::string_view name, const Result<ExprPtr>& value, const ExprPtr& pattern,
                            const TypePtr& type) {
  ARROW_RETURN_NOT_OK(value.status());
  ARROW_ASSIGN_OR_RAISE(const ExprPtr literal, ConstantArgument(pattern, arrow::utf8(), "the pattern"));
  if (IsNullLiteral(*literal)) return NullLiteral(type);
  ARROW_RETURN_NOT_OK(DatePattern::Compile(*StringValue(*literal), type->id() != Type::STRING));
  return ApplyUnchecked(name, {*value, literal}, type);
}

Result<ExprPtr> BindFormat(const Function& function, const Args& args) {
  return WithPattern(function.name, ImplicitCast(args[0], TimestampType()), args[1], arrow::utf8());
}

Result<Kernel> FormatKernel(const Expr& call, const EvalContext& context) {
  ARROW_ASSIGN_OR_RAISE(WallClock clock, WallClock::For(*TimestampType(), context));
  ARROW_ASSIGN_OR_RAISE(const DatePattern pattern,
                        DatePattern::Compile(*StringValue(*call.args()[1]), false));
  return RowKernel([clock, pattern](BytesBuilder& out, int64_t instant) mutable {
    pattern.Format(clock.ToLocal(instant).value, clock.OffsetSecondsAt(instant), out);
  });
}

Result<Kernel> ParseKernel(const Expr& call, const EvalContext& context) {
  ARROW_ASSIGN_OR_RAISE(WallClock clock, WallClock::For(*call.type(), context));
  ARROW_ASSIGN_OR_RAISE(const DatePattern pattern, DatePattern::Compile(*StringValue(*call.args()[1]), true));
  return RowKernel(
      [clock, pattern, instant = IsInstant(*call.type())](std::string_view text) mutable -> Checked<int64_t> {
        const std::optional<DatePattern::Parsed> parsed = pattern.Parse(text);
        if (!parsed) return Fault::kMalformed;
        const bool has_offset = instant && parsed->offset_seconds;
        const int64_t micros =
            parsed->micros_of_day - (has_offset ? *parsed->offset_seconds * kMicrosPerSecond : 0);
        const Checked<int64_t> time = MultiplyAdd(parsed->days, kMicrosPerDay, micros);
        return has_offset ? time : clock.ToInstant(time);
      });
}

// Without a pattern, or for what is not text, these are casts.
Signature Converts(const TypePtr& type, bool lenient) {
  return {1, 2, [=](const Function&, const Args& args) -> Result<ExprPtr> {
            if (args.size() == 1 || IsDateOrTimestamp(*args[0]->type()))
              return lenient ? TryCast(args[0], type) : Cast(args[0], type);
            ARROW_ASSIGN_OR_RAISE(ExprPtr parsed,
                                  WithPattern(lenient ? "try_parse_timestamp" : "parse_timestamp",
                                              ImplicitCast(args[0], arrow::utf8()), args[1],
                                              type->id() == Type::DATE32 ? TimestampType() : type));
            return Cast(std::move(parsed), type);
          }};
}

ExprPtr PatternOf(const Args& args) { return args.size() > 1 ? args[1] : StringLiteral(kDefaultPattern); }

Result<ExprPtr> BindUnixTimestamp(const Function&, const Args& args) {
  // Spark takes a wall clock's count of seconds as it is, and rounds towards 1970.
  ARROW_ASSIGN_OR_RAISE(const ExprPtr time, args.empty() ? Apply("now", {})
                                            : TypeId(args[0]) == Type::TIMESTAMP
                                                ? args[0]
                                                : Apply("to_timestamp", {args[0], PatternOf(args)}));
  return Apply("div", {ApplyUnchecked("reinterpret", {time}, arrow::int64()), LongLiteral(kMicrosPerSecond)});
}

Signature NamesPart(std::string_view pattern) {
  return {1, 1, [=](const Function&, const Args& args) {
            return Apply("date_format", {ImplicitCast(args[0], arrow::date32()), StringLiteral(pattern)});
          }};
}

}  // namespace

void AddDateFormats(FunctionCatalog& catalog) {
  catalog.Add("date_format", {2, 2, BindFormat}, FormatKernel);
  catalog.Add("from_unixtime",
              {1, 2, [](const Function&, const Args& args) {
                 return Apply(
                     "date_format",
                     {Apply("timestamp_seconds", {ImplicitCast(args[0], arrow::int64())}), PatternOf(args)});
               }});
  catalog.Add("dayname", NamesPart("EEE"));
  catalog.Add("monthname", NamesPart("MMM"));

  catalog.Add("parse_timestamp", {}, ParseKernel, kInternal | kMayFail);
  catalog.Add("try_parse_timestamp", {}, ParseKernel, kInternal | kLenient);
  catalog.Add("to_date", Converts(arrow::date32(), false));
  catalog.Add("try_to_date", Converts(arrow::date32(), true));
  catalog.Add("to_timestamp to_timestamp_ltz", Converts(TimestampType(), false));
  catalog.Add("try_to_timestamp", Converts(TimestampType(), true));
  catalog.Add("to_timestamp_ntz", Converts(TimestampNtzType(), false));
  catalog.Add("try_to_timestamp_ntz", Converts(TimestampNtzType(), true), kInternal);
  catalog.Add("unix_timestamp", {0, 2, BindUnixTimestamp});
  catalog.Add("to_unix_timestamp", {1, 2, BindUnixTimestamp});
}

}  // namespace croupier
