// The "write" step: writes its input as Parquet files that the scheduler names, opens and commits.
//
// Rows with equal keys (partition values and bucket) are next to each other. Before each file the step gives
// one row, its key. The scheduler opens that file, and the next call of Next fills it.
#include <arrow/io/interfaces.h>
#include <arrow/util/compression.h>

#include <nlohmann/json.hpp>

#include "columns/key_table.h"
#include "columns/spark_types.h"
#include "fragment/write_columns.h"
#include "parquet/parquet_output.h"

namespace croupier {
namespace {

// Row groups stop here even if they are small, so that their dictionaries seldom overflow.
constexpr int64_t kMostRowGroupRows = 1 << 20;
// They hold this many whatever their size, as parquet-java's do.
constexpr int64_t kLeastRowGroupRows = 100;

class ServiceOutput final : public arrow::io::OutputStream {
 public:
  explicit ServiceOutput(Service& service) : service_(service) {}

  using OutputStream::Write;
  Status Write(const void* data, int64_t size) override {
    position_ += size;
    // The scheduler only reads the bytes.
    const std::span bytes(static_cast<uint8_t*>(const_cast<void*>(data)), size);
    return service_.Call("write", bytes).status();
  }
  Result<int64_t> Tell() const override { return position_; }
  Status Close() override { return Status::OK(); }
  bool closed() const override { return false; }

 private:
  Service& service_;
  int64_t position_ = 0;
};

struct WriteDesign {
  std::vector<int> keys;
  std::vector<ChildMap> columns;
  std::unique_ptr<ParquetOutput> output;
  int64_t row_group_bytes = 0;
  int64_t most_file_rows = 0;
  int64_t most_file_bytes = 0;     // a file ends with the rows that reach this
  bool writes_empty_file = false;  // if the input has no rows
};

class WriteStream final : public BatchStream {
 public:
  WriteStream(StreamPtr input, WriteDesign design, const StepContext& context)
      : input_(std::move(input)),
        design_(std::move(design)),
        task_(context.task),
        service_(context.service),
        pages_(kBatchRows / 4, std::min(task_.batch_bytes(), design_.most_file_bytes / 4) / 2) {}

  Result<std::optional<Batch>> Next() override {
    if (std::exchange(file_is_open_, false)) ARROW_RETURN_NOT_OK(FillFile());
    ARROW_ASSIGN_OR_RAISE(const bool has_rows, HasRows());
    file_is_open_ = std::exchange(design_.writes_empty_file, false) || has_rows;
    if (!file_is_open_) return std::nullopt;
    return has_rows ? keys_.Slice(next_row_, 1) : Batch{1};
  }

 private:
  Result<bool> HasRows() {
    if (next_row_ < rows_.num_rows) return true;
    ARROW_ASSIGN_OR_RAISE(const std::optional<Batch> batch, input_->Next());
    if (!batch) return false;
    next_row_ = 0;
    rows_ = {batch->num_rows};
    for (const ChildMap& column : design_.columns) {
      ARROW_ASSIGN_OR_RAISE(rows_.columns.emplace_back(), column.map(batch->columns[column.source]));
    }
    keys_ = batch->Select(design_.keys);
    Batch bits = keys_;
    for (Column& key : bits.columns) {
      // -0.0 and 0.0 are one key elsewhere, but they name two directories.
      const arrow::DataType& type = *ValueType(*key);
      if (IsFloating(type)) key = Reinterpret(key, type.byte_width() == 4 ? arrow::int32() : arrow::int64());
    }
    key_ids_ = design_.keys.empty() ? RowNumbers(bits.num_rows, 0) : known_keys_.Insert(bits);
    return true;
  }

  Status FillFile() {
    if (encoder_ == nullptr) {
      ARROW_ASSIGN_OR_RAISE(encoder_, design_.output->NewEncoder());
    }
    ARROW_ASSIGN_OR_RAISE(file_, design_.output->OpenFile(std::make_shared<ServiceOutput>(service_)));
    const uint32_t key = next_row_ < rows_.num_rows ? key_ids_[next_row_] : 0;
    int64_t file_rows = 0;
    file_bytes_ = 0;
    while (file_rows < design_.most_file_rows &&
           (file_rows == 0 || file_bytes_ + encoder_->encoded_bytes() < design_.most_file_bytes)) {
      ARROW_ASSIGN_OR_RAISE(const bool has_rows, HasRows());
      if (!has_rows || key_ids_[next_row_] != key) break;
      const std::span<const uint32_t> ids(
          &key_ids_[next_row_], std::min(rows_.num_rows - next_row_, design_.most_file_rows - file_rows));
      int64_t run = std::ranges::find_if(ids, [key](uint32_t id) { return id != key; }) - ids.begin();
      if (const int64_t step = design_.most_file_bytes / 4; step < 2 * task_.batch_bytes()) {
        run = RowsWithin({&rows_, next_row_, run}, step);
      }
      ARROW_RETURN_NOT_OK(Encode(pages_.Add(rows_.Slice(next_row_, run))));
      next_row_ += run;
      file_rows += run;
    }
    ARROW_RETURN_NOT_OK(Encode(pages_.Flush()));
    ARROW_RETURN_NOT_OK(EndRowGroup());
    ARROW_RETURN_NOT_OK(file_->Finish());
    return service_.Call({{"rows", file_rows}}, {}).status();
  }

