// Compresses pages and adds them to chunks in memory, behind headers that libparquet writes. One packer
// serves all columns of a row group. Used by one thread. It throws.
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

class PagePacker {
 public:
  PagePacker(const parquet::ColumnDescriptor& any_column,
             const std::shared_ptr<parquet::WriterProperties>& properties);
  ~PagePacker();

  void AddDataPage(std::span<const uint8_t> body, int64_t num_values, parquet::Encoding::type encoding,
                   EncodedChunk& chunk);
  // It may come last; it is put first.
  void AddDictionaryPage(std::span<const uint8_t> body, int64_t num_values, EncodedChunk& chunk);

 private:
  class Sink;

  std::shared_ptr<Sink> sink_;
  std::unique_ptr<parquet::ColumnChunkMetaDataBuilder> unused_metadata_;
  std::unique_ptr<parquet::PageWriter> writer_;
};

}  // namespace croupier
