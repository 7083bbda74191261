// A stage's tasks, summarized in bounded space however many there are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

namespace croupier::report {

// Also the sum, or the median, of several.
struct Task {
  int64_t index = 0;  // within its stage
  double start = 0;   // seconds, on the run's clock
  double seconds = 0;
  double gc_seconds = 0;
  double setup_seconds = 0;    // before it read anything
  double shuffle_seconds = 0;  // writing blocks, or waiting for them
  int64_t rows_read = 0;       // 0 if unknown
  int64_t rows_written = 0;
  int64_t input_bytes = 0;
  int64_t output_bytes = 0;
  int64_t shuffle_read_bytes = 0;
  int64_t shuffle_write_bytes = 0;
  int64_t spill_bytes = 0;         // on disk
  int64_t spill_memory_bytes = 0;  // the same rows before they were spilled
  int64_t peak_memory = 0;

  int64_t bytes_read() const { return input_bytes + shuffle_read_bytes; }
  Task& operator+=(const Task& other);
};

// Counts sizes on a logarithmic scale.
struct Histogram {
  static constexpr int kBinsPerDoubling = 2;

  std::map<int, int64_t> bins;
  int64_t count = 0;  // with the empty ones, which are in no bin
  int64_t empty = 0;
  int64_t largest = 0;

  void Add(int64_t bytes);
  static int64_t LeastOf(int bin);
};

struct TaskSpan {
  int64_t index = 0;
  double start = 0;
  double seconds = 0;
  int64_t bytes_read = 0;
};

struct TaskSpread {
  static constexpr size_t kMostSpans = 200;

  int64_t count = 0;
  Task most_bytes;
  Task most_rows;
  Task slowest;
  // The median seconds, rows and bytes read of the tasks that read anything, without the one that read most.
  Task typical;
  double overhead_seconds = 0;  // what even the quick tasks take
  Histogram shuffle_reads;
  std::vector<TaskSpan> spans;  // in order of start: all tasks, or a sample of kMostSpans
};

// Medians are exact up to 1,024 tasks, and come from a sample beyond that.
class TaskTally {
 public:
  // Passes over a task whose index it has seen, so that each partition is judged by one attempt.
  void Add(const Task& task);
  const TaskSpread& so_far() const { return spread_; }
  TaskSpread Finish();

 private:
  bool IsSampled(const Task& task) const;

  TaskSpread spread_;
  std::vector<bool> seen_;
  std::vector<Task> sample_;
  int halvings_ = 0;
};

}  // namespace croupier::report
