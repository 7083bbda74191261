// Reads a Spark event log as it lies: one file or a rolling directory, in any codec, whole or not.
#pragma once

#include "base/storage.h"
#include "report/run/run.h"

namespace croupier::report {

// `location` may also be a directory that holds one log. What is damaged or missing makes
// the run partial; it fails only if nothing can be read, or this is no event log.
Result<Run> ReadEventLog(Job& job, const Location& location);

}  // namespace croupier::report
