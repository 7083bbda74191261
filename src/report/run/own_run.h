#pragma once

#include <string>

#include "base/job.h"
#include "report/run/run.h"

namespace croupier::report {

// What the job has done so far. If it is not `finished`, the run is partial.
Run RunOfJob(Job& job, std::string title, bool finished);

}  // namespace croupier::report
