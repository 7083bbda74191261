// Each column becomes one word a row: numbers directly, and other values as their id in a table of byte
// strings. A key is then a few words, and a lone string column needs no second table at all.
#include "columns/key_table.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>

#include "columns/hash_slots.h"
#include "columns/key_hash.h"
#include "columns/sort_key.h"

namespace croupier {
namespace {

// Rows are hashed and looked up in runs that stay in the first-level cache.
constexpr size_t kRunRows = 1024;
// One word flags the nulls of this many columns. Further columns are treated as byte strings.
constexpr size_t kMostWordColumns = 64;

template <typename Visit>
void ForEachRun(int64_t rows, Visit visit) {
  std::array<uint64_t, kRunRows> hashes;
  for (size_t first = 0; first < static_cast<size_t>(rows); first += kRunRows) {
    visit(first, std::span(hashes).first(std::min(kRunRows, rows - first)));
  }
}

class BytesTable {
 public:
  RowNumbers Insert(const arrow::ArrayData& column) {
    if (slots_.size() == 0) slots_.Reserve(std::min(column.length, kBatchRows));
    const ByteValues values(column);
    const Validity valid(column);
    return ForRuns(column, [&](size_t first, std::span<const uint64_t> hashes, uint32_t* ids) {
      slots_.Reserve(hashes.size());
      chars_.reserve(chars_.size() + values.offsets[first + hashes.size()] - values.offsets[first]);
      slots_.Insert(hashes.data(), hashes.size(), ids, Equals(column, first), [&](size_t i) {
        const std::string_view value = values[first + i];
        if (!valid[first + i]) null_id_ = static_cast<uint32_t>(ends_.size()) - 1;
        chars_.Append(value.data(), value.size());
        ends_.push_back(chars_.size());
      });
    });
  }

  RowNumbers Find(const arrow::ArrayData& column) const {
    return ForRuns(column, [&](size_t first, std::span<const uint64_t> hashes, uint32_t* ids) {
      slots_.Find(hashes.data(), hashes.size(), ids, Equals(column, first));
    });
  }

  uint32_t size() const { return slots_.size(); }
  int64_t bytes() const { return slots_.bytes() + chars_.capacity_bytes() + ends_.capacity_bytes(); }

 private:
  struct SameValue {
    bool operator()(size_t i, uint32_t id) const {
      const bool is_null = !valid[first + i];
      if (is_null || id == table.null_id_) return is_null && id == table.null_id_;
      const uint64_t* ends = table.ends_.data() + id;
      return values[first + i] == std::string_view(table.chars_.data() + ends[0], ends[1] - ends[0]);
    }

    const BytesTable& table;
    ByteValues values;
    Validity valid;
    size_t first;
  };

  SameValue Equals(const arrow::ArrayData& column, size_t first) const {
    return {*this, ByteValues(column), Validity(column), first};
  }

  template <typename LookUp>
  static RowNumbers ForRuns(const arrow::ArrayData& column, LookUp look_up) {
    RowNumbers ids(column.length);
    const Validity valid(column);
    ForEachRun(column.length, [&](size_t first, std::span<uint64_t> hashes) {
      HashBytes(ByteValues(column), first, hashes);
      for (size_t i = 0; !valid.all_valid() && i < hashes.size(); ++i)
        hashes[i] *= uint64_t{valid[first + i]};
      look_up(first, hashes, ids.data() + first);
    });
    return ids;
  }

  HashSlots slots_;
  PoolArray<char> chars_{0};
  PoolArray<uint64_t> ends_{1, 0};
  uint32_t null_id_ = kNullRow;
};

// A batch's keys as words, column by column.
struct KeyWords {
  std::vector<PoolArray<uint64_t>> columns;
  PoolArray<uint64_t> nulls;  // a bit for each column; empty if there are no nulls
};

// Stored keys gain a word for their null flags only when the first null arrives.
class WordTable {
 public:
  RowNumbers Insert(KeyWords words, int64_t rows) {
    if (slots_.size() == 0) slots_.Reserve(std::min(rows, kBatchRows));
    if (!words.nulls.empty() && !stores_nulls_) StartStoringNulls(words.columns.size());
    return ForRuns(words, rows, [&](auto& columns, std::span<const uint64_t> hashes, uint32_t* ids) {
      slots_.Reserve(hashes.size());
      keys_.reserve(keys_.size() + hashes.size() * columns.size());
      uint64_t* end = keys_.end();
      slots_.Insert(hashes.data(), hashes.size(), ids, Equals(columns), [&](size_t i) {
        for (const uint64_t* column : columns) *end++ = column[i];
      });
      keys_.resize(end - keys_.data());
    });
  }

