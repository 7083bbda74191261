// A time zone, as Spark's session time zone names it: a region, "UTC", or an offset such as "+05:30".
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/status.h"

namespace croupier {

// Cheap to copy. It caches recent offsets, so each thread needs its own copy. The default is UTC.
class TimeZone {
 public:
  // An unknown name is a usage error.
  static Result<TimeZone> Find(const std::string& name);

  // A region's offsets, in seconds, and the instants between them: offset, instant, offset, ..., offset. They
  // reach to the year 2500, after which the calendar repeats. Empty for an unknown region.
  using RuleSource = std::vector<int64_t> (*)(const std::string& region);
  // Replaces the system's rules, for a host that has its own. Call it before any zone is looked up.
  static void TakeRulesFrom(RuleSource source);

  // Seconds to add to an instant to get the wall clock.
  int64_t OffsetAt(int64_t utc_seconds) { return region_ ? RegionOffsetAt(utc_seconds) : fixed_offset_; }
  // Seconds to take from a wall clock to get the instant. As in Java, a gap or an overlap takes the
  // offset from before the transition.
  int64_t OffsetOfLocal(int64_t local_seconds) {
    return region_ ? RegionOffsetOfLocal(local_seconds) : fixed_offset_;
  }

  bool is_utc() const { return !region_ && fixed_offset_ == 0; }

  struct Region;

 private:
  // The offset from the start of the day before `day` to the end of the day after it, if that is constant.
  struct SteadyDay {
    int64_t day = INT64_MIN;
    int32_t offset = 0;
    bool steady = false;
  };
  static constexpr size_t kCachedDays = 512;

  const SteadyDay& LookUpDay(int64_t seconds);
  int64_t RegionOffsetAt(int64_t utc_seconds);
  int64_t RegionOffsetOfLocal(int64_t local_seconds);

  std::shared_ptr<const Region> region_;
  int64_t fixed_offset_ = 0;
  std::vector<SteadyDay> days_;
};

}  // namespace croupier
