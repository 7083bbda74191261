#include "parquet/snappy_pages.h"

#include <arrow/io/interfaces.h>
#include <parquet/column_page.h>
#include <parquet/metadata.h>
#include <snappy.h>

#include "base/pool_array.h"
#include "columns/byte_codec.h"
#include "parquet/encoded_chunk.h"

namespace croupier {
namespace {

// No Snappy element grows more: three bytes copy 64.
constexpr size_t kMostExpansion = 22;

class SnappyPages final : public parquet::PageReader {
 public:
  explicit SnappyPages(std::unique_ptr<PageReader> stored) : stored_(std::move(stored)) {}

  void set_max_page_header_size(uint32_t size) override { stored_->set_max_page_header_size(size); }

  std::shared_ptr<parquet::Page> NextPage() override {
    stored_->set_data_page_filter(data_page_filter_);
    std::shared_ptr<parquet::Page> page = stored_->NextPage();
    if (page == nullptr) return page;
    if (page->type() == parquet::PageType::DICTIONARY_PAGE) {
      const auto& stored = static_cast<const parquet::DictionaryPage&>(*page);
      return std::make_shared<parquet::DictionaryPage>(Decompress(stored, 0), stored.num_values(),
                                                       stored.encoding());
    }
    if (page->type() == parquet::PageType::DATA_PAGE) {
      const auto& stored = static_cast<const parquet::DataPageV1&>(*page);
      return std::make_shared<parquet::DataPageV1>(
          Decompress(stored, 0), stored.num_values(), stored.encoding(), stored.definition_level_encoding(),
          stored.repetition_level_encoding(), stored.uncompressed_size());
    }
    const auto& stored = static_cast<const parquet::DataPageV2&>(*page);
    if (!stored.is_compressed()) return page;
    const int64_t level_bytes =
        int64_t{stored.definition_levels_byte_length()} + stored.repetition_levels_byte_length();
    return std::make_shared<parquet::DataPageV2>(
        Decompress(stored, level_bytes), stored.num_values(), stored.num_nulls(), stored.num_rows(),
        stored.encoding(), stored.definition_levels_byte_length(), stored.repetition_levels_byte_length(),
        stored.uncompressed_size());
  }

 private:
  // The result is valid until the next page.
  BufferPtr Decompress(const parquet::Page& page, size_t uncompressed_prefix) {
    ByteReader in({page.data(), static_cast<size_t>(page.size())});
    bytes_.clear();
    bytes_.Append(in.Take(uncompressed_prefix).data(), uncompressed_prefix);
    const auto* compressed = reinterpret_cast<const char*>(in.rest().data());
    const size_t size = in.rest().size();
    size_t length = 0;
    Require(size == 0 || (snappy::GetUncompressedLength(compressed, size, &length) &&
                          length <= size * kMostExpansion &&
                          snappy::RawUncompress(compressed, size, bytes_.Extend(length))),
            "a page does not decompress");
    return std::make_shared<arrow::Buffer>(std::string_view(bytes_.data(), bytes_.size()));
  }

  const std::unique_ptr<PageReader> stored_;
  PoolArray<char> bytes_;
};

}  // namespace

bool HasSnappyPages(const parquet::FileMetaData& file, const parquet::ColumnChunkMetaData& chunk) {
  // Only libparquet knows how to work around the faults of these writers.
  using Version = parquet::ApplicationVersion;
  const Version& writer = file.writer_version();
  return chunk.compression() == arrow::Compression::SNAPPY && chunk.crypto_metadata() == nullptr &&
         !writer.VersionLt(Version::PARQUET_816_FIXED_VERSION()) &&
         !writer.VersionLt(Version::PARQUET_CPP_10353_FIXED_VERSION());
}

std::unique_ptr<parquet::PageReader> OpenSnappyPages(const std::shared_ptr<arrow::io::RandomAccessFile>& file,
                                                     const parquet::ColumnChunkMetaData& chunk,
                                                     const parquet::ColumnDescriptor& column,
                                                     parquet::ReaderProperties& properties) {
  const int64_t start = ChunkStart(chunk);
  const int64_t size = chunk.total_compressed_size();
  Require(start >= 0 && size >= 0 && size <= file->GetSize().ValueOr(0) - start, "it lies outside the file");
  return std::make_unique<SnappyPages>(
      parquet::PageReader::Open(properties.GetStream(file, start, size), chunk.num_values(),
                                arrow::Compression::UNCOMPRESSED, properties, column));
}

}  // namespace croupier
