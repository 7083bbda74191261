// RANGE frames with offsets, whose ends are found by the values of the order's one key.
#pragma once

#include "operators/window/window_rows.h"

namespace croupier {

inline bool HasRangeOffset(const WindowFrame& frame) {
  return !frame.rows && (frame.start.value_or(0) != 0 || frame.end.value_or(0) != 0);
}

// For each row, the rows whose keys are within the offsets of its own, an unbounded end counting as 0. A null
// is only within reach of other nulls. REQUIRES: the key is a signed integer or a date.
Result<RowSpans> FindRangeBounds(const WindowFrame& frame, const SortKey& key, WindowRows& rows);

}  // namespace croupier
