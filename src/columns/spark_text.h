// Values and types as Spark spells them.
#pragma once

#include <string>
#include <string_view>

#include "base/status.h"
#include "columns/batch.h"

namespace croupier {

// Spark's CAST(column AS STRING), for any engine type. Nulls stay null. The result is not encoded.
Result<Column> ToSparkText(const Column& column, const std::string& time_zone);

// The DDL of the type that Spark reads `type` as: "DECIMAL(12,2)", "ARRAY<STRUCT<a: INT>>".
std::string SparkTypeName(const arrow::DataType& type);

// The name, in backquotes if it needs them.
std::string QuoteIdentifier(std::string_view name);

// "id BIGINT, tags ARRAY<STRING>" as engine types. Errors name the position.
Result<SchemaPtr> ParseSparkSchema(std::string_view ddl);
Result<TypePtr> ParseSparkType(std::string_view ddl);

}  // namespace croupier
