#include "operators/aggregate/group_table.h"

#include <algorithm>

#include "columns/concatenate.h"
#include "operators/aggregate/accumulator_kinds.h"
#include "operators/stepped_stream.h"

namespace croupier {
namespace {

// A group's key is 0.0 even if its first row had -0.0.
template <typename Float>
Column WithoutNegativeZero(const Column& keys) {
  const Column plain = Decode(keys);
  return ColumnOf(plain->type, plain->length, ValidityBuffer(*plain),
                  [values = plain->GetValues<Float>(1)](size_t row) { return values[row] + Float{0}; });
}

}  // namespace

class GroupTable::Drainer final : public SteppedStream {
 public:
  Drainer(std::unique_ptr<GroupTable> table, AggregateOutput output, int64_t batch_bytes)
      : table_(std::move(table)), output_(output) {
    table_->ids_ = {};
    int64_t bytes = table_->key_bytes_.total();
    for (const AccumulatorPtr& accumulator : table_->accumulators_) bytes += accumulator->bytes();
    batch_rows_ =
        std::clamp<int64_t>(2 * batch_bytes / (bytes / std::max(table_->size_, 1U) + 1), 1, kBatchRows);
  }

 private:
  Result<StreamPtr> Step() override {
    if (next_ == table_->size_) return nullptr;
    const auto count = static_cast<uint32_t>(std::min<int64_t>(batch_rows_, table_->size_ - next_));
    Batch rows = HasKeys(output_) ? TakeKeys(count) : Batch{count, {}};
    for (const AccumulatorPtr& accumulator : table_->accumulators_) {
      if (output_ == AggregateOutput::kStates || output_ == AggregateOutput::kStatesWithoutKeys) {
        ARROW_ASSIGN_OR_RAISE(const std::vector<Column> states, accumulator->States(next_, count));
        rows.columns.insert(rows.columns.end(), states.begin(), states.end());
      } else {
        ARROW_ASSIGN_OR_RAISE(rows.columns.emplace_back(), accumulator->Results(next_, count));
      }
    }
    next_ += count;
    return Rows(std::move(rows));
  }

  Batch TakeKeys(int64_t count) {
    std::vector<Batch> parts;
    while (count > 0) {
      Batch& part = table_->keys_[part_];
      const int64_t taken = std::min(count, part.num_rows - row_in_part_);
      parts.push_back(part.Slice(row_in_part_, taken));
      count -= taken;
      row_in_part_ += taken;
      if (row_in_part_ < part.num_rows) break;
      part = {};
      ++part_;
      row_in_part_ = 0;
    }
    Batch keys = Concatenate(parts);
    for (Column& column : keys.columns) {
      if (ValueType(*column)->id() == arrow::Type::DOUBLE) column = WithoutNegativeZero<double>(column);
      if (ValueType(*column)->id() == arrow::Type::FLOAT) column = WithoutNegativeZero<float>(column);
    }
    return keys;
  }

  std::unique_ptr<GroupTable> table_;
  const AggregateOutput output_;
  int64_t batch_rows_ = 0;
  uint32_t next_ = 0;
  size_t part_ = 0;
  int64_t row_in_part_ = 0;
};

GroupTable::GroupTable(const AggregateSpec& spec, bool keeps_keys) : spec_(spec), keeps_keys_(keeps_keys) {
  for (const AggregateSpec::Call& call : spec.calls)
    accumulators_.push_back(MakeAccumulator(call.function, call.argument_types));
  if (!spec.keys.empty()) return;
  size_ = 1;
  keys_.push_back({1, {}});
  for (const AccumulatorPtr& accumulator : accumulators_) accumulator->Grow(1);
}

void GroupTable::Add(const Batch& batch) {
  const Batch keys = batch.Select(spec_.keys);
  const RowNumbers groups = ids_.Insert(keys);
  if (ids_.size() > size_ && keeps_keys_) {
    KeepKeys(ids_.size() - size_ == batch.num_rows ? keys : Gather(keys, FirstRows(groups, size_)));
  }
  size_ = std::max(size_, ids_.size());
  Accumulate(batch, groups);
}

void GroupTable::AddUngrouped(const Batch& batch) {
  KeepKeys(batch.Select(spec_.keys));
  const uint32_t first = std::exchange(size_, size_ + batch.num_rows);
  if (!accumulators_.empty()) Accumulate(batch, RowSequence(first, batch.num_rows));
}

void GroupTable::KeepKeys(Batch keys) {
  // A few keys should not keep a large dictionary alive.
  for (Column& column : keys.columns) {
    if (IsEncoded(*column) && column->dictionary->length > 16 * column->length + 1024)
      column = Decode(column);
  }
  key_bytes_.Add(keys);
  keys_.push_back(std::move(keys));
}

void GroupTable::Accumulate(const Batch& batch, std::span<const uint32_t> groups) {
  for (size_t index = 0; index < accumulators_.size(); ++index) {
    const AggregateSpec::Call& call = spec_.calls[index];
    Accumulator& accumulator = *accumulators_[index];
    accumulator.Grow(size_);
    const Batch inputs = batch.Select(call.columns);
    call.merges ? accumulator.Merge(inputs.columns, groups) : accumulator.Add(inputs.columns, groups);
  }
}

int64_t GroupTable::bytes() const {
  int64_t total = ids_.bytes() + key_bytes_.total();
  for (const AccumulatorPtr& accumulator : accumulators_) total += accumulator->bytes();
  return total;
}

StreamPtr GroupTable::Drain(std::unique_ptr<GroupTable> table, AggregateOutput output, int64_t batch_bytes) {
  return std::make_unique<Drainer>(std::move(table), output, batch_bytes);
}

}  // namespace croupier
