// What callers that copy row groups verbatim need of the Parquet OutputFormat.
#pragma once

#include "parquet/parquet_output.h"
#include "table/formats/format.h"

namespace croupier {

// Null if the format is not Parquet.
const ParquetOutput* ParquetOutputOf(const OutputFormat& format);

// A piece for the files of that format.
std::unique_ptr<Piece> MakeParquetPiece(EncodedRowGroup row_group);

}  // namespace croupier
