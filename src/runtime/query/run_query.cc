#include "runtime/query/run_query.h"

#include <fmt/format.h>

#include "base/metrics.h"
#include "runtime/query/query.h"

namespace croupier {
namespace {

Result<Relation> PlanQuery(Query& query, const Plan& plan) {
  Relation rows;
  ARROW_RETURN_NOT_OK(CatchExceptions([&] { return PlanNode(query, plan, {}).Value(&rows); }));
  return rows;
}

std::vector<int> SparkHashedColumns(const Relation& rows) {
  const std::optional<Clustering>& clustering = rows.clustering;
  if (!clustering || clustering->hash != Clustering::Hash::kSpark ||
      clustering->split_ends.back() != rows.num_splits())
    return {};
  return clustering->PlacesIn(IdsOf(rows.columns)).value_or(std::vector<int>());
}

std::string DescribeStages(const Metrics& metrics, int first_stage) {
  std::string text = "== Stages ==\n";
  for (const StageMetrics& stage : metrics.stages()) {
    if (stage.id < first_stage) continue;
    TaskMetrics total;
    for (const TaskMetrics& task : stage.tasks) {
      total.shuffle_read_bytes += task.shuffle_read_bytes;
      total.shuffle_write_bytes += task.shuffle_write_bytes;
      total.spill_bytes += task.spill_bytes;
    }
    text += fmt::format("{}. {}: {} in {:.3f} s, shuffle read {}, shuffle write {}, spill {}\n", stage.id,
                        stage.name, FormatCount(std::ssize(stage.tasks), "task"), stage.seconds,
                        FormatSize(total.shuffle_read_bytes), FormatSize(total.shuffle_write_bytes),
                        FormatSize(total.spill_bytes));
  }
  return text;
}

}  // namespace

Result<QueryResult> RunQuery(Job& job, const PlanPtr& plan, const EvalContext& context) {
  const int first_stage = job.metrics().next_stage_id();
  Query query{job, context};
  ARROW_ASSIGN_OR_RAISE(Relation rows, PlanQuery(query, *plan));
  rows.MergeTasks();
  return QueryResult{rows.ToSource(), rows.fixed_splits, SparkHashedColumns(rows),
                     [&job, step = rows.step, first_stage] {
                       return "== Final Plan ==\n" + DescribeSteps(*step, true) + "\n" +
                              DescribeStages(job.metrics(), first_stage);
                     }};
}

Result<std::vector<Batch>> CollectRows(Job& job, const SourcePtr& source) {
  Attributes columns;
  for (const auto& field : source->schema()->fields()) columns.push_back({0, field->name(), field->type()});
  const Relation rows = Relation::Of(source, std::move(columns));
  std::vector<std::vector<Batch>> by_task(rows.num_splits());
  ARROW_RETURN_NOT_OK((Query{job}.Consume("result", rows, [&](int64_t task, Batch batch) {
    by_task[task].push_back(std::move(batch));
    return Status::OK();
  })));
  std::vector<Batch> batches;
  for (std::vector<Batch>& some : by_task) std::ranges::move(some, std::back_inserter(batches));
  return batches;
}

Result<std::string> ExplainQuery(Job& job, const PlanPtr& plan, const EvalContext& context) {
  Query query{job, context, true};
  ARROW_ASSIGN_OR_RAISE(const Relation rows, PlanQuery(query, *plan));
  return "== Physical Plan ==\n" + DescribeSteps(*rows.step, false);
}

Result<std::string> ExplainAnalyzeQuery(Job& job, const PlanPtr& plan, const EvalContext& context) {
  ARROW_ASSIGN_OR_RAISE(const QueryResult result, RunQuery(job, plan, context));
  const auto drop = [](int64_t, const Batch&) { return Status::OK(); };
  ARROW_RETURN_NOT_OK((Query{job}.Consume("result", Relation::Of(result.source, plan->output), drop)));
  return result.describe();
}

}  // namespace croupier
