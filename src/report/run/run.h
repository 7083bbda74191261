// One model of a run, whether it is ours or comes from a Spark event log. Findings and pages see only this.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/metrics.h"
#include "report/run/operator_text.h"
#include "report/run/tasks.h"
#include "report/run/tuning.h"

namespace croupier::report {

struct Exchange {
  // What chose the number of partitions.
  enum class Origin { kSetting, kRepartitionByKeys, kRepartitionByNumber, kSinglePartition, kEngine };

  bool is_broadcast = false;
  Origin origin = Origin::kSetting;
  Keys keys;
  bool is_hashed = false;
  int64_t partitions = 0;
  int64_t bytes = 0;       // as stored
  int64_t data_bytes = 0;  // as rows in memory
  // What the reading stage's heaviest task took, if it stands out.
  int64_t hot_rows = 0;
  int64_t hot_bytes = 0;
  int stage = -1;     // that wrote it
  FileTotals source;  // the files, if the rows come from them with only filters and projections

  // Spark logs neither of these.
  Histogram sizes;
  std::vector<KeyShare> hot_keys;
};

struct JoinSide {
  Keys keys;
  std::optional<Exchange> exchange;  // if only a sort lies between it and the join
};

struct ShuffledJoin {
  std::string name;
  std::string type;  // "Inner", "LeftOuter"
  std::array<JoinSide, 2> sides;
  bool partitioning_is_reused = false;  // by an operator after it
};

struct Query {
  int64_t id = 0;
  std::string text;
};

struct StageDetail {
  TaskSpread tasks;
  int64_t cores = 0;  // how many tasks could have run at once; 0 if unknown
  std::shared_ptr<const Tuning> tuning;
  std::shared_ptr<const Query> query;  // null outside SQL

  bool is_adaptive = false;
  bool is_coalesced = false;
  bool is_split = false;
  std::vector<Operator> operators;  // the last to run first
  std::vector<ShuffledJoin> joins;
  std::vector<Exchange> shuffles_read;
  std::optional<Exchange> exchange;  // that it wrote
  std::vector<FileTotals> read;
  std::optional<FileTotals> written;
  std::vector<Decision> decisions;  // until the run is complete and takes them
  Histogram file_sizes;             // empty if only their total is known

  // The one of this kind that runs first, or null.
  const Operator* Find(Operator::Kind kind) const {
    const Operator* found = nullptr;
    for (const Operator& candidate : operators) found = candidate.kind == kind ? &candidate : found;
    return found;
  }
};

// One attempt.
struct Stage {
  enum class State { kUnfinished, kDone, kFailed };

  int id = 0;
  int attempt = 0;
  std::string name;
  State state = State::kUnfinished;
  double start = 0;
  double end = 0;
  int64_t planned_tasks = 0;
  int64_t tasks = 0;  // the successful ones
  int64_t failed_tasks = 0;
  Task total;               // of the successful tasks
  std::vector<int> inputs;  // stage ids
  // Null for the shortest stages of a very long run, which keep only their totals.
  std::unique_ptr<StageDetail> detail;

  double seconds() const { return end - start; }
};

struct Run {
  std::string title;
  std::string engine;  // "Spark 4.1.2"
  bool is_spark = false;
  std::pair<int, int> spark_version = {4, 0};
  double start = 0;
  double end = 0;
  // At their most.
  int64_t executors = 0;
  int64_t cores = 0;
  std::vector<std::string> gaps;  // why the run is partial; empty if it is whole
  std::vector<Stage> stages;      // by id, then attempt
  std::vector<Decision> decisions;

  // Its first attempt, or null.
  const Stage* FindStage(int id) const;
  Task Total() const;
  int64_t CountTasks() const;
};

// "0.25 s", "12 s", "3.5 min", "1.2 h"
std::string FormatSeconds(double seconds);

}  // namespace croupier::report
