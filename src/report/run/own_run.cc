#include "report/run/own_run.h"

#include <map>
#include <numeric>

#include "report/run/secrets.h"

namespace croupier::report {
namespace {

constexpr size_t kMostQueryCharacters = 8000;
constexpr size_t kMostPathCharacters = 300;

Tuning TuningOf(Job& job) {
  const Settings& settings = job.settings();
  const int64_t engine_memory = job.threads() * job.task_memory() + job.shared_memory().limit();
  return {.adaptive = settings.adaptive,
          .coalesce = settings.coalesce_partitions,
          .skew_join = settings.skew_join && settings.hot_keys,
          .is_local = true,
          .partitions = settings.shuffle_partitions.value_or(0),
          .split_size = settings.max_partition_bytes,
          .driver_memory = settings.memory > 0 ? settings.memory : engine_memory};
}

void AddTasks(const std::vector<TaskMetrics>& tasks, Stage& stage) {
  TaskTally tally;
  for (const TaskMetrics& measured : tasks) {
    const Task task{.index = stage.tasks++,
                    .start = measured.start_seconds,
                    .seconds = measured.seconds,
                    .rows_written = measured.rows,
                    .input_bytes = measured.input_bytes,
                    .shuffle_read_bytes = measured.shuffle_read_bytes,
                    .shuffle_write_bytes = measured.shuffle_write_bytes,
                    .spill_bytes = measured.spill_bytes};
    stage.total += task;
    tally.Add(task);
  }
  stage.detail->tasks = tally.Finish();
}

Exchange ExchangeOf(const ExchangeMetrics& measured, int stage, const Tuning& tuning) {
  Exchange exchange{.is_broadcast = measured.is_broadcast,
                    .origin = tuning.partitions > 0 ? Exchange::Origin::kSetting : Exchange::Origin::kEngine,
                    .partitions = std::ssize(measured.partition_bytes),
                    .bytes = measured.bytes,
                    .data_bytes = measured.bytes,
                    .stage = stage,
                    .hot_keys = measured.hot_keys};
  if (!measured.keys.empty()) exchange.keys = {measured.keys};
  for (const int64_t bytes : measured.partition_bytes) exchange.sizes.Add(bytes);
  return exchange;
}

void AddFiles(const StageMetrics& measured, StageDetail& detail) {
  detail.read = measured.read;
  for (FileTotals& files : detail.read) files.table = Secrets().Hide(files.table, kMostPathCharacters);
  if (!measured.written) return;
  const std::vector<int64_t>& sizes = measured.written->file_bytes;
  detail.written = {Secrets().Hide(measured.written->table, kMostPathCharacters), std::ssize(sizes),
                    std::reduce(sizes.begin(), sizes.end()), measured.written->directories};
  for (const int64_t bytes : sizes) detail.file_sizes.Add(bytes);
}

void AddPlan(const StageMetrics& measured, const Run& run, StageDetail& detail) {
  for (const std::string& text : measured.operators) {
    Operator parsed = ParseOperator(text.substr(0, text.find_first_of(" (")), text);
    if (parsed.kind != Operator::Kind::kOther) detail.operators.push_back(std::move(parsed));
  }
  if (measured.exchange) detail.exchange = ExchangeOf(*measured.exchange, measured.id, *detail.tuning);
  for (const int input : measured.inputs) {
    const Stage* writer = run.FindStage(input);
    if (writer != nullptr && writer->detail->exchange && !writer->detail->exchange->is_broadcast)
      detail.shuffles_read.push_back(*writer->detail->exchange);
  }
}

}  // namespace

Run RunOfJob(Job& job, std::string title, bool finished) {
  Run run{.title = std::move(title),
          .engine = "Croupier " CROUPIER_VERSION,
          .end = job.elapsed_seconds(),
          .executors = 1,
          .cores = job.threads(),
          .decisions = job.metrics().decisions()};
  if (!finished) run.gaps.emplace_back("the job did not finish");
  const auto tuning = std::make_shared<const Tuning>(TuningOf(job));
  std::vector<std::shared_ptr<const Query>> queries;
  for (const std::string& text : job.metrics().queries())
    queries.push_back(
        std::make_shared<Query>(Query{std::ssize(queries) + 1, Secrets().Hide(text, kMostQueryCharacters)}));

  for (const StageMetrics& measured : job.metrics().stages()) {
    Stage stage{.id = measured.id,
                .name = measured.name,
                .state = measured.failed ? Stage::State::kFailed : Stage::State::kDone,
                .start = measured.start_seconds,
                .end = measured.start_seconds + measured.seconds,
                .planned_tasks = std::ssize(measured.tasks),
                .inputs = {measured.inputs.begin(), measured.inputs.end()},
                .detail = std::make_unique<StageDetail>()};
    StageDetail& detail = *stage.detail;
    detail.cores = run.cores;
    detail.tuning = tuning;
    detail.is_adaptive = tuning->adaptive;
    if (measured.query >= 0) detail.query = queries[measured.query];
    AddTasks(measured.tasks, stage);
    AddFiles(measured, detail);
    AddPlan(measured, run, detail);
    run.stages.push_back(std::move(stage));
  }
  for (const Decision& decision : run.decisions) {
    const Stage* stage = run.FindStage(decision.stage);
    if (stage == nullptr) continue;
    stage->detail->is_coalesced |= decision.kind == DecisionKind::kCoalesce;
    stage->detail->is_split |= decision.kind == DecisionKind::kSplitSkew;
  }
  return run;
}

}  // namespace croupier::report
