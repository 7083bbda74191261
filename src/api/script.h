// Runs SQL statements as the `sql` command does.
#pragma once

#include <functional>
#include <string>

#include "api/operations.h"
#include "plan/logical_plan.h"

namespace croupier {

class Session;

struct ScriptListener {
  // For each write, and for each plan that is shown.
  std::function<void(const WriteOutcome&)> on_outcome;
  // For the last result, unless it is written. The rows are all there, in memory or spilled.
  std::function<Status(const SourcePtr&)> on_rows;
  bool wants_plan_as_rows = false;  // if the last result is that of EXPLAIN
};

// The whole text is parsed before any of it runs. If `write` names an output, the last result goes there.
Status RunScript(Session& session, std::string text, const WriteOptions& write,
                 const ScriptListener& listener);

// Runs a query into a table. `analyze` gives its plan, once the table is locked. With `files_by_split`,
// splits that the query chose get files of their own in each directory too.
Result<WriteOutcome> WriteQuery(Session& session, WriteRequest request, bool auto_compact,
                                const std::function<Result<PlanPtr>()>& analyze, bool files_by_split = false);

}  // namespace croupier
