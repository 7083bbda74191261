#include "runtime/scheduler.h"

#include "base/metrics.h"

namespace croupier {

Status RunTask(const Stage& stage, TaskContext& task) {
  Job& job = task.job;
  task.metrics.start_seconds = job.elapsed_seconds();
  ARROW_RETURN_NOT_OK(CatchExceptions([&]() -> Status {
    ARROW_ASSIGN_OR_RAISE(const SinkPtr sink, stage.open_sink(task));
    ARROW_ASSIGN_OR_RAISE(StreamPtr rows, stage.source->Open(task.index, task));
    ARROW_RETURN_NOT_OK(ForEachBatch(*rows, [&](Batch batch) {
      ARROW_RETURN_NOT_OK(job.CheckCancelled());
      task.metrics.rows += batch.num_rows;
      job.progress().rows += batch.num_rows;
      return sink->Add(std::move(batch));
    }));
    rows = nullptr;
    return sink->Finish();
  }));
  task.metrics.seconds = job.elapsed_seconds() - task.metrics.start_seconds;
  return Status::OK();
}

Status RunStage(Job& job, const Stage& stage) {
  const int64_t count = stage.source->num_splits();
  StageMetrics record{.id = job.metrics().next_stage_id(), .name = stage.name};
  Progress& progress = job.progress();
  progress.tasks_done = 0;
  progress.rows = 0;
  progress.tasks = count;
  progress.stage = record.id;

  std::vector<std::optional<TaskMetrics>> finished(count);
  record.start_seconds = job.elapsed_seconds();
  Status status = job.ParallelFor(count, [&](int64_t index) {
    TaskContext task{job, index};
    ARROW_RETURN_NOT_OK(RunTask(stage, task));
    finished[index] = task.metrics;
    ++progress.tasks_done;
    return Status::OK();
  });
  progress.tasks = 0;
  if (progress.on_stage_end) progress.on_stage_end();
  record.seconds = job.elapsed_seconds() - record.start_seconds;
  record.failed = !status.ok();
  for (const std::optional<TaskMetrics>& task : finished) {
    if (task) record.tasks.push_back(*task);
  }
  job.metrics().AddStage(std::move(record));
  return status;
}

}  // namespace croupier
