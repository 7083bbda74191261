// The open-addressing core of the hash tables. It maps hashes to ids that count up from 0, and leaves the
// keys themselves to its caller. A slot holds 32 bits of the hash and the id, so growing reads no key.
#pragma once

#include <bit>
#include <cstdint>
#include <utility>

#include "base/pool_array.h"
#include "columns/gather.h"

namespace croupier {

class HashSlots {
 public:
  uint32_t size() const { return size_; }
  int64_t bytes() const { return static_cast<int64_t>(slots_.capacity_bytes()); }

  // Makes room for this many more keys.
  void Reserve(size_t more) {
    // A small table is kept sparser, since a collision costs a mispredicted branch and space costs little.
    const size_t keys = size_ + more;
    if (slots_.size() > 2 * keys) return;
    const size_t capacity = std::bit_ceil((keys < kSparseKeys ? 3 : 2) * keys + 2);
    const PoolArray<uint64_t> old = std::exchange(slots_, PoolArray<uint64_t>(capacity, kEmpty));
    shift_ = 64 - std::countr_zero(capacity);
    for (const uint64_t slot : old) {
      if (slot == kEmpty) continue;
      size_t at = slot >> shift_;
      while (slots_[at] != kEmpty) at = (at + 1) & (capacity - 1);
      slots_[at] = slot;
    }
  }

  // For each i of [0, count), stores in ids[i] the id that `equals(i, id)` accepts. A key that is not there
  // gets the next id, after `append(i)` has stored it. REQUIRES: there is room for `count` keys.
  template <typename Equals, typename Append>
  void Insert(const uint64_t* hashes, size_t count, uint32_t* ids, Equals equals, Append append) {
    uint32_t size = size_;
    uint64_t* slots = slots_.data();
    Search(hashes, count, ids, equals, [&](size_t i, size_t at) {
      append(i);
      slots[at] = (hashes[i] & kHashBits) | size;
      return size++;
    });
    size_ = size;
  }

  // As Insert, but a key that is not there gets kNullRow. REQUIRES: Reserve has been called.
  template <typename Equals>
  void Find(const uint64_t* hashes, size_t count, uint32_t* ids, Equals equals) const {
    Search(hashes, count, ids, equals, [](size_t, size_t) { return kNullRow; });
  }

 private:
  static constexpr uint64_t kEmpty = UINT64_MAX;
  static constexpr uint64_t kHashBits = ~uint64_t{UINT32_MAX};
  static constexpr size_t kSparseKeys = 1 << 15;
  static constexpr size_t kPrefetchRows = 16;

  template <typename Equals, typename Missing>
  void Search(const uint64_t* hashes, size_t count, uint32_t* ids, Equals equals, Missing missing) const {
    const uint64_t* slots = slots_.data();
    const size_t mask = slots_.size() - 1;
    const int shift = shift_;
    for (size_t i = 0; i < count; ++i) {
      if (i + kPrefetchRows < count) __builtin_prefetch(slots + (hashes[i + kPrefetchRows] >> shift));
      const uint64_t hash = hashes[i];
      for (size_t at = hash >> shift;; at = (at + 1) & mask) {
        const uint64_t slot = slots[at];
        if (slot == kEmpty) {
          ids[i] = missing(i, at);
          break;
        }
        if (((slot ^ hash) & kHashBits) == 0 && equals(i, static_cast<uint32_t>(slot))) {
          ids[i] = static_cast<uint32_t>(slot);
          break;
        }
      }
    }
  }

  PoolArray<uint64_t> slots_;
  int shift_ = 63;
  uint32_t size_ = 0;
};

}  // namespace croupier
