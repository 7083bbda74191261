#include "operators/holding.h"

#include <algorithm>

#include "columns/concatenate.h"
#include "columns/key_hash.h"
#include "columns/row_numbers.h"
#include "operators/stepped_stream.h"

namespace croupier {
namespace {

// Counting every row as the widest then costs little in batch size.
constexpr int64_t kMostEvenWidth = 512;

int64_t WidestValue(const arrow::ArrayData& column) {
  if (IsEncoded(column)) return WidestValue(*column.dictionary);
  const Shape shape = ShapeOf(*column.type);
  int64_t most = 0;
  if (shape == Shape::kBytes && column.length > 0) {
    const auto* offsets = column.GetValues<int32_t>(1);
    int32_t longest = 0;
    for (int64_t row = 0; row < column.length; ++row)
      longest = std::max(longest, offsets[row + 1] - offsets[row]);
    return int64_t{longest} + 4;
  }
  const bool nested = shape == Shape::kList || shape == Shape::kStruct;
  for (int64_t row = 0; row < (nested ? column.length : std::min<int64_t>(column.length, 1)); ++row) {
    most = std::max(most, DecodedBytes(column, row, 1));
  }
  return most;
}

class RebatchStream final : public SteppedStream {
 public:
  RebatchStream(StreamPtr input, int64_t bytes)
      : input_(std::move(input)), bytes_(bytes), small_(kBatchRows / 2, bytes / 2) {}

 private:
  Result<StreamPtr> Step() override {
    if (input_ == nullptr) return nullptr;
    ARROW_ASSIGN_OR_RAISE(std::optional<Batch> batch, input_->Next());
    if (!batch) input_ = nullptr;
    batch = batch ? small_.Add(std::move(*batch)) : small_.Flush();
    std::vector<Batch> pieces;
    for (int64_t first = 0; batch && first < batch->num_rows; first += pieces.back().num_rows) {
      const BatchRange rest{&*batch, first, std::min(batch->num_rows - first, kBatchRows)};
      pieces.push_back(batch->Slice(first, RowsWithin(rest, bytes_)));
    }
    return StreamOf(std::move(pieces));
  }

  StreamPtr input_;
  const int64_t bytes_;
  BatchCoalescer small_;
};

}  // namespace

int64_t HeldBytes::Add(const Batch& batch) {
  int64_t bytes = RetainedBytes(batch);
  dictionaries_.resize(batch.columns.size());
  for (size_t index = 0; index < batch.columns.size(); ++index) {
    const Column& dictionary = batch.columns[index]->dictionary;
    if (dictionary == nullptr || dictionary == dictionaries_[index]) continue;
    dictionaries_[index] = dictionary;
    bytes += DecodedBytes(*dictionary, 0, dictionary->length);
  }
  total_ += bytes;
  return bytes;
}

RowWidths::RowWidths(const Batch& batch) {
  for (const Column& column : batch.columns) most_ += WidestValue(*column);
  if (most_ <= kMostEvenWidth) return;
  widths_.resize(batch.num_rows);
  for (int64_t row = 0; row < batch.num_rows; ++row) {
    widths_[row] = static_cast<uint32_t>(std::min<int64_t>(DecodedBytes({&batch, row, 1}), UINT32_MAX));
  }
}

Batch JoinBatches(std::vector<Batch> batches, const arrow::Schema& schema) {
  if (batches.size() == 1) return std::move(batches[0]);
  Batch joined;
  for (const Batch& batch : batches) joined.num_rows += batch.num_rows;
  for (int index = 0; index < schema.num_fields(); ++index) {
    std::vector<Batch> parts;
    parts.reserve(batches.size());
    for (Batch& batch : batches) parts.push_back({batch.num_rows, {std::move(batch.columns[index])}});
    joined.columns.push_back(parts.empty() ? MakeNullColumn(schema.field(index)->type(), 0)
                                           : Concatenate(parts).columns[0]);
  }
  return joined;
}

StreamPtr Rebatch(StreamPtr input, const TaskContext& task) {
  return std::make_unique<RebatchStream>(std::move(input), task.batch_bytes());
}

SpilledParts::SpilledParts(SchemaPtr schema, std::vector<int> keys, int round, TaskContext& task)
    : keys_(std::move(keys)),
      round_(round),
      task_(task),
      file_(std::move(schema), task),
      parts_(kCount),
      sizes_(kCount) {}

Status SpilledParts::Add(const Batch& batch) {
  const PoolArray<uint64_t> hashes = HashKeys(batch.Select(keys_));
  RowNumbers parts(batch.num_rows);
  for (size_t row = 0; row < parts.size(); ++row) parts[row] = BucketOf(hashes[row], kCount, round_);
  const GroupedRows grouped(parts, kCount);
  for (uint32_t part = 0; part < kCount; ++part) {
    if (grouped.of(part).empty()) continue;
    const Batch rows = KeepRows(batch, grouped.of(part));
    sizes_[part] += {rows.num_rows, DecodedBytes(rows)};
    ARROW_ASSIGN_OR_RAISE(parts_[part].emplace_back(), file_.Write(rows));
  }
  return Status::OK();
}

StreamPtr SpilledParts::Read(uint32_t part) const { return Rebatch(file_.Stream(parts_[part]), task_); }

}  // namespace croupier
