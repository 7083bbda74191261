// Reads the columns of a row group side by side, each through our decoder or through libparquet.
#include <arrow/io/interfaces.h>
#include <arrow/record_batch.h>
#include <arrow/type_traits.h>
#include <parquet/arrow/reader.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <deque>

#include "base/memory_pool.h"
#include "columns/engine_types.h"
#include "parquet/footer_columns.h"
#include "parquet/library_errors.h"
#include "parquet/page_decoder.h"
#include "parquet/snappy_pages.h"
#include "parquet/stored_values.h"
#include "shuffle/spill_file.h"

namespace croupier {
namespace {

// One column's rows, in pieces of about the length asked for.
class ColumnCursor {
 public:
  virtual ~ColumnCursor() = default;
  virtual Result<Column> Next(int64_t rows, int64_t most_bytes) = 0;
  virtual int64_t memory_bytes() const = 0;
};

class NativeCursor final : public ColumnCursor {
 public:
  NativeCursor(std::unique_ptr<PageDecoder> decoder, int64_t buffer_bytes)
      : decoder_(std::move(decoder)), buffer_bytes_(buffer_bytes) {}

  Result<Column> Next(int64_t rows, int64_t most_bytes) override { return decoder_->Next(rows, most_bytes); }
  int64_t memory_bytes() const override { return decoder_->memory_bytes() + buffer_bytes_; }

 private:
  std::unique_ptr<PageDecoder> decoder_;
  int64_t buffer_bytes_;
};

class LibraryCursor final : public ColumnCursor {
 public:
  LibraryCursor(std::unique_ptr<arrow::RecordBatchReader> reader, TypePtr type, int64_t skip,
                int64_t memory_bytes)
      : reader_(std::move(reader)), type_(std::move(type)), skip_(skip), memory_bytes_(memory_bytes) {}

  Result<Column> Next(int64_t, int64_t) override {
    while (true) {
      ARROW_ASSIGN_OR_RAISE(const auto batch, reader_->Next());
      if (batch == nullptr) return Status::Invalid("it has fewer values than its row group has rows");
      const int64_t skipped = std::min(skip_, batch->num_rows());
      skip_ -= skipped;
      if (skipped == batch->num_rows()) continue;
      ARROW_RETURN_NOT_OK(batch->Validate());
      return ConvertColumn(batch->column_data(0)->Slice(skipped, batch->num_rows() - skipped), type_);
    }
  }
  int64_t memory_bytes() const override { return memory_bytes_; }

 private:
  std::unique_ptr<arrow::RecordBatchReader> reader_;
  TypePtr type_;
  int64_t skip_;
  int64_t memory_bytes_;
};

class SpilledCursor final : public ColumnCursor {
 public:
  SpilledCursor(const SpillFile& file, TypePtr type, std::deque<SpilledBatch> pieces)
      : file_(file), schema_({arrow::field("", std::move(type))}), pieces_(std::move(pieces)) {}

  Result<Column> Next(int64_t, int64_t) override {
    ARROW_ASSIGN_OR_RAISE(const Batch piece, file_.Read(pieces_.front(), schema_));
    pieces_.pop_front();
    return piece.columns[0];
  }
  int64_t memory_bytes() const override { return 0; }

 private:
  const SpillFile& file_;
  arrow::Schema schema_;
  std::deque<SpilledBatch> pieces_;
};

}  // namespace

class RowGroupStream final : public BatchStream {
 public:
  RowGroupStream(std::shared_ptr<arrow::io::RandomAccessFile> file,
                 std::shared_ptr<const ParquetFooter> footer, const RowGroupRange& range,
                 std::vector<int> columns, TaskContext& task)
      : file_(std::move(file)),
        footer_(std::move(footer)),
        range_(range),
        columns_(std::move(columns)),
        task_(task),
        rows_left_(range.num_rows),
        cursors_(columns_.size()),
        unread_(columns_.size()) {}

  Result<std::optional<Batch>> Next() override {
    if (rows_left_ == 0) return std::nullopt;
    return Guarded([&] { return ReadBatch(); });
  }

 private:
  Result<std::optional<Batch>> ReadBatch() {
    if (reader_ == nullptr) Open();
    int64_t rows = std::min(rows_left_, batch_rows_);
    for (size_t index = 0; index < columns_.size(); ++index) {
      if (unread_[index] == nullptr) {
        const Status status = Guarded([&] { return Refill(index, rows); });
        if (!status.ok()) return About("column '" + FieldOf(index).name() + "'", status);
      }
      rows = std::min(rows, unread_[index]->length);
    }
    Batch batch{rows, unread_};
    if (!columns_.empty()) batch.num_rows = rows = RowsWithin({&batch, 0, rows}, 2 * task_.batch_bytes());
    for (size_t index = 0; index < columns_.size(); ++index) {
      const Column whole = std::move(unread_[index]);
      if (whole->length == rows) continue;
      batch.columns[index] = whole->Slice(0, rows);
      unread_[index] = whole->Slice(rows, whole->length - rows);
    }
    rows_left_ -= rows;
    return batch;
  }

  const arrow::Field& FieldOf(size_t index) const { return *footer_->schema()->field(columns_[index]); }

  void Open() {
    const RowsAndBytes size = footer_->RowGroupSize(range_.row_group, columns_);
    batch_rows_ = std::clamp<int64_t>(
        task_.batch_bytes() / (size.bytes / std::max<int64_t>(size.rows, 1) + 1), 1, kBatchRows);
    properties_ = BaseReaderProperties();
    if (!file_->supports_zero_copy()) {
      properties_.enable_buffered_stream();
      properties_.set_buffer_size(
          std::clamp(task_.source_memory() / 8 / (std::ssize(columns_) + 1), 16 * kKiB, kMiB));
    }
    reader_ = parquet::ParquetFileReader::Open(file_, properties_, footer_->metadata());
    row_group_ = reader_->RowGroup(range_.row_group);
  }

