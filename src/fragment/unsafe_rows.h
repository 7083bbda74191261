// Spark's row format, UnsafeRow: a null bitmap in 8-byte words, 8 bytes for each field, and then the values
// of varying size, each addressed by its field as offset << 32 | size.
#pragma once

#include <span>
#include <string_view>

#include "columns/batch.h"

namespace croupier {

// Throws std::invalid_argument rather than read outside a row. REQUIRES: only Spark's types.
Batch DecodeUnsafeRows(std::span<const std::string_view> rows, const arrow::Schema& schema);

// Each value as a row of one field. REQUIRES: the column is not encoded.
Column EncodeUnsafeRows(const Column& column);

// About what the rows would take in that format, by which Spark chooses joins.
int64_t UnsafeRowBytes(const Batch& batch);

}  // namespace croupier
