// Moves timestamps between instants and the wall clock of a zone, as java.time does.
#pragma once

#include "columns/calendar.h"
#include "columns/time_zone.h"
#include "expression/function.h"

namespace croupier {

// All times are in microseconds. Like a TimeZone, each thread needs its own copy.
class WallClock {
 public:
  explicit WallClock(TimeZone zone) : zone_(std::move(zone)) {}
  // The session's zone for a timestamp with a time zone; otherwise one in which nothing moves.
  static Result<WallClock> For(const arrow::DataType& type, const EvalContext& context);

  bool is_utc() const { return zone_.is_utc(); }
  int64_t OffsetSecondsAt(int64_t instant) { return zone_.OffsetAt(FloorDiv(instant, kMicrosPerSecond)); }

  Checked<int64_t> ToLocal(int64_t instant) {
    return MultiplyAdd(OffsetSecondsAt(instant), kMicrosPerSecond, instant);
  }
  Checked<int64_t> ToInstant(Checked<int64_t> local);
  Checked<int64_t> StartOfDay(int64_t days) { return ToInstant(MultiplyAdd(days, kMicrosPerDay)); }
  // The instant of `local`, which where the clock shows it twice keeps the offset of `origin`.
  Checked<int64_t> MoveTo(Checked<int64_t> local, int64_t origin);

  Checked<int64_t> AddMonths(int64_t instant, int64_t months);
  // Whole days move the wall clock, and the rest is elapsed time.
  Checked<int64_t> AddDayTime(int64_t instant, int64_t micros);

 private:
  TimeZone zone_;
};

// A day that the month lacks becomes its last.
int64_t AddMonthsToDate(int64_t days, int64_t months);

// Remembers the last zone, for functions whose rows name one.
class ZoneByName {
 public:
  // Null for an unknown name.
  WallClock* Find(std::string_view name);

 private:
  std::string name_ = "UTC";
  std::optional<WallClock> clock_{TimeZone()};
};

// For kernels that need the clock of their first argument's type: make(clock) gives the kernel.
KernelMaker WithClock(std::function<Kernel(WallClock)> make);

// A timestamp of either kind as it is, and anything else cast implicitly to TIMESTAMP.
Result<ExprPtr> AsTimestamp(const ExprPtr& value);

}  // namespace croupier
