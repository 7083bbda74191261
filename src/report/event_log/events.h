// What matters of each Spark listener event. Times are seconds since the epoch, and 0 where missing.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "report/event_log/spark_plan.h"
#include "report/run/tasks.h"

namespace croupier::report {

// These views last until the parser is next used.
using Properties = std::vector<std::pair<std::string_view, std::string_view>>;

struct LogStart {
  std::string_view version;
};

struct Environment {
  Properties spark;
  Properties others;
};

struct ApplicationStart {
  std::string_view name;
  double time = 0;
};

struct ApplicationEnd {
  double time = 0;
};

struct ExecutorChange {
  std::string_view id;
  int64_t cores = 0;  // 0 when it is removed
};

struct StageInfo {
  int id = 0;
  int attempt = 0;
  std::string_view name;
  int64_t tasks = 0;
  // A stage that is skipped has a new id, but the same last RDD as the stage that did its work.
  int64_t last_rdd = -1;
  std::vector<int> parents;
  double start = 0;
  double end = 0;
  bool failed = false;
  Accumulated accumulated;
};

struct JobStart {
  int64_t id = 0;
  std::vector<StageInfo> stages;
  Properties properties;
};

struct JobEnd {
  int64_t id = 0;
};

struct StageStart : StageInfo {};
struct StageEnd : StageInfo {};

struct TaskEnd {
  int stage = 0;
  int attempt = 0;
  bool succeeded = false;
  bool has_metrics = false;
  Task task;
};

// The line of this event and of the next has a plan.
struct QueryStart {
  int64_t id = 0;
  std::string_view description;
  Properties properties;
};

struct NewPlan {
  int64_t id = 0;
};

struct DriverUpdates {
  int64_t query = 0;
  Accumulated accumulated;
};

struct QueryEnd {
  int64_t id = 0;
};

struct OtherEvent {};

using Event = std::variant<OtherEvent, LogStart, Environment, ApplicationStart, ApplicationEnd,
                           ExecutorChange, JobStart, JobEnd, StageStart, StageEnd, TaskEnd, QueryStart,
                           NewPlan, DriverUpdates, QueryEnd>;

}  // namespace croupier::report
