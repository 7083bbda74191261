// What Arrow's types cannot say about a Parquet column travels from reader to writer as field metadata:
// INT96, annotations such as ENUM, and the entry in Spark's own schema. A mark is ignored once the field's
// type has changed.
#pragma once

#include <parquet/properties.h>
#include <parquet/schema.h>

#include <memory>

#include "base/status.h"
#include "columns/batch.h"

namespace croupier {

// Gives INT96 and ENUM leaves the types that Spark reads them as, and marks the fields.
// `schema` has engine types and one leaf for each column of `stored`.
SchemaPtr MarkFields(const arrow::Schema& schema, const parquet::SchemaDescriptor& stored,
                     const arrow::KeyValueMetadata* footer_metadata);

// Marks a field of instants to be written as INT96.
std::shared_ptr<arrow::Field> AsInt96(const std::shared_ptr<arrow::Field>& field);

// Whether libparquet must write this field's timestamps as INT96: it can only write all or none so.
bool WritesInt96(const arrow::Field& field);

std::shared_ptr<parquet::ArrowWriterProperties> ArrowPropertiesFor(const arrow::Field& field);

struct StoredSchema {
  std::shared_ptr<parquet::SchemaDescriptor> descriptor;
  // Arrow's and Spark's schemas, where the descriptor alone would give their readers other types.
  std::shared_ptr<arrow::KeyValueMetadata> footer_metadata;
};
Result<StoredSchema> ToStoredSchema(const arrow::Schema& schema, const std::string& root_name,
                                    const parquet::WriterProperties& properties);

}  // namespace croupier
