#include "operators/row_operators.h"

#include <algorithm>

#include "columns/row_numbers.h"
#include "operators/holding.h"
#include "operators/stepped_stream.h"

namespace croupier {
namespace {

class Limit final : public SteppedStream {
 public:
  Limit(StreamPtr input, int64_t offset, int64_t limit)
      : input_(std::move(input)), skip_(offset), left_(limit) {}

 private:
  Result<StreamPtr> Step() override {
    if (left_ == 0) return nullptr;
    ARROW_ASSIGN_OR_RAISE(const std::optional<Batch> batch, input_->Next());
    if (!batch) return nullptr;
    const int64_t skipped = std::min(skip_, batch->num_rows);
    const int64_t taken = std::min(left_, batch->num_rows - skipped);
    skip_ -= skipped;
    left_ -= taken;
    return Rows(batch->Slice(skipped, taken));
  }

  StreamPtr input_;
  int64_t skip_;
  int64_t left_;
};

class Explode final : public SteppedStream {
 public:
  Explode(StreamPtr input, int collection, std::vector<int> kept, bool outer, int64_t batch_bytes)
      : input_(std::move(input)),
        collection_(collection),
        kept_(std::move(kept)),
        outer_(outer),
        batch_bytes_(batch_bytes) {}

 private:
  Result<StreamPtr> Step() override {
    if (row_ == rows_.num_rows) {
      ARROW_ASSIGN_OR_RAISE(const std::optional<Batch> batch, input_->Next());
      if (!batch) return nullptr;
      rows_ = batch->Select(kept_);
      lists_ = Decode(batch->columns[collection_]);
      widths_.emplace(rows_);
      row_ = 0;
    }
    ListElements();
    const auto count = static_cast<int64_t>(parents_.size());
    Batch result = Gather(rows_, parents_);
    const Column positions = MakeColumn(arrow::int32(), count, {nullptr, positions_.Finish()});
    RowNumbers present = RowSequence(0, count);
    for (uint32_t& row : present) row = elements_[row] == kNullRow ? kNullRow : row;
    result.columns.push_back(GatherOrNull(positions, present));
    const Column values = GatherOrNull(lists_->child_data[0], elements_);
    if (lists_->type->id() != arrow::Type::MAP) {
      result.columns.push_back(values);
    } else {
      for (const Column& field : values->child_data) result.columns.push_back(GatherOrNull(field, present));
    }
    return Rows(std::move(result));
  }

  // Goes on from the last element listed, until there are enough for a batch.
  void ListElements() {
    parents_.resize(0);
    elements_.resize(0);
    positions_.resize(0);
    const auto* offsets = lists_->GetValues<int32_t>(1);
    const Validity valid(*lists_);
    int64_t bytes = 0;
    const auto add = [&](uint32_t element) {
      parents_.push_back(row_);
      elements_.push_back(element);
      positions_.push_back(position_);
      bytes += (*widths_)[row_];
    };
    const auto is_full = [&] { return bytes > batch_bytes_ || std::ssize(parents_) >= kBatchRows; };
    for (; row_ < rows_.num_rows && !is_full(); ++row_, position_ = 0) {
      const int32_t length = valid[row_] ? offsets[row_ + 1] - offsets[row_] : 0;
      if (length == 0 && outer_) add(kNullRow);
      for (; position_ < length; ++position_) {
        if (is_full()) return;
        add(offsets[row_] + position_);
      }
    }
  }

  StreamPtr input_;
  const int collection_;
  const std::vector<int> kept_;
  const bool outer_;
  const int64_t batch_bytes_;
  Batch rows_;
  Column lists_;
  std::optional<RowWidths> widths_;
  uint32_t row_ = 0;
  int32_t position_ = 0;
  RowNumbers parents_;
  RowNumbers elements_;
  PoolArray<int32_t> positions_;
};

}  // namespace

Result<StreamPtr> FilterStream(StreamPtr input, std::vector<ExprPtr> predicates, std::vector<int> output,
                               const EvalContext& context) {
  ARROW_ASSIGN_OR_RAISE(std::shared_ptr<Evaluator> evaluator,
                        Evaluator::Make(std::move(predicates), context));
  return MapStream(std::move(input),
                   [evaluator, output = std::move(output)](const Batch& batch) -> Result<Batch> {
                     ARROW_ASSIGN_OR_RAISE(const RowNumbers rows, evaluator->Select(batch));
                     return KeepRows(batch.Select(output), rows);
                   });
}

StreamPtr EarlyFilterStream(StreamPtr input, std::function<RowNumbers(const Batch&)> passing) {
  constexpr int kBatchesPassedUnseen = 15;
  return MapStream(std::move(input), [passing = std::move(passing), unseen = 0](const Batch& batch) mutable {
    if (unseen-- > 0) return batch;
    const RowNumbers rows = passing(batch);
    const bool repays = 4 * std::ssize(rows) < 3 * batch.num_rows;
    unseen = repays ? 0 : kBatchesPassedUnseen;
    return repays ? Gather(batch, rows) : batch;
  });
}

StreamPtr LimitStream(StreamPtr input, int64_t offset, int64_t limit) {
  return std::make_unique<Limit>(std::move(input), offset, limit);
}

StreamPtr ExplodeStream(StreamPtr input, int collection, std::vector<int> kept, bool outer,
                        const TaskContext& task) {
  return std::make_unique<Explode>(std::move(input), collection, std::move(kept), outer, task.batch_bytes());
}

}  // namespace croupier
