// Compresses pages and collects them in memory behind their headers, which libparquet writes. It throws.
#pragma once

#include <parquet/properties.h>

#include <memory>
#include <span>

#include "parquet/encoded_chunk.h"

namespace parquet {
class ColumnChunkMetaDataBuilder;
class PageWriter;
}  // namespace parquet

namespace croupier {

class PageList {
 public:
  PageList(const parquet::ColumnDescriptor& column,
           const std::shared_ptr<parquet::WriterProperties>& properties);
  ~PageList();

  void AddDataPage(std::span<const uint8_t> body, int64_t num_values, parquet::Encoding::type encoding);
  // It may come last; it is put first.
  void AddDictionaryPage(std::span<const uint8_t> body, int64_t num_values);

  int64_t compressed_bytes() const { return chunk_.compressed_bytes; }
  // Everything but the statistics. The next page begins another chunk.
  EncodedChunk Take() { return std::exchange(chunk_, {}); }

 private:
  class Sink;

  std::shared_ptr<Sink> sink_;
  std::unique_ptr<parquet::ColumnChunkMetaDataBuilder> unused_metadata_;
  std::unique_ptr<parquet::PageWriter> writer_;
  EncodedChunk chunk_;
};

}  // namespace croupier
