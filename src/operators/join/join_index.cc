#include "operators/join/join_index.h"

#include <arrow/type_traits.h>

#include <algorithm>
#include <string_view>

#include "columns/key_table.h"
#include "columns/raw_bytes.h"
#include "columns/sort_key.h"
#include "columns/value_range.h"

namespace croupier {
namespace {

// At two bits for each possible key, a bitmap this sparse is as large as a hash table.
constexpr uint64_t kMostValuesPerKey = 128;

class HashIndex final : public JoinIndex {
 public:
  RowNumbers Build(const Batch& keys) {
    if (keys.num_rows <= kBatchRows) return table_.Insert(keys);
    RowNumbers ids;
    ids.reserve(keys.num_rows);
    for (int64_t first = 0; first < keys.num_rows; first += kBatchRows) {
      const RowNumbers some = table_.Insert(keys.Slice(first, std::min(kBatchRows, keys.num_rows - first)));
      ids.Append(some.data(), some.size());
    }
    return ids;
  }

  uint32_t num_keys() const override { return table_.size(); }
  int64_t bytes() const override { return table_.bytes(); }
  RowNumbers Find(const Batch& keys) const override { return table_.Find(keys); }

 private:
  KeyTable table_;
};

// The baseline instruction set has no population count, and the library's is a call.
inline uint32_t CountBits(uint32_t bits) {
  bits -= (bits >> 1) & 0x55555555;
  bits = (bits & 0x33333333) + ((bits >> 2) & 0x33333333);
  return ((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

// A key's id is its rank among the keys, so one look-up touches one word of a table that stays in cache.
template <typename T>
class BitmapIndex final : public JoinIndex {
 public:
  BitmapIndex(const arrow::ArrayData& keys, T least, uint64_t span)
      : least_(least), beyond_(span + 1), words_(span / 32 + 2, {}) {
    const T* values = keys.GetValues<T>(1);
    const Validity valid(keys);
    Word* words = words_.data();
    for (int64_t row = 0; row < keys.length; ++row) {
      const uint64_t place = PlaceOf(values[row]);
      words[place / 32].bits |= uint32_t{valid[row]} << (place % 32);
    }
    for (Word& word : words_) word.keys_before = std::exchange(num_keys_, num_keys_ + CountBits(word.bits));
  }

  uint32_t num_keys() const override { return num_keys_; }
  int64_t bytes() const override { return words_.capacity_bytes(); }

  RowNumbers Find(const Batch& keys) const override {
    const Column column = Decode(keys.columns[0]);
    const T* values = column->GetValues<T>(1);
    RowNumbers ids(keys.num_rows);
    uint32_t* __restrict out = ids.data();
    const int64_t count = keys.num_rows;
    if (num_keys_ == beyond_) {
      // Without gaps, a key's rank is its place.
      for (int64_t row = 0; row < count; ++row) {
        const uint64_t place = PlaceOf(values[row]);
        out[row] = static_cast<uint32_t>(place) | (0 - uint32_t{place == beyond_});
      }
      return ids;
    }
    constexpr int64_t kAhead = 32;
    const Word* words = words_.data();
    for (int64_t row = 0; row < count; ++row) {
      if (row + kAhead < count) __builtin_prefetch(words + PlaceOf(values[row + kAhead]) / 32);
      const uint64_t place = PlaceOf(values[row]);
      const Word word = words[place / 32];
      const uint32_t absent = ((word.bits >> (place % 32)) & 1) - 1;
      out[row] = (word.keys_before + CountBits(word.bits & ((1U << (place % 32)) - 1))) | absent;
    }
    return ids;
  }

 private:
  struct Word {
    uint32_t bits = 0;
    uint32_t keys_before = 0;
  };

  // All values outside the keys' range share a place that is never set.
  uint64_t PlaceOf(T value) const {
    return std::min(static_cast<uint64_t>(value) - static_cast<uint64_t>(least_), beyond_);
  }

  const T least_;
  const uint64_t beyond_;
  PoolArray<Word> words_;
  uint32_t num_keys_ = 0;
};

template <typename T>
std::unique_ptr<JoinIndex> TryBitmap(const Column& column) {
  const T* values = column->GetValues<T>(1);
  const Validity valid(*column);
  ValueRange<T> range{std::numeric_limits<T>::max(), std::numeric_limits<T>::min()};
  if (valid.all_valid()) range = RangeOf(values, column->length);
  for (int64_t row = 0; !valid.all_valid() && row < column->length; ++row) {
    if (valid[row]) range = {std::min(range.least, values[row]), std::max(range.most, values[row])};
  }
  const uint64_t span = static_cast<uint64_t>(range.most) - static_cast<uint64_t>(range.least);
  if (range.least > range.most || span > kMostValuesPerKey * column->length + kBatchRows) return nullptr;
  return std::make_unique<BitmapIndex<T>>(*column, range.least, span);
}

Column EncodeAscending(const Batch& keys) {
  std::vector<SortKey> order(keys.columns.size());
  for (int index = 0; index < std::ssize(order); ++index) order[index].column = index;
  return EncodeKeys(keys, order);
}

class SortedIndex final : public JoinIndex {
 public:
  RowNumbers Build(const Batch& keys) {
    const Column encoded = EncodeAscending(keys);
    const ByteValues values(*encoded);
    RowNumbers ids(keys.num_rows);
    for (uint32_t row = 0, id = 0; row < ids.size(); ++row) {
      id += row > 0 && values[row] != values[row - 1] ? 1 : 0;
      ids[row] = id;
    }
    distinct_ = Gather(encoded, FirstRows(ids, 0));
    return ids;
  }

  uint32_t num_keys() const override { return static_cast<uint32_t>(distinct_->length); }
  int64_t bytes() const override { return DecodedBytes(*distinct_, 0, distinct_->length); }

  RowNumbers Find(const Batch& keys) const override {
    const Column encoded = EncodeAscending(keys);
    const ByteValues wanted(*encoded);
    const ByteValues present(*distinct_);
    RowNumbers ids(keys.num_rows);
    for (uint32_t row = 0, id = 0; row < ids.size(); ++row) {
      while (id < num_keys() && present[id] < wanted[row]) ++id;
      ids[row] = id < num_keys() && present[id] == wanted[row] ? id : kNullRow;
    }
    return ids;
  }

 private:
  Column distinct_;
};

template <typename Index>
IndexedKeys Built(const Batch& keys) {
  auto index = std::make_unique<Index>();
  RowNumbers ids = index->Build(keys);
  return {std::move(index), std::move(ids)};
}

}  // namespace

IndexedKeys IndexKeys(const Batch& keys, bool null_safe) {
  if (keys.columns.size() != 1 || keys.num_rows == 0 || null_safe) return Built<HashIndex>(keys);
  const arrow::DataType& type = *ValueType(*keys.columns[0]);
  if (!HasOrderWords(type) || arrow::is_floating(type.id()) || type.byte_width() < 4)
    return Built<HashIndex>(keys);
  const Column column = Decode(keys.columns[0]);
  std::unique_ptr<JoinIndex> bitmap =
      type.byte_width() == 4 ? TryBitmap<int32_t>(column) : TryBitmap<int64_t>(column);
  if (bitmap == nullptr) return Built<HashIndex>(keys);
  RowNumbers ids = bitmap->Find({keys.num_rows, {column}});
  ForEachNull(*column, [&](int64_t row) { ids[row] = kNullRow; });
  return {std::move(bitmap), std::move(ids)};
}

IndexedKeys IndexSortedKeys(const Batch& keys) {
  return keys.num_rows == 0 ? Built<HashIndex>(keys) : Built<SortedIndex>(keys);
}

}  // namespace croupier
