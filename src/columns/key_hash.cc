#include "columns/key_hash.h"

#include <xxhash.h>

#include <array>

#include "columns/row_numbers.h"
#include "columns/sort_key.h"

namespace croupier {
namespace {

constexpr uint64_t kNullWord = 0x4b33a62ed433d4a3U;

// Null rows get any word.
PoolArray<uint64_t> ValueWords(const Column& column) {
  if (HasOrderWords(*ValueType(*column))) return OrderWords(*column, false);
  PoolArray<uint64_t> words(column->length);
  if (IsEncoded(*column) && column->dictionary->length <= column->length) {
    const PoolArray<uint64_t> entries = ValueWords(column->dictionary);
    const Code* codes = column->GetValues<Code>(1);
    for (size_t row = 0; row < words.size(); ++row) words[row] = entries[codes[row]];
  } else {
    HashBytes(ByteValues(*KeyBytes(column)), 0, words);
  }
  return words;
}

}  // namespace

void HashBytes(const ByteValues& values, int64_t first, std::span<uint64_t> hashes) {
  for (size_t i = 0; i < hashes.size(); ++i) {
    const std::string_view value = values[first + static_cast<int64_t>(i)];
    hashes[i] = XXH3_64bits(value.data(), value.size());
  }
}

PoolArray<uint64_t> HashKeys(const Batch& keys) {
  PoolArray<uint64_t> hashes(keys.num_rows, 0);
  uint64_t* out = hashes.data();
  for (const Column& column : keys.columns) {
    if (keys.num_rows == 0 || ShapeOf(*column->type) == Shape::kNull) continue;
    PoolArray<uint64_t> owned = ValueWords(column);
    uint64_t* words = owned.data();
    ForEachNull(*column, [&](int64_t row) { words[row] = kNullWord; });
    for (int64_t row = 0, count = keys.num_rows; row < count; ++row)
      out[row] = MixWord(out[row] + words[row]);
  }
  return hashes;
}

Column KeyBytes(const Column& column) {
  if (ShapeOf(*ValueType(*column)) == Shape::kBytes) return Decode(column);
  return EncodeKeys({column->length, {column}}, std::array{SortKey{}});
}

}  // namespace croupier
