#include "cli/common_options.h"

#include <fmt/format.h>
#include <malloc.h>

#include <csignal>
#include <cstring>
#include <fstream>

#include "base/machine.h"
#include "base/memory_pool.h"
#include "base/metrics.h"
#include "cli/progress_bar.h"
#include "columns/time_zone.h"

namespace croupier {
namespace {

constexpr int64_t kLeastMemory = 256 * kMiB;
// Code, libraries, stacks and the small objects that no pool sees.
constexpr int64_t kProcessBytes = 64 * kMiB;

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

Result<Settings> ReadSettings(const CommonOptions& options, std::vector<std::string>& notices) {
  Settings settings;
  for (const std::string& pair : options.settings) {
    const size_t equals = pair.find('=');
    if (equals == std::string::npos) return UsageError(fmt::format("--conf: '{}' is not KEY=VALUE", pair));
    ARROW_ASSIGN_OR_RAISE(std::string notice,
                          About("--conf", settings.Set(pair.substr(0, equals), pair.substr(equals + 1))));
    if (!notice.empty()) notices.push_back(std::move(notice));
  }
  ARROW_RETURN_NOT_OK(SetFromOption(settings, "--memory", "spark.croupier.memory", options.memory));
  ARROW_RETURN_NOT_OK(SetFromOption(settings, "--threads", "spark.croupier.threads", options.threads));
  ARROW_RETURN_NOT_OK(SetFromOption(settings, "--temp-dir", "spark.local.dir", options.temp_dir));
  ARROW_RETURN_NOT_OK(
      SetFromOption(settings, "--time-zone", "spark.sql.session.timeZone", options.time_zone));
  ARROW_RETURN_NOT_OK(About("--time-zone", TimeZone::Find(settings.time_zone)));
  if (settings.memory != 0 && settings.memory < kLeastMemory) {
    return UsageError(
        fmt::format("--memory: {} is too little; give at least 256m", FormatSize(settings.memory)));
  }
  return settings;
}

// Bounds the whole process, and returns the engine's part.
int64_t LimitMemory(const Settings& settings) {
  const int64_t limit =
      settings.memory != 0 ? settings.memory : std::max(UsableMemory() / 4 * 3, kLeastMemory / 2);
  const int64_t pool_bytes = limit - kProcessBytes;
  LimitResidentPoolBytes(pool_bytes - pool_bytes / 16);
  // Large blocks go back to the system at once, and the heap does not shrink and regrow with each batch.
  mallopt(M_MMAP_THRESHOLD, kMiB);
  mallopt(M_TRIM_THRESHOLD, 4 * kMiB);
  mallopt(M_TOP_PAD, kMiB);
  // The rest is for gaps between the pool's blocks.
  return settings.engine_memory != 0 ? settings.engine_memory : pool_bytes - pool_bytes / 8;
}

}  // namespace

std::vector<CommandFactory>& CommandFactories() noexcept {
  static std::vector<CommandFactory> factories;
  return factories;
}

Status SetFromOption(Settings& settings, const std::string& option, const std::string& key,
                     const std::string& value) {
  if (value.empty()) return Status::OK();
  const Status status = settings.Set(key, value).status();
  if (status.ok() || !status.message().starts_with(key + ": ")) return About(option, status);
  return status.WithMessage(option, status.message().substr(key.size()));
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
       {"--metrics", "FILE.json", "Write the stages and the adaptive decisions", &metrics, group},
       {"--dry-run", "", "Show the plan and change nothing", &dry_run, group},
       {"--quiet", "", "Print only results and errors", &quiet, group}});
}

Status RunCommand(Command& command, const CommonOptions& options) {
  std::vector<std::string> notices;
  ARROW_ASSIGN_OR_RAISE(const Settings settings, ReadSettings(options, notices));
  // Opened first, so that a wrong path is not found only after the work.
  std::ofstream metrics;
  const auto metrics_error = [&] {
    return Status::IOError("--metrics: cannot write ", options.metrics, ": ", std::strerror(errno));
  };
  if (!options.metrics.empty()) metrics.open(options.metrics);
  if (!metrics) return metrics_error();

  Job job(settings, LimitMemory(settings));
  ProgressBar bar(job, !options.quiet);
  Invocation invocation{job, options.dry_run, options.quiet, [&](const std::string& line) {
                          if (!options.quiet) bar.Say(line);
                        }};
  job.set_notice_handler([&](const std::string& text) { invocation.say("notice: " + Printable(text)); });
  for (const std::string& notice : notices) job.Notice(notice);

  running_job = &job;
  HandleSignals();
  Status status = CatchExceptions([&] { return command.Run(invocation); });
  running_job = nullptr;
  if (metrics.is_open() && !(metrics << job.metrics().ToJson(!status.ok()) << std::flush) && status.ok())
    return metrics_error();
  return status;
}

}  // namespace croupier
