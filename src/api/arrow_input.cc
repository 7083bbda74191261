#include "api/arrow_input.h"

#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <arrow/util/byte_size.h>

#include <algorithm>
#include <numeric>

#include "columns/engine_types.h"
#include "shuffle/spill_file.h"
#include "table/read/scan.h"

namespace croupier {
namespace {

using RecordBatchPtr = std::shared_ptr<arrow::RecordBatch>;

// The width of rows is judged by this many.
constexpr int64_t kSampleRows = 64;
// What Arrow and the producer keep for an array besides its buffers.
constexpr int64_t kBytesPerArray = 1024;

bool HasViews(const arrow::DataType& type) {
  if (type.id() == arrow::Type::DICTIONARY)
    return HasViews(*static_cast<const arrow::DictionaryType&>(type).value_type());
  return type.id() == arrow::Type::STRING_VIEW || type.id() == arrow::Type::BINARY_VIEW ||
         std::ranges::any_of(type.fields(), [](const auto& field) { return HasViews(*field->type()); });
}

// Converts some columns of some rows, in batches of the usual size.
class Converter final : public BatchStream {
 public:
  Converter(RecordBatchPtr rows, SchemaPtr schema, int64_t row_bytes, int64_t batch_bytes)
      : rows_(std::move(rows)),
        schema_(std::move(schema)),
        row_bytes_(row_bytes),
        batch_bytes_(batch_bytes) {}

  Result<std::optional<Batch>> Next() override {
    if (next_ == rows_->num_rows()) return std::nullopt;
    int64_t count = std::clamp<int64_t>(batch_bytes_ / (row_bytes_ + 1), 1,
                                        std::min(kBatchRows, rows_->num_rows() - next_));
    Result<Batch> batch = FromRecordBatch(*rows_->Slice(next_, count), *schema_);
    // Rows that are far wider than those before them can pass the 2 GiB of one array.
    while (!batch.ok() && count > 1) batch = FromRecordBatch(*rows_->Slice(next_, count /= 2), *schema_);
    ARROW_RETURN_NOT_OK(batch);
    const int64_t bytes = DecodedBytes(*batch);
    row_bytes_ = bytes / count;
    if (bytes > 2 * batch_bytes_) batch = batch->Slice(0, RowsWithin({&*batch, 0, count}, batch_bytes_));
    next_ += batch->num_rows;
    return batch.MoveValueUnsafe();
  }

 private:
  const RecordBatchPtr rows_;
  const SchemaPtr schema_;
  int64_t row_bytes_;
  const int64_t batch_bytes_;
  int64_t next_ = 0;
};

class ArrowTable final : public Table, public std::enable_shared_from_this<ArrowTable> {
 public:
  static Result<std::shared_ptr<ArrowTable>> Make(const arrow::Schema& declared, int64_t splits) {
    auto table = std::make_shared<ArrowTable>();
    ARROW_ASSIGN_OR_RAISE(const SchemaPtr schema, EngineSchema(declared));
    // Views are how a producer keeps its memory. Files that declare them trip many readers.
    arrow::FieldVector fields = schema->fields();
    for (int i = 0; i < declared.num_fields(); ++i) {
      if (HasViews(*declared.field(i)->type())) fields[i] = declared.field(i)->WithType(fields[i]->type());
    }
    table->schema_ = arrow::schema(std::move(fields), schema->metadata());
    table->splits_ = splits;
    table->column_bytes_.resize(declared.num_fields());
    table->sampled_bytes_.resize(declared.num_fields());
    return table;
  }

  Status Keep(const RecordBatchPtr& rows) {
    ARROW_RETURN_NOT_OK(Measure(*rows));
    AddPiece({.kept = rows}, rows->num_rows());
    return Status::OK();
  }

  // Half of the shared memory is left for shuffles.
  Status KeepOrSpill(Job& job, const RecordBatchPtr& rows) {
    MemoryBudget& budget = job.shared_memory();
    const int64_t bytes = arrow::util::TotalBufferSize(*rows) + kBytesPerArray * (rows->num_columns() + 1);
    if (auto memory = spill_ ? std::nullopt : budget.TryReserve(bytes, budget.limit() / 2)) {
      memory_.push_back(std::move(*memory));
      return Keep(rows);
    }
    if (!spill_) spill_ = std::make_unique<Spill>(job, schema_);
    ARROW_RETURN_NOT_OK(Measure(*rows));
    Converter batches(rows, schema_, RowBytes(), spill_->task.batch_bytes());
    return ForEachBatch(batches, [&](Batch batch) { return Write(spill_->small.Add(std::move(batch))); });
  }

  Status Finish() { return spill_ ? Write(spill_->small.Flush()) : Status::OK(); }

