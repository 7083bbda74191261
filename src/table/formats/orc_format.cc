// Writes ORC through Arrow's adapter. It encodes only into a file, so a piece holds plain rows, and its size
// is estimated by encoding a sample of them.
#include <arrow/adapters/orc/adapter.h>
#include <arrow/array/array_nested.h>
#include <arrow/io/memory.h>
#include <arrow/util/key_value_metadata.h>

#include <cmath>

#include "base/memory_pool.h"
#include "columns/engine_types.h"
#include "columns/spark_types.h"
#include "table/formats/output_formats.h"

namespace croupier {
namespace {

using arrow::Type;
using arrow::adapters::orc::ORCFileWriter;
using arrow::adapters::orc::WriteOptions;
using FieldPtr = std::shared_ptr<arrow::Field>;

// The library buffers a stripe, outside the engine's pool.
constexpr int64_t kStripeBytes = 16 * kMiB;
constexpr int64_t kSampleRows = 8192;
// One row in this many is encoded twice.
constexpr int64_t kRowsPerSampledRow = 16;

// The nearest ORC type that holds every value.
Result<FieldPtr> StoredField(const FieldPtr& field) {
  TypePtr type = field->type();
  if (IsInstant(*type)) {
    // Spark cannot open a file with ORC's own instants. Its timestamps are plain ones, in UTC.
    return arrow::field(field->name(),
                        arrow::timestamp(static_cast<const arrow::TimestampType&>(*type).unit()), true,
                        arrow::key_value_metadata({std::string(kOrcSparkTypeKey)}, {"timestamp"}));
  }
  arrow::FieldVector children;
  for (const FieldPtr& child : type->fields())
    ARROW_ASSIGN_OR_RAISE(children.emplace_back(), StoredField(child));
  if (!children.empty()) return arrow::field(field->name(), WithChildren(*type, children), field->nullable());
  if (type->id() != Type::TIMESTAMP) type = type->id() == Type::NA ? arrow::utf8() : SparkTypeOf(type);
  if (IsDecimal(*type)) type = arrow::decimal128(DigitsOf(*type).precision, DigitsOf(*type).scale);
  if (IsNumeric(*type) || IsDateOrTimestamp(*type) || ShapeOf(*type) == Shape::kBytes ||
      type->id() == Type::BOOL) {
    return arrow::field(field->name(), type, field->nullable());
  }
  return Status::TypeError("ORC cannot hold ", field->type()->ToString(),
                           " values; use --format parquet or arrow");
}

// They are stored right, but the user should know that some readers stop at them.
void NoteAwkwardTimestamps(const arrow::ArrayData& column, Job& job) {
  if (IsEncoded(column)) return NoteAwkwardTimestamps(*column.dictionary, job);
  for (const Column& child : column.child_data) NoteAwkwardTimestamps(*child, job);
  if (column.type->id() != Type::TIMESTAMP) return;
  constexpr int64_t kPerSecond[] = {1, 1'000, 1'000'000, 1'000'000'000};
  constexpr int64_t kSecondsInNanoseconds = INT64_MAX / 1'000'000'000;
  const int64_t per_second = kPerSecond[static_cast<const arrow::TimestampType&>(*column.type).unit()];
  const int64_t limit = kSecondsInNanoseconds * per_second;
  bool early_fraction = false;
  bool far = false;
  const Validity valid(column);
  for (int64_t row = 0; row < column.length; ++row) {
    const int64_t value = valid[row] ? column.GetValues<int64_t>(1)[row] : 0;
    early_fraction |= value < 0 && value % per_second != 0;
    far |= value < -limit || value > limit;
  }
  if (early_fraction)
    job.Notice(
        "Spark cannot read fractions of a second before 1970 from these ORC files; Parquet has no such "
        "limit");
  if (far)
    job.Notice(
        "croupier and Arrow cannot read timestamps before 1678 or after 2261 from ORC files; Parquet has no "
        "such limit");
}

// Makes the fields of a null struct null, at every depth. Arrow's writer needs that but does it only below
// structs that have nulls themselves, and shifts the values of the others into wrong rows.
Result<Column> PushNullsDown(const Column& column) {
  if (column->child_data.empty()) return column;
  Column result = column->Copy();
  if (column->type->id() == Type::STRUCT) {
    ARROW_ASSIGN_OR_RAISE(const arrow::ArrayVector fields, arrow::StructArray(column).Flatten(EnginePool()));
    result = MakeColumn(column->type, column->length, {ValidityBuffer(*column)});
    for (const auto& field : fields) result->child_data.push_back(field->data());
  }
  for (Column& child : result->child_data) ARROW_ASSIGN_OR_RAISE(child, PushNullsDown(child));
  return result;
}

struct RowsPiece final : Piece {
  std::vector<Batch> batches;
};

class Writer final : public FileWriter {
 public:
  Writer(std::shared_ptr<arrow::io::OutputStream> out, SchemaPtr schema)
      : out_(std::move(out)), schema_(std::move(schema)) {}

  Status Open(const WriteOptions& options) {
    ARROW_ASSIGN_OR_RAISE(writer_, ORCFileWriter::Open(out_.get(), options));
    // The first rows fix the schema, and a file without any needs one too.
    ARROW_ASSIGN_OR_RAISE(const auto no_rows, arrow::RecordBatch::MakeEmpty(schema_));
    return CatchExceptions([&] { return writer_->Write(*no_rows); });
  }

