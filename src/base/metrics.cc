#include "base/metrics.h"

#include <array>
#include <nlohmann/json.hpp>

namespace croupier {
namespace {

int64_t Sum(const StageMetrics& stage, int64_t TaskMetrics::* counter) {
  int64_t total = 0;
  for (const TaskMetrics& task : stage.tasks) total += task.*counter;
  return total;
}

}  // namespace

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
  stages_.push_back(std::move(stage));
}

void Metrics::Decide(DecisionKind kind, std::string why) {
  const int stage = next_stage_id();
  const std::scoped_lock lock(mutex_);
  decisions_.push_back({stage, kind, std::move(why)});
}

std::vector<StageMetrics> Metrics::stages() const {
  const std::scoped_lock lock(mutex_);
  return stages_;
}

std::vector<Decision> Metrics::decisions() const {
  const std::scoped_lock lock(mutex_);
  return decisions_;
}

int64_t Metrics::Total(int64_t TaskMetrics::* counter) const {
  const std::scoped_lock lock(mutex_);
  int64_t total = 0;
  for (const StageMetrics& stage : stages_) total += Sum(stage, counter);
  return total;
}

std::string Metrics::ToJson(bool partial) const {
  using Json = nlohmann::ordered_json;
  Json json = {{"partial", partial},
               {"stages", Json::array()},
               {"decisions", Json::array()},
               {"findings", Json::array()}};
  for (const StageMetrics& stage : stages()) {
    json["stages"].push_back({{"id", stage.id},
                              {"name", stage.name},
                              {"tasks", stage.tasks.size()},
                              {"seconds", stage.seconds},
                              {"rows", Sum(stage, &TaskMetrics::rows)},
                              {"input_bytes", Sum(stage, &TaskMetrics::input_bytes)},
                              {"shuffle_read_bytes", Sum(stage, &TaskMetrics::shuffle_read_bytes)},
                              {"shuffle_write_bytes", Sum(stage, &TaskMetrics::shuffle_write_bytes)},
                              {"spill_bytes", Sum(stage, &TaskMetrics::spill_bytes)}});
  }
  for (const Decision& decision : decisions()) {
    json["decisions"].push_back(
        {{"stage", decision.stage}, {"kind", NameOf(decision.kind)}, {"why", decision.why}});
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace croupier
