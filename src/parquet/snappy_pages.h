// Snappy is a third of a typical job, and the copy inside Arrow's wheel is built without the inlining that
// it depends on. So libparquet parses and checks Snappy pages, and Snappy's own library decompresses them.
#pragma once

#include <arrow/io/type_fwd.h>
#include <parquet/column_reader.h>
#include <parquet/metadata.h>

#include <memory>

namespace croupier {

bool HasSnappyPages(const parquet::FileMetaData& file, const parquet::ColumnChunkMetaData& chunk);

// It throws, as libparquet's readers do. REQUIRES: HasSnappyPages
std::unique_ptr<parquet::PageReader> OpenSnappyPages(const std::shared_ptr<arrow::io::RandomAccessFile>& file,
                                                     const parquet::ColumnChunkMetaData& chunk,
                                                     const parquet::ColumnDescriptor& column,
                                                     parquet::ReaderProperties& properties);

}  // namespace croupier
