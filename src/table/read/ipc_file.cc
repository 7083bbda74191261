// Arrow IPC files and streams as parts of a table.
//
// Arrow reads a record batch whole, and some writers make one batch of a table. A large local file is
// therefore mapped, and its rows are copied out a slice at a time while the pages behind them are let go.
#include <arrow/array/array_base.h>
#include <arrow/array/concatenate.h>
#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/util/byte_size.h>
#include <sys/mman.h>

#include "base/memory_pool.h"
#include "columns/engine_types.h"
#include "columns/gather.h"
#include "table/read/file_reader.h"

namespace croupier {
namespace {

using RecordBatchPtr = std::shared_ptr<arrow::RecordBatch>;

constexpr int64_t kLeastMappedBytes = 8 * kMiB;
constexpr int64_t kSampleRows = 256;

// An open file of either kind. A stream's batches can be read only in order.
class IpcInput {
 public:
  // Batches have these columns, or all of them if none are given. Arrow copies what it picks out of a batch,
  // so where batches lie `in_place` in the mapping, the picking is done here.
  static Result<std::shared_ptr<IpcInput>> Open(const TableFile& file, const std::vector<int>& columns,
                                                bool in_place) {
    auto input = std::make_shared<IpcInput>();
    ARROW_ASSIGN_OR_RAISE(auto bytes, file.storage->OpenInput(file.entry));
    if (file.storage->is_local() && file.entry.size >= kLeastMappedBytes) {
      ARROW_ASSIGN_OR_RAISE(bytes,
                            arrow::io::MemoryMappedFile::Open(file.entry.path, arrow::io::FileMode::READ));
      ARROW_ASSIGN_OR_RAISE(input->mapping_, bytes->ReadAt(0, file.entry.size));
    }
    auto options = arrow::ipc::IpcReadOptions::Defaults();
    options.memory_pool = EnginePool();
    options.use_threads = false;
    options.max_recursion_depth = 2 * kMaxNestingDepth;
    std::vector<int>& picked = in_place ? input->picked_ : options.included_fields;
    picked = columns;
    constexpr std::string_view kMagic = "ARROW1";
    ARROW_ASSIGN_OR_RAISE(const BufferPtr head,
                          bytes->ReadAt(0, std::min<int64_t>(file.entry.size, kMagic.size())));
    if (std::string_view(*head) == kMagic) {
      ARROW_ASSIGN_OR_RAISE(input->file_, arrow::ipc::RecordBatchFileReader::Open(bytes, options));
    } else {
      ARROW_RETURN_NOT_OK(CheckStreamEnd(*bytes, file.entry.size));
      ARROW_ASSIGN_OR_RAISE(const auto stream,
                            arrow::io::RandomAccessFile::GetStream(bytes, 0, file.entry.size));
      ARROW_ASSIGN_OR_RAISE(
          input->stream_,
          arrow::ipc::RecordBatchStreamReader::Open(
              input->mapping_ ? std::make_shared<arrow::io::BufferReader>(input->mapping_) : stream,
              options));
    }
    return input;
  }

  bool is_stream() const { return stream_ != nullptr; }
  SchemaPtr schema() const { return is_stream() ? stream_->schema() : file_->schema(); }

  // Null past the last. Only its sizes are checked. A stream ignores `index`.
  Result<RecordBatchPtr> ReadBatch(int64_t index) {
    if (!is_stream() && index >= file_->num_record_batches()) return nullptr;
    ARROW_ASSIGN_OR_RAISE(RecordBatchPtr batch,
                          is_stream() ? stream_->Next() : file_->ReadRecordBatch(static_cast<int>(index)));
    if (batch == nullptr) return batch;
    ARROW_RETURN_NOT_OK(batch->Validate());
    ReleasePages();
    return picked_.empty() ? batch : batch->SelectColumns(picked_);
  }

