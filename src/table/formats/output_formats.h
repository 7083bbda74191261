// The implementations behind OutputFormat::Make.
#pragma once

#include "table/formats/format.h"

namespace croupier {

using OutputFormatPtr = std::unique_ptr<OutputFormat>;

Result<OutputFormatPtr> MakeParquetFormat(Job& job, const SchemaPtr& schema,
                                          const OutputFormatOptions& options);
Result<OutputFormatPtr> MakeTextFormat(Job& job, const SchemaPtr& schema, const OutputFormatOptions& options);
Result<OutputFormatPtr> MakeOrcFormat(const SchemaPtr& schema, const OutputFormatOptions& options);
Result<OutputFormatPtr> MakeIpcFormat(const SchemaPtr& schema, const OutputFormatOptions& options);

// What OutputFormat::extension gives.
std::string FileExtension(Format format, arrow::Compression::type codec);

}  // namespace croupier
