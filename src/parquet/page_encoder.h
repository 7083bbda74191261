// Our encoder for flat columns. A chunk starts with a dictionary if that pays, and goes on without one if
// the dictionary outgrows its limit.
#pragma once

#include <memory>

#include "parquet/encoded_chunk.h"
#include "parquet/page_packer.h"

namespace croupier {

// `column` and `packer` must outlive the encoder. REQUIRES: HasNativePages(column, *type)
std::unique_ptr<ColumnEncoder> MakePageEncoder(const parquet::ColumnDescriptor& column, TypePtr type,
                                               PagePacker& packer, bool allow_deltas);

}  // namespace croupier
