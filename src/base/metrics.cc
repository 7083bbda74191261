#include "base/metrics.h"

#include <array>
#include <utility>

namespace croupier {

const char* NameOf(DecisionKind kind) {
  constexpr std::array kNames = {"coalesce", "split_skew", "salt", "broadcast", "prune", "skip_shuffle"};
  return kNames.at(static_cast<size_t>(kind));
}

int Metrics::next_stage_id() const {
  const std::scoped_lock lock(mutex_);
  return static_cast<int>(stages_.size()) + 1;
}

void Metrics::AddStage(StageMetrics stage) {
  const std::scoped_lock lock(mutex_);
  stage.query = static_cast<int>(queries_.size()) - 1;
  stage.inputs = std::exchange(noted_.inputs, {});
  stage.operators = std::exchange(noted_.operators, {});
  stage.read = std::exchange(noted_.read, {});
  stages_.push_back(std::move(stage));
}

void Metrics::NoteQuery(std::string text) {
  const std::scoped_lock lock(mutex_);
  queries_.push_back(std::move(text));
}

void Metrics::Decide(DecisionKind kind, std::string why) {
  const int stage = next_stage_id();
  const std::scoped_lock lock(mutex_);
  decisions_.push_back({stage, kind, std::move(why)});
}

void Metrics::NoteInput(int stage) {
  const std::scoped_lock lock(mutex_);
  noted_.inputs.insert(stage);
}

void Metrics::NoteOperators(std::vector<std::string> operators) {
  const std::scoped_lock lock(mutex_);
  noted_.operators = std::move(operators);
}

void Metrics::NoteRead(FileTotals files) {
  const std::scoped_lock lock(mutex_);
  noted_.read.push_back(std::move(files));
}

void Metrics::NoteExchange(ExchangeMetrics exchange) {
  const std::scoped_lock lock(mutex_);
  if (!stages_.empty()) stages_.back().exchange = std::move(exchange);
}

void Metrics::NoteWritten(WriteMetrics files) {
  const std::scoped_lock lock(mutex_);
  if (!stages_.empty() && !stages_.back().written) stages_.back().written = std::move(files);
}

std::vector<StageMetrics> Metrics::stages() const {
  const std::scoped_lock lock(mutex_);
  return stages_;
}

std::vector<Decision> Metrics::decisions() const {
  const std::scoped_lock lock(mutex_);
  return decisions_;
}

std::vector<std::string> Metrics::queries() const {
  const std::scoped_lock lock(mutex_);
  return queries_;
}

int64_t Metrics::Total(int64_t TaskMetrics::* counter) const {
  const std::scoped_lock lock(mutex_);
  int64_t total = 0;
  for (const StageMetrics& stage : stages_) {
    for (const TaskMetrics& task : stage.tasks) total += task.*counter;
  }
  return total;
}

}  // namespace croupier
