// Finds the hot keys of an exchange from a sample of the rows that enter it.
#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "columns/batch_stream.h"
#include "columns/sketches.h"

namespace croupier {

// Thread-safe.
class KeySampler {
 public:
  // `keys` are columns of `source`. If there are none, or they have no order, no key is ever hot.
  KeySampler(const SplitSource& source, std::vector<int> keys);

  // The same sink, whose rows are sampled as they pass. It borrows the sampler.
  SinkPtr Watch(SinkPtr sink, int64_t first_row);

  // "a, b"
  const std::string& names() const { return names_; }
  // The keys with a percent of the rows or more, the most frequent first.
  std::vector<HotKey> Hottest() const;

 private:
  class Sink;

  void Add(const Batch& batch, int64_t first_row);

  std::vector<int> keys_;
  std::string names_;
  const int64_t stride_;
  mutable std::mutex mutex_;
  HotKeySketch sketch_;
};

// "7", or "(7, NULL)". Each value is cut at `characters`.
std::string DescribeKey(const Batch& key, const std::string& time_zone, size_t characters = 40);

}  // namespace croupier
