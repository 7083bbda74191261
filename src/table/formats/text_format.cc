// Writes CSV, TSV and JSON Lines. Gzip members and zstd frames may follow one another, so each task
// compresses its own lines.
#include <arrow/io/interfaces.h>
#include <arrow/util/compression.h>

#include "table/formats/csv_dialect.h"
#include "table/formats/output_formats.h"
#include "table/formats/text_lines.h"

namespace croupier {
namespace {

using arrow::util::Codec;

// Rows are spelled this many at a time, so that their text stays in the cache.
constexpr int64_t kRowsPerStep = 4096;
constexpr size_t kFrameBytes = 512 * kKiB;
constexpr int kGzipLevel = 6;  // that of gzip itself; Arrow's 9 is several times slower for little gain

struct LinesPiece final : Piece {
  std::vector<BufferPtr> frames;
};

// Null for none.
Result<std::unique_ptr<Codec>> MakeCodec(arrow::Compression::type type) {
  return type == arrow::Compression::GZIP ? Codec::Create(type, kGzipLevel) : Codec::Create(type);
}

Result<BufferPtr> MakeFrame(Codec* codec, std::span<const char> text) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  PoolArray<uint8_t> compressed;
  if (codec != nullptr) {
    compressed.resize(codec->MaxCompressedLen(std::ssize(text), bytes));
    ARROW_ASSIGN_OR_RAISE(const int64_t size, codec->Compress(std::ssize(text), bytes, std::ssize(compressed),
                                                              compressed.data()));
    compressed.resize(size);
  }
  // A copy, so that the frame holds no more memory than its size.
  PoolArray<uint8_t> frame(codec != nullptr ? compressed.size() : text.size());
  std::copy_n(codec != nullptr ? compressed.data() : bytes, frame.size(), frame.data());
  return frame.Finish();
}

class Writer final : public FileWriter {
 public:
  explicit Writer(std::shared_ptr<arrow::io::OutputStream> out) : out_(std::move(out)) {}

  Status Append(const Piece& piece) override {
    for (const BufferPtr& frame : static_cast<const LinesPiece&>(piece).frames)
      ARROW_RETURN_NOT_OK(out_->Write(frame));
    return Status::OK();
  }
  Status Finish() override { return Status::OK(); }

 private:
  const std::shared_ptr<arrow::io::OutputStream> out_;
};

class Encoder final : public PieceEncoder {
 public:
  Encoder(SchemaPtr schema, Format format, char delimiter, std::unique_ptr<Codec> codec)
      : schema_(std::move(schema)), format_(format), delimiter_(delimiter), codec_(std::move(codec)) {}

  Status Add(const Batch& batch) override {
    for (int64_t row = 0; row < batch.num_rows; row += kRowsPerStep) {
      const Batch rows = batch.Slice(row, std::min(kRowsPerStep, batch.num_rows - row));
      ARROW_RETURN_NOT_OK(format_ == Format::kJson ? AppendJsonLines(*schema_, rows, text_)
                                                   : AppendCsvLines(rows, delimiter_, text_));
      if (text_.size() >= kFrameBytes) ARROW_RETURN_NOT_OK(EndFrame());
    }
    piece_->num_rows += batch.num_rows;
    // Until one frame has been compressed, the size of the text is anyone's guess.
    return ratio_ == 0 ? EndFrame() : Status::OK();
  }

  int64_t file_bytes() const override {
    return piece_->file_bytes + static_cast<int64_t>(ratio_ * text_.size());
  }
  int64_t memory_bytes() const override {
    return piece_->file_bytes + static_cast<int64_t>(text_.capacity_bytes());
  }

  Result<std::unique_ptr<Piece>> Finish() override {
    ARROW_RETURN_NOT_OK(EndFrame());
    piece_->memory_bytes = piece_->file_bytes;
    return std::exchange(piece_, std::make_unique<LinesPiece>());
  }

 private:
  Status EndFrame() {
    if (text_.empty()) return Status::OK();
    ARROW_ASSIGN_OR_RAISE(BufferPtr frame, MakeFrame(codec_.get(), text_));
    ratio_ = static_cast<double>(frame->size()) / static_cast<double>(text_.size());
    piece_->file_bytes += frame->size();
    piece_->frames.push_back(std::move(frame));
    text_.clear();
    return Status::OK();
  }

  const SchemaPtr schema_;
  const Format format_;
  const char delimiter_;
  const std::unique_ptr<Codec> codec_;
  PoolArray<char> text_;
  double ratio_ = 0;  // of the last frame to its text
  std::unique_ptr<LinesPiece> piece_ = std::make_unique<LinesPiece>();
};

class TextFormat final : public OutputFormat {
 public:
  TextFormat(SchemaPtr schema, const OutputFormatOptions& options, char delimiter, BufferPtr header)
      : schema_(std::move(schema)),
        format_(options.format),
        delimiter_(delimiter),
        codec_(options.codec),
        header_(std::move(header)) {}

  std::string extension() const override { return FileExtension(format_, codec_); }
  int64_t empty_file_bytes() const override { return header_->size(); }

  Result<std::unique_ptr<PieceEncoder>> NewEncoder() const override {
    ARROW_ASSIGN_OR_RAISE(auto codec, MakeCodec(codec_));
    return std::make_unique<Encoder>(schema_, format_, delimiter_, std::move(codec));
  }

  Result<std::unique_ptr<FileWriter>> OpenFile(std::shared_ptr<arrow::io::OutputStream> out) const override {
    if (header_->size() > 0) ARROW_RETURN_NOT_OK(out->Write(header_));
    return std::make_unique<Writer>(std::move(out));
  }

 private:
  const SchemaPtr schema_;
  const Format format_;
  const char delimiter_;
  const arrow::Compression::type codec_;
  const BufferPtr header_;  // for JSON an empty frame, which makes a file without rows a valid archive
};

}  // namespace

Result<OutputFormatPtr> MakeTextFormat(const SchemaPtr& schema, const OutputFormatOptions& options) {
  return MakeTextFormat(schema, options, {options.format == Format::kTsv ? '\t' : ','});
}

Result<OutputFormatPtr> MakeTextFormat(const SchemaPtr& schema, const OutputFormatOptions& options,
                                       CsvDialect dialect) {
  const bool is_json = options.format == Format::kJson;
  ARROW_RETURN_NOT_OK(is_json ? CheckJsonColumns(*schema) : CheckCsvColumns(*schema));
  PoolArray<char> names(0);
  if (!is_json && dialect.has_header) ARROW_RETURN_NOT_OK(AppendCsvHeader(*schema, dialect.delimiter, names));
  ARROW_ASSIGN_OR_RAISE(const auto codec, MakeCodec(options.codec));
  ARROW_ASSIGN_OR_RAISE(BufferPtr header, MakeFrame(codec.get(), names));
  return std::make_unique<TextFormat>(schema, options, dialect.delimiter, std::move(header));
}

}  // namespace croupier
