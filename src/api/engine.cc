#include "api/engine.h"

#include <chrono>
#include <future>

#include "base/machine.h"
#include "base/memory_pool.h"
#include "sql/session.h"

namespace croupier {
namespace {

constexpr auto kWatchInterval = std::chrono::milliseconds(50);

// All engines of a process share one pool, which may keep the sum of their limits.
void ChangePoolLimit(int64_t bytes) {
  static std::mutex mutex;
  static int64_t total = 0;
  const std::scoped_lock lock(mutex);
  total += bytes;
  if (total > 0) LimitResidentPoolBytes(total);
}

}  // namespace

Engine::Engine(Settings settings, MemoryShares memory, bool dry_run)
    : resident_bytes_(memory.resident),
      job_(std::move(settings), memory.engine),
      session_(std::make_unique<Session>(job_, dry_run)) {
  ChangePoolLimit(resident_bytes_);
  job_.set_notice_handler([this](const std::string& text) {
    const std::scoped_lock lock(notice_mutex_);
    notices_.push_back(text);
  });
}

Engine::~Engine() {
  session_ = nullptr;
  ChangePoolLimit(-resident_bytes_);
  EnginePool()->ReleaseUnused();
}

Result<EnginePtr> Engine::Make(const JobOptions& options, bool dry_run) {
  std::vector<std::string> notices;
  ARROW_ASSIGN_OR_RAISE(const Settings settings, options.Parse(notices));
  EnginePtr engine(new Engine(settings, DivideMemory(settings, UsableMemory() / 2), dry_run));
  for (const std::string& notice : notices) engine->job_.Notice(notice);
  return engine;
}

Status Engine::Run(const std::function<Status()>& work, const Watcher& watcher) {
  if (!watcher) {
    const std::scoped_lock lock(turn_);
    return CatchExceptions(work);
  }
  std::unique_lock lock(turn_, std::defer_lock);
  while (!lock.try_lock_for(kWatchInterval)) {
    if (!watcher()) return Status::Cancelled("cancelled");
  }
  std::future<Status> outcome = std::async(std::launch::async, CatchExceptions, std::cref(work));
  while (outcome.wait_for(kWatchInterval) == std::future_status::timeout) {
    if (watcher()) continue;
    job_.Cancel();
    outcome.wait();
    job_.Resume();
  }
  return outcome.get();
}

std::vector<std::string> Engine::TakeNotices() {
  const std::scoped_lock lock(notice_mutex_);
  return std::exchange(notices_, {});
}

}  // namespace croupier
