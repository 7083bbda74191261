// Failures as the scheduler gets them.
#pragma once

#include <string>

#include "base/status.h"

namespace croupier {

// The message. If one row's call failed, a last line holds that call as JSON: {"failedCall": name, "type":
// DDL, "args": [{"type": DDL, "value": text, null or an array of those}]}. Spark can repeat it to word the
// error.
std::string DescribeFailure(const Status& status);

}  // namespace croupier
