#include "runtime/auto_compact.h"
#include "sql/statements/statements.h"

namespace croupier {

Result<Answer> WriteRows(const Statement& statement, const TableDefinition& table, WriteMode mode,
                         const std::function<Result<PlanPtr>()>& analyze,
                         const std::optional<std::string>& replaced_directory) {
  Session& session = statement.session;
  Job& job = session.job();
  ARROW_ASSIGN_OR_RAISE(WriteRequest request, At(statement.syntax, table.RequestFor(job.settings(), mode)));
  Answer answer;
  if (statement.only_explain) {
    ARROW_ASSIGN_OR_RAISE(const PlanPtr rows, analyze());
    ARROW_ASSIGN_OR_RAISE(answer.plan, session.ExplainWriting(rows, request));
    return answer;
  }
  // The query may read the same table, which must be listed under the lock.
  ARROW_ASSIGN_OR_RAISE(
      auto commit,
      TableCommit::Begin(job, {request.output, mode, request.layout.partition_by, replaced_directory}));
  session.catalog().ForgetListings();
  ARROW_ASSIGN_OR_RAISE(const PlanPtr rows, analyze());
  {
    ARROW_ASSIGN_OR_RAISE(const QueryResult result, session.Run(rows));
    request.keep_splits = result.fixed_splits;
    ARROW_ASSIGN_OR_RAISE(answer.written, WriteTable(job, result.source, request, std::move(commit)));
  }
  ARROW_RETURN_NOT_OK(session.catalog().FilesChanged(request.output));
  ARROW_RETURN_NOT_OK(AutoCompact(job, request, *answer.written));
  return answer;
}

}  // namespace croupier
