#include "operators/sort.h"

#include <algorithm>

#include "columns/concatenate.h"
#include "columns/gather.h"
#include "columns/sort_rows.h"
#include "shuffle/spill_file.h"

namespace croupier {
namespace {

// Keeps the columns of a sorted run within Arrow's offsets.
constexpr int64_t kMostRunBytes = kGiB;
constexpr int64_t kMostMergedRuns = 64;

// Joins one column of the batches, and drops their hold on its parts.
Column TakeColumn(std::vector<Batch>& batches, size_t index) {
  std::vector<Batch> parts;
  parts.reserve(batches.size());
  for (Batch& batch : batches) parts.push_back({batch.num_rows, {std::move(batch.columns[index])}});
  return Concatenate(parts).columns[0];
}

// Each column is joined, reordered whole while it is in cache, and dropped, so rows are never held twice.
StreamPtr SortBatches(std::vector<Batch> batches, std::span<const SortKey> keys, int64_t batch_bytes) {
  if (batches.empty()) return StreamOf({});
  Batch whole{0, std::vector<Column>(batches[0].columns.size())};
  int64_t bytes = 0;
  for (const Batch& batch : batches) {
    whole.num_rows += batch.num_rows;
    bytes += DecodedBytes(batch);
  }
  for (const SortKey& key : keys) {
    if (whole.columns[key.column] == nullptr) whole.columns[key.column] = TakeColumn(batches, key.column);
  }
  const PoolArray<uint32_t> order = SortRows(whole, keys);

  const int64_t rows_each =
      CeilDiv(whole.num_rows, std::max(CeilDiv(bytes, batch_bytes), CeilDiv(whole.num_rows, kBatchRows)));
  std::vector<Batch> sorted;
  for (int64_t first = 0; first < whole.num_rows; first += rows_each)
    sorted.push_back({std::min(rows_each, whole.num_rows - first), {}});
  for (size_t index = 0; index < whole.columns.size(); ++index) {
    const Column column =
        whole.columns[index] != nullptr ? std::move(whole.columns[index]) : TakeColumn(batches, index);
    const uint32_t* rows = order.data();
    for (Batch& batch : sorted) {
      batch.columns.push_back(Gather(column, std::span(rows, batch.num_rows)));
      rows += batch.num_rows;
    }
  }
  if (sorted.size() == 1) return StreamOf(std::move(sorted));

  // Sorting may have brought the large rows together.
  std::vector<Batch> cut;
  for (const Batch& batch : sorted) {
    for (int64_t offset = 0; offset < batch.num_rows; offset += cut.back().num_rows) {
      cut.push_back(
          batch.Slice(offset, RowsWithin({&batch, offset, batch.num_rows - offset}, 2 * batch_bytes)));
    }
  }
  return StreamOf(std::move(cut));
}

// Merges sorted streams. Each round takes from every stream the rows up to the least of their last keys,
// which no unread row can precede, and sorts those.
class MergedRuns final : public BatchStream {
 public:
  MergedRuns(std::vector<StreamPtr> runs, std::vector<SortKey> keys, int64_t batch_bytes)
      : keys_(std::move(keys)), batch_bytes_(batch_bytes) {
    for (StreamPtr& run : runs) heads_.push_back({std::move(run)});
  }

  Result<std::optional<Batch>> Next() override {
    while (true) {
      if (round_ != nullptr) {
        ARROW_ASSIGN_OR_RAISE(std::optional<Batch> batch, round_->Next());
        if (batch) return batch;
        round_ = nullptr;
      }
      ARROW_RETURN_NOT_OK(Refill());
      if (heads_.empty()) return std::nullopt;
      std::vector<Batch> taken = TakeRound();
      round_ =
          taken.size() == 1 ? StreamOf(std::move(taken)) : SortBatches(std::move(taken), keys_, batch_bytes_);
    }
  }

 private:
  struct Head {
    StreamPtr run;
    Batch rows;
    std::string first_key;
    std::string last_key;
    bool exhausted = false;
    int64_t refill_below = 1;
  };

  // Topping up heads that are half used keeps rounds large.
  Status Refill() {
    for (Head& head : heads_) {
      if (head.exhausted || head.rows.num_rows >= head.refill_below) continue;
      ARROW_ASSIGN_OR_RAISE(std::optional<Batch> next, head.run->Next());
      head.exhausted = !next;
      if (!next) continue;
      head.refill_below = next->num_rows / 2 + 1;
      head.rows =
          head.rows.num_rows == 0 ? std::move(*next) : Concatenate(std::vector{head.rows, std::move(*next)});
      head.first_key = KeyAt(head.rows, 0);
      head.last_key = KeyAt(head.rows, head.rows.num_rows - 1);
    }
    std::erase_if(heads_, [](const Head& head) { return head.rows.num_rows == 0; });
    return Status::OK();
  }

  std::string KeyAt(const Batch& rows, int64_t row) const {
    Batch one{1, std::vector<Column>(rows.columns.size())};
    for (const SortKey& key : keys_)
      one.columns[key.column] = Decode(rows.columns[key.column]->Slice(row, 1));
    return std::string(ByteValues(*EncodeKeys(one, keys_))[0]);
  }

