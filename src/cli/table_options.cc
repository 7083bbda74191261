#include "cli/table_options.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/machine.h"
#include "base/metrics.h"
#include "plan/write_plan.h"
#include "runtime/auto_compact.h"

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

Status PrintCreateTable(Job& job, const SourcePtr& source, const WriteRequest& request) {
  // Spark does not read Arrow files.
  if (request.layout.bucket_by.empty() || request.layout.format == Format::kArrow) return Status::OK();
  ARROW_ASSIGN_OR_RAISE(const WritePlan plan, WritePlan::Make(source->schema(), request.layout));
  ARROW_ASSIGN_OR_RAISE(const Location table, Storage::Resolve(job, request.output));
  fmt::print("{}", plan.CreateTableStatement(table.storage->Display(table.path)));
  return Status::OK();
}

}  // namespace

void AddReadOptions(ReadOptions& read, std::vector<Option>& options) {
  const std::string group = "Input, where files do not settle it";
  options.insert(
      options.end(),
      {{"--input-format", "FORMAT", "parquet, csv, tsv, json, orc or arrow", &read.format, group},
       {"--delimiter", "CHAR", "The separator of CSV cells", &read.delimiter, group},
       {"--header", "true|false|LINE", "Whether CSV has a header, or on which line", &read.header, group},
       {"--schema", "DDL", "Names and types, such as 'id BIGINT, name STRING'", &read.schema, group},
       {"--encoding", "NAME", "The encoding of text (default: UTF-8)", &read.encoding, group},
       {"--date-order", "dmy|mdy", "How to read dates such as 01/02/2024", &read.date_order, group},
       {"--empty-rows", "keep|skip", "CSV rows without any value (default: keep)", &read.empty_rows, group}});
}

void WriteOptions::AddTo(std::vector<Option>& options, bool output_required) {
  const std::string group = "Layout";
  options.insert(
      options.end(),
      {{"-o,--output", "DIR", "The table to write: a folder or an s3:// URI", &output, "Options",
        output_required},
       {"--by", "COLS", "Partition by Spark's hash of these columns", &by, group},
       {"--range-by", "COLS", "Partition into ordered, balanced ranges", &range_by, group},
       {"-n,--partitions", "N", "Partitions; alone, round-robin (default: from the data's size)", &partitions,
        group},
       {"--partition-by", "COLS", "Write name=value directories", &partition_by, group},
       {"--bucket-by", "COLS", "Write Spark's bucket files; needs --buckets", &bucket_by, group},
       {"--buckets", "N", "The number of buckets", &buckets, group},
       {"--sort-by", "KEYS", "Order in each partition: 'COL [ASC|DESC] [NULLS FIRST|LAST],...'", &sort_by,
        group},
       {"--target-file-size", "SIZE", "Default: 128m", &target_file_size, group},
       {"--max-records-per-file", "N", "Default: no limit", &max_records_per_file, group},
       {"--mode", "MODE", "error (default), append, overwrite or overwrite-partitions", &mode, group},
       {"--auto-compact", "", "Compact the directories that an append added to", &auto_compact, group},
       {"--format", "FORMAT", "parquet (default), csv, tsv, json, orc or arrow", &format, group},
       {"--compression", "CODEC", "snappy (Parquet's default), zstd, gzip, lz4 or none", &compression,
        group}});
}

Result<WriteRequest> WriteOptions::Parse(Settings& settings) const {
  WriteRequest request{.output = output};
  Layout& layout = request.layout;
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
  if (request.mode == WriteMode::kOverwrite && settings.partition_overwrite_mode == "dynamic" &&
      !layout.partition_by.empty()) {
    request.mode = WriteMode::kOverwritePartitions;
  }
  return request;
}

Status WriteAndReport(Invocation& invocation, const SourcePtr& source, const WriteRequest& request,
                      bool auto_compact, std::unique_ptr<TableCommit> commit) {
  Job& job = invocation.job;
  if (invocation.dry_run) {
    ARROW_ASSIGN_OR_RAISE(const std::vector<std::string> steps, ExplainWrite(job, source, request));
    fmt::print("Plan, on {} with {} for each and {} for shuffles:\n", FormatCount(job.threads(), "thread"),
               FormatSize(job.task_memory()), FormatSize(job.shared_memory().limit()));
    for (size_t index = 0; index < steps.size(); ++index) fmt::print("  {}. {}\n", index + 1, steps[index]);
    return Status::OK();
  }
  ARROW_ASSIGN_OR_RAISE(const std::vector<WrittenFile> files,
                        WriteTable(job, source, request, std::move(commit)));
  invocation.say(Summarize(job, files));
  ARROW_ASSIGN_OR_RAISE(const auto compaction, AutoCompact(job, request, files, auto_compact));
  if (compaction) invocation.say(Describe(*compaction));
  return PrintCreateTable(job, source, request);
}

std::string Summarize(Job& job, const std::vector<WrittenFile>& files) {
  RowsAndBytes total;
  std::vector<int64_t> sizes;
  for (const WrittenFile& file : files) {
    total += {file.rows, file.bytes};
    sizes.push_back(file.bytes);
  }
  std::ranges::sort(sizes);
  std::string text = fmt::format("Wrote {} in {}, {}", FormatCount(total.rows, "row"),
                                 FormatCount(std::ssize(files), "file"), FormatSize(total.bytes));
  if (sizes.size() > 1) {
    text += fmt::format(" (smallest {}, median {}, largest {})", FormatSize(sizes.front()),
                        FormatSize(sizes[sizes.size() / 2]), FormatSize(sizes.back()));
  }
  return text + fmt::format(".\nShuffled {}, spilled {}, peak memory {}, time {:.2f} s.",
                            FormatSize(job.metrics().Total(&TaskMetrics::shuffle_write_bytes)),
                            FormatSize(job.metrics().Total(&TaskMetrics::spill_bytes)),
                            FormatSize(PeakResidentBytes()), job.elapsed_seconds());
}

}  // namespace croupier
