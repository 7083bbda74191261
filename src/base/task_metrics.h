// The counters that running tasks write.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

namespace croupier {

struct TaskMetrics {
  double start_seconds = 0;  // since the job began
  double seconds = 0;
  int64_t rows = 0;  // given to the task's sink
  int64_t input_bytes = 0;
  int64_t shuffle_read_bytes = 0;
  int64_t shuffle_write_bytes = 0;
  int64_t spill_bytes = 0;  // on disk
};

// The running stage's advance, for a progress bar to poll.
struct Progress {
  std::atomic<int> stage = 0;
  std::atomic<int64_t> tasks = 0;  // 0 between stages
  std::atomic<int64_t> tasks_done = 0;
  std::atomic<int64_t> rows = 0;
  std::function<void()> on_stage_end;  // lets a bar make way for results
};

}  // namespace croupier
