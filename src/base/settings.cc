#include "base/settings.h"

#include <arrow/util/string.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>

namespace croupier {
namespace {

constexpr int64_t kMostPartitions = 100'000;

// Converts one field of Settings from and to text.
struct Binding {
  std::function<Status(Settings&, std::string_view)> read;
  std::function<std::string(const Settings&)> show;
};

template <typename Field, typename Parse, typename Show>
Binding Bind(Field Settings::* field, const Parse& parse, const Show& show) {
  return {[=](Settings& settings, std::string_view text) { return parse(text).Value(&(settings.*field)); },
          [=](const Settings& settings) -> std::string { return show(settings.*field); }};
}

Result<std::string> ParseChoice(std::string_view text, const std::vector<std::string>& choices) {
  std::string lower = arrow::internal::AsciiToLower(text);
  if (std::ranges::find(choices, lower) != choices.end()) return lower;
  return UsageError(fmt::format("'{}' is not supported; use {}", text, fmt::join(choices, " or ")));
}

std::string ShowSize(std::optional<int64_t> bytes) {
  if (bytes.value_or(0) == 0) return "";
  if (*bytes % kMiB == 0) return fmt::format("{}m", *bytes / kMiB);
  return fmt::to_string(*bytes);
}

Binding Text(std::string Settings::* field) {
  return Bind(
      field, [](std::string_view text) { return Result<std::string>(std::string(text)); }, std::identity());
}

Binding Choice(std::string Settings::* field, const std::vector<std::string>& choices) {
  return Bind(field, [=](std::string_view text) { return ParseChoice(text, choices); }, std::identity());
}

Binding Switch(bool Settings::* field) {
  const auto parse = [](std::string_view text) {
    return ParseChoice(text, {"true", "false"}).Map([](const std::string& word) { return word == "true"; });
  };
  return Bind(field, parse, [](bool on) { return fmt::to_string(on); });
}

template <typename Field>
Binding Count(Field Settings::* field, int64_t least, int64_t most) {
  return Bind(
      field, [=](std::string_view text) { return ParseInteger(text, least, most); },
      [=](std::optional<int64_t> count) { return count >= least ? fmt::to_string(*count) : ""; });
}

template <typename Field>
Binding Size(Field Settings::* field) {
  const auto parse = [](std::string_view text) -> Result<int64_t> {
    ARROW_ASSIGN_OR_RAISE(const int64_t bytes, ParseSize(text));
    if (bytes == 0) return UsageError("the size must be above 0");
    return bytes;
  };
  return Bind(field, parse, ShowSize);
}

Binding Threshold(std::optional<int64_t> Settings::* field) {
  return Bind(
      field, [](std::string_view text) { return text == "-1" ? Result<int64_t>(-1) : ParseSize(text); },
      [](std::optional<int64_t> bytes) { return bytes == 0 ? "0" : ShowSize(bytes); });
}

Binding Factor(double Settings::* field) {
  const auto parse = [](std::string_view text) -> Result<double> {
    double factor = 0;
    const auto [rest, error] = std::from_chars(text.begin(), text.end(), factor);
    if (error == std::errc() && rest == text.end() && std::isfinite(factor) && factor >= 0) return factor;
    return UsageError(fmt::format("'{}' is not a number from 0 up", text));
  };
  return Bind(field, parse, [](double factor) { return fmt::to_string(factor); });
}

// Another value changes Spark's answers, so ignoring it would give wrong ones.
Binding Only(const std::string& value) {
  return {[=](Settings&, std::string_view text) { return ParseChoice(text, {value}).status(); },
          [=](const Settings&) { return value; }};
}

struct Declaration {
  std::string_view key;
  Binding binding;
  std::string_view meaning;
  bool fixed_at_start = false;
};

const std::vector<Declaration>& Declarations() {
  using S = Settings;
  static const std::vector<Declaration> kDeclarations = {
      {"spark.croupier.memory", Size(&S::memory),
       "The most memory that the process holds. Unset, it follows the cgroup limit or physical memory.",
       true},
      {"spark.croupier.engineMemory", Size(&S::engine_memory),
       "A lower budget for the engine's own buffers, which makes small inputs spill.", true},
      {"spark.croupier.threads", Count(&S::threads, 1, 4096),
       "The most tasks that run at once. Unset, one for each usable core.", true},
      {"spark.local.dir", Text(&S::temp_dir),
       "Where spilled data goes. Unset, the system's temporary directory."},
      {"spark.sql.session.timeZone", Text(&S::time_zone), "The zone in which timestamps are read and shown."},
      {"spark.sql.ansi.enabled", Only("true"), "Overflow and bad casts are errors. It cannot be turned off."},
      {"spark.sql.caseSensitive", Only("false"), "Names match whatever their case. It cannot be turned on."},

      {"spark.sql.files.maxPartitionBytes", Size(&S::max_partition_bytes),
       "The most file bytes that one task reads."},
      {"spark.croupier.targetFileSize", Size(&S::target_file_size),
       "The size at which output files are cut."},
      {"spark.sql.files.maxRecordsPerFile", Count(&S::max_records_per_file, 0, INT64_MAX),
       "The most rows in an output file; 0 is no limit."},
      {"spark.sql.sources.partitionOverwriteMode",
       Choice(&S::partition_overwrite_mode, {"static", "dynamic"}),
       "What INSERT OVERWRITE replaces: every partition that its PARTITION clause matches (static), or only "
       "those that get rows (dynamic)."},
      {"spark.croupier.autoCompact.enabled", Switch(&S::auto_compact), "Merges small files after a write."},
      {"spark.croupier.autoCompact.maxFileSize", Size(&S::auto_compact_file_size),
       "The file size that auto-compaction aims at. Unset, the target file size."},

      {"spark.sql.shuffle.partitions", Count(&S::shuffle_partitions, 1, kMostPartitions),
       "The partitions of a query's shuffles. Unset, the count follows from the data."},
      {"spark.default.parallelism", Count(&S::default_parallelism, 1, kMostPartitions),
       "The splits of range(), and the fewest tasks that merging partitions aims at. Unset, the thread "
       "count."},
      {"spark.shuffle.compress", Switch(&S::shuffle_compress), "Compresses shuffle blocks that go to disk."},
      {"spark.shuffle.spill.compress", Switch(&S::spill_compress), "Compresses what operators spill."},
      {"spark.io.compression.codec", Choice(&S::shuffle_codec, {"lz4", "zstd", "snappy"}),
       "The codec for shuffle blocks and spills: lz4, zstd or snappy."},
      {"spark.shuffle.sort.bypassMergeThreshold", Count(&S::bypass_merge_threshold, 1, kMostPartitions),
       "A shuffle with more partitions than this splits its rows in two levels."},

      {"spark.sql.adaptive.enabled", Switch(&S::adaptive), "Replans after each stage from exact sizes."},
      {"spark.sql.adaptive.coalescePartitions.enabled", Switch(&S::coalesce_partitions),
       "Merges small shuffle partitions into one task."},
      {"spark.sql.adaptive.coalescePartitions.initialPartitionNum",
       Count(&S::initial_partitions, 1, kMostPartitions),
       "The partitions of a shuffle before merging. Unset, spark.sql.shuffle.partitions."},
      {"spark.sql.adaptive.coalescePartitions.minPartitionSize", Size(&S::min_partition_bytes),
       "The smallest task that merging leaves for the sake of parallelism."},
      {"spark.sql.adaptive.advisoryPartitionSizeInBytes", Size(&S::advisory_partition_bytes),
       "The size that merging and splitting aim at. Unset, it follows from a task's memory."},
      {"spark.sql.adaptive.skewJoin.enabled", Switch(&S::skew_join), "Splits skewed partitions of a join."},
      {"spark.sql.adaptive.skewJoin.skewedPartitionFactor", Factor(&S::skew_factor),
       "A partition is skewed if it is this many times the median, and above the threshold."},
      {"spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", Size(&S::skew_threshold_bytes),
       "The size below which no partition is skewed. Unset, the engine decides."},
      {"spark.sql.adaptive.optimizeSkewsInRebalancePartitions.enabled", Switch(&S::skew_in_rebalance),
       "Splits the large partitions of a REBALANCE."},
      {"spark.croupier.hotKeys.enabled", Switch(&S::hot_keys),
       "Finds hot keys during a shuffle, and salts or isolates them."},
      {"spark.sql.optimizer.dynamicPartitionPruning.enabled", Switch(&S::dynamic_pruning),
       "Skips partitions and row groups that a join's other side cannot match."},
      {"spark.sql.sources.bucketing.enabled", Switch(&S::use_buckets),
       "Uses a table's buckets in place of a shuffle."},

      {"spark.sql.autoBroadcastJoinThreshold", Threshold(&S::broadcast_threshold),
       "The largest side of a join to broadcast; -1 is never. Unset, it follows from the memory budget."},
      {"spark.sql.adaptive.autoBroadcastJoinThreshold", Threshold(&S::adaptive_broadcast_threshold),
       "The same, once a side's exact size is known. Unset, spark.sql.autoBroadcastJoinThreshold."},
      {"spark.croupier.joinStrategy",
       Choice(&S::join_strategy, {"auto", "broadcast", "merge", "shuffle_hash", "shuffle_replicate_nl"}),
       "The hint for joins that have none: auto, broadcast, merge, shuffle_hash or shuffle_replicate_nl."},
      {"spark.sql.cbo.joinReorder.enabled", Switch(&S::reorder_joins),
       "Orders inner joins by estimated cost."},

      {"spark.sql.parquet.compression.codec",
       Choice(&S::parquet_codec,
              {"snappy", "zstd", "gzip", "lz4", "lz4_raw", "brotli", "none", "uncompressed"}),
       "The codec of Parquet output, where the command or the table names none."},
      {"spark.sql.parquet.filterPushdown", Switch(&S::parquet_filter_pushdown),
       "Skips row groups by their statistics."},
      {"spark.croupier.parquet.nativePages", Switch(&S::parquet_native_pages),
       "Decodes and encodes flat Parquet pages with Croupier's own code instead of Arrow's."},
      {"spark.croupier.parquet.deltaEncodings", Switch(&S::parquet_delta_encodings),
       "Allows delta encodings in Parquet output."},
  };
  return kDeclarations;
}

}  // namespace

Result<std::string> Settings::Set(std::string_view key, std::string_view value) {
  const auto found = std::ranges::find(Declarations(), key, &Declaration::key);
  if (found != Declarations().end()) {
    ARROW_RETURN_NOT_OK(
        About(key, found->binding.read(*this, arrow::internal::TrimString(std::string(value)))));
    return std::string();
  }
  // Spark passes these on to Hive and Hadoop, and scripts written for it often set them.
  const bool is_hadoops =
      key.starts_with("hive.") || key.starts_with("mapred") || key.starts_with("parquet.");
  if (is_hadoops || (key.starts_with("spark.") && !key.starts_with("spark.croupier."))) {
    return fmt::format("{} has no meaning in Croupier and is ignored", key);
  }
  return UsageError(fmt::format("{} is not a setting; croupier sql 'SET -v' lists them", key));
}

std::vector<SettingText> Settings::List() const {
  std::vector<SettingText> list;
  for (const Declaration& declaration : Declarations()) {
    list.push_back({std::string(declaration.key), declaration.binding.show(*this),
                    std::string(declaration.meaning), declaration.fixed_at_start});
  }
  return list;
}

}  // namespace croupier