  // Whether reading it copied nothing: the file is mapped and not compressed.
  bool LiesInPlace(const arrow::ArrayData& column) const {
    const auto is_mapped = [&](const BufferPtr& buffer) {
      return buffer == nullptr || buffer->size() == 0 ||
             buffer->address() - mapping_->address() < static_cast<uint64_t>(mapping_->size());
    };
    return mapping_ != nullptr && std::ranges::all_of(column.buffers, is_mapped) &&
           std::ranges::all_of(column.child_data, [&](const Column& child) { return LiesInPlace(*child); });
  }

  // Checked in full, and free of the file.
  Result<Batch> CopyRows(const arrow::RecordBatch& batch, int64_t offset, int64_t length,
                         const arrow::Schema& schema) {
    Batch rows{length};
    for (int i = 0; i < schema.num_fields(); ++i) {
      std::shared_ptr<arrow::Array> slice = batch.column(i)->Slice(offset, length);
      if (mapping_ != nullptr || length < batch.num_rows()) {
        ARROW_ASSIGN_OR_RAISE(slice, arrow::Concatenate({slice}, EnginePool()));
      }
      ARROW_RETURN_NOT_OK(slice->ValidateFull());
      ARROW_ASSIGN_OR_RAISE(Column column, ConvertColumn(slice->data(), schema.field(i)->type()));
      if (mapping_ != nullptr && IsEncoded(*column)) column = Decode(column);
      rows.columns.push_back(std::move(column));
      ReleasePages();
    }
    return rows;
  }

 private:
  // A stream that is cut between two batches would otherwise pass for a whole one.
  static Status CheckStreamEnd(arrow::io::RandomAccessFile& file, int64_t size) {
    constexpr std::string_view kEnd("\xff\xff\xff\xff\0\0\0\0", 8);
    const int64_t length = std::min<int64_t>(size, kEnd.size());
    ARROW_ASSIGN_OR_RAISE(const BufferPtr tail, file.ReadAt(size - length, length));
    if (std::string_view(*tail) == kEnd) return Status::OK();
    return Status::Invalid("this is no Arrow file, or a stream that was cut short");
  }

  void ReleasePages() const {
    if (mapping_ != nullptr) madvise(const_cast<uint8_t*>(mapping_->data()), mapping_->size(), MADV_DONTNEED);
  }

  BufferPtr mapping_;
  std::vector<int> picked_;
  std::shared_ptr<arrow::ipc::RecordBatchFileReader> file_;
  std::shared_ptr<arrow::ipc::RecordBatchStreamReader> stream_;
};

// The rows of one segment: some of a file's batch, or all of a stream.
class IpcStream final : public BatchStream {
 public:
  IpcStream(std::shared_ptr<IpcInput> input, SchemaPtr schema, const FileSegment& segment,
            int64_t batch_bytes)
      : input_(std::move(input)), schema_(std::move(schema)), segment_(segment), batch_bytes_(batch_bytes) {}

  Result<std::optional<Batch>> Next() override {
    if (rows_read_ >= segment_.rows) return std::nullopt;
    while (batch_ == nullptr || taken_ == batch_->num_rows()) {
      batch_.reset();
      ARROW_ASSIGN_OR_RAISE(batch_, input_->ReadBatch(segment_.index));
      const int64_t needed = input_->is_stream() ? 0 : segment_.first_row + segment_.rows;
      if (batch_ == nullptr || batch_->num_rows() < needed) return std::nullopt;
      taken_ = segment_.first_row;
      const int64_t bytes_per_row =
          std::max(arrow::util::TotalBufferSize(*batch_) / std::max<int64_t>(batch_->num_rows(), 1),
                   schema_->num_fields() > 0 ? segment_.decoded_bytes / segment_.rows : 0);
      slice_rows_ = std::clamp<int64_t>(batch_bytes_ / (bytes_per_row + 1), 1, kBatchRows);
    }
    const int64_t length = std::min({slice_rows_, batch_->num_rows() - taken_, segment_.rows - rows_read_});
    rows_read_ += length;
    return input_->CopyRows(*batch_, std::exchange(taken_, taken_ + length), length, *schema_);
  }

