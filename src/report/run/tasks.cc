#include "report/run/tasks.h"

#include <algorithm>
#include <cmath>

namespace croupier::report {
namespace {

constexpr size_t kMostSampled = 1024;
// Spark's own limit on a shuffle's partitions.
constexpr int64_t kMostTasks = 1 << 24;

// REQUIRES: !tasks.empty()
template <typename Value>
Value Quantile(std::vector<Task>& tasks, Value Task::* field, double share) {
  const auto at = tasks.begin() + static_cast<int64_t>(share * static_cast<double>(tasks.size()));
  std::ranges::nth_element(tasks, at, {}, field);
  return (*at).*field;
}

}  // namespace

Task& Task::operator+=(const Task& other) {
  for (const auto field : {&Task::seconds, &Task::gc_seconds, &Task::setup_seconds, &Task::shuffle_seconds})
    this->*field += other.*field;
  for (const auto field : {&Task::rows_read, &Task::rows_written, &Task::input_bytes, &Task::output_bytes,
                           &Task::shuffle_read_bytes, &Task::shuffle_write_bytes, &Task::spill_bytes,
                           &Task::spill_memory_bytes, &Task::peak_memory}) {
    // Only a damaged log gets near the limit.
    this->*field = std::min(this->*field + other.*field, INT64_MAX / 16);
  }
  return *this;
}

void Histogram::Add(int64_t bytes) {
  ++count;
  largest = std::max(largest, bytes);
  ++(bytes > 0 ? bins[static_cast<int>(kBinsPerDoubling * std::log2(bytes))] : empty);
}

int64_t Histogram::LeastOf(int bin) { return std::llround(std::exp2(1.0 * bin / kBinsPerDoubling)); }

bool TaskTally::IsSampled(const Task& task) const {
  const uint64_t spread = static_cast<uint64_t>(task.index) * 0x9e3779b97f4a7c15U;
  return spread <= UINT64_MAX >> halvings_;
}

void TaskTally::Add(const Task& task) {
  if (task.index >= kMostTasks) return;
  if (task.index >= std::ssize(seen_)) seen_.resize(task.index + 1);
  if (seen_[task.index]) return;
  seen_[task.index] = true;

  const bool is_first = spread_.count++ == 0;
  if (is_first || task.bytes_read() > spread_.most_bytes.bytes_read()) spread_.most_bytes = task;
  if (is_first || task.rows_read > spread_.most_rows.rows_read) spread_.most_rows = task;
  if (is_first || task.seconds > spread_.slowest.seconds) spread_.slowest = task;
  spread_.shuffle_reads.Add(task.shuffle_read_bytes);
  if (IsSampled(task)) sample_.push_back(task);
  while (sample_.size() > kMostSampled) {
    ++halvings_;
    std::erase_if(sample_, [&](const Task& sampled) { return !IsSampled(sampled); });
  }
}

TaskSpread TaskTally::Finish() {
  if (sample_.empty()) return std::move(spread_);
  std::ranges::sort(sample_, {}, &Task::start);
  const size_t spans = std::min(sample_.size(), TaskSpread::kMostSpans);
  spread_.spans.reserve(spans);
  for (size_t i = 0; i < spans; ++i) {
    const Task& task = sample_[i * sample_.size() / spans];
    spread_.spans.push_back({task.index, task.start, task.seconds, task.bytes_read()});
  }
  spread_.overhead_seconds = Quantile(sample_, &Task::seconds, 0.25);

  const auto is_empty = [](const Task& task) { return task.bytes_read() == 0 && task.rows_read == 0; };
  Task total;
  for (const Task& task : sample_) total += task;
  const auto share = [](int64_t part, int64_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole + 1);
  };
  const bool rows_stand_out = share(spread_.most_rows.rows_read, total.rows_read) >
                              share(spread_.most_bytes.bytes_read(), total.bytes_read());
  const Task& heaviest = rows_stand_out ? spread_.most_rows : spread_.most_bytes;
  std::erase_if(sample_, [&](const Task& task) { return task.index == heaviest.index && !is_empty(task); });
  if (!std::ranges::all_of(sample_, is_empty)) std::erase_if(sample_, is_empty);
  if (sample_.empty()) return std::move(spread_);
  spread_.typical.seconds = Quantile(sample_, &Task::seconds, 0.5);
  for (const auto field : {&Task::rows_read, &Task::input_bytes, &Task::shuffle_read_bytes})
    spread_.typical.*field = Quantile(sample_, field, 0.5);
  return std::move(spread_);
}

}  // namespace croupier::report
