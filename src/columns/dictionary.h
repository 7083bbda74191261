// Builds a dictionary: gives each distinct value a code, in order of first appearance. Floats are told apart
// by their bits. Used by one thread at a time.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/pool_array.h"
#include "columns/batch.h"

namespace croupier {

class DictionaryBuilder {
 public:
  static bool Supports(const arrow::DataType& type);

  // REQUIRES: Supports(*type)
  DictionaryBuilder(TypePtr type, int64_t max_bytes);

  // Stores the code of each row of a column that is not encoded; null rows get 0. Returns false, with
  // some values added, if the entries would pass `max_bytes` or `max_entries`.
  bool Intern(const arrow::ArrayData& values, Code* codes, int64_t max_entries = kMaxDictionaryEntries);

  int64_t size() const { return size_; }
  int64_t value_bytes() const { return static_cast<int64_t>(bytes_.size()); }
  int64_t memory_bytes() const;
  // A copy of the first `count` entries.
  Column Entries(int64_t count) const;

 private:
  template <typename Keys>
  bool InternKeys(const Keys& keys, const arrow::ArrayData& values, Code* codes, int64_t max_entries);
  template <typename Keys>
  void Grow();
  std::string_view Entry(int64_t code) const;

  TypePtr type_;
  int width_;  // negative for strings
  int64_t max_bytes_;
  int64_t size_ = 0;
  PoolArray<char> bytes_;
  PoolArray<int32_t> offsets_;  // strings only
  PoolArray<uint32_t> slots_;   // 15 bits of hash, then the code plus one; 0 is empty
};

// Replaces each code by mapping[code]. `from` and `to` may be the same.
inline void MapCodes(const Code* from, int64_t count, const Code* mapping, Code* to) {
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i) to[i] = mapping[from[i]];
}

// The same rows with a dictionary of only the entries that they use.
Column TrimDictionary(const arrow::ArrayData& column);

}  // namespace croupier
