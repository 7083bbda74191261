#include "operators/top_rows.h"

#include <algorithm>
#include <array>
#include <string>

#include "columns/key_table.h"
#include "columns/raw_bytes.h"
#include "columns/sort_rows.h"
#include "operators/holding.h"
#include "operators/row_operators.h"
#include "operators/sort.h"
#include "operators/stepped_stream.h"

namespace croupier {
namespace {

// The group limit forgets its groups beyond this, so that its table stays in cache.
constexpr int64_t kMostLimitedGroups = 2 * kBatchRows;

// A word for each row that never contradicts the order: a smaller word means an earlier row.
PoolArray<uint64_t> OrderPrefixes(const Batch& batch, const SortKey& key) {
  const arrow::ArrayData& column = *batch.columns[key.column];
  PoolArray<uint64_t> words;
  if (HasOrderWords(*ValueType(column))) {
    words = OrderWords(column, key.descending);
  } else {
    // A wide decimal's leading bytes are the same for all everyday values, so those go by their low half.
    const bool wide = ValueType(column)->id() == arrow::Type::DECIMAL128;
    const Column bytes = wide ? Decode(batch.columns[key.column]) : EncodeKeys(batch, {&key, 1});
    words.resize(batch.num_rows);
    for (int64_t row = 0; wide && row < batch.num_rows; ++row) {
      const auto value =
          std::clamp<__int128_t>(Load<__int128_t>(FixedValues(*bytes) + 16 * row), INT64_MIN, INT64_MAX);
      words[row] = static_cast<uint64_t>(value) ^ (key.descending ? INT64_MAX : INT64_MIN);
    }
    for (int64_t row = 0; !wide && row < batch.num_rows; ++row)
      words[row] = LeadingWord(ByteValues(*bytes)[row].substr(1));
  }
  ForEachNull(column, [&](int64_t row) { words[row] = key.nulls_first ? 0 : UINT64_MAX; });
  return words;
}

class TopRows final : public SteppedStream {
 public:
  TopRows(StreamPtr input, SchemaPtr schema, std::vector<SortKey> keys, int64_t limit, int64_t memory,
          TaskContext& task)
      : input_(std::move(input)),
        schema_(std::move(schema)),
        keys_(std::move(keys)),
        limit_(limit),
        memory_(memory),
        task_(task) {}

 private:
  Result<StreamPtr> Step() override {
    if (input_ == nullptr || limit_ == 0) return nullptr;
    while (bytes_.total() < memory_ / 4) {
      ARROW_RETURN_NOT_OK(task_.job.CheckCancelled());
      ARROW_ASSIGN_OR_RAISE(const std::optional<Batch> batch, input_->Next());
      if (!batch) break;
      Hold(Contenders(*batch));
      if (held_rows_ / 2 >= limit_) Trim();
    }
    // If the rows outgrew their memory, the sort takes the rest of the input too.
    auto parts = std::make_shared<std::array<StreamPtr, 2>>();
    *parts = {StreamOf(std::move(held_)),
              MapStream(std::move(input_), [this](const Batch& batch) { return Contenders(batch); })};
    StreamPtr rows = ChainStreams(2, [parts](int64_t part) { return std::move((*parts)[part]); });
    return LimitStream(SortStream(std::move(rows), schema_, keys_, memory_ * 3 / 4, task_), 0, limit_);
  }

  Batch Contenders(const Batch& batch) const {
    if (last_key_.empty()) return batch;
    const PoolArray<uint64_t> words = OrderPrefixes(batch, keys_[0]);
    Batch near =
        KeepRows(batch, RowsWhere(batch.num_rows, [&](uint32_t row) { return words[row] <= last_word_; }));
    if (near.num_rows == 0) return near;
    const Column encoded = EncodeKeys(near, keys_);
    const ByteValues keys(*encoded);
    return KeepRows(near, RowsWhere(near.num_rows, [&](uint32_t row) { return keys[row] < last_key_; }));
  }