  RowNumbers Find(KeyWords words, int64_t rows) const {
    RowNumbers ids =
        ForRuns(words, rows, [&](auto& columns, std::span<const uint64_t> hashes, uint32_t* out) {
          slots_.Find(hashes.data(), hashes.size(), out, Equals(columns));
        });
    if (stores_nulls_) return ids;
    for (size_t row = 0; row < words.nulls.size(); ++row) ids[row] |= 0 - uint32_t{words.nulls[row] != 0};
    return ids;
  }

  uint32_t size() const { return slots_.size(); }
  int64_t bytes() const { return slots_.bytes() + keys_.capacity_bytes(); }

 private:
  void StartStoringNulls(size_t width) {
    PoolArray<uint64_t> wider(size() * (width + 1), 0);
    for (size_t id = 0; id < size(); ++id) std::copy_n(&keys_[id * width], width, &wider[id * (width + 1)]);
    keys_ = std::move(wider);
    stores_nulls_ = true;
  }

  template <typename Columns>
  auto Equals(const Columns& columns) const {
    return [columns, keys = keys_.data()](size_t i, uint32_t id) {
      const uint64_t* key = keys + size_t{id} * columns.size();
      uint64_t difference = 0;
      for (const uint64_t* column : columns) difference |= column[i] ^ *key++;
      return difference == 0;
    };
  }

  // The usual widths are compile-time constants to `look_up`.
  template <typename LookUp>
  RowNumbers ForRuns(KeyWords& words, int64_t rows, LookUp look_up) const {
    if (stores_nulls_ && words.nulls.empty()) words.nulls = PoolArray<uint64_t>(rows, 0);
    RowNumbers ids(rows);
    std::vector<const uint64_t*> starts;
    ForEachRun(rows, [&](size_t first, std::span<uint64_t> hashes) {
      starts.clear();
      std::ranges::fill(hashes, 0);
      for (const PoolArray<uint64_t>& column : words.columns) {
        const uint64_t* values = starts.emplace_back(column.data() + first);
        for (size_t i = 0; i < hashes.size(); ++i) hashes[i] = MixWord(hashes[i] + values[i]);
      }
      if (stores_nulls_) {
        // Without a null the hash stays as it was before nulls were stored.
        const uint64_t* flags = starts.emplace_back(words.nulls.data() + first);
        for (size_t i = 0; i < hashes.size(); ++i) hashes[i] += flags[i] * 0x8bb84b93962eacc9U;
      }
      const auto run = [&](const auto& columns) { look_up(columns, hashes, ids.data() + first); };
      if (starts.size() == 1) {
        run(std::array{starts[0]});
      } else if (starts.size() == 2) {
        run(std::array{starts[0], starts[1]});
      } else {
        run(std::span(starts));
      }
    });
    return ids;
  }

