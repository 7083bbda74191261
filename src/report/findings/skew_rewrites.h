// Spark SQL that spreads a hot key over `pieces` tasks. The salt is a hash of the row and never random, so
// that a retried task deals its rows as before.
#pragma once

#include <cstdint>
#include <string>

#include "report/run/run.h"

namespace croupier::report {

// Tables that the log does not name are called left_side and right_side.
std::string SaltedJoin(const ShuffledJoin& join, int hot_side, int64_t pieces);
std::string SaltedAggregate(const Keys& keys, int64_t pieces);
std::string WindowAsJoin(const Keys& keys);

}  // namespace croupier::report
