// One growing dictionary per column for all maps of a shuffle. Each input dictionary is looked up once, and
// after that rows are stored, spilled and joined as bare codes. Thread-safe.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/pool_array.h"
#include "columns/batch.h"
#include "columns/dictionary.h"

namespace croupier {

class SharedDictionaries {
 public:
  // `max_bytes` is for all columns together.
  SharedDictionaries(size_t num_columns, int64_t max_bytes);

  // The shared code of each entry of `dictionary`, or nothing if they do not all fit.
  std::optional<PoolArray<Code>> Map(size_t column, const arrow::ArrayData& dictionary);

  // The entries so far, by column; null where there are none. Codes stay valid in later snapshots.
  std::vector<Column> Snapshot();

 private:
  struct Entry {
    std::mutex mutex;
    std::optional<DictionaryBuilder> builder;
    Column snapshot;
  };

  const int64_t max_bytes_per_column_;
  std::vector<Entry> entries_;
};

// Gives each column of bare codes its dictionary.
void AttachDictionaries(Batch& batch, const std::vector<Column>& dictionaries);

}  // namespace croupier
