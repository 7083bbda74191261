#include "report/run/run.h"

#include <fmt/core.h>

#include <algorithm>

namespace croupier::report {

const Stage* Run::FindStage(int id) const {
  const auto found = std::ranges::lower_bound(stages, id, {}, &Stage::id);
  return found != stages.end() && found->id == id ? &*found : nullptr;
}

Task Run::Total() const {
  Task total;
  for (const Stage& stage : stages) total += stage.total;
  return total;
}

int64_t Run::CountTasks() const {
  int64_t tasks = 0;
  for (const Stage& stage : stages) tasks += stage.tasks;
  return tasks;
}

std::string FormatSeconds(double seconds) {
  if (seconds < 0.1) return fmt::format("{:.0f} ms", seconds * 1000);
  if (seconds < 120) return fmt::format("{:.{}f} s", seconds, seconds < 1 ? 2 : seconds < 10 ? 1 : 0);
  return seconds < 7200 ? fmt::format("{:.1f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace croupier::report
