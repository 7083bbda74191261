// Small summaries of a stream of keys. All take the hashes that HashKeys gives. A sketch is used by one
// thread, and merges with others of its kind.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "base/pool_array.h"
#include "columns/batch.h"

namespace croupier {

// Estimates the number of distinct keys within about 1%, in 16 KiB (HyperLogLog).
class DistinctSketch {
 public:
  DistinctSketch();

  void Add(std::span<const uint64_t> hashes);
  void Merge(const DistinctSketch& other);
  int64_t Estimate() const;

 private:
  std::vector<uint8_t> ranks_;
};

// Tells most keys that were never added from those that were. Threads may add at the same time.
class BloomFilter {
 public:
  // About one absent key in forty passes at this size.
  static int64_t BytesFor(int64_t keys) { return keys + keys / 4 + 64; }

  explicit BloomFilter(int64_t expected_keys) : words_(BytesFor(expected_keys) / sizeof(uint64_t), 0) {}

  void Add(std::span<const uint64_t> hashes);
  // The positions of the hashes that may have been added.
  PoolArray<uint32_t> Passing(std::span<const uint64_t> hashes) const;

 private:
  size_t WordOf(uint64_t hash) const {
    return static_cast<size_t>(static_cast<__uint128_t>(hash) * words_.size() >> 64);
  }
  // The word of hashes[i], having prefetched one of those to come.
  size_t NextWord(std::span<const uint64_t> hashes, size_t i) const;

  PoolArray<uint64_t> words_;
};

struct HotKey {
  Batch key;  // one row, not encoded
  uint64_t hash = 0;
  int64_t rows = 0;  // never more than the truth, and less by at most HotKeySketch::error()
  double share = 0;  // of all rows added
};

// Finds the most frequent keys (Misra-Gries).
class HotKeySketch {
 public:
  // Counts are exact up to `capacity` distinct keys, and off by at most rows / capacity beyond that.
  explicit HotKeySketch(size_t capacity = 1024);

  // REQUIRES: hashes.size() == keys.num_rows
  void Add(const Batch& keys, std::span<const uint64_t> hashes);
  void Merge(const HotKeySketch& other);

  int64_t rows() const { return rows_; }
  int64_t error() const { return error_; }
  // Keys counted in at least this share of the rows, the most frequent first. Below a share of
  // 1 / capacity, keys may be missing.
  std::vector<HotKey> Hottest(double least_share) const;

 private:
  struct Counter {
    uint64_t hash = 0;
    int64_t rows = 0;       // 0 marks a free slot
    int64_t last_row = -1;  // within the batch being added
  };

  Counter& Count(uint64_t hash, int64_t rows);
  void DropRareKeys();

  size_t capacity_;
  std::vector<Counter> counters_;
  size_t used_ = 0;
  std::unordered_map<uint64_t, Batch> examples_;
  int64_t rows_ = 0;
  int64_t error_ = 0;
};

}  // namespace croupier
