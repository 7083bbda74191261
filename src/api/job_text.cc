#include "api/job_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/machine.h"
#include "base/metrics.h"
#include "columns/batch_stream.h"

namespace croupier {

std::string FormatProgress(const Progress& progress, double seconds) {
  constexpr int64_t kBarCells = 20;
  const int64_t tasks = progress.tasks;
  if (tasks == 0) return "";
  const int64_t done = std::min<int64_t>(progress.tasks_done, tasks);
  const int64_t filled = done * kBarCells / tasks;
  return fmt::format("stage {} [{:#<{}}{:.<{}}] {}/{} tasks, {}, {:.1f} s", progress.stage.load(), "", filled,
                     "", kBarCells - filled, done, tasks, FormatCount(progress.rows, "row"), seconds);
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