  Status Write(const Batch& batch) {
    ARROW_ASSIGN_OR_RAISE(const auto rows, ToRecordBatch(batch, schema_));
    std::vector<Column> columns = rows->column_data();
    for (Column& column : columns) ARROW_ASSIGN_OR_RAISE(column, PushNullsDown(column));
    return CatchExceptions(
        [&] { return writer_->Write(*arrow::RecordBatch::Make(schema_, batch.num_rows, columns)); });
  }

  Status Append(const Piece& piece) override {
    for (const Batch& batch : static_cast<const RowsPiece&>(piece).batches) ARROW_RETURN_NOT_OK(Write(batch));
    return Status::OK();
  }
  Status Finish() override {
    return CatchExceptions([&] { return writer_->Close(); });
  }

 private:
  const std::shared_ptr<arrow::io::OutputStream> out_;
  const SchemaPtr schema_;
  std::unique_ptr<ORCFileWriter> writer_;
};

class OrcFormat final : public OutputFormat {
 public:
  explicit OrcFormat(Job& job) : job_(job) {}

  Job& job() const { return job_; }

  Status Prepare(const arrow::Schema& schema, arrow::Compression::type codec) {
    arrow::FieldVector fields;
    for (const FieldPtr& field : schema.fields()) {
      ARROW_ASSIGN_OR_RAISE(fields.emplace_back(), About("column " + field->name(), StoredField(field)));
    }
    schema_ = arrow::schema(std::move(fields));
    options_.compression = codec;
    options_.stripe_size = kStripeBytes;
    return MeasureEmptyFile(*this).Value(&empty_file_bytes_);
  }

  std::string extension() const override { return FileExtension(Format::kOrc, options_.compression); }
  int64_t empty_file_bytes() const override { return empty_file_bytes_; }
  Result<std::unique_ptr<PieceEncoder>> NewEncoder() const override;

  Result<std::unique_ptr<FileWriter>> OpenFile(std::shared_ptr<arrow::io::OutputStream> out) const override {
    auto writer = std::make_unique<Writer>(std::move(out), schema_);
    ARROW_RETURN_NOT_OK(writer->Open(options_));
    return writer;
  }

  Result<int64_t> EncodedBytes(const Batch& rows) const {
    const auto counter = std::make_shared<arrow::io::MockOutputStream>();
    Writer writer(counter, schema_);
    ARROW_RETURN_NOT_OK(writer.Open(options_));
    ARROW_RETURN_NOT_OK(writer.Write(rows));
    ARROW_RETURN_NOT_OK(writer.Finish());
    return std::max<int64_t>(counter->GetExtentBytesWritten() - empty_file_bytes_, 1);
  }

 private:
  Job& job_;
  SchemaPtr schema_;
  WriteOptions options_;
  int64_t empty_file_bytes_ = 0;
};

class Encoder final : public PieceEncoder {
 public:
  explicit Encoder(const OrcFormat& format) : format_(format) {}

  Status Add(const Batch& batch) override {
    if (rows_until_sample_ <= 0 || (sampled_rows_ < kSampleRows && batch.num_rows > 2 * sampled_rows_)) {
      const Batch sample = batch.Slice(0, std::min(batch.num_rows, kSampleRows));
      ARROW_ASSIGN_OR_RAISE(const int64_t bytes, format_.EncodedBytes(sample));
      ratio_ = static_cast<double>(bytes) / std::max<double>(DecodedBytes(sample), 1);
      sampled_rows_ = sample.num_rows;
      rows_until_sample_ = kRowsPerSampledRow * sample.num_rows;
    }
    for (const Column& column : batch.columns) NoteAwkwardTimestamps(*column, format_.job());
    rows_until_sample_ -= batch.num_rows;
    piece_->batches.push_back(batch);
    piece_->num_rows += batch.num_rows;
    piece_->file_bytes += std::llround(ratio_ * static_cast<double>(DecodedBytes(batch)));
    piece_->memory_bytes += std::max(RetainedBytes(batch), DecodedBytes(batch));
    return Status::OK();
  }

  int64_t file_bytes() const override { return piece_->file_bytes; }
  int64_t memory_bytes() const override { return piece_->memory_bytes; }
  Result<std::unique_ptr<Piece>> Finish() override {
    return std::exchange(piece_, std::make_unique<RowsPiece>());
  }

 private:
  const OrcFormat& format_;
  std::unique_ptr<RowsPiece> piece_ = std::make_unique<RowsPiece>();
  double ratio_ = 1;  // of stored to decoded bytes
  int64_t sampled_rows_ = 0;
  int64_t rows_until_sample_ = 0;
};

Result<std::unique_ptr<PieceEncoder>> OrcFormat::NewEncoder() const {
  return std::make_unique<Encoder>(*this);
}

}  // namespace

Result<OutputFormatPtr> MakeOrcFormat(Job& job, const SchemaPtr& schema, const OutputFormatOptions& options) {
  auto format = std::make_unique<OrcFormat>(job);
  ARROW_RETURN_NOT_OK(format->Prepare(*schema, options.codec));
  return format;
}

}  // namespace croupier
