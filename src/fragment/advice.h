// The adaptive rules, for an outside scheduler's planner.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "base/status.h"

namespace croupier {

// A request has "cores", the "settings" that the user gave, and a "question":
//   "partitions" with "rows" and "bytes" gives {"partitions", "why"}.
//   "skew" with "inputs", each the "rows" and "bytes" of co-partitioned shuffles by partition, gives a list
//   of
//   {"partition", "input", "pieces", "worthSecondPass", "why"}. The input is the one to cut.
// A malformed request may throw.
Result<nlohmann::json> Advise(const nlohmann::json& request);

}  // namespace croupier
