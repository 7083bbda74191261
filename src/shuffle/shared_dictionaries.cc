#include "shuffle/shared_dictionaries.h"

#include "base/units.h"

namespace croupier {
namespace {

// Offsets, hash slots and snapshots come on top of the values.
constexpr int64_t kMemoryPerValueByte = 6;

}  // namespace

SharedDictionaries::SharedDictionaries(size_t num_columns, int64_t max_bytes)
    : max_bytes_per_column_(std::min(4 * kMiB, max_bytes / kMemoryPerValueByte /
                                                   std::max<int64_t>(static_cast<int64_t>(num_columns), 1))),
      entries_(num_columns) {}

std::optional<PoolArray<Code>> SharedDictionaries::Map(size_t column, const arrow::ArrayData& dictionary) {
  if (!DictionaryBuilder::Supports(*dictionary.type)) return std::nullopt;
  Entry& entry = entries_[column];
  PoolArray<Code> mapping(dictionary.length);
  const std::scoped_lock lock(entry.mutex);
  if (!entry.builder) entry.builder.emplace(dictionary.type, max_bytes_per_column_);
  if (!entry.builder->Intern(dictionary, mapping.data())) return std::nullopt;
  return mapping;
}

std::vector<Column> SharedDictionaries::Snapshot() {
  std::vector<Column> snapshots;
  snapshots.reserve(entries_.size());
  for (Entry& entry : entries_) {
    const std::scoped_lock lock(entry.mutex);
    const int64_t size = entry.builder ? entry.builder->size() : 0;
    if (size > (entry.snapshot != nullptr ? entry.snapshot->length : 0))
      entry.snapshot = entry.builder->Entries(size);
    snapshots.push_back(entry.snapshot);
  }
  return snapshots;
}

void AttachDictionaries(Batch& batch, const std::vector<Column>& dictionaries) {
  for (size_t index = 0; index < batch.columns.size(); ++index) {
    arrow::ArrayData& column = *batch.columns[index];
    if (ShapeOf(*column.type) == Shape::kDictionary) column.dictionary = dictionaries[index];
  }
}

}  // namespace croupier
