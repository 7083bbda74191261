#include "expression/functions/wall_clock.h"

namespace croupier {

Result<WallClock> WallClock::For(const arrow::DataType& type, const EvalContext& context) {
  ARROW_ASSIGN_OR_RAISE(TimeZone zone, IsInstant(type) ? TimeZone::Find(context.time_zone) : TimeZone());
  return WallClock(std::move(zone));
}

Checked<int64_t> WallClock::ToInstant(Checked<int64_t> local) {
  if (local.fault != Fault::kNone) return local;
  return MultiplyAdd(zone_.OffsetOfLocal(FloorDiv(local.value, kMicrosPerSecond)), -kMicrosPerSecond,
                     local.value);
}

Checked<int64_t> WallClock::MoveTo(Checked<int64_t> local, int64_t origin) {
  if (local.fault != Fault::kNone || is_utc()) return local;
  const int64_t offset = OffsetSecondsAt(origin);
  const Checked<int64_t> same_offset = MultiplyAdd(offset, -kMicrosPerSecond, local.value);
  return OffsetSecondsAt(same_offset.value) == offset ? same_offset : ToInstant(local);
}

Checked<int64_t> WallClock::AddMonths(int64_t instant, int64_t months) {
  const int64_t local = ToLocal(instant).value;
  const int64_t days = AddMonthsToDate(FloorDiv(local, kMicrosPerDay), months);
  return MoveTo(MultiplyAdd(days, kMicrosPerDay, FloorMod(local, kMicrosPerDay)), instant);
}

Checked<int64_t> WallClock::AddDayTime(int64_t instant, int64_t micros) {
  const Checked<int64_t> moved =
      MoveTo(MultiplyAdd(micros / kMicrosPerDay, kMicrosPerDay, ToLocal(instant).value), instant);
  return moved.fault == Fault::kNone ? MultiplyAdd(micros % kMicrosPerDay, 1, moved.value) : moved;
}

int64_t AddMonthsToDate(int64_t days, int64_t months) {
  const CivilDate date = CivilFromDays(days);
  const int64_t month_number = date.year * 12 + date.month - 1 + months;
  const int64_t year = FloorDiv(month_number, 12);
  const int month = static_cast<int>(FloorMod(month_number, 12)) + 1;
  return DaysFromCivil({year, month, std::min(date.day, DaysInMonth(year, month))});
}

WallClock* ZoneByName::Find(std::string_view name) {
  if (name != name_) {
    name_ = name;
    Result<TimeZone> zone = TimeZone::Find(name_);
    clock_ = zone.ok() ? std::optional(WallClock(*std::move(zone))) : std::nullopt;
  }
  return clock_ ? &*clock_ : nullptr;
}

KernelMaker WithClock(std::function<Kernel(WallClock)> make) {
  return [make = std::move(make)](const Expr& call, const EvalContext& context) -> Result<Kernel> {
    ARROW_ASSIGN_OR_RAISE(WallClock clock, WallClock::For(*call.args()[0]->type(), context));
    return make(std::move(clock));
  };
}

Result<ExprPtr> AsTimestamp(const ExprPtr& value) {
  return TypeId(value) == arrow::Type::TIMESTAMP ? value : ImplicitCast(value, TimestampType());
}

}  // namespace croupier
