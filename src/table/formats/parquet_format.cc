#include "table/formats/parquet_format.h"

#include "table/formats/output_formats.h"

namespace croupier {
namespace {

struct RowGroupPiece final : Piece {
  EncodedRowGroup row_group;
};

class Encoder final : public PieceEncoder {
 public:
  explicit Encoder(std::unique_ptr<RowGroupEncoder> encoder) : encoder_(std::move(encoder)) {}

  Status Add(const Batch& batch) override { return encoder_->Add(batch); }
  int64_t file_bytes() const override { return encoder_->encoded_bytes(); }
  int64_t memory_bytes() const override { return encoder_->memory_bytes(); }
  Result<std::unique_ptr<Piece>> Finish() override { return encoder_->Finish().Map(MakeParquetPiece); }

 private:
  const std::unique_ptr<RowGroupEncoder> encoder_;
};

class Writer final : public FileWriter {
 public:
  explicit Writer(std::unique_ptr<ParquetFileWriter> writer) : writer_(std::move(writer)) {}

  Status Append(const Piece& piece) override {
    return writer_->Append(static_cast<const RowGroupPiece&>(piece).row_group);
  }
  Status Finish() override { return writer_->Finish(); }

 private:
  const std::unique_ptr<ParquetFileWriter> writer_;
};

class ParquetFormat final : public OutputFormat {
 public:
  ParquetFormat(std::unique_ptr<ParquetOutput> output, arrow::Compression::type codec)
      : output_(std::move(output)), codec_(codec) {}

  const ParquetOutput& output() const { return *output_; }

  std::string extension() const override { return FileExtension(Format::kParquet, codec_); }
  int64_t empty_file_bytes() const override { return output_->empty_file_bytes(); }

  Result<std::unique_ptr<PieceEncoder>> NewEncoder() const override {
    ARROW_ASSIGN_OR_RAISE(auto encoder, output_->NewEncoder());
    return std::make_unique<Encoder>(std::move(encoder));
  }

  Result<std::unique_ptr<FileWriter>> OpenFile(std::shared_ptr<arrow::io::OutputStream> out) const override {
    ARROW_ASSIGN_OR_RAISE(auto writer, output_->OpenFile(std::move(out)));
    return std::make_unique<Writer>(std::move(writer));
  }

 private:
  const std::unique_ptr<ParquetOutput> output_;
  const arrow::Compression::type codec_;
};

}  // namespace

const ParquetOutput* ParquetOutputOf(const OutputFormat& format) {
  const auto* parquet = dynamic_cast<const ParquetFormat*>(&format);
  return parquet == nullptr ? nullptr : &parquet->output();
}

std::unique_ptr<Piece> MakeParquetPiece(EncodedRowGroup row_group) {
  auto piece = std::make_unique<RowGroupPiece>();
  piece->num_rows = row_group.num_rows;
  piece->file_bytes = piece->memory_bytes = row_group.bytes;
  piece->row_group = std::move(row_group);
  return piece;
}

Result<OutputFormatPtr> MakeParquetFormat(Job& job, const SchemaPtr& schema,
                                          const OutputFormatOptions& options) {
  ARROW_ASSIGN_OR_RAISE(
      auto output, ParquetOutput::Make(schema, {.codec = options.codec,
                                                .sorted_by = options.sorted_by,
                                                .footer_metadata = options.footer_metadata,
                                                .native_pages = job.settings().parquet_native_pages,
                                                .delta_encodings = job.settings().parquet_delta_encodings}));
  return std::make_unique<ParquetFormat>(std::move(output), options.codec);
}

}  // namespace croupier
