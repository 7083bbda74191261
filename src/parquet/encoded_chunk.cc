#include "parquet/encoded_chunk.h"

#include <arrow/io/interfaces.h>
#include <parquet/metadata.h>

#include <algorithm>

namespace croupier {
namespace {

bool StartsWithDictionary(const parquet::ColumnChunkMetaData& chunk) {
  return chunk.has_dictionary_page() && chunk.dictionary_page_offset() > 0 &&
         chunk.dictionary_page_offset() < chunk.data_page_offset();
}

}  // namespace

int64_t ChunkStart(const parquet::ColumnChunkMetaData& chunk) {
  return StartsWithDictionary(chunk) ? chunk.dictionary_page_offset() : chunk.data_page_offset();
}

bool IsCopyable(const parquet::ColumnChunkMetaData& chunk) {
  const auto is_dictionary = [](const auto& pages) {
    return pages.page_type == parquet::PageType::DICTIONARY_PAGE;
  };
  return !chunk.encoding_stats().empty() && chunk.crypto_metadata() == nullptr && chunk.file_path().empty() &&
         std::ranges::any_of(chunk.encoding_stats(), is_dictionary) == StartsWithDictionary(chunk);
}

Result<std::shared_ptr<const EncodedChunk>> CopyChunk(arrow::io::RandomAccessFile& file,
                                                      const parquet::ColumnChunkMetaData& chunk) {
  auto copy = std::make_shared<EncodedChunk>();
  const int64_t start = ChunkStart(chunk);
  copy->compressed_bytes = chunk.total_compressed_size();
  copy->uncompressed_bytes = chunk.total_uncompressed_size();
  copy->dictionary_bytes = chunk.data_page_offset() - start;
  copy->num_values = chunk.num_values();
  ARROW_ASSIGN_OR_RAISE(const int64_t file_bytes, file.GetSize());
  if (start < 0 || copy->compressed_bytes < 0 || copy->compressed_bytes > file_bytes - start)
    return Status::IOError("a column chunk lies outside the file");
  ARROW_ASSIGN_OR_RAISE(
      const int64_t read,
      file.ReadAt(start, copy->compressed_bytes, copy->pages.emplace_back(copy->compressed_bytes).data()));
  if (read != copy->compressed_bytes) return Status::IOError("the file ends inside a column chunk");
  for (const parquet::PageEncodingStats& pages : chunk.encoding_stats()) {
    auto& counts =
        pages.page_type == parquet::PageType::DICTIONARY_PAGE ? copy->dictionary_pages : copy->data_pages;
    counts[pages.encoding] += pages.count;
  }
  // The library withholds statistics that their writer is known to have got wrong.
  if (const auto statistics = chunk.statistics()) copy->statistics = statistics->Encode();
  if (const auto sizes = chunk.size_statistics()) copy->sizes = *sizes;
  return copy;
}

}  // namespace croupier
