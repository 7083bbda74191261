#include <algorithm>
#include <array>
#include <bit>
#include <string>

#include "columns/raw_bytes.h"
#include "columns/sort_rows.h"
#include "partition/bounds_partitioner.h"

namespace croupier {
namespace {

// Each bound is the last key of its range, except that a bound given twice first ends a range just below it.
// Every range aims at an equal share of the samples that are left,
// so a dominant key does not starve the ranges after it.
std::vector<std::string> ChooseBounds(const Column& sample, uint32_t most_partitions) {
  const ByteValues keys(*sample);
  const PoolArray<uint32_t> order = SortRows({sample->length, {sample}}, std::array{SortKey{}});
  std::vector<std::string> bounds;
  size_t range_begin = 0;
  for (size_t begin = 0, end = 0; begin < order.size() && bounds.size() + 1 < most_partitions; begin = end) {
    while (end < order.size() && keys[order[end]] == keys[order[begin]]) ++end;
    const double share = static_cast<double>(order.size() - range_begin) /
                         static_cast<double>(most_partitions - bounds.size());
    // The key opens a new range if at least half of it lies beyond this one's share, or if it fills one.
    const double middle = static_cast<double>(begin + end) / 2 - static_cast<double>(range_begin);
    const bool fills = static_cast<double>(end - begin) >= share;
    if (begin > range_begin && (middle >= share || fills)) {
      bounds.emplace_back(keys[order[fills ? begin : begin - 1]]);
      range_begin = begin;
    }
    if (fills && bounds.size() + 1 < most_partitions) {
      bounds.emplace_back(keys[order[begin]]);
      range_begin = end;
    }
  }
  return bounds;
}

// A row's partition is the number of bounds below its key. The search compares one word: the eight bytes
// after those that all bounds but the null ones share. Whole keys are compared only where that cannot tell.
class BoundsPartitioner final : public RangePartitioner {
 public:
  BoundsPartitioner(std::vector<SortKey> keys, std::vector<std::string> bounds)
      : keys_(std::move(keys)), bounds_(std::move(bounds)) {
    const auto marker_of = [](const std::string& bound) {
      return bound.empty() ? kKeyValueMarker : bound[0];
    };
    const auto values = std::ranges::equal_range(bounds_, kKeyValueMarker, {}, marker_of);
    first_value_bound_ = static_cast<uint32_t>(values.begin() - bounds_.begin());
    shared_.assign(1, kKeyValueMarker);
    if (values.size() > 1) shared_ = values.front().substr(0, CommonPrefix(values.front(), values.back()));
    // Keys of one word then end exactly with the word that is compared.
    for (const std::string& bound : values)
      shared_.resize(std::min(shared_.size(), std::max<size_t>(bound.size(), 9) - 8));
    for (const std::string& bound : values)
      words_.push_back(LeadingWord(std::string_view(bound).substr(shared_.size())));
    words_.resize(std::bit_ceil(words_.size() + 1), UINT64_MAX);
  }

  uint32_t num_partitions() const override { return static_cast<uint32_t>(bounds_.size()) + 1; }

  bool HoldsOneKey(uint32_t partition) const override {
    if (partition >= bounds_.size()) return false;
    // No key is below a first key of null.
    if (partition == 0) return keys_.size() == 1 && bounds_[0].size() == 1 && bounds_[0][0] < kKeyValueMarker;
    return bounds_[partition - 1] == bounds_[partition];
  }

  Status Assign(const Batch& batch, int64_t, std::span<uint32_t> ids) const override {
    if (bounds_.empty()) {
      std::ranges::fill(ids, 0);
      return Status::OK();
    }
    const Column encoded = EncodeKeys(batch, keys_);
    const ByteValues keys(*encoded);
    for (size_t first = 0; first < ids.size(); first += kLanes) {
      AssignLanes(keys, first, ids.subspan(first, std::min(kLanes, ids.size() - first)));
    }
    return Status::OK();
  }

 private:
  // Searches advance side by side, so that their loads overlap.
  static constexpr size_t kLanes = 8;

  void AssignLanes(const ByteValues& keys, size_t first, std::span<uint32_t> ids) const {
    std::array<uint64_t, kLanes> words{};
    std::array<size_t, kLanes> below{};
    for (size_t lane = 0; lane < ids.size(); ++lane) {
      const std::string_view key = keys[first + lane];
      words[lane] = LeadingWord(key.substr(std::min(key.size(), shared_.size())));
    }
    const uint64_t* bounds = words_.data();
    for (size_t step = words_.size() / 2; step > 0; step /= 2) {
#pragma GCC unroll 8
      for (size_t lane = 0; lane < kLanes; ++lane) {
        below[lane] += step & (0 - size_t{bounds[below[lane] + step - 1] < words[lane]});
      }
    }
    for (size_t lane = 0; lane < ids.size(); ++lane) {
      const std::string_view key = keys[first + lane];
      size_t id = first_value_bound_ + below[lane];
      const bool has_shared = CommonPrefix(key, shared_) == shared_.size();
      if (!has_shared || bounds[below[lane]] == words[lane]) [[unlikely]] {
        if (!has_shared || id == bounds_.size() || key > bounds_[id]) {
          id = std::lower_bound(bounds_.begin(), bounds_.end(), key) - bounds_.begin();
        }
        if (id + 1 < bounds_.size() && key == bounds_[id + 1]) ++id;
      }
      ids[lane] = static_cast<uint32_t>(id);
    }
  }

  std::vector<SortKey> keys_;
  std::vector<std::string> bounds_;
  uint32_t first_value_bound_ = 0;
  std::string shared_;
  std::vector<uint64_t> words_;  // padded to a power of two
};

}  // namespace

PartitionerPtr MakeBoundsPartitioner(std::vector<SortKey> keys, const Column& bounds) {
  std::vector<std::string> values(bounds->length);
  for (int64_t i = 0; i < bounds->length; ++i) values[i] = ByteValues(*bounds)[i];
  return std::make_shared<BoundsPartitioner>(std::move(keys), std::move(values));
}

RangePartitionerPtr MakeRangePartitioner(std::vector<SortKey> keys, const Column& sample,
                                         uint32_t most_partitions) {
  return std::make_shared<BoundsPartitioner>(std::move(keys), ChooseBounds(sample, most_partitions));
}

}  // namespace croupier
