// One run of a plan. Planning a node runs the stages below it and returns the unfinished stage that gives its
// rows, so every choice is made with the exact sizes of all that came before.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/job.h"
#include "base/metrics.h"
#include "expression/evaluator.h"
#include "plan/adaptive.h"
#include "runtime/query/demand.h"
#include "runtime/query/relation.h"

namespace croupier {

struct Query {
  Job& job;
  EvalContext context;
  // For EXPLAIN: no stage runs, estimates stand in for sizes, and no relation may be opened.
  bool dry = false;
  std::map<const Plan*, Relation> shared;

  const Settings& settings() const { return job.settings(); }
  Capacity capacity() const;

  // Records a decision about the next stage, in the job's metrics and at this step of the plan.
  void Decide(Step& step, DecisionKind kind, const std::string& why) const;

  // Runs a stage that gives each batch to `consume`, with the number of its task.
  Status Consume(std::string name, const Relation& relation,
                 const std::function<Status(int64_t, Batch)>& consume) const;
  // Runs the relation and keeps its rows, with one split for each of its tasks.
  Result<Relation> Store(std::string name, Relation relation) const;
};

// The relation has the plan's output columns, in their order.
Result<Relation> PlanNode(Query& query, const Plan& plan, const Demand& demand);

// Each kind of node. `demand` is what PlanNode has found that the node's inputs may be asked.
Result<Relation> PlanScan(Query& query, const Plan& plan, const Demand& demand);
Result<Relation> PlanJoin(Query& query, const Plan& plan, const Demand& demand);
Result<Relation> PlanAggregate(Query& query, const Plan& plan, const Demand& demand);
Result<Relation> PlanWindow(Query& query, const Plan& plan, const Demand& demand);
Result<Relation> PlanSort(Query& query, const Plan& plan, const Demand& demand);
Result<Relation> PlanLimit(Query& query, const Plan& plan);
Result<Relation> PlanRepartition(Query& query, const Plan& plan);

}  // namespace croupier