  const SchemaPtr& schema() const override { return schema_; }
  const std::vector<TableFile>& files() const override { return no_files_; }
  const Batch& partition_values() const override { return one_partition_; }
  RowsAndBytes size() const override {
    return {measured_rows_, std::reduce(column_bytes_.begin(), column_bytes_.end())};
  }

  Result<std::vector<ColumnStatistics>> Statistics(Job&, std::span<const int> columns) const override {
    std::vector<ColumnStatistics> statistics;
    for (const int column : columns) statistics.push_back({column_bytes_[column]});
    return statistics;
  }

  Status CheckBuckets(std::span<const int>, uint32_t) const override {
    return Status::Invalid("Arrow data has no bucket files");
  }

  Result<TableScan> Scan(Job& job, const ScanOptions& options) const override {
    return TableScan{std::make_shared<Source>(shared_from_this(), options.columns, SplitStarts(job))};
  }

 private:
  // Rows from `first` up to the next piece's.
  struct Piece {
    int64_t first = 0;
    int64_t rows = 0;
    RecordBatchPtr kept;
    SpilledBatch spilled;
  };

  struct Spill {
    Spill(Job& job, const SchemaPtr& schema)
        : task{job}, file(schema, task), small(kBatchRows / 4, task.batch_bytes() / 4) {}

    TaskContext task;
    SpillFile file;
    BatchCoalescer small;
  };

  class Source final : public SplitSource {
   public:
    Source(std::shared_ptr<const ArrowTable> table, std::vector<int> columns, std::vector<int64_t> starts)
        : table_(std::move(table)), columns_(std::move(columns)), starts_(std::move(starts)) {
      arrow::FieldVector fields;
      for (const int column : columns_) {
        fields.push_back(table_->schema_->field(column));
        row_bytes_ += CeilDiv(table_->column_bytes_[column], std::max<int64_t>(starts_.back(), 1));
      }
      schema_ = arrow::schema(std::move(fields), table_->schema_->metadata());
    }

    const SchemaPtr& schema() const override { return schema_; }
    int64_t num_splits() const override { return std::ssize(starts_) - 1; }
    RowsAndBytes size(int64_t split) const override {
      const int64_t rows = starts_[split + 1] - starts_[split];
      return {rows, rows * row_bytes_};
    }
    bool has_exact_rows() const override { return true; }

    Result<StreamPtr> Open(int64_t split, TaskContext& task) const override {
      if (size(split).rows == 0) return StreamOf({});
      const int64_t begin = starts_[split];
      const int64_t end = starts_[split + 1];
      const auto first = std::ranges::upper_bound(table_->pieces_, begin, {}, &Piece::first) - 1;
      const int64_t count = std::ranges::lower_bound(table_->pieces_, end, {}, &Piece::first) - first;
      const auto open = [=, this, &task](int64_t index) {
        const Piece& piece = first[index];
        const int64_t offset = std::max<int64_t>(begin - piece.first, 0);
        return Read(piece, offset, std::min(piece.rows, end - piece.first) - offset, task);
      };
      return JoinSmallBatches(ChainStreams(count, open), task.batch_bytes());
    }

    SourcePtr Reread(std::span<const int> columns) const override {
      std::vector<int> chosen;
      for (const int column : columns) chosen.push_back(columns_[column]);
      return std::make_shared<Source>(table_, std::move(chosen), starts_);
    }

   private:
    Result<StreamPtr> Read(const Piece& piece, int64_t offset, int64_t rows, TaskContext& task) const {
      if (!piece.kept) {
        ARROW_ASSIGN_OR_RAISE(const Batch batch, table_->spill_->file.Read(piece.spilled));
        return StreamOf({batch.Select(columns_).Slice(offset, rows)});
      }
      ARROW_ASSIGN_OR_RAISE(const RecordBatchPtr chosen, piece.kept->SelectColumns(columns_));
      return std::make_unique<Converter>(chosen->Slice(offset, rows), schema_, row_bytes_,
                                         task.batch_bytes());
    }

    const std::shared_ptr<const ArrowTable> table_;
    const std::vector<int> columns_;
    const std::vector<int64_t> starts_;  // of each split, and then the end
    SchemaPtr schema_;
    int64_t row_bytes_ = 0;
  };

  int64_t RowBytes() const { return size().bytes / std::max<int64_t>(measured_rows_, 1); }

