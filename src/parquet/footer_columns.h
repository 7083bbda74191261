// The part of a ParquetFooter that files with one schema share, and the library settings that go with it.
#pragma once

#include <parquet/properties.h>

#include <vector>

#include "parquet/parquet_input.h"

namespace croupier {

struct ParquetFooter::Columns {
  std::vector<std::vector<int>> leaves;  // by top-level column
  parquet::ArrowReaderProperties arrow_properties;
};

parquet::ReaderProperties BaseReaderProperties();

}  // namespace croupier