  Status Encode(const std::optional<Batch>& batch) {
    const int64_t step_bytes = design_.row_group_bytes / 8;
    for (int64_t offset = 0, length = 0; batch && offset < batch->num_rows; offset += length) {
      const BatchRange rest{&*batch, offset, batch->num_rows - offset};
      length = std::max(RowsWithin(rest, step_bytes), std::min(rest.length, kLeastRowGroupRows));
      ARROW_RETURN_NOT_OK(encoder_->Add(batch->Slice(offset, length)));
      row_group_rows_ += length;
      if (row_group_rows_ >= kMostRowGroupRows ||
          encoder_->encoded_bytes() + step_bytes >= design_.row_group_bytes ||
          encoder_->memory_bytes() + 2 * task_.batch_bytes() >= task_.sink_memory()) {
        ARROW_RETURN_NOT_OK(EndRowGroup());
      }
    }
    return Status::OK();
  }

  Status EndRowGroup() {
    row_group_rows_ = 0;
    ARROW_ASSIGN_OR_RAISE(const EncodedRowGroup row_group, encoder_->Finish());
    file_bytes_ += row_group.bytes;
    return file_->Append(row_group);
  }

  const StreamPtr input_;
  WriteDesign design_;
  TaskContext& task_;
  Service& service_;

  // The latest input batch.
  Batch rows_;
  Batch keys_;
  RowNumbers key_ids_;
  int64_t next_row_ = 0;
  KeyTable known_keys_;

  bool file_is_open_ = false;
  std::unique_ptr<ParquetFileWriter> file_;
  int64_t file_bytes_ = 0;  // of its ended row groups
  BatchCoalescer pages_;
  std::unique_ptr<RowGroupEncoder> encoder_;
  int64_t row_group_rows_ = 0;
};

Result<ParquetOutputOptions> DecodeOptions(const Json& step) {
  ParquetOutputOptions options{
      .delta_encodings = step.at("deltaEncodings"),
      // Spark, Hive and Impala decide by this beginning whether INT96 values are in UTC.
      .writer_name = "parquet-mr-croupier",
      .root_name = "spark_schema"};
  ARROW_ASSIGN_OR_RAISE(options.codec, arrow::util::Codec::GetCompressionType(step.at("codec")));
  if (const Json& level = step.at("codecLevel"); !level.is_null()) options.codec_level = level.get<int>();
  for (const auto& entry : step.at("footer").items()) {
    options.footer_metadata.emplace_back(entry.key(), entry.value().get<std::string>());
  }
  return options;
}

Result<Rows> OpenWrite(const Json& step, std::vector<Rows> inputs, const StepContext& context) {
  const arrow::Schema& input = *inputs[0].schema;
  const int64_t most_file_rows = step.at("maxRecordsPerFile");
  WriteDesign design{.keys = DecodeColumns(step.at("keys"), input),
                     .row_group_bytes = step.at("rowGroupBytes"),
                     .most_file_rows = most_file_rows > 0 ? most_file_rows : INT64_MAX,
                     .most_file_bytes = step.at("mostFileBytes"),
                     .writes_empty_file = step.at("emptyFile")};
  using enum WriteRules::Instants;
  const Json& instants = step.at("timestamps");
  const WriteRules rules{instants == "INT96" ? kInt96 : (instants == "TIMESTAMP_MILLIS" ? kMillis : kMicros),
                         step.at("fieldIds")};
  arrow::FieldVector fields;
  for (const int column : DecodeColumns(step.at("columns"), input)) {
    ARROW_ASSIGN_OR_RAISE(StoredColumn stored, StoreColumn(step.at("fields").at(fields.size()),
                                                           input.field(column)->type(), rules));
    fields.push_back(std::move(stored.field));
    design.columns.push_back({column, std::move(stored.map)});
  }
  ARROW_ASSIGN_OR_RAISE(ParquetOutputOptions options, DecodeOptions(step));
  ARROW_ASSIGN_OR_RAISE(design.output, ParquetOutput::Make(arrow::schema(fields), std::move(options)));
  SchemaPtr keys = SelectFields(input, design.keys);
  return Rows{std::move(keys),
              std::make_unique<WriteStream>(std::move(inputs[0].stream), std::move(design), context)};
}

constexpr StepKind kSteps[] = {{"write", 1, false, OpenWrite}};

}  // namespace

std::span<const StepKind> WriteSteps() { return kSteps; }

}  // namespace croupier
