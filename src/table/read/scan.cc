#include "table/read/scan.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "base/metrics.h"
#include "base/pool_array.h"
#include "base/storage_path.h"
#include "columns/engine_types.h"
#include "table/read/detect_format.h"

namespace croupier {
namespace {

// Batches under this are joined with their neighbours; others are not worth the copy.
constexpr int64_t kSmallBatchRows = kBatchRows / 8;
// Few enough that the rows are still in the cache when they are joined.
constexpr int64_t kJoinedBatchRows = kBatchRows / 4;

// One file's rows with the columns that the scan wants: converted, null where it lacks them, or its
// partition's.
class FileStream final : public BatchStream {
 public:
  FileStream(const TableContents& table, const FileShare& part, const std::vector<int>& columns,
             TaskContext& task)
      : table_(table), part_(part), file_(table.files[part.file]), columns_(columns), task_(task) {
    for (const FileSegment& segment : part.segments) rows_left_ += segment.rows;
  }

  Result<std::optional<Batch>> Next() override {
    std::optional<Batch> batch;
    const Status status = CatchExceptions([&] { return Read().Value(&batch); });
    if (!status.ok()) return About(file_.name(), status);
    return batch;
  }

 private:
  Status Open() {
    const FileContents& contents = table_.contents[part_.file];
    int64_t made_up_bytes = 0;  // in each row
    for (const int column : columns_) {
      const int source = column < table_.num_file_columns() ? contents.columns->sources[column] : -1;
      sources_.push_back(source);
      if (source < 0) made_up_bytes += std::max(table_.schema->field(column)->type()->byte_width(), 4);
    }
    most_rows_ = std::max<int64_t>(task_.batch_bytes() / std::max<int64_t>(made_up_bytes, 1), 1);
    std::vector<int> stored = sources_;
    std::erase(stored, -1);
    std::ranges::sort(stored);
    stored.erase(std::ranges::unique(stored).begin(), stored.end());
    for (int& source : sources_) {
      if (source >= 0) source = static_cast<int>(std::ranges::lower_bound(stored, source) - stored.begin());
    }
    return contents.reader->Read(file_, part_.segments, std::move(stored), task_).Value(&rows_);
  }

  Result<std::optional<Batch>> Read() {
    if (rows_ == nullptr) ARROW_RETURN_NOT_OK(Open());
    if (taken_ == stored_.num_rows) {
      stored_ = {};
      taken_ = 0;
      ARROW_ASSIGN_OR_RAISE(std::optional<Batch> next, rows_->Next());
      rows_left_ -= next ? next->num_rows : 0;
      if (next ? rows_left_ < 0 : rows_left_ > 0) {
        return Status::IOError(
            "its row count is not as recorded: it is damaged, or changed while it was being read");
      }
      if (!next) return std::nullopt;
      stored_ = std::move(*next);
    }
    const int64_t length = std::min(stored_.num_rows - taken_, most_rows_);
    const Batch rows =
        length == stored_.num_rows ? std::exchange(stored_, {}) : stored_.Slice(taken_, length);
    if (stored_.num_rows > 0) taken_ += length;
    return Complete(rows);
  }

  Result<std::optional<Batch>> Complete(const Batch& stored) const {
    Batch batch{stored.num_rows};
    for (size_t i = 0; i < columns_.size(); ++i) {
      const arrow::Field& field = *table_.schema->field(columns_[i]);
      const int level = columns_[i] - table_.num_file_columns();
      if (level >= 0) {
        batch.columns.push_back(
            RepeatValue(table_.partition_values.columns[level], file_.partition, batch.num_rows));
      } else if (sources_[i] < 0) {
        batch.columns.push_back(MakeNullColumn(field.type(), batch.num_rows));
      } else if (const Column& column = stored.columns[sources_[i]];
                 ValueType(*column)->Equals(*field.type())) {
        batch.columns.push_back(column);
      } else {
        ARROW_ASSIGN_OR_RAISE(batch.columns.emplace_back(),
                              About("column " + field.name(), ConvertColumn(column, field.type())));
      }
    }
    return batch;
  }

  const TableContents& table_;
  const FileShare& part_;
  const TableFile& file_;
  const std::vector<int>& columns_;
  TaskContext& task_;
  std::vector<int> sources_;  // for each of `columns_`, its place in the stored batches, or -1
  int64_t most_rows_ = 0;
  int64_t rows_left_ = 0;
  StreamPtr rows_;
  Batch stored_;
  int64_t taken_ = 0;
};

class CoalescingStream final : public BatchStream {
 public:
  CoalescingStream(StreamPtr input, int64_t batch_bytes)
      : input_(std::move(input)),
        small_bytes_(batch_bytes / 8),
        coalescer_(kJoinedBatchRows, batch_bytes / 2) {}

