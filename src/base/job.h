// What all tasks of one command or API call share: settings, memory, cancellation and metrics.
//
// Memory is divided once. Each running task may use task_memory() for its source, operators and sink
// together, and the rest is shared_memory(), which is reserved for data that outlives a task.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/memory_budget.h"
#include "base/settings.h"
#include "base/status.h"
#include "base/task_metrics.h"

namespace croupier {

class Host;
class Metrics;

// Called before every file operation, from any thread; a failure becomes that operation's result.
using IoHook = std::function<Status(std::string_view operation, std::string_view path)>;

// Thread-safe, except that settings may change only between stages.
class Job {
 public:
  // `engine_memory` is for the engine's own allocations; the caller has taken off what the process needs.
  // Threads are fewer than the settings ask for if memory is too small for them.
  Job(Settings settings, int64_t engine_memory, IoHook io_hook = {});
  // For one task on a thread of the host, which it borrows.
  Job(Settings settings, int64_t task_memory, int64_t shared_memory, Host& host);
  ~Job();

  const Settings& settings() const { return settings_; }
  Settings& mutable_settings() { return settings_; }

  // Null unless the job has one.
  Host* host() const { return host_; }

  int threads() const { return threads_; }
  int64_t task_memory() const { return task_memory_; }
  MemoryBudget& shared_memory() { return shared_memory_; }

  // Safe to call from a signal handler.
  void Cancel() { cancelled_ = true; }
  // Lets a session go on once the cancelled work has ended.
  void Resume() { cancelled_ = false; }
  // Fails once the job is cancelled or another task of the running stage has failed. Loops that can run
  // long without giving a batch to their sink must poll it.
  Status CheckCancelled() const;

  // Runs work(0) ... work(count - 1) on the job's threads, starting them in order. After a failure no more
  // are started and the first error is returned. Exceptions become errors. Calls must not nest.
  Status ParallelFor(int64_t count, const std::function<Status(int64_t)>& work);

  Status BeforeIo(std::string_view operation, std::string_view path) const {
    return io_hook_ ? io_hook_(operation, path) : Status::OK();
  }

  Metrics& metrics() { return *metrics_; }
  Progress& progress() { return progress_; }
  double elapsed_seconds() const;

  // Tells the user something that is not an error. Each distinct text is passed on once.
  void Notice(const std::string& text);
  void set_notice_handler(std::function<void(const std::string&)> handler) {
    on_notice_ = std::move(handler);
  }

 private:
  Settings settings_;
  const int threads_;
  const int64_t task_memory_;
  MemoryBudget shared_memory_;
  const IoHook io_hook_;
  Host* const host_ = nullptr;
  const double start_seconds_;
  std::atomic<bool> cancelled_ = false;
  std::atomic<bool> stage_failed_ = false;
  const std::unique_ptr<Metrics> metrics_;
  Progress progress_;
  std::mutex notice_mutex_;
  std::vector<std::string> notices_;
  std::function<void(const std::string&)> on_notice_;
};

// One running task. Used by one thread; it outlives the task's streams and sink.
struct TaskContext {
  Job& job;
  int64_t index = 0;  // within its stage
  // What the task may hold. A file source stays within a quarter of it and a sink within three eighths,
  // which leaves operator_memory() for the operators between them.
  int64_t memory = job.task_memory();
  TaskMetrics metrics;

  int64_t source_memory() const { return memory / 4; }
  int64_t sink_memory() const { return memory * 3 / 8; }
  int64_t operator_memory() const { return memory * 3 / 8; }
  // Streams cut their batches near this many decoded bytes.
  int64_t batch_bytes() const { return std::min(memory / 16, 8 * kMiB); }
};

}  // namespace croupier