  void Hold(Batch batch) {
    if (batch.num_rows == 0) return;
    held_rows_ += batch.num_rows;
    bytes_.Add(batch);
    held_.push_back(std::move(batch));
  }

  void Trim() {
    const Batch rows = JoinBatches(std::exchange(held_, {}), *schema_);
    const RowNumbers order = SortRows(rows, keys_);
    Batch best = Decode(Gather(rows, std::span(order).first(limit_)));
    const Batch last = best.Slice(limit_ - 1, 1);
    last_word_ = OrderPrefixes(last, keys_[0])[0];
    last_key_ = ByteValues(*EncodeKeys(last, keys_))[0];
    held_rows_ = 0;
    bytes_ = {};
    Hold(std::move(best));
  }

  StreamPtr input_;
  const SchemaPtr schema_;
  const std::vector<SortKey> keys_;
  const int64_t limit_;
  const int64_t memory_;
  TaskContext& task_;
  std::vector<Batch> held_;
  int64_t held_rows_ = 0;
  HeldBytes bytes_;
  // Of the last row that is still wanted; the key is empty until there are enough rows.
  std::string last_key_;
  uint64_t last_word_ = 0;
};

// Remembers, for each group, the least `limit` order prefixes seen, in ascending order.
class GroupLimiter {
 public:
  GroupLimiter(GroupLimit limit, int64_t memory) : limit_(std::move(limit)), memory_(memory) {}

  Batch operator()(const Batch& batch) {
    const int64_t slice_rows = std::max<int64_t>(memory_ / (32 * limit_.limit), 1);
    RowNumbers kept(0);
    for (int64_t first = 0; first < batch.num_rows; first += slice_rows) {
      for (const uint32_t row : Survivors(batch.Slice(first, std::min(slice_rows, batch.num_rows - first)))) {
        kept.push_back(first + row);
      }
    }
    return KeepRows(batch, kept);
  }

 private:
  RowNumbers Survivors(const Batch& batch) {
    if (groups_.size() > kMostLimitedGroups || groups_.bytes() + std::ssize(least_) * 8 > memory_ / 2) {
      groups_ = {};
      least_.clear();
    }
    const RowNumbers ids = groups_.Insert(batch.Select(limit_.groups));
    const PoolArray<uint64_t> words = OrderPrefixes(batch, limit_.order[0]);
    const size_t limit = limit_.limit;
    const size_t added = groups_.size() * limit - least_.size();
    std::fill_n(least_.Extend(added), added, UINT64_MAX);
    uint64_t* least = least_.data();
    if (limit == 1) {
      for (size_t row = 0; row < ids.size(); ++row) least[ids[row]] = std::min(least[ids[row]], words[row]);
    } else {
      for (size_t row = 0; row < ids.size(); ++row) Offer(words[row], {least + ids[row] * limit, limit});
    }
    return RowsWhere(batch.num_rows,
                     [&](uint32_t row) { return words[row] <= least[(ids[row] + 1) * limit - 1]; });
  }

  void Offer(uint64_t word, std::span<uint64_t> least) const {
    if (word >= least.back()) return;
    const auto place = std::ranges::lower_bound(least, word);
    if (limit_.dense && *place == word) return;
    std::copy_backward(place, least.end() - 1, least.end());
    *place = word;
  }

  const GroupLimit limit_;
  const int64_t memory_;
  KeyTable groups_;
  PoolArray<uint64_t> least_;
};

}  // namespace

StreamPtr TopRowsStream(StreamPtr input, SchemaPtr schema, std::vector<SortKey> keys, int64_t limit,
                        int64_t memory, TaskContext& task) {
  if (keys.empty()) return LimitStream(std::move(input), 0, limit);
  return std::make_unique<TopRows>(std::move(input), std::move(schema), std::move(keys), limit, memory, task);
}

StreamPtr GroupLimitStream(StreamPtr input, GroupLimit limit, int64_t memory) {
  const auto limiter = std::make_shared<GroupLimiter>(std::move(limit), memory);
  return MapStream(std::move(input), [limiter](const Batch& batch) { return (*limiter)(batch); });
}

}  // namespace croupier