  Result<std::optional<Batch>> Next() override {
    if (large_) return std::exchange(large_, std::nullopt);
    while (true) {
      ARROW_ASSIGN_OR_RAISE(std::optional<Batch> batch, input_->Next());
      if (!batch) return coalescer_.Flush();
      if (batch->num_rows >= kSmallBatchRows || DecodedBytes(*batch) >= small_bytes_) {
        std::optional<Batch> earlier = coalescer_.Flush();
        if (!earlier) return batch;
        large_ = std::move(batch);
        return earlier;
      }
      if (std::optional<Batch> joined = coalescer_.Add(std::move(*batch))) return joined;
    }
  }

 private:
  const StreamPtr input_;
  const int64_t small_bytes_;
  BatchCoalescer coalescer_;
  std::optional<Batch> large_;
};

class ScanSource final : public SplitSource, public std::enable_shared_from_this<ScanSource> {
 public:
  ScanSource(std::shared_ptr<const TableContents> table, std::shared_ptr<const std::vector<Split>> splits,
             std::vector<int> columns)
      : table_(std::move(table)), splits_(std::move(splits)), columns_(std::move(columns)) {
    const auto stored = std::span(table_->column_bytes).first(table_->num_file_columns());
    const double stored_bytes = std::max(std::accumulate(stored.begin(), stored.end(), 0.0), 1.0);
    arrow::FieldVector fields;
    for (const int column : columns_) {
      fields.push_back(table_->schema->field(column));
      const auto bytes = static_cast<double>(table_->column_bytes[column]);
      if (column < table_->num_file_columns()) {
        share_ += bytes / stored_bytes;
      } else {
        partition_bytes_per_row_ += bytes / std::max<double>(table_->rows, 1);
      }
    }
    schema_ = arrow::schema(std::move(fields), table_->schema->metadata());
  }

  const SchemaPtr& schema() const override { return schema_; }
  int64_t num_splits() const override { return std::ssize(*splits_); }
  bool has_exact_rows() const override { return true; }

  RowsAndBytes size(int64_t split) const override {
    RowsAndBytes size;
    for (const FileShare& part : (*splits_)[split]) {
      for (const FileSegment& segment : part.segments) size += {segment.rows, segment.decoded_bytes};
    }
    return {size.rows, std::llround(size.bytes * share_ + size.rows * partition_bytes_per_row_)};
  }

  Result<StreamPtr> Open(int64_t split, TaskContext& task) const override {
    if (split == 0) task.job.metrics().NoteRead(CountFiles());
    const Split& parts = (*splits_)[split];
    StreamPtr rows = ChainStreams(
        std::ssize(parts), [self = shared_from_this(), &parts, &task](int64_t i) -> Result<StreamPtr> {
          ARROW_RETURN_NOT_OK(task.job.CheckCancelled());
          const double share =
              IsText(self->table_->files[parts[i].file].format) ? 1 : std::min(self->share_, 1.0);
          for (const FileSegment& segment : parts[i].segments) {
            task.metrics.input_bytes += std::llround(segment.stored_bytes * share);
          }
          return std::make_unique<FileStream>(*self->table_, parts[i], self->columns_, task);
        });
    return JoinSmallBatches(std::move(rows), task.batch_bytes());
  }

  SourcePtr Reread(std::span<const int> columns) const override {
    std::vector<int> of_table;
    for (const int column : columns) of_table.push_back(columns_[column]);
    return MakeScanSource(table_, splits_, std::move(of_table));
  }

 private:
  FileTotals CountFiles() const {
    std::set<int64_t> files;
    for (const Split& split : *splits_) {
      for (const FileShare& part : split) files.insert(part.file);
    }
    if (files.empty()) return {};
    const TableFile& first = table_->files[*files.begin()];
    std::string common = ParentPath(first.entry.path);
    std::set<std::string> directories;
    int64_t bytes = 0;
    for (const int64_t file : files) {
      const FileEntry& entry = table_->files[file].entry;
      bytes += entry.size;
      directories.insert(ParentPath(entry.path));
      while (!common.empty() && !IsWithin(entry.path, common)) common = ParentPath(common);
    }
    return {first.storage->Display(common), std::ssize(files), bytes, std::ssize(directories)};
  }

  const std::shared_ptr<const TableContents> table_;
  const std::shared_ptr<const std::vector<Split>> splits_;
  const std::vector<int> columns_;
  SchemaPtr schema_;
  double share_ = 0;  // of the files' bytes
  double partition_bytes_per_row_ = 0;
};

}  // namespace

Column RepeatValue(const Column& values, int64_t row, int64_t length) {
  if (values->type->id() == arrow::Type::NA || !Validity(*values)[row])
    return MakeNullColumn(values->type, length);
  const Column value = values->Slice(row, 1);
  value->null_count = 0;
  return MakeEncodedColumn(value, length, nullptr, PoolArray<Code>(length, 0).Finish());
}

StreamPtr JoinSmallBatches(StreamPtr input, int64_t batch_bytes) {
  return std::make_unique<CoalescingStream>(std::move(input), batch_bytes);
}

SourcePtr MakeScanSource(std::shared_ptr<const TableContents> table,
                         std::shared_ptr<const std::vector<Split>> splits, std::vector<int> columns) {
  return std::make_shared<ScanSource>(std::move(table), std::move(splits), std::move(columns));
}

}  // namespace croupier