  std::vector<Batch> TakeRound() {
    const Head& bound = *std::ranges::min_element(heads_, {}, &Head::last_key);
    std::vector<Batch> taken;
    for (Head& head : heads_) {
      // The bounding run may hold more of its last key, and those rows come before any of later runs.
      const auto is_due = [&](const std::string& key) {
        return key < bound.last_key || (&head <= &bound && key == bound.last_key);
      };
      if (!is_due(head.first_key)) continue;
      Batch& rows = head.rows;
      int64_t count = is_due(head.last_key) ? rows.num_rows : 1;
      for (int64_t end = rows.num_rows; count < end;) {
        const int64_t middle = (count + end) / 2;
        if (is_due(KeyAt(rows, middle))) {
          count = middle + 1;
        } else {
          end = middle;
        }
      }
      taken.push_back(rows.Slice(0, count));
      rows = count < rows.num_rows ? rows.Slice(count, rows.num_rows - count) : Batch{};
      if (rows.num_rows > 0) head.first_key = KeyAt(rows, 0);
    }
    return taken;
  }

  const std::vector<SortKey> keys_;
  const int64_t batch_bytes_;
  std::vector<Head> heads_;
  StreamPtr round_;
};

class Sort final : public BatchStream {
 public:
  Sort(StreamPtr input, SchemaPtr schema, std::vector<SortKey> keys, int64_t memory, TaskContext& task)
      : input_(std::move(input)),
        schema_(std::move(schema)),
        keys_(std::move(keys)),
        memory_(memory),
        task_(task) {}

  Result<std::optional<Batch>> Next() override {
    if (sorted_ == nullptr) ARROW_RETURN_NOT_OK(ReadInput());
    return sorted_->Next();
  }

 private:
  using SpilledRun = std::vector<SpilledBatch>;

  Status ReadInput() {
    std::vector<Batch> held;
    int64_t held_bytes = 0;
    std::vector<SpilledRun> runs;
    const auto spill_held = [&]() -> Status {
      held_bytes = 0;
      return Spill(*SortBatches(std::exchange(held, {}), keys_, block_bytes())).Value(&runs.emplace_back());
    };
    ARROW_RETURN_NOT_OK(ForEachBatch(*input_, [&](Batch batch) -> Status {
      // The largest column is held twice while it is joined and reordered.
      int64_t largest = 0;
      for (const Column& column : batch.columns) largest = std::max(largest, RetainedBytes({0, {column}}));
      const int64_t bytes =
          std::max(RetainedBytes(batch), DecodedBytes(batch)) + largest + batch.num_rows * kSortBytesPerRow;
      if (!held.empty() && held_bytes + bytes > std::min(memory_, kMostRunBytes))
        ARROW_RETURN_NOT_OK(spill_held());
      held_bytes += bytes;
      held.push_back(std::move(batch));
      return task_.job.CheckCancelled();
    }));
    input_ = nullptr;
    if (runs.empty()) {
      sorted_ = SortBatches(std::move(held), keys_, task_.batch_bytes());
      return Status::OK();
    }
    ARROW_RETURN_NOT_OK(spill_held());
    while (std::ssize(runs) > fan_in()) {
      std::vector<SpilledRun> longer;
      for (int64_t first = 0; first < std::ssize(runs); first += fan_in()) {
        const auto some = std::span(runs).subspan(first, std::min(fan_in(), std::ssize(runs) - first));
        ARROW_ASSIGN_OR_RAISE(longer.emplace_back(), Spill(*Merge(some, block_bytes())));
      }
      runs = std::move(longer);
    }
    sorted_ = Merge(runs, task_.batch_bytes());
    return Status::OK();
  }

  // A merge holds about four blocks for each run: one and a half in its head, and their sorted copy.
  int64_t block_bytes() const {
    return std::max(memory_ / (4 * kMostMergedRuns), 4 * kKiB * schema_->num_fields() / 8);
  }
  int64_t fan_in() const {
    return std::clamp<int64_t>(memory_ / (4 * std::max<int64_t>(largest_block_, 1)), 2, kMostMergedRuns);
  }

  Result<SpilledRun> Spill(BatchStream& sorted) {
    if (file_ == nullptr) file_ = std::make_unique<SpillFile>(schema_, task_);
    SpilledRun run;
    ARROW_RETURN_NOT_OK(ForEachBatch(sorted, [&](const Batch& batch) {
      largest_block_ = std::max(largest_block_, RetainedBytes(batch));
      return file_->Write(batch).Value(&run.emplace_back());
    }));
    return run;
  }

  StreamPtr Merge(std::span<SpilledRun> runs, int64_t batch_bytes) const {
    std::vector<StreamPtr> streams;
    for (SpilledRun& run : runs) streams.push_back(file_->Stream(std::move(run)));
    return std::make_unique<MergedRuns>(std::move(streams), keys_, batch_bytes);
  }

  StreamPtr input_;
  const SchemaPtr schema_;
  const std::vector<SortKey> keys_;
  const int64_t memory_;
  TaskContext& task_;
  std::unique_ptr<SpillFile> file_;
  int64_t largest_block_ = 0;
  StreamPtr sorted_;
};

}  // namespace

StreamPtr SortStream(StreamPtr input, SchemaPtr schema, std::vector<SortKey> keys, int64_t memory,
                     TaskContext& task) {
  if (keys.empty()) return input;
  return std::make_unique<Sort>(std::move(input), std::move(schema), std::move(keys), memory, task);
}

}  // namespace croupier
