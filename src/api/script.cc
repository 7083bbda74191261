#include "api/script.h"

#include <algorithm>

#include "api/job_text.h"
#include "plan/write_plan.h"
#include "runtime/exchange.h"
#include "sql/parser/parser.h"
#include "sql/session.h"

namespace croupier {
namespace {

// Leaves each row in its split. REQUIRES: the source's rows are exact.
class SplitPartitioner final : public Partitioner {
 public:
  explicit SplitPartitioner(const SplitSource& source) {
    for (int64_t split = 0, rows = 0; split < source.num_splits(); ++split)
      ends_.push_back(rows += source.size(split).rows);
  }

  uint32_t num_partitions() const override { return ends_.size(); }
  Status Assign(const Batch&, int64_t first_row, std::span<uint32_t> ids) const override {
    std::ranges::fill(ids, std::ranges::upper_bound(ends_, first_row) - ends_.begin());
    return Status::OK();
  }

 private:
  std::vector<int64_t> ends_;
};

// A query that is not the last result still runs, so that its errors are not missed.
Status Show(Session& session, const ScriptPtr& script, const Syntax& statement, bool is_result,
            const ScriptListener& listener) {
  ARROW_ASSIGN_OR_RAISE(Answer answer, session.Execute(script, statement));
  if (answer.written)
    listener.on_outcome({.files = *answer.written, .summary = Summarize(session.job(), *answer.written)});
  if (session.dry_run() && statement.tag == Tag::kQuery)
    ARROW_ASSIGN_OR_RAISE(answer.plan, session.Explain(std::exchange(answer.rows, nullptr)));
  if (!answer.plan.empty() && is_result && listener.wants_plan_as_rows && !session.dry_run()) {
    answer.rows = PlanAsRows(answer.plan);
  } else if (!answer.plan.empty() && (is_result || session.dry_run())) {
    listener.on_outcome({.plan = answer.plan + (answer.plan.ends_with('\n') ? "" : "\n")});
  }
  if (!answer.rows) return Status::OK();
  ARROW_ASSIGN_OR_RAISE(const SourcePtr rows, session.Collect(answer.rows, "result"));
  return is_result ? listener.on_rows(rows) : Status::OK();
}

Result<WriteOutcome> Write(Session& session, const ScriptPtr& script, const Syntax& statement,
                           const WriteOptions& write) {
  // Parsed only now, because a SET may have changed the codec or the overwrite mode.
  ARROW_ASSIGN_OR_RAISE(WriteRequest request, write.Parse(session.job().mutable_settings()));
  return WriteQuery(session, std::move(request), write.auto_compact, [&]() -> Result<PlanPtr> {
    ARROW_ASSIGN_OR_RAISE(const Answer answer, session.Execute(script, statement));
    return answer.rows ? answer.rows : PlanAsRows(answer.plan);
  });
}

}  // namespace

Status RunScript(Session& session, std::string text, const WriteOptions& write,
                 const ScriptListener& listener) {
  ARROW_ASSIGN_OR_RAISE(const ScriptPtr script, ParseStatements(std::move(text)));
  const Syntax* last_result = nullptr;
  for (const Syntax& statement : script->root.children) {
    if (Session::HasResult(statement)) last_result = &statement;
  }
  if (script->root.children.empty()) return UsageError("there is no statement to run");
  if (last_result == nullptr && !write.output.empty())
    return UsageError("-o needs a query whose rows it can write");
  for (const Syntax& statement : script->root.children) {
    const bool is_result = &statement == last_result;
    if (is_result && !write.output.empty()) {
      ARROW_ASSIGN_OR_RAISE(const WriteOutcome outcome, Write(session, script, statement, write));
      listener.on_outcome(outcome);
    } else {
      ARROW_RETURN_NOT_OK(Show(session, script, statement, is_result, listener));
    }
  }
  return Status::OK();
}

Result<WriteOutcome> WriteQuery(Session& session, WriteRequest request, bool auto_compact,
                                const std::function<Result<PlanPtr>()>& analyze, bool files_by_split) {
  Job& job = session.job();
  std::unique_ptr<TableCommit> commit;
  if (!session.dry_run()) ARROW_ASSIGN_OR_RAISE(commit, BeginWrite(job, request));
  ARROW_ASSIGN_OR_RAISE(const PlanPtr rows, analyze());
  ARROW_RETURN_NOT_OK(CheckUniqueNames(rows->output));
  WriteOutcome outcome;
  if (session.dry_run()) {
    ARROW_ASSIGN_OR_RAISE(outcome.plan, session.ExplainWriting(rows, request));
    return outcome;
  }
  // A wrong column name should not wait for the query to run.
  ARROW_RETURN_NOT_OK(WritePlan::Make(SchemaOf(rows->output), request.layout));
  ARROW_ASSIGN_OR_RAISE(QueryResult result, session.Run(rows));
  request.keep_splits = result.fixed_splits;
  Layout& layout = request.layout;
  if (files_by_split && result.fixed_splits && !layout.partition_by.empty() && layout.bucket_by.empty() &&
      layout.by.empty() && layout.range_by.empty() && !layout.partitions && !layout.partitioner) {
    if (!result.source->has_exact_rows())
      ARROW_ASSIGN_OR_RAISE(result.source, Materialize(job, "keep rows for writing", result.source));
    layout.partitioner = std::make_shared<SplitPartitioner>(*result.source);
  }
  ARROW_ASSIGN_OR_RAISE(outcome, WriteSource(job, result.source, request, auto_compact, std::move(commit)));
  ARROW_RETURN_NOT_OK(session.catalog().FilesChanged(request.output));
  return outcome;
}

}  // namespace croupier