  // Estimates the decoded bytes, from a new sample for every few thousand rows.
  Status Measure(const arrow::RecordBatch& rows) {
    if (measured_rows_ >= next_sample_ || rows.num_rows() > sampled_rows_ * kSampleRows) {
      ARROW_ASSIGN_OR_RAISE(const Batch sample, FromRecordBatch(*rows.Slice(0, kSampleRows), *schema_));
      sampled_rows_ = sample.num_rows;
      next_sample_ = measured_rows_ + sampled_rows_ * kSampleRows;
      for (size_t i = 0; i < sample.columns.size(); ++i)
        sampled_bytes_[i] = DecodedBytes(*sample.columns[i], 0, sampled_rows_);
    }
    for (size_t i = 0; i < column_bytes_.size(); ++i)
      column_bytes_[i] += sampled_bytes_[i] * rows.num_rows() / sampled_rows_;
    measured_rows_ += rows.num_rows();
    return Status::OK();
  }

  void AddPiece(Piece piece, int64_t rows) {
    piece.first = pieces_.empty() ? 0 : pieces_.back().first + pieces_.back().rows;
    piece.rows = rows;
    pieces_.push_back(std::move(piece));
  }

  Status Write(const std::optional<Batch>& batch) {
    if (!batch) return Status::OK();
    ARROW_ASSIGN_OR_RAISE(const SpilledBatch handle, spill_->file.Write(*batch));
    AddPiece({.spilled = handle}, batch->num_rows);
    return Status::OK();
  }

  std::vector<int64_t> SplitStarts(const Job& job) const {
    constexpr int64_t kMostPickledRows = 1024;
    constexpr int64_t kTasksPerThread = 4;
    const auto [rows, bytes] = size();
    int64_t splits = splits_;
    int64_t step = 1;
    if (splits > 0) {
      step = std::clamp<int64_t>(rows / splits, 1, kMostPickledRows);
    } else {
      const int64_t batches = std::max(rows / kBatchRows, bytes / (8 * kMiB));
      splits =
          std::max({std::min(batches, kTasksPerThread * job.threads()), CeilDiv(rows, kMiB),
                    CeilDiv(bytes, job.settings().max_partition_bytes),
                    std::min(rows, job.settings().default_parallelism.value_or(job.threads())), int64_t{1}});
    }
    std::vector<int64_t> starts;
    for (int64_t split = 0; split <= splits; ++split)
      starts.push_back(std::min(rows, CeilDiv(rows, step) * split / splits * step));
    return starts;
  }

  SchemaPtr schema_;
  int64_t splits_ = 0;
  std::vector<Piece> pieces_;
  std::vector<Reservation> memory_;
  std::unique_ptr<Spill> spill_;

  int64_t measured_rows_ = 0;
  std::vector<int64_t> column_bytes_;
  int64_t next_sample_ = 0;
  int64_t sampled_rows_ = 0;
  std::vector<int64_t> sampled_bytes_;

  const std::vector<TableFile> no_files_;
  const Batch one_partition_{1};
};

Status ForEachRecordBatch(arrow::RecordBatchReader& stream,
                          const std::function<Status(const RecordBatchPtr&)>& visit) {
  for (const Result<RecordBatchPtr>& batch : stream) {
    ARROW_RETURN_NOT_OK(batch);
    ARROW_RETURN_NOT_OK(visit(*batch));
  }
  return Status::OK();
}

}  // namespace

Result<std::shared_ptr<const Table>> ReadArrowStream(Engine& engine, arrow::RecordBatchReader& stream,
                                                     const ArrowInputOptions& options) {
  const SchemaPtr declared = stream.schema();
  ARROW_ASSIGN_OR_RAISE(auto table, ArrowTable::Make(*declared, options.splits));
  ARROW_RETURN_NOT_OK(ForEachRecordBatch(stream, [&](const RecordBatchPtr& batch) -> Status {
    if (options.watcher && !options.watcher()) return Status::Cancelled("cancelled");
    if (!batch->schema()->Equals(*declared))
      return Status::Invalid("a batch has other columns than its stream declares");
    if (batch->num_rows() == 0) return Status::OK();
    if (options.is_resident) return CatchExceptions([&] { return table->Keep(batch); });
    // The turn is not held while the producer runs, because that may use the engine too.
    return engine.Run([&] { return table->KeepOrSpill(engine.job(), batch); });
  }));
  if (!options.is_resident) ARROW_RETURN_NOT_OK(engine.Run([&] { return table->Finish(); }));
  return table;
}

Result<std::shared_ptr<const Table>> WrapArrowTable(const arrow::Table& rows, int64_t splits) {
  ARROW_ASSIGN_OR_RAISE(auto table, ArrowTable::Make(*rows.schema(), splits));
  arrow::TableBatchReader stream(rows);
  ARROW_RETURN_NOT_OK(ForEachRecordBatch(stream, [&](const RecordBatchPtr& batch) {
    return batch->num_rows() > 0 ? table->Keep(batch) : Status::OK();
  }));
  return table;
}

Result<std::shared_ptr<const Table>> EmptyArrowTable(const arrow::Schema& declared) {
  return ArrowTable::Make(declared, 0);
}

}  // namespace croupier
