// The task runner, and the local scheduler that runs a stage's tasks on the job's threads.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/job.h"
#include "columns/batch_stream.h"

namespace croupier {

using SinkFactory = std::function<Result<SinkPtr>(TaskContext& task)>;

// Task i reads split i of the source into a sink of its own.
struct Stage {
  std::string name;
  SourcePtr source;
  SinkFactory open_sink;
};

// Runs task `task.index` of the stage on the calling thread. Any scheduler can call it.
Status RunTask(const Stage& stage, TaskContext& task);

// Runs all tasks, started in order, and records the stage in the job's metrics.
Status RunStage(Job& job, const Stage& stage);

}  // namespace croupier
