// ORC files as parts of a table, through Arrow's adapter.
#include <arrow/adapters/orc/adapter.h>
#include <arrow/util/key_value_metadata.h>

#include "base/memory_pool.h"
#include "columns/engine_types.h"
#include "columns/spark_text.h"
#include "columns/spark_types.h"
#include "table/formats/output_formats.h"
#include "table/read/file_reader.h"
#include "table/read/old_calendar.h"

namespace croupier {
namespace {

using arrow::Type;
using arrow::adapters::orc::ORCFileReader;
using FieldPtr = std::shared_ptr<arrow::Field>;

constexpr int64_t kSampleRows = 256;
constexpr int kFooterField = 2;  // of the file's tail

Result<std::unique_ptr<ORCFileReader>> OpenOrc(const TableFile& file) {
  ARROW_ASSIGN_OR_RAISE(const auto input, file.storage->OpenInput(file.entry));
  return ORCFileReader::Open(input, EnginePool());
}

// The bytes of each occurrence of a protocol buffer's field, if it is a number or has a length.
std::vector<std::string_view> ProtoFields(std::string_view message, uint64_t number) {
  std::vector<std::string_view> found;
  const auto take_varint = [&] {
    uint64_t value = 0;
    for (int shift = 0; !message.empty() && shift < 64; shift += 7) {
      const auto byte = static_cast<uint8_t>(message[0]);
      message.remove_prefix(1);
      value |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) break;
    }
    return value;
  };
  while (!message.empty()) {
    const uint64_t tag = take_varint();
    const std::string_view rest = message;
    const uint64_t value = take_varint();
    const bool has_length = (tag & 7) == 2;
    if (tag >> 3 == number)
      found.push_back(has_length ? message.substr(0, value) : rest.substr(0, rest.size() - message.size()));
    if (has_length) message.remove_prefix(std::min<uint64_t>(value, message.size()));
  }
  return found;
}

std::string_view ProtoField(std::string_view message, uint64_t number) {
  const std::vector<std::string_view> found = ProtoFields(message, number);
  return found.empty() ? "" : found.back();
}

// Arrow aborts the process for a decimal with too many digits.
Status CheckDecimals(ORCFileReader& reader) {
  constexpr int kTypesField = 4;
  constexpr int kPrecisionField = 5;
  const std::string tail = reader.GetSerializedFileTail();
  for (const std::string_view type : ProtoFields(ProtoField(tail, kFooterField), kTypesField)) {
    const std::string_view digits = ProtoField(type, kPrecisionField);
    if (!digits.empty() && static_cast<uint8_t>(digits[0]) > kMaxDecimalDigits) {
      return Status::Invalid("a decimal column has more than 38 digits: the file is damaged");
    }
  }
  return Status::OK();
}

// Java writers count days as Spark 2 did, unless the footer says otherwise. Arrow does not expose that field.
bool HasJulianDates(ORCFileReader& reader) {
  constexpr int kCalendarField = 11;
  constexpr std::string_view kProleptic = "\x02";
  return reader.GetWriterId() == arrow::adapters::orc::WriterId::kOrcJava &&
         ProtoField(ProtoField(reader.GetSerializedFileTail(), kFooterField), kCalendarField) != kProleptic;
}

// The type that the stored values mean: Spark keeps its own in an attribute where ORC has none for it.
FieldPtr Meaning(const FieldPtr& stored, bool by_spark, arrow::TimeUnit::type unit) {
  const TypePtr& type = stored->type();
  arrow::FieldVector children;
  for (const FieldPtr& child : type->fields()) children.push_back(Meaning(child, by_spark, unit));
  TypePtr meant = children.empty() ? type : WithChildren(*type, children);
  const TypePtr attribute =
      stored->HasMetadata()
          ? ParseSparkType(stored->metadata()->Get(kOrcSparkTypeKey).ValueOr("")).ValueOr(type)
          : type;
  if (type->id() == Type::TIMESTAMP) {
    meant = arrow::timestamp(unit, by_spark || IsInstant(*attribute) || IsInstant(*type) ? "UTC" : "");
  } else if (IsIntegral(*type) && !IsNumeric(*attribute) && attribute->byte_width() == type->byte_width()) {
    meant = attribute;
  }
  return arrow::field(stored->name(), meant, stored->nullable());
}

// Gives integers the type they stand for. Timestamps and decimals are left for ConvertColumn.
Column Reinterpret(const Column& stored, const TypePtr& meant, bool julian_dates) {
  if (stored->type->id() == Type::DATE32 && julian_dates) return RebaseDates(*stored);
  Column column = stored->Copy();
  if (IsIntegral(*stored->type)) column->type = meant;
  if (stored->child_data.empty()) return column;
  arrow::FieldVector children;
  for (int i = 0; i < meant->num_fields(); ++i) {
    column->child_data[i] = Reinterpret(stored->child_data[i], meant->field(i)->type(), julian_dates);
    children.push_back(stored->type->field(i)->WithType(column->child_data[i]->type));
  }
  column->type = WithChildren(*stored->type, children);
  return column;
}

struct OrcColumns {
  SchemaPtr schema;
  bool julian_dates = false;
  int64_t bytes_per_row = 1;
};

class StripeStream final : public BatchStream {
 public:
  static Result<StreamPtr> Open(std::shared_ptr<ORCFileReader> file, const OrcColumns& all,
                                const FileSegment& stripe, const std::vector<int>& columns,
                                int64_t batch_bytes) {
    auto stream = std::make_unique<StripeStream>();
    arrow::FieldVector fields;
    for (const int column : columns) fields.push_back(all.schema->field(column));
    stream->schema_ = arrow::schema(std::move(fields));
    stream->julian_dates_ = all.julian_dates;
    stream->rows_left_ = stripe.rows;
    if (!columns.empty()) {
      // The library holds a second copy of each batch.
      const int64_t rows = std::clamp<int64_t>(batch_bytes / 2 / all.bytes_per_row, 1, kBatchRows);
      ARROW_ASSIGN_OR_RAISE(stream->batches_,
                            file->GetStripeReader(stripe.index, rows, stream->schema_->field_names()));
    }
    stream->file_ = std::move(file);
    return stream;
  }

