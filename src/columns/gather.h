// Picks rows of columns of any engine type. Encoded columns stay encoded.
#pragma once

#include <cstdint>
#include <span>

#include "columns/batch.h"

namespace croupier {

inline constexpr uint32_t kNullRow = UINT32_MAX;

// Row i of the result is row rows[i] of the input. Throws std::length_error if a column would pass 2 GiB.
Column Gather(const Column& column, std::span<const uint32_t> rows);
Batch Gather(const Batch& batch, std::span<const uint32_t> rows);

// As Gather, but kNullRow gives a null. The input may be empty.
Column GatherOrNull(const Column& column, std::span<const uint32_t> rows);

// Replaces dictionary codes by their values.
Column Decode(const Column& column);
Batch Decode(const Batch& batch);

}  // namespace croupier
