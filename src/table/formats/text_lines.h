// Rows as lines of CSV or JSON that read back with the same values.
//
// Timestamps are ISO 8601, in UTC and ending with Z if they are instants. Floats have the fewest digits that
// tell them apart. In CSV, null is nothing and the empty string is "". In JSON, binary is base64, a map is an
// object, and NaN and the infinities are strings.
#pragma once

#include <string>

#include "base/pool_array.h"
#include "base/status.h"
#include "columns/batch.h"

namespace croupier {

// Fail, naming the column, for a type that the format cannot hold.
Status CheckCsvColumns(const arrow::Schema& schema);
Status CheckJsonColumns(const arrow::Schema& schema);

Status AppendCsvHeader(const arrow::Schema& schema, char delimiter, PoolArray<char>& text);
Status AppendCsvLines(const Batch& batch, char delimiter, PoolArray<char>& text);
Status AppendJsonLines(const arrow::Schema& schema, const Batch& batch, PoolArray<char>& text);

}  // namespace croupier
