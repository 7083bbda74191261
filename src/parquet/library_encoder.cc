#include "parquet/library_encoder.h"

#include <arrow/io/memory.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/writer.h>
#include <parquet/metadata.h>

#include "base/memory_pool.h"
#include "columns/gather.h"
#include "parquet/field_marks.h"

namespace croupier {
namespace {

class LibraryEncoder final : public ColumnEncoder {
 public:
  LibraryEncoder(std::shared_ptr<arrow::Field> field, std::shared_ptr<parquet::WriterProperties> properties)
      : schema_(arrow::schema({std::move(field)})), properties_(std::move(properties)) {}

  Status Add(const Column& column) override {
    if (writer_ == nullptr) {
      ARROW_ASSIGN_OR_RAISE(file_, arrow::io::BufferOutputStream::Create(4096, EnginePool()));
      ARROW_ASSIGN_OR_RAISE(writer_,
                            parquet::arrow::FileWriter::Open(*schema_, EnginePool(), file_, properties_,
                                                             ArrowPropertiesFor(*schema_->field(0))));
    }
    Column values = Decode(column)->Copy();
    decoded_bytes_ += DecodedBytes(*values, 0, values->length);
    values->type = schema_->field(0)->type();
    return writer_->WriteRecordBatch(*arrow::RecordBatch::Make(schema_, column->length, {values}));
  }

  // The library does not tell, so the last chunk's compression is assumed, and none for the first.
  int64_t encoded_bytes() const override {
    return static_cast<int64_t>(static_cast<double>(decoded_bytes_) * stored_share_);
  }
  // Its buffers grow by doubling, and are copied once at the end.
  int64_t memory_bytes() const override { return encoded_bytes() * 2; }

  Status Finish(EncodedChunks& chunks) override {
    ARROW_RETURN_NOT_OK(writer_->Close());
    const auto metadata = std::exchange(writer_, nullptr)->metadata();
    ARROW_ASSIGN_OR_RAISE(const BufferPtr bytes, std::exchange(file_, nullptr)->Finish());
    stored_share_ =
        static_cast<double>(bytes->size()) / static_cast<double>(std::exchange(decoded_bytes_, 0) + 1);
    arrow::io::BufferReader file(bytes);
    const auto row_group = metadata->RowGroup(0);
    for (int leaf = 0; leaf < row_group->num_columns(); ++leaf) {
      ARROW_ASSIGN_OR_RAISE(chunks.emplace_back(), CopyChunk(file, *row_group->ColumnChunk(leaf)));
    }
    return Status::OK();
  }

 private:
  const SchemaPtr schema_;
  const std::shared_ptr<parquet::WriterProperties> properties_;
  std::shared_ptr<arrow::io::BufferOutputStream> file_;
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
  int64_t decoded_bytes_ = 0;
  double stored_share_ = 1;
};

}  // namespace

std::unique_ptr<ColumnEncoder> MakeLibraryEncoder(std::shared_ptr<arrow::Field> field,
                                                  std::shared_ptr<parquet::WriterProperties> properties) {
  return std::make_unique<LibraryEncoder>(std::move(field), std::move(properties));
}

}  // namespace croupier
