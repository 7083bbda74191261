#include "plan/ready_rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/pool_array.h"
#include "columns/concatenate.h"
#include "columns/value_text.h"
#include "plan/builders.h"

namespace croupier {
namespace {

class RowsSource : public SplitSource {
 public:
  RowsSource(SchemaPtr schema, Batch rows) : schema_(std::move(schema)), rows_(std::move(rows)) {}

  const SchemaPtr& schema() const override { return schema_; }
  int64_t num_splits() const override { return 1; }
  RowsAndBytes size(int64_t /*split*/) const override { return {rows_.num_rows, DecodedBytes(rows_)}; }
  bool has_exact_rows() const override { return true; }

  Result<StreamPtr> Open(int64_t /*split*/, TaskContext& task) const override {
    std::vector<Batch> batches;
    for (int64_t row = 0; row < rows_.num_rows; row += batches.back().num_rows) {
      const BatchRange rest{&rows_, row, std::min(kBatchRows, rows_.num_rows - row)};
      batches.push_back(rows_.Slice(row, RowsWithin(rest, task.batch_bytes())));
    }
    return StreamOf(std::move(batches));
  }

 private:
  const SchemaPtr schema_;
  const Batch rows_;
};

class RangeSource : public SplitSource {
 public:
  RangeSource(int64_t start, int64_t step, int64_t rows, int64_t splits)
      : start_(start), step_(step), rows_(rows), splits_(splits) {}

  const SchemaPtr& schema() const override { return schema_; }
  int64_t num_splits() const override { return splits_; }
  bool has_exact_rows() const override { return true; }

  RowsAndBytes size(int64_t split) const override {
    const int64_t rows = FirstRow(split + 1) - FirstRow(split);
    return {rows, rows * kRowBytes};
  }

  Result<StreamPtr> Open(int64_t split, TaskContext& task) const override {
    const int64_t first = FirstRow(split);
    const int64_t rows = size(split).rows;
    const int64_t batch_rows = std::clamp<int64_t>(task.batch_bytes() / kRowBytes, 1, kBatchRows);
    return ChainStreams(
        CeilDiv(rows, batch_rows),
        [=, &task, start = start_, step = step_](int64_t batch) -> Result<StreamPtr> {
          ARROW_RETURN_NOT_OK(task.job.CheckCancelled());
          const int64_t length = std::min(batch_rows, rows - batch * batch_rows);
          // Unsigned, because the product may wrap even though the sum fits.
          PoolArray<uint64_t> ids(length);
          uint64_t id = start + static_cast<uint64_t>(first + batch * batch_rows) * step;
          for (uint64_t& slot : ids) slot = std::exchange(id, id + step);
          return StreamOf({Batch{length, {MakeColumn(arrow::int64(), length, {nullptr, ids.Finish()})}}});
        });
  }

 private:
  static constexpr int64_t kRowBytes = sizeof(int64_t);

  int64_t FirstRow(int64_t split) const { return static_cast<int64_t>(Int128{rows_} * split / splits_); }

  const SchemaPtr schema_ = arrow::schema({arrow::field("id", arrow::int64())});
  const int64_t start_;
  const int64_t step_;
  const int64_t rows_;
  const int64_t splits_;
};

}  // namespace

SourcePtr SourceOfRows(SchemaPtr schema, Batch rows) {
  return std::make_shared<RowsSource>(std::move(schema), std::move(rows));
}

SourcePtr SourceOfLiterals(SchemaPtr schema, const std::vector<std::vector<ExprPtr>>& rows) {
  std::vector<Batch> batches;
  for (const std::vector<ExprPtr>& row : rows) {
    Batch& batch = batches.emplace_back(Batch{1});
    for (const ExprPtr& literal : row) batch.columns.push_back(literal->value());
  }
  return SourceOfRows(std::move(schema), batches.empty() ? Batch{} : Concatenate(batches));
}

PlanPtr MakeOneRow() { return MakeSource(SourceOfRows(SchemaOf({}), Batch{1}), "OneRow"); }

Result<PlanPtr> MakeRange(int64_t start, int64_t end, int64_t step, int64_t splits) {
  constexpr int64_t kMostRows = int64_t{1} << 56;  // so that sizes in bytes do not overflow
  const Int128 rows = std::max<Int128>(0, (Int128{end} - start + step + (step > 0 ? -1 : 1)) / step);
  if (rows > kMostRows) return Status::Invalid("range() gives at most ", FormatCount(kMostRows), " rows");
  return MakeSource(std::make_shared<RangeSource>(start, step, static_cast<int64_t>(rows), splits),
                    fmt::format("range({}, {}, {})", start, end, step));
}

}  // namespace croupier