  HashSlots slots_;
  PoolArray<uint64_t> keys_;
  bool stores_nulls_ = false;
};

void FlagNulls(const arrow::ArrayData& column, size_t bit, PoolArray<uint64_t>& words,
               PoolArray<uint64_t>& nulls) {
  if (column.GetNullCount() == 0) return;
  if (nulls.empty()) nulls = PoolArray<uint64_t>(words.size(), 0);
  ForEachNull(column, [bit, values = words.data(), flags = nulls.data()](int64_t row) {
    values[row] = 0;
    flags[row] |= uint64_t{1} << bit;
  });
}

// Each row's dictionary codes as one number below `combinations`. Empty unless all columns are encoded and
// have few enough combinations.
std::optional<RowNumbers> CombineCodes(const Batch& keys, int64_t& combinations) {
  combinations = 1;
  for (const Column& column : keys.columns) {
    if (!IsEncoded(*column)) return std::nullopt;
    combinations *= column->dictionary->length + 1;
    if (combinations > 2 * keys.num_rows) return std::nullopt;
  }
  RowNumbers combined(keys.num_rows, 0);
  uint32_t* __restrict out = combined.data();
  const int64_t count = keys.num_rows;
  for (const Column& column : keys.columns) {
    const Code* codes = column->GetValues<Code>(1);
    const auto choices = static_cast<uint32_t>(column->dictionary->length + 1);
    for (int64_t row = 0; row < count; ++row) out[row] = out[row] * choices + codes[row] + 1;
    ForEachNull(*column, [&](int64_t row) { out[row] -= codes[row] + 1; });
  }
  return combined;
}

// Where all columns are encoded, `look_up` sees only one row of each combination of codes.
template <typename LookUp>
RowNumbers ThroughCodes(const Batch& keys, LookUp look_up) {
  int64_t combinations = 0;
  std::optional<RowNumbers> combined = CombineCodes(keys, combinations);
  if (!combined) return look_up(keys);
  RowNumbers place(combinations, kNullRow);
  RowNumbers examples;
  for (uint32_t row = 0; const uint32_t code : *combined) {
    if (place[code] == kNullRow) [[unlikely]] {
      place[code] = static_cast<uint32_t>(examples.size());
      examples.push_back(row);
    }
    ++row;
  }
  const RowNumbers ids = look_up(Decode(Gather(keys, examples)));
  for (size_t i = 0; i < examples.size(); ++i) place[(*combined)[examples[i]]] = ids[i];
  for (uint32_t& code : *combined) code = place[code];
  return std::move(*combined);
}

}  // namespace

class KeyTable::Impl {
 public:
  RowNumbers Insert(const Batch& keys) {
    if (keys.columns.empty()) {
      has_empty_key_ = true;
      return {static_cast<size_t>(keys.num_rows), 0};
    }
    values_.resize(keys.columns.size());
    const auto intern = [&](size_t index, const Batch& rows) {
      return values_[index].Insert(*KeyBytes(rows.columns[0]));
    };
    lone_bytes_ = keys.columns.size() == 1 && !HasOrderWords(*ValueType(*keys.columns[0]));
    return lone_bytes_ ? intern(0, keys) : words_.Insert(ToWords(keys, intern), keys.num_rows);
  }

  RowNumbers Find(const Batch& keys) const {
    if (keys.columns.empty()) return {static_cast<size_t>(keys.num_rows), 0};
    const auto find = [&](size_t index, const Batch& rows) {
      return values_[index].Find(*KeyBytes(rows.columns[0]));
    };
    return lone_bytes_ ? find(0, keys) : words_.Find(ToWords(keys, find), keys.num_rows);
  }

  uint32_t size() const { return has_empty_key_ ? 1 : lone_bytes_ ? values_[0].size() : words_.size(); }

  int64_t bytes() const {
    int64_t total = words_.bytes();
    for (const BytesTable& table : values_) total += table.bytes();
    return total;
  }

 private:
  template <typename ValueIds>
  static KeyWords ToWords(const Batch& keys, ValueIds value_ids) {
    KeyWords words;
    for (size_t index = 0; index < keys.columns.size(); ++index) {
      const Column& column = keys.columns[index];
      if (index < kMostWordColumns && HasOrderWords(*ValueType(*column))) {
        FlagNulls(*column, index, words.columns.emplace_back(OrderWords(*column, false)), words.nulls);
        continue;
      }
      const RowNumbers ids =
          ThroughCodes({keys.num_rows, {column}}, [&](const Batch& rows) { return value_ids(index, rows); });
      std::ranges::copy(ids, words.columns.emplace_back(ids.size()).begin());
    }
    return words;
  }

  std::vector<BytesTable> values_;  // one for each column
  WordTable words_;
  bool lone_bytes_ = false;
  bool has_empty_key_ = false;
};

KeyTable::KeyTable() : impl_(std::make_unique<Impl>()) {}
KeyTable::KeyTable(KeyTable&&) noexcept = default;
KeyTable& KeyTable::operator=(KeyTable&&) noexcept = default;
KeyTable::~KeyTable() = default;

RowNumbers KeyTable::Insert(const Batch& keys) {
  if (keys.num_rows == 0) return RowNumbers(0);
  if (keys.columns.empty()) return impl_->Insert(keys);
  return ThroughCodes(keys, [&](const Batch& rows) { return impl_->Insert(rows); });
}

RowNumbers KeyTable::Find(const Batch& keys) const {
  if (keys.num_rows == 0 || size() == 0) return {static_cast<size_t>(keys.num_rows), kNullRow};
  return ThroughCodes(keys, [&](const Batch& rows) { return impl_->Find(rows); });
}

uint32_t KeyTable::size() const { return impl_->size(); }
int64_t KeyTable::bytes() const { return impl_->bytes(); }

RowNumbers FirstRows(std::span<const uint32_t> ids, uint32_t first_id) {
  return RowsWhere(std::ssize(ids), [&](uint32_t row) {
    const bool is_new = ids[row] == first_id;
    first_id += uint32_t{is_new};
    return is_new;
  });
}

}  // namespace croupier
