#include "table/formats/format.h"

#include <arrow/io/memory.h>

#include "columns/match_fields.h"
#include "table/formats/output_formats.h"

namespace croupier {
namespace {

using Codec = arrow::Compression;

struct CodecName {
  std::string_view name;
  Codec::type codec;
  std::string_view suffix;
};

// The first is the default. LZ4 is the framing that each format's readers, Spark among them, understand.
std::vector<CodecName> CodecsOf(Format format) {
  const CodecName none{"none", Codec::UNCOMPRESSED, ""};
  const CodecName snappy{"snappy", Codec::SNAPPY, ".snappy"};
  switch (format) {
    case Format::kParquet:
      return {snappy,
              {"zstd", Codec::ZSTD, ".zstd"},
              {"gzip", Codec::GZIP, ".gz"},
              {"lz4", Codec::LZ4, ".lz4raw"},
              none};
    case Format::kOrc:
      return {snappy,
              {"zstd", Codec::ZSTD, ".zstd"},
              {"gzip", Codec::GZIP, ".zlib"},
              {"lz4", Codec::LZ4, ".lz4"},
              none};
    case Format::kArrow:
      return {none, {"zstd", Codec::ZSTD, ""}, {"lz4", Codec::LZ4_FRAME, ""}};
    default:
      return {none, {"gzip", Codec::GZIP, ".gz"}, {"zstd", Codec::ZSTD, ".zst"}};
  }
}

}  // namespace

const char* NameOf(Format format) {
  constexpr const char* kNames[] = {"parquet", "csv", "tsv", "json", "orc", "arrow"};
  return kNames[static_cast<int>(format)];
}

Result<Format> ParseFormat(std::string_view name) {
  const std::string folded = FoldCase(name);
  if (folded == "jsonl" || folded == "ndjson") return Format::kJson;
  if (folded == "ipc" || folded == "feather") return Format::kArrow;
  for (const Format format :
       {Format::kParquet, Format::kCsv, Format::kTsv, Format::kJson, Format::kOrc, Format::kArrow}) {
    if (folded == NameOf(format)) return format;
  }
  return UsageError("unknown format '" + std::string(name) + "'; use parquet, csv, tsv, json, orc or arrow");
}

Result<Codec::type> ParseCompression(Format format, std::string_view name) {
  std::string folded = FoldCase(name);
  if (folded == "uncompressed") folded = "none";
  if (folded == "zlib" || folded == "gz") folded = "gzip";
  if (folded == "lz4_raw") folded = "lz4";
  std::string allowed;
  for (const CodecName& entry : CodecsOf(format)) {
    if (folded.empty() || folded == entry.name) return entry.codec;
    allowed += (allowed.empty() ? "" : ", ") + std::string(entry.name);
  }
  return UsageError(std::string(NameOf(format)) + " files cannot use the compression '" + std::string(name) +
                    "'; use one of " + allowed);
}

Result<int64_t> MeasureEmptyFile(const OutputFormat& format) {
  const auto counter = std::make_shared<arrow::io::MockOutputStream>();
  ARROW_ASSIGN_OR_RAISE(const auto writer, format.OpenFile(counter));
  ARROW_RETURN_NOT_OK(writer->Finish());
  return counter->GetExtentBytesWritten();
}

std::string FileExtension(Format format, Codec::type codec) {
  std::string suffix;
  for (const CodecName& entry : CodecsOf(format)) {
    if (entry.codec == codec) suffix = entry.suffix;
  }
  const std::string name = std::string(".") + NameOf(format);
  return format == Format::kParquet || format == Format::kOrc ? suffix + name : name + suffix;
}

Result<std::unique_ptr<OutputFormat>> OutputFormat::Make(Job& job, const SchemaPtr& schema,
                                                         const OutputFormatOptions& options) {
  switch (options.format) {
    case Format::kParquet:
      return MakeParquetFormat(job, schema, options);
    case Format::kOrc:
      return MakeOrcFormat(job, schema, options);
    case Format::kArrow:
      return MakeIpcFormat(schema, options);
    default:
      return MakeTextFormat(schema, options);
  }
}

}  // namespace croupier
