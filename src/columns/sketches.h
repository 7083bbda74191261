// Small summaries of a stream of keys. Both take the hashes that HashKeys gives, are used by one thread, and
// merge with others of their kind.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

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
