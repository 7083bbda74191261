#include "api/arrow_output.h"

#include <arrow/record_batch.h>
#include <arrow/table.h>

#include "columns/engine_types.h"
#include "runtime/scheduler.h"

namespace croupier {
namespace {

class RowReader final : public arrow::RecordBatchReader {
 public:
  RowReader(EnginePtr engine, SourcePtr rows)
      : engine_(std::move(engine)),
        rows_(std::move(rows)),
        schema_(DeclaredSchema(*rows_->schema())),
        task_{engine_->job()},
        batches_(
            ChainStreams(rows_->num_splits(), [this](int64_t split) { return rows_->Open(split, task_); })) {}

  SchemaPtr schema() const override { return schema_; }

  Status ReadNext(std::shared_ptr<arrow::RecordBatch>* next) override {
    *next = nullptr;
    return CatchExceptions([&]() -> Status {
      ARROW_ASSIGN_OR_RAISE(const std::optional<Batch> batch, batches_->Next());
      return batch ? ToRecordBatch(*batch, schema_).Value(next) : Status::OK();
    });
  }

 private:
  const EnginePtr engine_;
  const SourcePtr rows_;
  const SchemaPtr schema_;
  TaskContext task_;
  const StreamPtr batches_;
};

class Collector final : public BatchSink {
 public:
  Collector(const SchemaPtr& schema, arrow::RecordBatchVector& batches, const TaskContext& task)
      : schema_(schema), batches_(batches), small_(kBatchRows / 2, task.batch_bytes() / 2) {}

  Status Add(Batch batch) override { return Keep(small_.Add(std::move(batch))); }
  Status Finish() override { return Keep(small_.Flush()); }

 private:
  Status Keep(const std::optional<Batch>& batch) {
    return batch ? ToRecordBatch(*batch, schema_).Value(&batches_.emplace_back()) : Status::OK();
  }

  const SchemaPtr& schema_;
  arrow::RecordBatchVector& batches_;
  BatchCoalescer small_;
};

}  // namespace

std::shared_ptr<arrow::RecordBatchReader> StreamRows(EnginePtr engine, SourcePtr rows) {
  return std::make_shared<RowReader>(std::move(engine), std::move(rows));
}

Result<std::shared_ptr<arrow::Table>> CollectTable(Job& job, const SourcePtr& rows) {
  const SchemaPtr schema = DeclaredSchema(*rows->schema());
  std::vector<arrow::RecordBatchVector> by_task(rows->num_splits());
  ARROW_RETURN_NOT_OK(RunStage(job, {"result", rows, [&](TaskContext& task) -> SinkPtr {
                                       return std::make_unique<Collector>(schema, by_task[task.index], task);
                                     }}));
  arrow::RecordBatchVector batches;
  for (const arrow::RecordBatchVector& some : by_task)
    batches.insert(batches.end(), some.begin(), some.end());
  return arrow::Table::FromRecordBatches(schema, batches);
}

}  // namespace croupier
