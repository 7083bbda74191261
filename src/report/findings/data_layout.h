// Work that another layout of the data would spare.
#pragma once

#include <optional>
#include <vector>

#include "report/findings/finding.h"

namespace croupier::report {

// One for each table that is read in small files, and one for each that is written so.
std::vector<Finding> FindSmallFiles(const Run& run);
// Tables that are shuffled by the same keys again and again.
std::vector<Finding> FindRepeatedShuffles(const Run& run);

// These REQUIRE that the stage has its detail.
std::optional<Finding> FindMissedBroadcast(const Run& run, const Stage& stage);
// A shuffle of rows that an earlier one could have placed.
std::optional<Finding> FindSecondShuffle(const Run& run, const Stage& stage);

}  // namespace croupier::report
