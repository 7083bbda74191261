// Lists of row numbers: how operators say which rows to gather, and which group each row is in.
#pragma once

#include <bit>
#include <cstdint>
#include <numeric>
#include <span>

#include "base/pool_array.h"
#include "columns/gather.h"
#include "columns/raw_bytes.h"

namespace croupier {

using RowNumbers = PoolArray<uint32_t>;

inline RowNumbers RowSequence(int64_t first, int64_t count) {
  RowNumbers rows(count);
  std::iota(rows.begin(), rows.end(), static_cast<uint32_t>(first));
  return rows;
}

// The rows of [0, count) that `keep` accepts, without a branch for each.
template <typename Keep>
RowNumbers RowsWhere(int64_t count, Keep keep) {
  RowNumbers rows(count);
  uint32_t* out = rows.data();
  size_t kept = 0;
  for (uint32_t row = 0; row < count; ++row) {
    out[kept] = row;
    kept += static_cast<size_t>(static_cast<bool>(keep(row)));
  }
  rows.resize(kept);
  return rows;
}

// Calls visit(row) for each null row, in time that grows with the nulls. The null type has none to visit.
template <typename Visit>
void ForEachNull(const arrow::ArrayData& column, Visit visit) {
  const Validity valid(column);
  if (valid.all_valid()) return;
  // Seven bytes' worth of a word is left after any shift.
  constexpr int64_t kStep = 56;
  int64_t first = 0;
  for (; first + 64 <= column.length; first += kStep) {
    const int64_t bit = valid.offset + first;
    uint64_t nulls = ~Load<uint64_t>(valid.bits + bit / 8) >> (bit % 8) & ((uint64_t{1} << kStep) - 1);
    for (; nulls != 0; nulls &= nulls - 1) visit(first + std::countr_zero(nulls));
  }
  for (; first < column.length; ++first) {
    if (!valid[first]) visit(first);
  }
}

// As Gather, with no copy if all rows are kept. REQUIRES: `rows` ascend strictly.
inline Batch KeepRows(const Batch& batch, std::span<const uint32_t> rows) {
  return std::ssize(rows) == batch.num_rows ? batch : Gather(batch, rows);
}

// Rows listed group by group, each group in input order.
struct GroupedRows {
  GroupedRows() = default;
  // Rows whose group is kNullRow are left out.
  GroupedRows(std::span<const uint32_t> groups, uint32_t num_groups) : starts(size_t{num_groups} + 2, 0) {
    uint32_t* next = starts.data() + 1;
    for (const uint32_t group : groups) {
      if (group != kNullRow) ++next[group + 1];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    rows.resize(starts.back());
    for (uint32_t row = 0; row < groups.size(); ++row) {
      if (groups[row] != kNullRow) rows[next[groups[row]]++] = row;
    }
  }

  std::span<const uint32_t> of(uint32_t group) const {
    return {rows.data() + starts[group], rows.data() + starts[group + 1]};
  }

  RowNumbers starts;
  RowNumbers rows;
};

}  // namespace croupier
