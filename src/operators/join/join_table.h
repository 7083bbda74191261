// A join's build side in memory, with its rows listed by key.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>

#include "operators/holding.h"
#include "operators/join/join_index.h"
#include "operators/join/join_spec.h"

namespace croupier {

// How a table finds keys. Merging needs both sides in ascending order.
enum class KeySearch { kHash, kMerge };

// Threads may share one, also for marking rows.
class JoinTable {
 public:
  // The most memory that building takes for each row, besides the row itself and a copy of its key.
  static constexpr int64_t kBuildBytesPerRow = 64;

  JoinTable(const JoinSpec& spec, const Batch& rows, KeySearch search = KeySearch::kHash);

  // Only the columns that the join's conditions and output use have values.
  const Batch& rows() const { return rows_; }
  const RowWidths& widths() const { return widths_; }
  int64_t bytes() const;

  uint32_t num_keys() const { return index_->num_keys(); }
  // The id of each row's key, or kNullRow if nothing matches it.
  RowNumbers Find(const Batch& keys) const;
  // Whether each key has exactly one row.
  bool is_unique() const { return by_key_.starts.empty(); }
  std::span<const uint32_t> RowsOf(uint32_t id) const {
    return is_unique() ? std::span(&by_key_.rows[id], 1) : by_key_.of(id);
  }
  // Replaces each id but kNullRow by its row. REQUIRES: is_unique()
  void IdsToRows(std::span<uint32_t> ids) const;

  // REQUIRES: the build side has lone rows.
  bool IsMarked(uint32_t row) const { return std::atomic_ref(marks_[row]).load(std::memory_order_relaxed); }
  void Mark(uint32_t row) const {
    if (!IsMarked(row)) std::atomic_ref(marks_[row]).store(true, std::memory_order_relaxed);
  }

  // Marks all rows of these keys. REQUIRES: rows are marked in no other way.
  void MarkKeys(std::span<const uint32_t> ids) const;

 private:
  Batch rows_;
  RowWidths widths_;
  std::vector<bool> null_safe_;
  std::unique_ptr<JoinIndex> index_;
  GroupedRows by_key_;  // without starts if the keys are unique
  bool ids_are_rows_ = false;
  mutable PoolArray<bool> marks_;
};

}  // namespace croupier
