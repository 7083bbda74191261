// Arrow has several spellings of one type; the engine works on one of each, at every depth:
//   string and binary (not large or view), list (not large, view or fixed-size), decimal64 up to 18 digits
//   and decimal128 up to 38, and no dictionary, run-end or extension types.
// Other types (unsigned, half floats, any time unit, decimal256) pass through as they are.
// A field remembers its original spelling in its metadata, so that output can declare it again.
#pragma once

#include <arrow/type_fwd.h>

#include <string_view>

#include "base/status.h"
#include "columns/batch.h"

namespace croupier {

inline constexpr int kMaxNestingDepth = 64;
inline constexpr int kMaxColumns = 20'000;  // counting the leaves of nested types

// Field metadata keys with this prefix are the engine's own and are never written out.
inline constexpr std::string_view kEngineMetadataPrefix = "croupier.";

TypePtr DecimalType(int precision, int scale);

// A struct, map or list like `type`, with other fields.
TypePtr WithChildren(const arrow::DataType& type, const arrow::FieldVector& children);

// Fails, naming the column, for unions and for schemas past the limits above.
Result<SchemaPtr> EngineSchema(const arrow::Schema& declared);

// The spelling to show to the outside: the original one if the field still has the type it came with, else
// its own type with decimals as decimal128.
SchemaPtr DeclaredSchema(const arrow::Schema& schema);

// Converts any Arrow array to `type`, an engine type or a declared one. Struct fields are matched by name,
// ignoring case, and missing ones are null. A cast that would lose a value fails. A top-level dictionary
// stays encoded if it can.
Result<Column> ConvertColumn(const Column& column, const TypePtr& type);

// The two ways across the boundary with Arrow's own readers, writers and kernels. Columns match by position.
Result<Batch> FromRecordBatch(const arrow::RecordBatch& batch, const arrow::Schema& engine_schema);
Result<std::shared_ptr<arrow::RecordBatch>> ToRecordBatch(const Batch& batch, const SchemaPtr& schema);

// An exact match wins; otherwise case is ignored. The error lists the columns that exist.
Result<int> FindColumn(const arrow::Schema& schema, std::string_view name);

}  // namespace croupier
