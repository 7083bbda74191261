#include "parquet/page_packer.h"

#include <arrow/io/interfaces.h>
#include <parquet/column_page.h>
#include <parquet/column_writer.h>
#include <parquet/metadata.h>

#include "base/memory_pool.h"
#include "base/pool_array.h"

namespace croupier {

namespace {

// With thousands of columns pages are tiny, and a buffer for each would cost more than its bytes.
constexpr size_t kMostJoinedBytes = 8 << 10;

}  // namespace

// Appends to whichever array it was last pointed at.
class PagePacker::Sink final : public arrow::io::OutputStream {
 public:
  Status Write(const void* data, int64_t size) override {
    target_->Append(data, size);
    position_ += size;
    return Status::OK();
  }
  Result<int64_t> Tell() const override { return position_; }
  Status Close() override { return Status::OK(); }
  bool closed() const override { return false; }

  void PointAt(PoolArray<uint8_t>& target) {
    target_ = &target;
    position_ = 0;
  }
  int64_t written() const { return position_; }

 private:
  PoolArray<uint8_t>* target_ = nullptr;
  int64_t position_ = 0;
};

PagePacker::PagePacker(const parquet::ColumnDescriptor& any_column,
                       const std::shared_ptr<parquet::WriterProperties>& properties)
    : sink_(std::make_shared<Sink>()),
      unused_metadata_(parquet::ColumnChunkMetaDataBuilder::Make(properties, &any_column)),
      writer_(parquet::PageWriter::Open(
          sink_, properties->compression(any_column.path()), unused_metadata_.get(), -1, -1, EnginePool(),
          false, nullptr, nullptr, false, nullptr, nullptr,
          parquet::CodecOptions(properties->compression_level(any_column.path())))) {}

PagePacker::~PagePacker() = default;

void PagePacker::AddDataPage(std::span<const uint8_t> body, int64_t num_values,
                             parquet::Encoding::type encoding, EncodedChunk& chunk) {
  BufferPtr stored = std::make_shared<arrow::Buffer>(body.data(), body.size());
  if (writer_->has_compressor()) {
    const auto compressed = parquet::AllocateBuffer(EnginePool());
    writer_->Compress(*stored, compressed.get());
    stored = compressed;
  }
  if (chunk.pages.empty() || chunk.pages.back().size() + stored->size() > kMostJoinedBytes)
    chunk.pages.emplace_back();
  sink_->PointAt(chunk.pages.back());
  chunk.uncompressed_bytes += writer_->WriteDataPage(
      parquet::DataPageV1(stored, static_cast<int32_t>(num_values), encoding, parquet::Encoding::RLE,
                          parquet::Encoding::RLE, std::ssize(body)));
  chunk.compressed_bytes += sink_->written();
  chunk.num_values += num_values;
  ++chunk.data_pages[encoding];
}

void PagePacker::AddDictionaryPage(std::span<const uint8_t> body, int64_t num_values, EncodedChunk& chunk) {
  sink_->PointAt(*chunk.pages.emplace(chunk.pages.begin()));
  chunk.uncompressed_bytes += writer_->WriteDictionaryPage(
      parquet::DictionaryPage(std::make_shared<arrow::Buffer>(body.data(), body.size()),
                              static_cast<int32_t>(num_values), parquet::Encoding::PLAIN));
  chunk.dictionary_bytes = sink_->written();
  chunk.compressed_bytes += chunk.dictionary_bytes;
  ++chunk.dictionary_pages[parquet::Encoding::PLAIN];
}

}  // namespace croupier
