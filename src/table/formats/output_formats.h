// The implementations behind OutputFormat::Make.
#pragma once

#include "table/formats/format.h"

namespace croupier {

using OutputFormatPtr = std::unique_ptr<OutputFormat>;

Result<OutputFormatPtr> MakeParquetFormat(Job& job, const SchemaPtr& schema,
                                          const OutputFormatOptions& options);
Result<OutputFormatPtr> MakeTextFormat(const SchemaPtr& schema, const OutputFormatOptions& options);
Result<OutputFormatPtr> MakeOrcFormat(Job& job, const SchemaPtr& schema, const OutputFormatOptions& options);
Result<OutputFormatPtr> MakeIpcFormat(const SchemaPtr& schema, const OutputFormatOptions& options);

// The attribute in which Spark notes the type of an ORC column.
inline constexpr std::string_view kOrcSparkTypeKey = "spark.sql.catalyst.type";

// What OutputFormat::empty_file_bytes should give, found by writing such a file to nowhere.
Result<int64_t> MeasureEmptyFile(const OutputFormat& format);

// What OutputFormat::extension gives.
std::string FileExtension(Format format, arrow::Compression::type codec);

}  // namespace croupier
