#include "base/job.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "base/host.h"
#include "base/machine.h"
#include "base/metrics.h"

namespace croupier {
namespace {

constexpr int64_t kLeastTaskMemory = 56 * kMiB;
constexpr int64_t kMostTaskMemory = 2 * kGiB;

// Tasks get most of a small budget, since they cannot work without it. Of a large one they get a third,
// and the rest keeps shuffles off the disk.
int64_t MemoryForTasks(int64_t engine_memory, int64_t threads) {
  return std::clamp(threads * 160 * kMiB, engine_memory / 3, engine_memory * 3 / 4);
}

int ThreadsThatFit(const Settings& settings, int64_t engine_memory) {
  const int64_t wanted = settings.threads > 0 ? settings.threads : UsableCores();
  return static_cast<int>(
      std::clamp<int64_t>(MemoryForTasks(engine_memory, wanted) / kLeastTaskMemory, 1, wanted));
}

double SteadySeconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

Job::Job(Settings settings, int64_t engine_memory, IoHook io_hook)
    : settings_(std::move(settings)),
      threads_(ThreadsThatFit(settings_, engine_memory)),
      task_memory_(std::min(MemoryForTasks(engine_memory, threads_) / threads_, kMostTaskMemory)),
      shared_memory_(engine_memory - threads_ * task_memory_),
      io_hook_(std::move(io_hook)),
      start_seconds_(SteadySeconds()),
      metrics_(std::make_unique<Metrics>()) {}

Job::Job(Settings settings, int64_t task_memory, int64_t shared_memory, Host& host)
    : settings_(std::move(settings)),
      threads_(1),
      task_memory_(task_memory),
      shared_memory_(shared_memory),
      host_(&host),
      start_seconds_(SteadySeconds()),
      metrics_(std::make_unique<Metrics>()) {}

Job::~Job() = default;

Status Job::CheckCancelled() const {
  if (cancelled_ || stage_failed_) return Status::Cancelled("cancelled");
  return host_ ? host_->CheckCancelled() : Status::OK();
}

Status Job::ParallelFor(int64_t count, const std::function<Status(int64_t)>& work) {
  std::atomic<int64_t> next = 0;
  Status first_error;
  const auto worker = [&] {
    for (int64_t index = next++; index < count; index = next++) {
      Status status = CheckCancelled();
      if (status.ok()) status = CatchExceptions([&] { return work(index); });
      if (status.ok()) continue;
      if (!stage_failed_.exchange(true)) first_error = std::move(status);
      return;
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (int64_t i = 1; i < std::min<int64_t>(threads_, count); ++i) helpers.emplace_back(worker);
    worker();
  }
  stage_failed_ = false;
  return first_error;
}

double Job::elapsed_seconds() const { return SteadySeconds() - start_seconds_; }

void Job::Notice(const std::string& text) {
  const std::scoped_lock lock(notice_mutex_);
  if (std::ranges::find(notices_, text) != notices_.end()) return;
  notices_.push_back(text);
  if (on_notice_) on_notice_(text);
}

}  // namespace croupier
