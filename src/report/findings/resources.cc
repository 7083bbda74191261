#include "report/findings/resources.h"

#include <fmt/core.h>

namespace croupier::report {
namespace {

constexpr double kLeastIdleSeconds = 30;
// Enough to share broadcasts and even out memory between tasks, and few enough for short pauses.
constexpr int64_t kGoodExecutorCores = 4;

void AdviseExecutors(const Run& run, const Tuning& tuning, Finding& finding) {
  const int64_t cores = std::max<int64_t>(run.cores / std::max<int64_t>(run.executors, 1), 1);
  const int64_t merged = tuning.is_local ? 1
                                         : std::clamp<int64_t>(kGoodExecutorCores / cores, 1,
                                                               std::max<int64_t>(run.executors, 1));
  const int64_t heap = 2 * merged * tuning.heap();
  finding.evidence.push_back(fmt::format("It ran on {} with {} and {} of heap.",
                                         FormatCount(run.executors, "executor"), FormatCount(cores, "core"),
                                         FormatSize(tuning.heap())));
  finding.Set(tuning.heap_key(), SizeSetting(heap));
  if (merged == 1) {
    finding.remedy =
        fmt::format("Double the heap: 2 x {} = {}.", FormatSize(tuning.heap()), FormatSize(heap));
    return;
  }
  const int64_t executors = CeilDiv(run.executors, merged);
  finding.remedy = fmt::format(
      "Use fewer and larger executors, whose tasks share one heap and its fixed costs: {} with {} each, and "
      "twice the memory a "
      "core: 2 x {} x {} = {}.",
      FormatCount(executors), FormatCount(merged * cores, "core"), merged, FormatSize(tuning.heap()),
      FormatSize(heap));
  finding.Set("spark.executor.cores", std::to_string(merged * cores));
  finding.Set(tuning.dynamic_allocation ? "spark.dynamicAllocation.maxExecutors" : "spark.executor.instances",
              std::to_string(executors));
}

}  // namespace

double BusyShare(const Run& run, const Stage& stage) {
  double busy = 0;
  for (const Stage& other : run.stages) {
    const double shared = std::min(stage.end, other.end) - std::max(stage.start, other.start);
    if (shared > 0) busy += other.total.seconds * shared / other.seconds();
  }
  return Ratio(Ratio(busy, CoresOf(stage)), stage.seconds());
}

std::optional<Finding> FindIdleInStage(const Run& run, const Stage& stage) {
  const int64_t cores = CoresOf(stage);
  if (!run.is_spark || !IsWholeStage(stage) || stage.failed_tasks > 0 || stage.seconds() < kLeastIdleSeconds)
    return std::nullopt;
  const double busy = BusyShare(run, stage);
  // Executors that join while the stage runs also look idle.
  if (busy > 0.6 || stage.detail->tuning->dynamic_allocation) return std::nullopt;
  Finding finding{
      Finding::Kind::kIdleCores,
      stage.id,
      stage.seconds() * (1 - busy),
      fmt::format("The stage kept its {} only {} busy.", FormatCount(cores, "core"), Percent(busy)),
      {fmt::format("Its {} worked for {} in all, and it took {}.", FormatCount(stage.tasks, "task"),
                   FormatSeconds(stage.total.seconds), FormatSeconds(stage.seconds()))}};
  if (stage.tasks >= 3 * cores) {
    finding.remedy =
        "Tasks were ready while cores were free. Spark may be waiting for the machines that hold their data.";
    finding.Set("spark.locality.wait", "0s");
    return finding;
  }
  finding.remedy = fmt::format("The last wave of tasks leaves most cores free. Use four waves: 4 x {} = {}.",
                               FormatCount(cores, "core"), FormatCount(4 * cores, "partition"));
  AdviseTaskCount(run, stage, 4 * cores, finding);
  return finding;
}

std::optional<Finding> FindIdleBetweenStages(const Run& run) {
  if (!run.is_spark || run.stages.empty()) return std::nullopt;
  std::vector<const Stage*> stages;
  stages.reserve(run.stages.size());
  for (const Stage& stage : run.stages) stages.push_back(&stage);
  std::ranges::sort(stages, {}, &Stage::start);
  const Tuning* tuning = nullptr;
  double idle = 0;
  std::pair<double, int> longest;  // its seconds, and the stage after it
  double end = stages[0]->start;
  for (const Stage* stage : stages) {
    idle += std::max(stage->start - end, 0.0);
    longest = std::max(longest, {stage->start - end, stage->id});
    end = std::max(end, stage->end);
    if (stage->detail != nullptr) tuning = stage->detail->tuning.get();
  }
  const double share = Ratio(idle, end - stages[0]->start);
  if (longest.first < kLeastIdleSeconds || share < 0.5 || tuning == nullptr || tuning->dynamic_allocation)
    return std::nullopt;
  Finding finding{Finding::Kind::kIdleCores,
                  longest.second,
                  idle,
                  fmt::format("All {} were idle for {} of the time from the first stage to the last.",
                              FormatCount(run.cores, "core"), Percent(share)),
                  {fmt::format("The longest pause, of {}, came before stage {}.",
                               FormatSeconds(longest.first), longest.second)},
                  "The driver works alone in these pauses: look for collect(), toPandas(), loops, file "
                  "listing and waits."};
  if (tuning->is_local) return finding;
  finding.remedy += " Dynamic allocation gives executors back meanwhile.";
  finding.Set(kDynamicAllocationKey, "true");
  if (run.spark_version.first >= 3) finding.Set("spark.dynamicAllocation.shuffleTracking.enabled", "true");
  return finding;
}

std::optional<Finding> FindGcPressure(const Run& run) {
  const Stage* worst = nullptr;
  double lost = 0;
  for (const Stage& stage : run.stages) {
    lost += Ratio(stage.total.gc_seconds, std::min(CoresOf(stage), stage.tasks));
    if (stage.detail != nullptr && (worst == nullptr || stage.total.gc_seconds > worst->total.gc_seconds))
      worst = &stage;
  }
  const Task total = run.Total();
  const double share = Ratio(total.gc_seconds, total.seconds - total.setup_seconds);
  if (worst == nullptr || share < 0.15 || lost < 1) return std::nullopt;
  Finding finding{Finding::Kind::kGcPressure,
                  worst->id,
                  lost,
                  fmt::format("Tasks spent {} of their time in garbage collection.", Percent(share)),
                  {fmt::format("That is {} in all, and {} in stage {}.", FormatSeconds(total.gc_seconds),
                               FormatSeconds(worst->total.gc_seconds), worst->id)}};
  AdviseExecutors(run, *worst->detail->tuning, finding);
  return finding;
}

}  // namespace croupier::report
