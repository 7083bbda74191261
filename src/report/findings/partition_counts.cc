#include "report/findings/partition_counts.h"

#include <fmt/core.h>

#include "report/findings/resources.h"

namespace croupier::report {
namespace {

constexpr int64_t kGoodTaskBytes = 128 * kMiB;
// Each byte is encoded, written, read and merged.
constexpr double kSpilledBytesPerSecond = 50 * kMiB;

// Whole waves, so that no core idles through the last.
int64_t InWaves(double tasks, int64_t cores) { return CountFor(Ratio(tasks, cores)) * cores; }

void AdviseOwnMemory(const Run& run, const Stage& stage, Finding& finding) {
  int64_t held = 0;
  for (const Stage& any : run.stages)
    held =
        std::max({held, any.total.shuffle_write_bytes + any.total.shuffle_read_bytes, any.total.spill_bytes});
  const int64_t now = stage.detail->tuning->heap();
  const int64_t wanted = CountFor(Ratio(now + 3 * held, 256 * kMiB)) * 256 * kMiB;
  finding.remedy = fmt::format(
      "If the machine has it to spare, raise the memory limit: {} + 3 x {} of rows, rounded up, is {}.",
      FormatSize(now), FormatSize(held), FormatSize(wanted));
  finding.Set(kOwnMemoryKey, SizeSetting(wanted));
}

// What Spark lets one task hold.
int64_t TaskMemory(const Run& run, const Stage& stage) {
  constexpr int64_t kReserved = 300 * kMiB;
  const Tuning& tuning = *stage.detail->tuning;
  const int64_t sharers = std::max<int64_t>(
      run.cores / std::max<int64_t>(run.executors, 1) / std::max<int64_t>(tuning.task_cpus, 1), 1);
  const int64_t share = CountFor(
      Ratio(tuning.heap() - kReserved, sharers) * std::min(tuning.memory_fraction, 1.0), kMiB * kGiB);
  // Cached data or a setting that is not logged may leave less, which the tasks' own peak shows.
  const int64_t peak = stage.detail->tasks.most_bytes.peak_memory;
  return std::max(peak > 0 && stage.detail->tasks.most_bytes.spill_bytes > 0 ? std::min(share, peak) : share,
                  kMiB);
}

}  // namespace

std::optional<Finding> FindSpill(const Run& run, const Stage& stage, const Finding* skew) {
  const Task& total = stage.total;
  if (Ratio(total.spill_bytes, std::max(total.bytes_read(), total.shuffle_write_bytes)) < 0.02)
    return std::nullopt;
  const int64_t cores = CoresOf(stage);
  const double busy = Ratio(total.spill_bytes, kSpilledBytesPerSecond);
  Finding finding{Finding::Kind::kSpill,
                  stage.id,
                  std::min(Ratio(busy, std::min(cores, stage.tasks)), stage.seconds() / 2),
                  fmt::format("Rows did not fit in memory, and {} spilled {} to disk.",
                              FormatCount(stage.tasks, "task"), FormatSize(total.spill_bytes)),
                  {fmt::format("The stage read {}.", DescribeLoad(total))}};
  const TaskSpread& tasks = stage.detail->tasks;
  if (skew != nullptr &&
      2 * std::max(tasks.most_bytes.spill_bytes, tasks.most_rows.spill_bytes) > total.spill_bytes) {
    finding.seconds = std::min(finding.seconds, skew->seconds / 2);
    finding.message = fmt::format("The stage spilled {} to disk, most of it in the task with the hot key.",
                                  FormatSize(total.spill_bytes));
    finding.remedy = "Fix this stage's skew; more partitions would leave the hot key in one task.";
    finding.settings = skew->settings;
    return finding;
  }
  if (!run.is_spark) {
    AdviseOwnMemory(run, stage, finding);
    return finding;
  }

  const int64_t fits = TaskMemory(run, stage);
  const double needed = Ratio(std::max(total.spill_memory_bytes, total.spill_bytes), 1) +
                        Ratio(fits, 1) * Ratio(stage.tasks, 1);
  const int64_t count = InWaves(std::max(2 * Ratio(needed, fits), 2.0 * Ratio(stage.tasks, 1)), cores);
  finding.evidence.push_back(fmt::format("The spilled rows took {} in memory, and a task can hold about {}.",
                                         FormatSize(total.spill_memory_bytes), FormatSize(fits)));
  finding.remedy =
      fmt::format("Fill each task's memory only half: {} of rows / ({} / 2), in whole waves of {}, is {}.",
                  FormatSize(CountFor(needed, kGiB * kGiB)), FormatSize(fits), FormatCount(cores, "core"),
                  FormatCount(count, "partition"));
  AdviseTaskCount(run, stage, count, finding);
  if (const int64_t forced = stage.detail->tuning->forced_spill_rows; forced < tasks.most_rows.rows_read) {
    finding.evidence.push_back(fmt::format("A setting forces a spill every {}.", FormatCount(forced, "row")));
    finding.Set(kForcedSpillKey, std::to_string(INT32_MAX));
  }
  return finding;
}

std::optional<Finding> FindTooFewPartitions(const Run& run, const Stage& stage) {
  const StageDetail& detail = *stage.detail;
  const Task& total = stage.total;
  if (!IsWholeStage(stage)) return std::nullopt;
  const int64_t cores = CoresOf(stage);
  const bool is_shuffled = total.shuffle_read_bytes > 0;
  const int64_t count = InWaves(Ratio(total.bytes_read(), kGoodTaskBytes), cores);
  const bool is_narrow = Ratio(stage.tasks, cores) <= 0.6;
  const bool is_coarse = run.is_spark && Ratio(total.shuffle_read_bytes, stage.tasks) > 4 * kGoodTaskBytes;
  if (!is_narrow && !is_coarse) return std::nullopt;

  // Huge tasks lose about a tenth to uneven ends and garbage.
  const double lost =
      is_narrow ? Ratio(total.seconds, stage.tasks) - Ratio(total.seconds, cores) : stage.seconds() / 10;
  // A small stage is slow to start, however it is cut. Scans and merged reads are narrow because they are
  // small.
  const bool is_chosen = run.is_spark && is_shuffled && !detail.is_coalesced;
  const bool is_large = is_chosen ? total.rows_read >= 200'000 || total.bytes_read() >= 8 * kMiB
                                  : total.rows_read >= 2'000'000 || total.bytes_read() >= 32 * kMiB;
  if (lost < (!is_large ? 15 : is_chosen ? 0.1 : 2) || (!is_coarse && BusyShare(run, stage) > 0.75))
    return std::nullopt;

  Finding finding{
      Finding::Kind::kTooFewPartitions,
      stage.id,
      lost,
      is_narrow
          ? fmt::format("The stage has {} for {}, which leaves {} idle.", FormatCount(stage.tasks, "task"),
                        FormatCount(cores, "core"), FormatCount(cores - stage.tasks))
          : fmt::format("The stage's {} read {} each.", FormatCount(stage.tasks, "task"),
                        FormatSize(total.shuffle_read_bytes / stage.tasks)),
      {fmt::format("It read {} and took {}.", DescribeLoad(total), FormatSeconds(stage.seconds()))}};
  // A second wave evens out tasks of unequal length, but AQE would merge it away.
  const int64_t advised =
      std::max(count, run.is_spark && detail.is_adaptive && is_shuffled ? cores : 2 * cores);
  finding.remedy =
      fmt::format("Use {}: whole waves on {}, with at most {} a task.", FormatCount(advised, "partition"),
                  FormatCount(cores, "core"), FormatSize(kGoodTaskBytes));
  AdviseTaskCount(run, stage, advised, finding);
  return finding;
}

std::optional<Finding> FindTooManyPartitions(const Run& run, const Stage& stage) {
  const StageDetail& detail = *stage.detail;
  const Task& total = stage.total;
  const int64_t cores = CoresOf(stage);
  const bool is_shuffled = total.shuffle_read_bytes > 0;
  // Our own engine sizes its tasks, unless a setting fixes them.
  const bool is_fixed = run.is_spark || (is_shuffled && detail.tuning->partitions == stage.tasks);
  if (!IsWholeStage(stage) || !is_fixed ||
      stage.tasks < std::max<int64_t>(is_shuffled ? 100 : 500, 8 * cores))
    return std::nullopt;
  const int64_t count =
      InWaves(std::max(Ratio(total.bytes_read(), kGoodTaskBytes / 2), 2.0 * Ratio(cores, 1)), cores);
  const double lost = Ratio(detail.tasks.overhead_seconds, cores) * Ratio(stage.tasks - count, 1);
  if (Ratio(std::max(total.bytes_read(), total.shuffle_write_bytes + total.output_bytes), stage.tasks) >
          kMiB ||
      Ratio(total.rows_read, stage.tasks) > 100'000 || detail.tasks.overhead_seconds > 0.5 || lost < 0.1) {
    return std::nullopt;
  }
  Finding finding{Finding::Kind::kTooManyPartitions,
                  stage.id,
                  lost,
                  fmt::format("The stage has {} for only {}, so most of their time is overhead.",
                              FormatCount(stage.tasks, "task"), DescribeLoad(total)),
                  {fmt::format("The median task read {} and took {}.", DescribeLoad(detail.tasks.typical),
                               FormatSeconds(detail.tasks.typical.seconds))},
                  fmt::format("Use {}: at least two waves on {}, with at most {} a task.",
                              FormatCount(count, "partition"), FormatCount(cores, "core"),
                              FormatSize(kGoodTaskBytes / 2))};
  AdviseTaskCount(run, stage, count, finding);
  return finding;
}

}  // namespace croupier::report
