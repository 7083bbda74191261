#include "operators/join/join_table.h"

#include <algorithm>

namespace croupier {
namespace {

Batch UsedColumns(const JoinSpec& spec, const Batch& rows) {
  std::vector<int> used = ReferencedColumns(spec.conditions);
  used.insert(used.end(), spec.output.begin(), spec.output.end());
  Batch kept{rows.num_rows,
             std::vector(rows.columns.size(), MakeColumn(arrow::null(), rows.num_rows, {nullptr}))};
  for (const int column : used) {
    if (column >= spec.probe_width())
      kept.columns[column - spec.probe_width()] = rows.columns[column - spec.probe_width()];
  }
  return kept;
}

}  // namespace

JoinTable::JoinTable(const JoinSpec& spec, const Batch& rows, KeySearch search)
    : rows_(UsedColumns(spec, rows)), widths_(rows_), null_safe_(spec.null_safe) {
  const Batch keys = rows.Select(spec.build.keys);
  const bool null_safe = std::ranges::count(null_safe_, true) > 0;
  IndexedKeys indexed = search == KeySearch::kMerge ? IndexSortedKeys(keys) : IndexKeys(keys, null_safe);
  index_ = std::move(indexed.index);
  if (spec.build.lone != LoneRows::kNone) marks_ = PoolArray<bool>(rows.num_rows, false);
  if (num_keys() < rows.num_rows) {
    by_key_ = GroupedRows(indexed.ids, num_keys());
    return;
  }
  ids_are_rows_ = std::ranges::is_sorted(indexed.ids);
  if (ids_are_rows_) {
    by_key_.rows = std::move(indexed.ids);
    return;
  }
  by_key_.rows.resize(num_keys());
  uint32_t* __restrict row_of = by_key_.rows.data();
  for (uint32_t row = 0; const uint32_t id : indexed.ids) row_of[id] = row++;
}

int64_t JoinTable::bytes() const {
  return HeldBytes().Add(rows_) + index_->bytes() + by_key_.starts.capacity_bytes() +
         by_key_.rows.capacity_bytes() + marks_.capacity_bytes() + (widths_.even() ? 0 : 4 * rows_.num_rows);
}

RowNumbers JoinTable::Find(const Batch& keys) const {
  RowNumbers ids = index_->Find(keys);
  for (size_t index = 0; index < keys.columns.size(); ++index) {
    const arrow::ArrayData& column = *keys.columns[index];
    if (null_safe_[index] || column.GetNullCount() == 0) continue;
    if (column.GetNullCount() == column.length) return {ids.size(), kNullRow};
    ForEachNull(column, [&](int64_t row) { ids[row] = kNullRow; });
  }
  return ids;
}

void JoinTable::MarkKeys(std::span<const uint32_t> ids) const {
  constexpr size_t kAhead = 32;
  const auto first_row = [&](uint32_t id) { return ids_are_rows_ ? id : RowsOf(id)[0]; };
  const RowNumbers found = RowsWhere(std::ssize(ids), [&](uint32_t row) { return ids[row] != kNullRow; });
  for (size_t i = 0; i < found.size(); ++i) {
    if (i + kAhead < found.size()) __builtin_prefetch(&marks_[first_row(ids[found[i + kAhead]])]);
    const uint32_t id = ids[found[i]];
    if (IsMarked(first_row(id))) continue;
    for (const uint32_t row : ids_are_rows_ ? std::span(&id, 1) : RowsOf(id)) Mark(row);
  }
}

void JoinTable::IdsToRows(std::span<uint32_t> ids) const {
  if (ids_are_rows_) return;
  const uint32_t* row_of = by_key_.rows.data();
  for (uint32_t& id : ids) {
    const uint32_t absent = 0 - uint32_t{id == kNullRow};
    id = row_of[id & ~absent] | absent;
  }
}

}  // namespace croupier
