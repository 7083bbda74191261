#include "report/findings/data_layout.h"

#include <fmt/core.h>

#include <bit>
#include <map>
#include <set>

namespace croupier::report {
namespace {

using Kind = Operator::Kind;

constexpr int64_t kGoodFileBytes = 128 * kMiB;
constexpr int64_t kSmallFileBytes = 8 * kMiB;
// Spark's own estimate: opening a file takes as long as reading this much.
constexpr double kOpenCostBytes = 4 * kMiB;
constexpr int64_t kLeastSmallFiles = 100;
constexpr int64_t kLeastShuffleBytes = 4 * kMiB;
constexpr int64_t kMostBroadcastBytes = 512 * kMiB;

// A directory needs a file, however few its rows.
int64_t FilesNeeded(const FileTotals& files) {
  return std::max(files.directories, CeilDiv(files.bytes, kGoodFileBytes));
}

bool AreSmall(const FileTotals& files) {
  return files.files >= kLeastSmallFiles && files.bytes > 0 && files.bytes / files.files < kSmallFileBytes &&
         files.files >= 2 * FilesNeeded(files);
}

std::string ShellWord(const std::string& text) {
  std::string quoted = "'";
  for (const char character : text) quoted += character == '\'' ? "'\\''" : std::string(1, character);
  return quoted + "'";
}

std::string CompactCommand(const std::string& table) {
  const bool is_reachable =
      table.starts_with("file:/") || table.starts_with("s3") ? Contains(table, "/") : table.starts_with('/');
  return "croupier compact " + (is_reachable ? ShellWord(table) : "TABLE_DIRECTORY");
}

void AdviseOnWriting(const Run& run, const StageDetail& detail, Finding& finding) {
  const Operator* write = detail.Find(Kind::kWrite);
  const std::string keys = write != nullptr ? Listed(write->keys) : "";
  if (!run.is_spark) {
    finding.remedy +=
        " Leave out the partition count and the record limit, so that size cuts the files, or use fewer "
        "buckets.";
  } else if (run.spark_version >= std::pair(3, 2)) {
    finding.remedy +=
        " Every task writes a file in each directory that it has rows for. Bring each directory's rows "
        "together first:";
    finding.code =
        fmt::format("SELECT /*+ REBALANCE{} */ * FROM input", keys.empty() ? "" : "(" + keys + ")");
    if (!detail.tuning->adaptive) finding.Set(kAdaptiveKey, "true");
  } else {
    finding.code =
        keys.empty() ? fmt::format("SELECT /*+ REPARTITION({}) */ * FROM input", FilesNeeded(*detail.written))
                     : "SELECT * FROM input DISTRIBUTE BY " + keys;
  }
}

Finding SmallFiles(const Run& run, const Stage& stage, const FileTotals& files, bool are_written) {
  const double opening = kOpenCostBytes * Ratio(files.files - FilesNeeded(files), 1);
  // The stage does other work too, and a file rarely costs more than this.
  const double most = Ratio(0.05 * Ratio(files.files, 1), CoresOf(stage));
  Finding finding{Finding::Kind::kSmallFiles,
                  stage.id,
                  std::min(stage.seconds() * opening / (opening + Ratio(files.bytes, 1)), most),
                  fmt::format("The stage {} {} of {} on average{}.", are_written ? "wrote" : "read",
                              FormatCount(files.files, "file"), FormatSize(files.bytes / files.files),
                              files.table.empty() ? "" : " in " + files.table),
                  {fmt::format("They hold {} in {}.", FormatSize(files.bytes),
                               FormatCount(files.directories, "directory", "directories"))},
                  fmt::format("At up to {} each, {} would do.", FormatSize(kGoodFileBytes),
                              FormatCount(FilesNeeded(files), "file"))};
  if (are_written) {
    AdviseOnWriting(run, *stage.detail, finding);
  } else {
    finding.remedy += " Merge them once, and every later read gains:";
    finding.code = CompactCommand(files.table);
  }
  return finding;
}

// The time to write a shuffle and to sort it where it is read.
double ShuffleSeconds(const Run& run, const Exchange& shuffle) {
  const Stage* writer = run.FindStage(shuffle.stage);
  if (writer == nullptr) return 0;
  return Ratio(std::max(writer->total.shuffle_seconds, writer->total.seconds / 4),
               std::min(CoresOf(*writer), writer->tasks));
}

bool CanBroadcast(const std::string& type, int side) {
  if (type == "Inner" || type == "Cross") return true;
  return side == 0 ? type == "RightOuter" : type.starts_with("Left") || type == "ExistenceJoin";
}

Finding MissedBroadcast(const Run& run, const Stage& stage, const ShuffledJoin& join, int side) {
  const Tuning& tuning = *stage.detail->tuning;
  const Exchange& small = *join.sides[side].exchange;
  const Exchange& large = *join.sides[1 - side].exchange;
  const char* side_name = side == 0 ? "left" : "right";
  Finding finding{Finding::Kind::kMissedBroadcast,
                  stage.id,
                  ShuffleSeconds(run, large),
                  fmt::format("{} on {} shuffles {} to meet a {} side of only {}, which could be broadcast.",
                              join.name, Listed(join.sides[side].keys), FormatSize(large.data_bytes),
                              side_name, FormatSize(small.data_bytes)),
                  {tuning.broadcast_threshold < 0 ? "Broadcasts are switched off."
                                                  : fmt::format("The threshold for a broadcast is {}.",
                                                                FormatSize(tuning.broadcast_threshold))}};
  // Before it runs anything, Spark goes by the size of the files.
  const int64_t size =
      std::max(small.data_bytes, small.source.bytes <= kMostBroadcastBytes ? small.source.bytes : 0);
  const int64_t threshold = std::max<int64_t>(CountFor(1.5 * Ratio(size, kMiB)), 10) * kMiB;
  if (threshold > tuning.broadcast_threshold) finding.Set(kBroadcastKey, SizeSetting(threshold));
  if (tuning.adaptive_broadcast_threshold != 0 && threshold > tuning.adaptive_broadcast_threshold)
    finding.Set(kAdaptiveBroadcastKey, SizeSetting(threshold));
  finding.remedy = finding.settings.empty()
                       ? "The threshold allows it, so Spark expected more rows or a hint asked for this "
                         "join. Ask for the broadcast:"
                       : fmt::format("Raise the threshold to 1.5 x {}, and to at least Spark's default: {}.",
                                     FormatSize(size), FormatSize(threshold));
  const std::string table = TableInSql(small.source.table, std::string(side_name) + "_side");
  finding.code = fmt::format("SELECT /*+ BROADCAST({}) */ ...", table.substr(table.rfind('.') + 1));
  return finding;
}

}  // namespace

std::vector<Finding> FindSmallFiles(const Run& run) {
  std::map<std::pair<std::string, bool>, Finding> by_table;
  for (const Stage& stage : run.stages) {
    if (stage.detail == nullptr) continue;
    const auto check = [&](const FileTotals& files, bool are_written) {
      if (!AreSmall(files)) return;
      const Finding finding = SmallFiles(run, stage, files, are_written);
      const auto [known, is_new] = by_table.try_emplace({files.table, are_written}, finding);
      if (!is_new) known->second.seconds += finding.seconds;
    };
    if (stage.detail->written) check(*stage.detail->written, true);
    if (!run.is_spark && stage.name == "compact") continue;
    for (const FileTotals& files : stage.detail->read) check(files, false);
  }
  std::vector<Finding> findings;
  findings.reserve(by_table.size());
  for (auto& entry : by_table) findings.push_back(std::move(entry.second));
  return findings;
}

std::vector<Finding> FindRepeatedShuffles(const Run& run) {
  // Bucketing costs a shuffle of its own, so it pays from the third use.
  constexpr size_t kLeastRepeats = 3;
  std::map<std::pair<std::string, Keys>, std::vector<const Stage*>> writers;
  for (const Stage& stage : run.stages) {
    if (stage.detail == nullptr || !stage.detail->exchange || stage.attempt > 0) continue;
    const Exchange& shuffle = *stage.detail->exchange;
    const bool has_plain_keys =
        std::ranges::none_of(shuffle.keys, [](const std::string& key) { return Contains(key, "("); });
    if (shuffle.is_hashed && has_plain_keys && !shuffle.source.table.empty() &&
        shuffle.data_bytes >= kLeastShuffleBytes)
      writers[{shuffle.source.table, shuffle.keys}].push_back(&stage);
  }
  std::vector<Finding> findings;
  for (const auto& [what, stages] : writers) {
    if (stages.size() < kLeastRepeats) continue;
    const Exchange& first = *stages[0]->detail->exchange;
    const std::string keys = Listed(first.keys);
    const int64_t buckets = std::bit_ceil<uint64_t>(
        std::max(CoresOf(*stages[0]), CountFor(Ratio(first.source.bytes, kGoodFileBytes), 65'536)));
    Finding& finding = findings.emplace_back(Finding{Finding::Kind::kAvoidableShuffle, stages[1]->id});
    for (const Stage* stage : stages) finding.seconds += ShuffleSeconds(run, *stage->detail->exchange);
    finding.message =
        fmt::format("{} is shuffled by {} {} times. Stored in buckets, it would need none of these shuffles.",
                    what.first, keys, stages.size());
    finding.evidence = {
        fmt::format("The first is in stage {}, and moves {}.", stages[0]->id, FormatSize(first.data_bytes))};
    finding.remedy = fmt::format(
        "Bucket it once: {} / {} a file, and at least one for each core, rounds up to {}.",
        FormatSize(first.source.bytes), FormatSize(kGoodFileBytes), FormatCount(buckets, "bucket"));
    finding.code = fmt::format(
        "CREATE TABLE bucketed USING parquet CLUSTERED BY ({0}) SORTED BY ({0}) INTO {1} BUCKETS\nAS SELECT "
        "/*+ REPARTITION({1}, {0}) */ * FROM {2}",
        keys, buckets, TableInSql(what.first, "input"));
  }
  return findings;
}

std::optional<Finding> FindMissedBroadcast(const Run& run, const Stage& stage) {
  const Tuning& tuning = *stage.detail->tuning;
  // A broadcast table takes several times its rows, on the driver and on every executor.
  const int64_t most = std::min(kMostBroadcastBytes, std::min(tuning.driver_memory, tuning.heap()) / 10);
  for (const ShuffledJoin& join : stage.detail->joins) {
    if (!join.sides[0].exchange || !join.sides[1].exchange) continue;
    const int side = join.sides[0].exchange->data_bytes < join.sides[1].exchange->data_bytes ? 0 : 1;
    const int64_t small = join.sides[side].exchange->data_bytes;
    const int64_t large = join.sides[1 - side].exchange->data_bytes;
    // Every executor gets a copy, which must still move less than the shuffle does.
    const bool pays = large >= kMiB && Ratio(large, small) >= std::max(5.0, Ratio(run.executors, 1));
    if (small > 0 && small <= most && pays && CanBroadcast(join.type, side))
      return MissedBroadcast(run, stage, join, side);
  }
  return std::nullopt;
}

std::optional<Finding> FindSecondShuffle(const Run& run, const Stage& stage) {
  const StageDetail& detail = *stage.detail;
  if (!detail.exchange || !detail.exchange->is_hashed || detail.shuffles_read.empty() ||
      stage.total.input_bytes > 0)
    return std::nullopt;
  const Exchange& first = detail.shuffles_read[0];
  const Exchange& second = *detail.exchange;
  // An aggregate or a filter in between can make the second shuffle the cheaper plan.
  if (second.data_bytes < kLeastShuffleBytes || detail.Find(Kind::kPartialAggregate) != nullptr ||
      detail.Find(Kind::kAggregate) != nullptr || !detail.joins.empty() ||
      Ratio(stage.total.rows_written, stage.total.rows_read) < 0.8) {
    return std::nullopt;
  }
  const std::set<std::string> first_keys(first.keys.begin(), first.keys.end());
  const bool is_coarser = first.is_hashed && std::ranges::all_of(second.keys, [&](const std::string& key) {
                            return first_keys.contains(key);
                          });
  const Stage* writer = run.FindStage(first.stage);
  const bool is_idle = first.origin != Exchange::Origin::kSetting && detail.operators.empty() &&
                       writer != nullptr && writer->tasks >= stage.tasks;
  if (!is_coarser && !is_idle) return std::nullopt;
  const std::string keys = Listed(second.keys);
  return Finding{
      Finding::Kind::kAvoidableShuffle,
      stage.id,
      ShuffleSeconds(run, second),
      fmt::format(
          "Rows that were just shuffled{} are shuffled again by {}. One shuffle by {} would serve both.",
          first.keys.empty() ? "" : " by " + Listed(first.keys), keys, keys),
      {fmt::format("The first shuffle moves {} and the second {}.", FormatSize(first.data_bytes),
                   FormatSize(second.data_bytes))},
      fmt::format(
          "Partition the input by {}, in place of any other repartition, and Spark reuses that partitioning:",
          keys),
      {},
      fmt::format("SELECT /*+ REPARTITION({}) */ * FROM input", keys)};
}

}  // namespace croupier::report
