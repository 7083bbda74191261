#include "cli/table_options.h"

#include <fmt/core.h>

namespace croupier {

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

void AddWriteOptions(WriteOptions& write, std::vector<Option>& options, bool output_required) {
  const std::string group = "Layout";
  options.insert(
      options.end(),
      {{"-o,--output", "DIR", "The table to write: a folder or an s3:// URI", &write.output, "Options",
        output_required},
       {"--by", "COLS", "Partition by Spark's hash of these columns", &write.by, group},
       {"--range-by", "COLS", "Partition into ordered, balanced ranges", &write.range_by, group},
       {"-n,--partitions", "N", "Partitions; alone, round-robin (default: from the data's size)",
        &write.partitions, group},
       {"--partition-by", "COLS", "Write name=value directories", &write.partition_by, group},
       {"--bucket-by", "COLS", "Write Spark's bucket files; needs --buckets", &write.bucket_by, group},
       {"--buckets", "N", "The number of buckets", &write.buckets, group},
       {"--sort-by", "KEYS", "Order in each partition: 'COL [ASC|DESC] [NULLS FIRST|LAST],...'",
        &write.sort_by, group},
       {"--target-file-size", "SIZE", "Default: 128m", &write.target_file_size, group},
       {"--max-records-per-file", "N", "Default: no limit", &write.max_records_per_file, group},
       {"--mode", "MODE", "error (default), append, overwrite or overwrite-partitions", &write.mode, group},
       {"--auto-compact", "", "Compact the directories that an append added to", &write.auto_compact, group},
       {"--format", "FORMAT", "parquet (default), csv, tsv, json, orc or arrow", &write.format, group},
       {"--compression", "CODEC", "snappy (Parquet's default), zstd, gzip, lz4 or none", &write.compression,
        group}});
}

void Report(Invocation& invocation, const WriteOutcome& outcome) {
  if (!outcome.summary.empty()) invocation.say(outcome.summary);
  fmt::print("{}{}", outcome.plan, outcome.create_table);
}

}  // namespace croupier
