#include "columns/sketches.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <numbers>
#include <utility>

#include "columns/gather.h"
#include "columns/key_hash.h"
#include "columns/row_numbers.h"

namespace croupier {
namespace {

constexpr int kIndexBits = 14;
constexpr int kMostRank = 64 - kIndexBits + 1;

// The correction for empty registers in Ertl's estimator, which needs no table of biases.
double Sigma(double x) {
  double sum = x;
  for (double weight = 1, before = -1; sum != before; weight *= 2) {
    before = sum;
    x *= x;
    sum += x * weight;
  }
  return sum;
}

// A key's bits all lie in one word, so that it costs one cache miss.
uint64_t BloomBits(uint64_t hash) {
  const uint64_t mixed = MixWord(hash);
  const auto bit = [&](int index) { return uint64_t{1} << ((mixed >> (6 * index)) & 63); };
  return bit(0) | bit(1) | bit(2) | bit(3);
}

}  // namespace

DistinctSketch::DistinctSketch() : ranks_(size_t{1} << kIndexBits, 0) {}

void DistinctSketch::Add(std::span<const uint64_t> hashes) {
  uint8_t* ranks = ranks_.data();
  for (const uint64_t hash : hashes) {
    // One round of mixing leaves consecutive integers more evenly spread than chance would.
    const uint64_t mixed = MixWord(hash);
    const auto rank = static_cast<uint8_t>(std::countr_zero(mixed | uint64_t{1} << (kMostRank - 1)) + 1);
    uint8_t& most = ranks[mixed >> (64 - kIndexBits)];
    most = std::max(most, rank);
  }
}

void DistinctSketch::Merge(const DistinctSketch& other) {
  for (size_t i = 0; i < ranks_.size(); ++i) ranks_[i] = std::max(ranks_[i], other.ranks_[i]);
}

int64_t DistinctSketch::Estimate() const {
  std::array<double, kMostRank + 1> registers_with{};
  for (const uint8_t rank : ranks_) ++registers_with[rank];
  const auto count = static_cast<double>(ranks_.size());
  if (registers_with[0] == count) return 0;
  double sum = 0;
  for (int rank = kMostRank; rank > 0; --rank) sum = (sum + registers_with[rank]) / 2;
  sum += count * Sigma(registers_with[0] / count);
  return std::llround(count * count / (2 * std::numbers::ln2 * sum));
}

inline size_t BloomFilter::NextWord(std::span<const uint64_t> hashes, size_t i) const {
  constexpr size_t kAhead = 32;
  if (i + kAhead < hashes.size()) __builtin_prefetch(&words_[WordOf(hashes[i + kAhead])]);
  return WordOf(hashes[i]);
}

void BloomFilter::Add(std::span<const uint64_t> hashes) {
  for (size_t i = 0; i < hashes.size(); ++i) {
    std::atomic_ref(words_[NextWord(hashes, i)]).fetch_or(BloomBits(hashes[i]), std::memory_order_relaxed);
  }
}

PoolArray<uint32_t> BloomFilter::Passing(std::span<const uint64_t> hashes) const {
  return RowsWhere(std::ssize(hashes),
                   [&](uint32_t i) { return (BloomBits(hashes[i]) & ~words_[NextWord(hashes, i)]) == 0; });
}

HotKeySketch::HotKeySketch(size_t capacity) : capacity_(capacity), counters_(std::bit_ceil(8 * capacity)) {}

HotKeySketch::Counter& HotKeySketch::Count(uint64_t hash, int64_t rows) {
  const size_t mask = counters_.size() - 1;
  size_t at = (hash >> 32) & mask;
  while (counters_[at].rows != 0 && counters_[at].hash != hash) at = (at + 1) & mask;
  Counter& counter = counters_[at];
  used_ += counter.rows == 0 ? 1 : 0;
  counter.hash = hash;
  counter.rows += rows;
  return counter;
}

// Takes the same number of rows from every key, so that at most capacity_ keys are left.
void HotKeySketch::DropRareKeys() {
  std::vector<Counter> live;
  live.reserve(used_);
  for (Counter& counter : counters_) {
    if (counter.rows > 0) live.push_back(std::exchange(counter, {}));
  }
  std::ranges::nth_element(live, live.begin() + capacity_, std::greater(), &Counter::rows);
  const int64_t taken = live[capacity_].rows;
  error_ += taken;
  used_ = 0;
  for (const Counter& counter : live) {
    if (counter.rows > taken) {
      Count(counter.hash, counter.rows - taken).last_row = counter.last_row;
    } else if (!examples_.empty()) {
      examples_.erase(counter.hash);
    }
  }
}

void HotKeySketch::Add(const Batch& keys, std::span<const uint64_t> hashes) {
  for (size_t row = 0; row < hashes.size(); ++row) {
    Count(hashes[row], 1).last_row = static_cast<int64_t>(row);
    if (used_ > 2 * capacity_) DropRareKeys();
  }
  rows_ += std::ssize(hashes);
  // A key that ends up frequent was frequent when it was last seen, so the rest need no example.
  for (Counter& counter : counters_) {
    const int64_t row = std::exchange(counter.last_row, -1);
    if (row < 0 || counter.rows * static_cast<int64_t>(capacity_) < rows_ || examples_.contains(counter.hash))
      continue;
    examples_[counter.hash] = Decode(Gather(keys, std::array{static_cast<uint32_t>(row)}));
  }
}

void HotKeySketch::Merge(const HotKeySketch& other) {
  rows_ += other.rows_;
  error_ += other.error_;
  for (const Counter& counter : other.counters_) {
    if (counter.rows == 0) continue;
    Count(counter.hash, counter.rows);
    if (const auto example = other.examples_.find(counter.hash); example != other.examples_.end())
      examples_.insert(*example);
    if (used_ > 2 * capacity_) DropRareKeys();
  }
}

std::vector<HotKey> HotKeySketch::Hottest(double least_share) const {
  std::vector<HotKey> hot;
  for (const Counter& counter : counters_) {
    if (counter.rows == 0) continue;
    const double share = static_cast<double>(counter.rows) / static_cast<double>(rows_);
    const auto example = examples_.find(counter.hash);
    if (share >= least_share && example != examples_.end())
      hot.push_back({example->second, counter.hash, counter.rows, share});
  }
  std::ranges::sort(hot, std::greater(), [](const HotKey& key) { return std::pair(key.rows, key.hash); });
  return hot;
}

}  // namespace croupier
