// A job and its SQL session inside another program: what a Python or C++ session is made of.
//
// Tables, sources and shuffles borrow the job, so whatever hands one to the user also holds the engine.
// Thread-safe: calls take turns.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "api/job_options.h"
#include "base/job.h"

namespace croupier {

class Session;

class Engine : public std::enable_shared_from_this<Engine> {
 public:
  // Its memory limit bounds the engine's own allocations, and is half of what the process may use unless
  // the options say otherwise. In a dry run no query runs and no file changes.
  static Result<std::shared_ptr<Engine>> Make(const JobOptions& options, bool dry_run = false);
  ~Engine();

  // Called about 20 times a second during long work. False cancels the work.
  using Watcher = std::function<bool()>;

  // Runs `work` once no other is running; exceptions become errors. With a watcher, the work has a thread
  // of its own and the calling one watches. `work` must not call Run.
  Status Run(const std::function<Status()>& work, const Watcher& watcher = {});

  // Use these inside Run. Only a finished shuffle or an Arrow table may be read outside it.
  Job& job() { return job_; }
  Session& session() { return *session_; }

  // What the job has had to say since the last call.
  std::vector<std::string> TakeNotices();

 private:
  Engine(Settings settings, MemoryShares memory, bool dry_run);

  const int64_t resident_bytes_;
  Job job_;
  std::unique_ptr<Session> session_;
  std::timed_mutex turn_;
  std::mutex notice_mutex_;
  std::vector<std::string> notices_;
};
using EnginePtr = std::shared_ptr<Engine>;

}  // namespace croupier
