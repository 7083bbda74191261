// What a job did: its stages, their tasks, and each adaptive decision with its reason.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/task_metrics.h"

namespace croupier {

struct KeyShare {
  std::string key;
  double share = 0;  // of all rows, from a sample
};

// What a stage left for later ones.
struct ExchangeMetrics {
  bool is_broadcast = false;
  std::string keys;  // "a, b"
  int64_t bytes = 0;
  std::vector<int64_t> partition_bytes;  // of the partitions that have rows
  std::vector<KeyShare> hot_keys;
};

// Files of one table.
struct FileTotals {
  std::string table;
  int64_t files = 0;
  int64_t bytes = 0;
  int64_t directories = 1;
};

struct WriteMetrics {
  std::string table;
  int64_t directories = 1;
  std::vector<int64_t> file_bytes;
};

struct StageMetrics {
  int id = 0;
  std::string name;
  double start_seconds = 0;  // since the job began
  double seconds = 0;
  bool failed = false;
  std::vector<TaskMetrics> tasks;  // the successful ones

  int query = -1;                      // its place in Metrics::queries()
  std::set<int> inputs;                // the stages whose exchanges it read
  std::vector<std::string> operators;  // as EXPLAIN shows them, the last to run first
  std::vector<FileTotals> read;
  std::optional<ExchangeMetrics> exchange;
  std::optional<WriteMetrics> written;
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
  // Ends the running stage. `stage` has its name, times and tasks, and gains what was noted about it.
  void AddStage(StageMetrics stage);

  // The stages that follow belong to this query.
  void NoteQuery(std::string text);

  // These are about the stage that is running, or else the one that runs next.
  void Decide(DecisionKind kind, std::string why);
  void NoteInput(int stage);
  void NoteOperators(std::vector<std::string> operators);
  void NoteRead(FileTotals files);

  // These are about the stage that ended last, if there is one.
  void NoteExchange(ExchangeMetrics exchange);
  void NoteWritten(WriteMetrics files);

  std::vector<StageMetrics> stages() const;
  std::vector<Decision> decisions() const;
  std::vector<std::string> queries() const;
  int64_t Total(int64_t TaskMetrics::* counter) const;

 private:
  mutable std::mutex mutex_;
  std::vector<StageMetrics> stages_;
  StageMetrics noted_;
  std::vector<Decision> decisions_;
  std::vector<std::string> queries_;
};

}  // namespace croupier
