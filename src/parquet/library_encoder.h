// Encodes nested and rare columns: libparquet writes a one-column file in memory, and its chunks are taken.
#pragma once

#include <parquet/properties.h>

#include <memory>

#include "parquet/encoded_chunk.h"

namespace croupier {

std::unique_ptr<ColumnEncoder> MakeLibraryEncoder(std::shared_ptr<arrow::Field> field,
                                                  std::shared_ptr<parquet::WriterProperties> properties);

}  // namespace croupier
