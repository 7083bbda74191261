// How well the run used its cores and its heap.
#pragma once

#include <optional>

#include "report/findings/finding.h"

namespace croupier::report {

// The share of the cores that tasks of any stage kept busy while this one ran.
double BusyShare(const Run& run, const Stage& stage);

// A stage with enough tasks that still leaves cores idle. REQUIRES: it has its detail
std::optional<Finding> FindIdleInStage(const Run& run, const Stage& stage);
// Long stretches in which no stage runs.
std::optional<Finding> FindIdleBetweenStages(const Run& run);

std::optional<Finding> FindGcPressure(const Run& run);

}  // namespace croupier::report
