// Our encoder for flat columns. A chunk starts with a dictionary if that pays, and goes on without one if
// the dictionary outgrows its limit.
#pragma once

#include <parquet/properties.h>

#include <memory>

#include "parquet/encoded_chunk.h"

namespace croupier {

// `column` must outlive the encoder. REQUIRES: HasNativePages(column, *type)
std::unique_ptr<ColumnEncoder> MakePageEncoder(const parquet::ColumnDescriptor& column, TypePtr type,
                                               const std::shared_ptr<parquet::WriterProperties>& properties,
                                               bool allow_deltas);

}  // namespace croupier
