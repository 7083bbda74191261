// Writes Arrow IPC files. Batches are serialized and compressed by the tasks that make them.
#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/util/compression.h>
#include <arrow/util/key_value_metadata.h>

#include "base/memory_pool.h"
#include "columns/concatenate.h"
#include "columns/engine_types.h"
#include "table/formats/output_formats.h"

namespace croupier {
namespace {

using arrow::ipc::IpcPayload;
using arrow::ipc::IpcWriteOptions;
using FieldPtr = std::shared_ptr<arrow::Field>;

constexpr int64_t kFooterBytesPerBatch = 24;

struct BatchesPiece final : Piece {
  std::vector<IpcPayload> batches;
};

bool HasDictionary(const arrow::DataType& type) {
  return type.id() == arrow::Type::DICTIONARY ||
         std::ranges::any_of(type.fields(), [](const auto& field) { return HasDictionary(*field->type()); });
}

// Without the engine's own metadata, at any depth that the type can be rebuilt at.
FieldPtr WithoutMarks(const FieldPtr& field) {
  TypePtr type = field->type();
  if (type->id() == arrow::Type::STRUCT || type->id() == arrow::Type::LIST ||
      type->id() == arrow::Type::MAP) {
    arrow::FieldVector children;
    for (const FieldPtr& child : type->fields()) children.push_back(WithoutMarks(child));
    type = WithChildren(*type, children);
  }
  const auto kept = std::make_shared<arrow::KeyValueMetadata>();
  for (int64_t i = 0; field->HasMetadata() && i < field->metadata()->size(); ++i) {
    const std::string& key = field->metadata()->key(i);
    if (!key.starts_with(kEngineMetadataPrefix)) kept->Append(key, field->metadata()->value(i));
  }
  return arrow::field(field->name(), type, field->nullable(), kept->size() > 0 ? kept : nullptr);
}

SchemaPtr StoredSchemaOf(const arrow::Schema& schema) {
  const auto declare = [](const FieldPtr& field) { return DeclaredSchema(arrow::Schema({field}))->field(0); };
  arrow::FieldVector fields;
  for (const FieldPtr& field : schema.fields()) {
    // A file may have only one dictionary for a column, and rows arrive with many.
    const FieldPtr declared = declare(field);
    fields.push_back(
        WithoutMarks(HasDictionary(*declared->type()) ? declare(WithoutMarks(field)) : declared));
  }
  return arrow::schema(std::move(fields));
}

class Encoder final : public PieceEncoder {
 public:
  Encoder(const SchemaPtr& schema, const IpcWriteOptions& options) : schema_(schema), options_(options) {}

  Status Add(const Batch& batch) override {
    // Without a copy, an uncompressed payload would keep alive all that the rows were sliced from.
    const bool pins_more = options_.codec == nullptr && RetainedBytes(batch) > DecodedBytes(batch) * 5 / 4;
    ARROW_ASSIGN_OR_RAISE(const auto rows, ToRecordBatch(pins_more ? Compacted(batch) : batch, schema_));
    IpcPayload& payload = piece_->batches.emplace_back();
    ARROW_RETURN_NOT_OK(arrow::ipc::GetRecordBatchPayload(*rows, options_, &payload));
    piece_->num_rows += batch.num_rows;
    piece_->file_bytes += arrow::ipc::GetPayloadSize(payload, options_) + kFooterBytesPerBatch;
    piece_->memory_bytes = piece_->file_bytes * 5 / 4;
    return Status::OK();
  }

  int64_t file_bytes() const override { return piece_->file_bytes; }
  int64_t memory_bytes() const override { return piece_->memory_bytes; }
  Result<std::unique_ptr<Piece>> Finish() override {
    return std::exchange(piece_, std::make_unique<BatchesPiece>());
  }

 private:
  static Batch Compacted(const Batch& batch) {
    const BatchRange halves[] = {{&batch, 0, batch.num_rows / 2},
                                 {&batch, batch.num_rows / 2, batch.num_rows - batch.num_rows / 2}};
    return Concatenate(halves);
  }

  const SchemaPtr& schema_;
  const IpcWriteOptions& options_;
  std::unique_ptr<BatchesPiece> piece_ = std::make_unique<BatchesPiece>();
};

class Writer final : public FileWriter {
 public:
  Writer(std::shared_ptr<arrow::io::OutputStream> out,
         std::unique_ptr<arrow::ipc::internal::IpcPayloadWriter> writer)
      : out_(std::move(out)), writer_(std::move(writer)) {}

  Status Append(const Piece& piece) override {
    for (const IpcPayload& payload : static_cast<const BatchesPiece&>(piece).batches) {
      ARROW_RETURN_NOT_OK(writer_->WritePayload(payload));
    }
    return Status::OK();
  }
  Status Finish() override { return writer_->Close(); }

 private:
  const std::shared_ptr<arrow::io::OutputStream> out_;
  const std::unique_ptr<arrow::ipc::internal::IpcPayloadWriter> writer_;
};

class IpcFormat final : public OutputFormat {
 public:
  Status Prepare(const arrow::Schema& schema, arrow::Compression::type codec) {
    schema_ = StoredSchemaOf(schema);
    options_.memory_pool = EnginePool();
    options_.use_threads = false;
    options_.max_recursion_depth = 2 * kMaxNestingDepth;
    ARROW_ASSIGN_OR_RAISE(options_.codec, arrow::util::Codec::Create(codec));
    return MeasureEmptyFile(*this).Value(&empty_file_bytes_);
  }

  std::string extension() const override {
    return FileExtension(Format::kArrow, arrow::Compression::UNCOMPRESSED);
  }
  int64_t empty_file_bytes() const override { return empty_file_bytes_; }
  Result<std::unique_ptr<PieceEncoder>> NewEncoder() const override {
    return std::make_unique<Encoder>(schema_, options_);
  }

  Result<std::unique_ptr<FileWriter>> OpenFile(std::shared_ptr<arrow::io::OutputStream> out) const override {
    ARROW_ASSIGN_OR_RAISE(auto writer,
                          arrow::ipc::internal::MakePayloadFileWriter(out.get(), schema_, options_));
    IpcPayload header;
    ARROW_RETURN_NOT_OK(arrow::ipc::GetSchemaPayload(*schema_, options_,
                                                     arrow::ipc::DictionaryFieldMapper(*schema_), &header));
    ARROW_RETURN_NOT_OK(writer->Start());
    ARROW_RETURN_NOT_OK(writer->WritePayload(header));
    return std::make_unique<Writer>(std::move(out), std::move(writer));
  }

 private:
  SchemaPtr schema_;
  IpcWriteOptions options_ = IpcWriteOptions::Defaults();
  int64_t empty_file_bytes_ = 0;
};

}  // namespace

Result<OutputFormatPtr> MakeIpcFormat(const SchemaPtr& schema, const OutputFormatOptions& options) {
  auto format = std::make_unique<IpcFormat>();
  ARROW_RETURN_NOT_OK(format->Prepare(*schema, options.codec));
  return format;
}

}  // namespace croupier
