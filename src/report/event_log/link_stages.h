// Gives the stages of a query their operators, exchanges, files and adaptive decisions.
#pragma once

#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "report/event_log/spark_plan.h"
#include "report/run/run.h"
#include "report/run/secrets.h"

namespace croupier::report {

struct StageToLink {
  Stage* stage = nullptr;
  Accumulated accumulated;
  Accumulated heaviest_task;  // its updates, if it stands out or the stage has not ended
};

// `first_plan` is asked for only if adaptation has dropped a stage from the last one.
// `values` has the amount of each accumulator of the query. REQUIRES: each stage has its detail
void LinkStages(std::span<const StageToLink> stages, SparkPlan& last_plan,
                const std::function<SparkPlan&()>& first_plan,
                const std::unordered_map<int64_t, int64_t>& values, const Secrets& secrets);

}  // namespace croupier::report
