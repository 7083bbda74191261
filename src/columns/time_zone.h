// A time zone, as Spark's session time zone names it: a region, "UTC", or an offset such as "+05:30".
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/status.h"

namespace croupier {

// Cheap to copy. It caches the last transition, so each thread needs its own copy.
class TimeZone {
 public:
  // An unknown name is a usage error.
  static Result<TimeZone> Find(const std::string& name);

  // Seconds to add to an instant to get the wall clock.
  int64_t OffsetAt(int64_t utc_seconds);
  // Seconds to take from a wall clock to get the instant. As in Java, a gap or an overlap takes the
  // offset from before the transition.
  int64_t OffsetOfLocal(int64_t local_seconds);
};

}  // namespace croupier