 private:
  const std::shared_ptr<IpcInput> input_;
  const SchemaPtr schema_;
  const FileSegment segment_;
  const int64_t batch_bytes_;
  RecordBatchPtr batch_;
  int64_t slice_rows_ = 0;
  int64_t taken_ = 0;
  int64_t rows_read_ = 0;
};

// What to read when only the number of rows matters.
std::vector<int> FewestColumns(const arrow::Schema& schema) {
  return schema.num_fields() > 0 ? std::vector<int>{0} : std::vector<int>{};
}

class IpcReader final : public FileReader {
 public:
  IpcReader(SchemaPtr schema, bool in_place, bool is_stream)
      : schema_(std::move(schema)), in_place_(in_place), is_stream_(is_stream) {}

  bool can_split_segments() const override { return in_place_ && !is_stream_; }

  Result<StreamPtr> Read(const TableFile& file, std::span<const FileSegment> segments,
                         std::vector<int> columns, TaskContext& task) const override {
    ARROW_ASSIGN_OR_RAISE(
        const auto input,
        IpcInput::Open(file, columns.empty() ? FewestColumns(*schema_) : columns, in_place_));
    arrow::FieldVector fields;
    for (const int column : columns) fields.push_back(schema_->field(column));
    return ChainStreams(
        std::ssize(segments),
        [=, schema = arrow::schema(std::move(fields)), &task](int64_t i) -> Result<StreamPtr> {
          return std::make_unique<IpcStream>(input, schema, segments[i], task.batch_bytes());
        });
  }

 private:
  const SchemaPtr schema_;
  const bool in_place_;
  const bool is_stream_;
};

Result<std::vector<FileSegment>> FindBatches(const TableFile& file, const arrow::Schema& schema,
                                             bool in_place) {
  ARROW_ASSIGN_OR_RAISE(const auto input, IpcInput::Open(file, FewestColumns(schema), in_place));
  std::vector<FileSegment> segments;
  int64_t rows = 0;
  for (int64_t index = 0;; ++index) {
    ARROW_ASSIGN_OR_RAISE(const RecordBatchPtr batch, input->ReadBatch(index));
    if (batch == nullptr) break;
    if (batch->num_rows() == 0) continue;
    if (segments.empty() || !input->is_stream()) segments.push_back({.index = index});
    segments.back().rows += batch->num_rows();
    rows += batch->num_rows();
  }
  for (FileSegment& segment : segments) {
    segment.stored_bytes = static_cast<int64_t>(static_cast<double>(file.entry.size) / rows * segment.rows);
  }
  return segments;
}

}  // namespace

Result<FileSurvey> SurveyIpcFile(const TableFile& file) {
  ARROW_ASSIGN_OR_RAISE(const auto input, IpcInput::Open(file, {}, false));
  FileSurvey survey;
  ARROW_ASSIGN_OR_RAISE(survey.schema, EngineSchema(*input->schema()));
  RecordBatchPtr first;
  for (int64_t index = 0; index == 0 || (first != nullptr && first->num_rows() == 0); ++index) {
    ARROW_ASSIGN_OR_RAISE(first, input->ReadBatch(index));
  }
  if (first == nullptr) return survey;
  const bool in_place = std::ranges::all_of(
      first->column_data(), [&](const Column& column) { return input->LiesInPlace(*column); });
  ARROW_ASSIGN_OR_RAISE(const Batch sample,
                        input->CopyRows(*first, 0, std::min(first->num_rows(), kSampleRows), *survey.schema));
  first.reset();
  ARROW_ASSIGN_OR_RAISE(survey.segments, FindBatches(file, *survey.schema, in_place));
  EstimateSizes(sample, survey);
  survey.reader = std::make_shared<IpcReader>(survey.schema, in_place, input->is_stream());
  return survey;
}

}  // namespace croupier
