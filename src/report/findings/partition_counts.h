// Stages whose tasks are too large or too small. All three REQUIRE that the stage has its detail.
#pragma once

#include <optional>

#include "report/findings/finding.h"

namespace croupier::report {

// `skew` is the stage's own, or null. More partitions do nothing for a hot one.
std::optional<Finding> FindSpill(const Run& run, const Stage& stage, const Finding* skew);
std::optional<Finding> FindTooFewPartitions(const Run& run, const Stage& stage);
std::optional<Finding> FindTooManyPartitions(const Run& run, const Stage& stage);

}  // namespace croupier::report
