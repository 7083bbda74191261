// Converts a flat column between its engine type and the form in which Parquet stores it. A stored column
// is boolean, binary or fixed-size binary, whatever its bytes mean, and has no nulls.
#pragma once

#include <parquet/type_fwd.h>

#include "columns/batch.h"

namespace parquet {
class ColumnDescriptor;
}

namespace croupier {

// Whether our page coders handle this column as this engine type. The rest goes through libparquet.
bool HasNativePages(const parquet::ColumnDescriptor& column, const arrow::DataType& type);

// Bytes per value; 0 for booleans and byte arrays.
int StoredWidth(const parquet::ColumnDescriptor& column);

// Both throw DamagedData for a value that the other form cannot hold. REQUIRES: HasNativePages
Column FromStored(const Column& stored, const parquet::ColumnDescriptor& column, const TypePtr& type);
Column ToStored(const Column& values, const parquet::ColumnDescriptor& column);

}  // namespace croupier
