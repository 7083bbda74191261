// What a job did: its stages, their tasks, and each adaptive decision with its reason.
#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "base/task_metrics.h"

namespace croupier {

struct StageMetrics {
  int id = 0;
  std::string name;
  double seconds = 0;
  std::vector<TaskMetrics> tasks;  // the successful ones
};

enum class DecisionKind { kCoalesce, kSplitSkew, kSalt, kBroadcast, kPrune, kSkipShuffle };

struct Decision {
  int stage = 0;
  DecisionKind kind = DecisionKind::kCoalesce;
  std::string why;
};

const char* NameOf(DecisionKind kind);

// Thread-safe.
class Metrics {
 public:
  // Stages are numbered from 1 in the order they run.
  int next_stage_id() const;
  void AddStage(StageMetrics stage);
  // Records a decision about the stage that is running, or else the one that runs next.
  void Decide(DecisionKind kind, std::string why);

  std::vector<StageMetrics> stages() const;
  std::vector<Decision> decisions() const;
  int64_t Total(int64_t TaskMetrics::* counter) const;

  // The shape that --metrics writes. `partial` says that the job did not finish.
  std::string ToJson(bool partial) const;

 private:
  mutable std::mutex mutex_;
  std::vector<StageMetrics> stages_;
  std::vector<Decision> decisions_;
};

}  // namespace croupier