  Result<std::optional<Batch>> Next() override {
    if (rows_left_ <= 0) return std::nullopt;
    Batch batch{std::min(rows_left_, kBatchRows)};
    if (batches_ != nullptr) {
      ARROW_ASSIGN_OR_RAISE(const auto stored, batches_->Next());
      if (stored == nullptr) return std::nullopt;
      if (stored->num_columns() != schema_->num_fields())
        return Status::Invalid("its column names are not distinct");
      batch.num_rows = stored->num_rows();
      for (int i = 0; i < stored->num_columns(); ++i) {
        const TypePtr& type = schema_->field(i)->type();
        ARROW_ASSIGN_OR_RAISE(batch.columns.emplace_back(),
                              ConvertColumn(Reinterpret(stored->column_data(i), type, julian_dates_), type));
      }
    }
    rows_left_ -= batch.num_rows;
    return batch;
  }

 private:
  std::shared_ptr<ORCFileReader> file_;
  std::shared_ptr<arrow::RecordBatchReader> batches_;  // null if no column is wanted
  SchemaPtr schema_;
  bool julian_dates_ = false;
  int64_t rows_left_ = 0;
};

StreamPtr ReadStripes(const std::shared_ptr<ORCFileReader>& file, const OrcColumns& all,
                      std::span<const FileSegment> stripes, const std::vector<int>& columns,
                      int64_t batch_bytes) {
  return ChainStreams(std::ssize(stripes), [=](int64_t i) {
    return StripeStream::Open(file, all, stripes[i], columns, batch_bytes);
  });
}

class OrcReader final : public FileReader {
 public:
  explicit OrcReader(OrcColumns columns) : columns_(std::move(columns)) {}

  Result<StreamPtr> Read(const TableFile& file, std::span<const FileSegment> segments,
                         std::vector<int> columns, TaskContext& task) const override {
    ARROW_ASSIGN_OR_RAISE(const std::shared_ptr<ORCFileReader> reader, OpenOrc(file));
    return ReadStripes(reader, columns_, segments, columns, task.batch_bytes());
  }

 private:
  const OrcColumns columns_;
};

// Also estimates sizes, from the first rows.
Status FindStripes(ORCFileReader& reader, OrcColumns& columns, FileSurvey& survey) {
  for (int64_t i = 0; i < reader.NumberOfStripes(); ++i) {
    const auto stripe = reader.GetStripeInformation(i);
    if (stripe.num_rows > 0)
      survey.segments.push_back({.index = i, .rows = stripe.num_rows, .stored_bytes = stripe.length});
  }
  if (survey.segments.empty()) return Status::OK();
  ARROW_ASSIGN_OR_RAISE(const auto batches, reader.GetStripeReader(survey.segments[0].index, kSampleRows));
  ARROW_ASSIGN_OR_RAISE(const auto sample, batches->Next());
  if (sample == nullptr) return Status::Invalid("its first stripe has no rows: the file is damaged");
  columns.bytes_per_row = EstimateSizes({sample->num_rows(), sample->column_data()}, survey);
  return Status::OK();
}

}  // namespace

Result<FileSurvey> SurveyOrcFile(const TableFile& file) {
  ARROW_ASSIGN_OR_RAISE(const std::shared_ptr<ORCFileReader> reader, OpenOrc(file));
  ARROW_RETURN_NOT_OK(CheckDecimals(*reader));
  ARROW_ASSIGN_OR_RAISE(const SchemaPtr stored, reader->ReadSchema());
  ARROW_RETURN_NOT_OK(EngineSchema(*stored));
  const bool by_spark = stored->HasMetadata() && stored->metadata()->Contains("org.apache.spark.version");
  const auto schema_in = [&](arrow::TimeUnit::type unit) {
    arrow::FieldVector fields;
    for (const FieldPtr& field : stored->fields()) fields.push_back(Meaning(field, by_spark, unit));
    return EngineSchema(arrow::Schema(std::move(fields)));
  };
  OrcColumns columns{.julian_dates = HasJulianDates(*reader)};
  ARROW_ASSIGN_OR_RAISE(columns.schema, schema_in(arrow::TimeUnit::MICRO));
  FileSurvey survey;
  ARROW_RETURN_NOT_OK(FindStripes(*reader, columns, survey));

  // ORC has nanoseconds and Spark does not, so timestamps keep them only in a file that uses them.
  ARROW_ASSIGN_OR_RAISE(const SchemaPtr in_nanos, schema_in(arrow::TimeUnit::NANO));
  std::vector<int> with_timestamps;
  for (int i = 0; i < stored->num_fields() && !by_spark; ++i) {
    if (!in_nanos->field(i)->Equals(columns.schema->field(i))) with_timestamps.push_back(i);
  }
  if (!with_timestamps.empty()) {
    const StreamPtr rows = ReadStripes(reader, columns, survey.segments, with_timestamps, 4 * kMiB);
    const Status fits = ForEachBatch(*rows, [](const Batch&) { return Status::OK(); });
    if (!fits.ok() && !fits.IsInvalid()) return fits;
    if (!fits.ok()) columns.schema = in_nanos;
  }
  survey.schema = columns.schema;
  survey.reader = std::make_shared<OrcReader>(std::move(columns));
  return survey;
}

}  // namespace croupier
