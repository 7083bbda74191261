#include "cli/common_options.h"

#include <fmt/format.h>
#include <malloc.h>

#include <csignal>

#include "base/machine.h"
#include "base/memory_pool.h"
#include "cli/progress_bar.h"

namespace croupier {
namespace {

std::atomic<Job*> running_job = nullptr;

void CancelRunningJob(int) {
  if (Job* job = running_job.load()) job->Cancel();
}

void HandleSignals() {
  struct sigaction cancel{};
  cancel.sa_handler = CancelRunningJob;
  // A second signal ends the process at once; the next run clears what that leaves.
  cancel.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &cancel, nullptr);
  // A file size limit then fails a write, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
}

// Bounds the whole process, and returns the engine's part.
int64_t LimitMemory(const Settings& settings) {
  const MemoryShares memory = DivideMemory(settings, UsableMemory() / 4 * 3);
  LimitResidentPoolBytes(memory.resident);
  // Large blocks go back to the system at once, and the heap does not shrink and regrow with each batch.
  mallopt(M_MMAP_THRESHOLD, kMiB);
  mallopt(M_TRIM_THRESHOLD, 4 * kMiB);
  mallopt(M_TOP_PAD, kMiB);
  return memory.engine;
}

}  // namespace

std::vector<CommandFactory>& CommandFactories() noexcept {
  static std::vector<CommandFactory> factories;
  return factories;
}

void CommonOptions::AddTo(std::vector<Option>& options) {
  const std::string group = "Common";
  options.insert(
      options.end(),
      {{"--memory", "SIZE", "Limit for the whole process, from 256m (default: 3/4 of what it may use)",
        &memory, group},
       {"--threads", "N", "Threads (default: one per core, fewer if memory is short)", &threads, group},
       {"--temp-dir", "DIR", "Where to spill (default: the system's)", &temp_dir, group},
       {"--time-zone", "ZONE", "For timestamps as text, such as in directory names (default: UTC)",
        &time_zone, group},
       {"--conf", "KEY=VALUE", "A setting, under Spark's name; may be repeated", &settings, group},
       {"--metrics", "FILE.json", "Write the stages, the adaptive decisions and the findings",
        &reports.metrics, group},
       {"--report", "FILE.html", "Write a page that shows them, and print its summary", &reports.page, group},
       {"--dry-run", "", "Show the plan and change nothing", &dry_run, group},
       {"--quiet", "", "Print only results and errors", &quiet, group}});
}

Status RunCommand(Command& command, const CommonOptions& options) {
  std::vector<std::string> notices;
  ARROW_ASSIGN_OR_RAISE(const Settings settings, options.Parse(notices));
  ARROW_RETURN_NOT_OK(CheckReportPaths(options.reports));

  Job job(settings, LimitMemory(settings));
  ProgressBar bar(job, !options.quiet);
  Invocation invocation{job, options.dry_run, options.quiet,
                        [&](const std::string& line) {
                          if (!options.quiet) bar.Say(line);
                        },
                        options.reports};
  job.set_notice_handler([&](const std::string& text) { invocation.say("notice: " + Printable(text)); });
  for (const std::string& notice : notices) job.Notice(notice);

  running_job = &job;
  HandleSignals();
  Status status = CatchExceptions([&] { return command.Run(invocation); });
  running_job = nullptr;
  if (command.writes_own_reports()) return status;

  std::string summary;
  const bool summarizes = status.ok() && !options.reports.page.empty();
  const Status written = WriteJobReports(job, "croupier " + command.name(), status.ok(), options.reports,
                                         summarizes ? &summary : nullptr);
  if (summarizes) invocation.say(summary);
  return status.ok() ? written : status;
}

}  // namespace croupier
