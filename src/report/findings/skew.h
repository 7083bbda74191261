#pragma once

#include <optional>

#include "report/findings/finding.h"

namespace croupier::report {

// A task that is slow because it reads far more than the others. REQUIRES: the stage has its detail
std::optional<Finding> FindSkew(const Run& run, const Stage& stage);

// A task that is slow although its input is ordinary.
std::optional<Finding> FindStraggler(const Run& run, const Stage& stage);

}  // namespace croupier::report