  Status Refill(size_t index, int64_t rows) {
    const bool opens = cursors_[index] == nullptr;
    if (opens) {
      ARROW_ASSIGN_OR_RAISE(cursors_[index], OpenCursor(index));
    }
    ARROW_ASSIGN_OR_RAISE(unread_[index], cursors_[index]->Next(rows, task_.batch_bytes()));
    const int64_t rows_after = rows_left_ - unread_[index]->length;
    if (rows_after <= 0) {
      cursors_[index] = nullptr;
    } else if (opens && open_bytes_ + cursors_[index]->memory_bytes() > task_.source_memory()) {
      return SpillRest(index, rows_after);
    } else if (opens) {
      open_bytes_ += cursors_[index]->memory_bytes();
    }
    return Status::OK();
  }

  Result<std::unique_ptr<ColumnCursor>> OpenCursor(size_t index) {
    const TypePtr& type = FieldOf(index).type();
    const std::vector<int>& leaves = footer_->leaves(columns_[index]);
    const parquet::RowGroupMetaData& chunks = *row_group_->metadata();
    const int64_t buffer_bytes = properties_.is_buffered_stream_enabled() ? properties_.buffer_size() : 0;
    if (task_.job.settings().parquet_native_pages && !arrow::is_nested(type->id())) {
      const parquet::ColumnDescriptor& column = *chunks.schema()->Column(leaves[0]);
      const auto chunk = chunks.ColumnChunk(leaves[0]);
      const auto supported = [&](parquet::Encoding::type encoding) {
        return PageDecoder::Supports(encoding, column);
      };
      if (HasNativePages(column, *type) && std::ranges::all_of(chunk->encodings(), supported)) {
        auto pages = HasSnappyPages(*footer_->metadata(), *chunk)
                         ? OpenSnappyPages(file_, *chunk, column, properties_)
                         : row_group_->GetColumnPageReader(leaves[0]);
        auto decoder = std::make_unique<PageDecoder>(column, type, std::move(pages), chunks.num_rows());
        decoder->Skip(range_.first_row);
        return std::make_unique<NativeCursor>(std::move(decoder),
                                              std::min(buffer_bytes, chunk->total_compressed_size()));
      }
    }

    if (library_ == nullptr) {
      parquet::ArrowReaderProperties arrow_properties = footer_->columns_->arrow_properties;
      arrow_properties.set_batch_size(batch_rows_);
      ARROW_ASSIGN_OR_RAISE(
          library_,
          parquet::arrow::FileReader::Make(
              EnginePool(), parquet::ParquetFileReader::Open(file_, properties_, footer_->metadata()),
              arrow_properties));
    }
    int64_t memory_bytes = 0;
    for (const int leaf : leaves) {
      constexpr int64_t kUsualPageAndDictionary = 2 * kMiB;
      memory_bytes += std::min(2 * chunks.ColumnChunk(leaf)->total_uncompressed_size(),
                               kUsualPageAndDictionary + buffer_bytes);
    }
    ARROW_ASSIGN_OR_RAISE(auto batches, library_->GetRecordBatchReader({range_.row_group}, leaves));
    return std::make_unique<LibraryCursor>(std::move(batches), type, range_.first_row, memory_bytes);
  }

  // An open column holds a page and a dictionary. Where there are too many columns for that, the others
  // are decoded one after another to a spill file, from which small pieces can be read.
  Status SpillRest(size_t index, int64_t rows) {
    if (spill_ == nullptr) spill_ = std::make_unique<SpillFile>(nullptr, task_);
    std::deque<SpilledBatch> pieces;
    while (rows > 0) {
      ARROW_ASSIGN_OR_RAISE(const Column piece,
                            cursors_[index]->Next(std::min(rows, batch_rows_), task_.batch_bytes()));
      ARROW_ASSIGN_OR_RAISE(pieces.emplace_back(), spill_->Write({piece->length, {piece}}));
      rows -= piece->length;
    }
    cursors_[index] = std::make_unique<SpilledCursor>(*spill_, FieldOf(index).type(), std::move(pieces));
    return Status::OK();
  }

  const std::shared_ptr<arrow::io::RandomAccessFile> file_;
  const std::shared_ptr<const ParquetFooter> footer_;
  const RowGroupRange range_;
  const std::vector<int> columns_;
  TaskContext& task_;
  int64_t rows_left_;
  int64_t batch_rows_ = 0;

  parquet::ReaderProperties properties_;
  std::unique_ptr<parquet::ParquetFileReader> reader_;
  std::shared_ptr<parquet::RowGroupReader> row_group_;
  std::unique_ptr<parquet::arrow::FileReader> library_;
  std::unique_ptr<SpillFile> spill_;
  std::vector<std::unique_ptr<ColumnCursor>> cursors_;
  std::vector<Column> unread_;
  int64_t open_bytes_ = 0;
};

StreamPtr ReadRowGroup(std::shared_ptr<arrow::io::RandomAccessFile> file,
                       std::shared_ptr<const ParquetFooter> footer, const RowGroupRange& range,
                       std::vector<int> columns, TaskContext& task) {
  return std::make_unique<RowGroupStream>(std::move(file), std::move(footer), range, std::move(columns),
                                          task);
}

}  // namespace croupier
