// Chooses a column chunk's encoding from its first values. Pure functions.
#pragma once

#include <parquet/types.h>

#include "columns/batch.h"

namespace croupier {

// Both take values of an engine type without nulls, and at least one.

// Whether a dictionary will be smaller than the values on their own. `values` may be encoded.
bool DictionaryPays(const Column& values, const parquet::ColumnDescriptor& column, bool allow_deltas);

// The encoding for values that are written on their own.
parquet::Encoding::type DirectEncoding(const arrow::ArrayData& values,
                                       const parquet::ColumnDescriptor& column, bool allow_deltas);

}  // namespace croupier
