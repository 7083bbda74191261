// Joins rows of several batches into one.
#pragma once

#include <span>

#include "columns/batch.h"

namespace croupier {

// A column stays encoded if all its parts are and their dictionaries merge into a small enough one.
// Throws std::length_error if a column would pass 2 GiB. REQUIRES: at least one part.
Batch Concatenate(std::span<const BatchRange> parts);
Batch Concatenate(std::span<const Batch> batches);

}  // namespace croupier
