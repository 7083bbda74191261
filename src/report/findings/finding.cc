#include "report/findings/finding.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

namespace croupier::report {
namespace {

using Origin = Exchange::Origin;

constexpr std::array<std::pair<const char*, const char*>, 10> kNames = {
    {{"skew", "Skew"},
     {"straggler", "Straggler"},
     {"spill", "Spill"},
     {"too_few_partitions", "Too few partitions"},
     {"too_many_partitions", "Too many partitions"},
     {"idle_cores", "Idle cores"},
     {"gc_pressure", "Garbage collection"},
     {"small_files", "Small files"},
     {"missed_broadcast", "Missed broadcast"},
     {"avoidable_shuffle", "Avoidable shuffle"}}};

void AdviseSplits(const Run& run, const Stage& stage, int64_t count, Finding& finding) {
  const bool wants_more = count > stage.tasks;
  const int64_t split = stage.total.input_bytes / count;
  const int64_t split_now = stage.detail->tuning->split_size;
  if (run.is_spark) finding.code = fmt::format("df.{}({})", wants_more ? "repartition" : "coalesce", count);
  if (split == 0 || (wants_more && split >= split_now)) {
    finding.remedy += " The input decides this stage's tasks, so change their number where it is read.";
    return;
  }
  finding.Set(kSplitSizeKey,
              SizeSetting(wants_more ? std::max(split, 64 * kKiB) : std::max(2 * split_now, 128 * kMiB)));
  if (!wants_more) return;
  finding.remedy += fmt::format(
      " That is {} of input a task. A gzip file or a Parquet row group is never split: if there are few of "
      "those, "
      "repartition right after reading.",
      FormatSize(split));
}

void AdviseShuffleSetting(const Run& run, const Stage& stage, int64_t count, Finding& finding) {
  const StageDetail& detail = *stage.detail;
  const Tuning& tuning = *detail.tuning;
  const bool merges = run.is_spark && detail.is_adaptive && tuning.coalesce;
  const char* key = merges && tuning.initial_partitions > 0 ? kInitialPartitionsKey : kPartitionsKey;
  const int64_t partitions = detail.shuffles_read.empty() ? stage.tasks : detail.shuffles_read[0].partitions;
  const int64_t size = std::max(stage.total.shuffle_read_bytes / count, kKiB);
  if (count < stage.tasks ? !detail.is_coalesced : count > partitions)
    finding.Set(key, std::to_string(count));
  if (count < stage.tasks) {
    if (detail.is_coalesced) finding.Set(kAdvisorySizeKey, SizeSetting(std::max(size, 64 * kMiB)));
    return;
  }
  // AQE makes a task for each core by itself, unless they would be tiny.
  const bool would_merge = size < tuning.advisory_size && (count > CoresOf(stage) || detail.is_coalesced);
  if (!merges || (!would_merge && size >= tuning.least_size)) return;
  finding.remedy += fmt::format(" AQE would merge them again, unless it aims at {} / {} = {}.",
                                FormatSize(stage.total.shuffle_read_bytes), count, FormatSize(size));
  finding.Set(kAdvisorySizeKey, SizeSetting(size));
  if (size < 2 * tuning.least_size) finding.Set(kLeastSizeKey, SizeSetting(size / 2));
}

}  // namespace

const char* NameOf(Finding::Kind kind) { return kNames.at(static_cast<size_t>(kind)).first; }
const char* TitleOf(Finding::Kind kind) { return kNames.at(static_cast<size_t>(kind)).second; }

int64_t CountFor(double value, int64_t most) {
  return static_cast<int64_t>(std::clamp(std::ceil(value), 1.0, static_cast<double>(most)));
}

std::string SizeSetting(int64_t bytes) {
  for (const auto& [unit, suffix] : {std::pair{kGiB, 'g'}, {kMiB, 'm'}, {kKiB, 'k'}}) {
    if (bytes >= 10 * unit || (bytes >= unit && bytes % unit == 0))
      return fmt::format("{}{}", bytes / unit, suffix);
  }
  return fmt::format("{}b", bytes);
}

std::string Percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

int64_t CoresOf(const Stage& stage) {
  const bool is_known = stage.detail != nullptr && stage.detail->cores > 0;
  return is_known ? stage.detail->cores : CountFor(Ratio(stage.total.seconds, stage.seconds()));
}

bool IsWholeStage(const Stage& stage) {
  return stage.state == Stage::State::kDone && stage.attempt == 0 && stage.tasks > 0 &&
         stage.tasks >= stage.planned_tasks && stage.detail->Find(Operator::Kind::kLimit) == nullptr;
}

std::string DescribeLoad(const Task& task) {
  if (task.rows_read == 0) return FormatSize(task.bytes_read());
  const std::string rows = FormatCount(task.rows_read, "row");
  return task.bytes_read() == 0 ? rows : FormatSize(task.bytes_read()) + " in " + rows;
}

std::string Describe(const Operator& op) {
  return op.keys.empty() ? op.name : op.name + " on " + Listed(op.keys);
}

std::string TableInSql(const std::string& table, const std::string& otherwise) {
  const bool is_name = std::ranges::all_of(
      table, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; });
  return is_name && !table.empty() ? table : otherwise;
}

void AdviseTaskCount(const Run& run, const Stage& stage, int64_t count, Finding& finding) {
  const StageDetail& detail = *stage.detail;
  if (count > stage.tasks && detail.Find(Operator::Kind::kCoalesce) != nullptr) {
    finding.remedy += " A coalesce() narrows the whole stage; repartition() narrows only what follows it.";
    finding.code = fmt::format("df.repartition({})  # in place of coalesce()", stage.tasks);
    return;
  }
  if (stage.total.shuffle_read_bytes == 0) return AdviseSplits(run, stage, count, finding);
  if (run.is_spark && detail.query == nullptr && detail.tuning->partitions != stage.tasks) {
    finding.remedy += " A number that the code gives to the shuffle comes before this setting.";
    finding.Set("spark.default.parallelism", std::to_string(count));
    finding.code = fmt::format("rdd.reduceByKey(function, numPartitions={})", count);
    return;
  }
  const Exchange* shuffle = detail.shuffles_read.empty() ? nullptr : detail.shuffles_read.data();
  if (shuffle != nullptr && shuffle->origin == Origin::kRepartitionByNumber) {
    finding.remedy +=
        fmt::format(" The code asks for repartition({}), which no setting changes.", shuffle->partitions);
    finding.code = fmt::format("SELECT /*+ REPARTITION({}{}{}) */ ...", count,
                               shuffle->keys.empty() ? "" : ", ", Listed(shuffle->keys));
  } else if (shuffle != nullptr && shuffle->origin == Origin::kSinglePartition) {
    finding.remedy +=
        " The plan brings all rows to one partition, which no setting changes: give the window a "
        "PARTITION BY, or drop the repartition(1).";
  } else {
    AdviseShuffleSetting(run, stage, count, finding);
  }
}

}  // namespace croupier::report
