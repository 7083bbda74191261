#include "api/write_options.h"

#include "api/job_options.h"
#include "runtime/compact.h"

namespace croupier {
namespace {

// Leaves `target` alone if the option was left out.
template <typename Parse, typename T>
Status ParseOption(const std::string& option, const std::string& text, Parse parse, T& target) {
  if (text.empty()) return Status::OK();
  ARROW_ASSIGN_OR_RAISE(target, About(option, parse(text)));
  return Status::OK();
}

Result<uint32_t> ParsePartitionCount(std::string_view text) {
  ARROW_ASSIGN_OR_RAISE(const int64_t count, ParseInteger(text, 1, kMaxPartitions));
  return static_cast<uint32_t>(count);
}

}  // namespace

Result<WriteRequest> WriteOptions::Parse(Settings& settings) const {
  WriteRequest request{.output = output};
  Layout& layout = request.layout;
  layout.partitioner = partitioner;
  ARROW_RETURN_NOT_OK(ParseOption("--by", by, ParseColumnNames, layout.by));
  ARROW_RETURN_NOT_OK(ParseOption("--range-by", range_by, ParseSortColumns, layout.range_by));
  ARROW_RETURN_NOT_OK(ParseOption("--partitions", partitions, ParsePartitionCount, layout.partitions));
  ARROW_RETURN_NOT_OK(ParseOption("--partition-by", partition_by, ParseColumnNames, layout.partition_by));
  ARROW_RETURN_NOT_OK(ParseOption("--bucket-by", bucket_by, ParseColumnNames, layout.bucket_by));
  ARROW_RETURN_NOT_OK(ParseOption("--buckets", buckets, ParsePartitionCount, layout.buckets));
  ARROW_RETURN_NOT_OK(ParseOption("--sort-by", sort_by, ParseSortColumns, layout.sort_by));
  ARROW_RETURN_NOT_OK(ParseOption("--mode", mode, ParseWriteMode, request.mode));
  ARROW_RETURN_NOT_OK(ParseOption("--format", format, ParseFormat, layout.format));
  const bool follows_setting = compression.empty() && layout.format == Format::kParquet;
  ARROW_ASSIGN_OR_RAISE(
      layout.codec,
      About("--compression",
            ParseCompression(layout.format, follows_setting ? settings.parquet_codec : compression)));
  ARROW_RETURN_NOT_OK(
      SetFromOption(settings, "--target-file-size", "spark.croupier.targetFileSize", target_file_size));
  ARROW_RETURN_NOT_OK(SetFromOption(settings, "--max-records-per-file", "spark.sql.files.maxRecordsPerFile",
                                    max_records_per_file));
  ARROW_RETURN_NOT_OK(CheckLayout(layout));
  if (auto_compact && request.mode != WriteMode::kAppend)
    return UsageError("--auto-compact needs --mode append");
  if (auto_compact) ARROW_RETURN_NOT_OK(CheckCompactable(layout.format));
  FollowOverwriteMode(settings, request);
  return request;
}

void FollowOverwriteMode(const Settings& settings, WriteRequest& request) {
  if (request.mode == WriteMode::kOverwrite && settings.partition_overwrite_mode == "dynamic" &&
      !request.layout.partition_by.empty()) {
    request.mode = WriteMode::kOverwritePartitions;
  }
}

}  // namespace croupier
