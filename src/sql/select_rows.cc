#include "sql/select_rows.h"

#include "columns/forwarding_source.h"
#include "plan/builders.h"
#include "sql/analyzer/select.h"
#include "sql/parser/parser.h"
#include "sql/session.h"

namespace croupier {
namespace {

Result<ScopedPlan> ApplyText(Analyzer& analyzer, ScopedPlan input, const std::string& text,
                             bool is_condition) {
  if (text.empty()) return input;
  const Result<ScriptPtr> script = is_condition ? ParseExpression(text) : ParseSelectList(text);
  if (!script.ok()) return UsageError(script.status().message());
  const Syntax* const node = &(*script)->root[0];
  return AnalyzeSelection(analyzer, std::move(input), is_condition ? nullptr : node,
                          is_condition ? node : nullptr);
}

}  // namespace

Result<SourcePtr> SelectRows(Job& job, const std::shared_ptr<const Table>& table, const std::string& where,
                             const std::string& select) {
  if (where.empty() && select.empty()) return table->ScanAll(job);
  Session session(job);
  Analyzer analyzer = session.NewAnalyzer();
  const PlanPtr scan = MakeScan({.table = table, .name = "input"});
  ARROW_ASSIGN_OR_RAISE(ScopedPlan rows,
                        About("--where", ApplyText(analyzer, ScopedPlan::Of(scan), where, true)));
  ARROW_ASSIGN_OR_RAISE(rows, About("--select", ApplyText(analyzer, rows, select, false)));
  ARROW_ASSIGN_OR_RAISE(const QueryResult result, session.Run(rows.plan));

  arrow::FieldVector fields = SchemaOf(rows.plan->output)->fields();
  for (size_t i = 0; i < fields.size(); ++i) {
    const int column = PositionOf(scan->output, rows.plan->output[i].id);
    if (column >= 0) fields[i] = table->schema()->field(column)->WithName(fields[i]->name());
  }
  // Footer entries describe the columns, so they hold only if those are the same.
  return std::make_shared<ForwardingSource>(
      result.source,
      arrow::schema(std::move(fields), select.empty() ? table->schema()->metadata() : nullptr));
}

}  // namespace croupier
