#include "sql/statements/statements.h"

#include <fmt/format.h>

#include "base/storage_path.h"
#include "columns/engine_types.h"
#include "expression/literals.h"
#include "plan/builders.h"
#include "table/commit/work_area.h"

namespace croupier {
namespace {

Result<Answer> Explain(const Statement& statement) {
  const Syntax& syntax = statement.syntax;
  const Syntax& explained = syntax.children.back();
  const bool analyze = syntax.Has(Tag::kKeyword) && SameName(syntax[0].text, "analyze");
  Session& session = statement.session;
  if (explained.tag == Tag::kQuery) {
    ARROW_ASSIGN_OR_RAISE(const ScopedPlan query, session.NewAnalyzer(analyze).Query(explained));
    ARROW_ASSIGN_OR_RAISE(std::string text, session.Explain(query.plan, analyze && !session.dry_run()));
    return Answer{.plan = std::move(text)};
  }
  const bool writes = explained.tag != Tag::kCreateView && explained.tag != Tag::kCache &&
                      explained.tag != Tag::kDescribe && explained.tag != Tag::kExplain &&
                      explained.Has(Tag::kQuery);
  if (analyze || !writes)
    return Unsupported(explained,
                       analyze ? "EXPLAIN ANALYZE of anything but a query" : "EXPLAIN of this statement");
  // A dry run's CREATE TABLE makes the name known for the statements after it, but an explained one must not.
  const Syntax* path = explained.tag == Tag::kCreateTable ? explained.Find(Tag::kPath) : nullptr;
  const bool is_new = path != nullptr && !session.catalog().Get(*path).ok();
  ARROW_ASSIGN_OR_RAISE(Answer answer, ExecuteStatement({session, statement.script, explained, true}));
  if (is_new) session.catalog().Remove(NameIn(path->children.back()));
  return answer;
}

// Null if there is no such table and the statement says IF EXISTS.
Result<CatalogEntry*> FindTarget(const Statement& statement) {
  const Syntax& path = *statement.syntax.Find(Tag::kPath);
  ARROW_RETURN_NOT_OK(TableNameIn(path));
  const Result<CatalogEntry*> entry = statement.session.catalog().Get(path);
  return entry.ok() || !statement.syntax.Has(Tag::kIfExists) ? entry : nullptr;
}

Status Cache(const Statement& statement) {
  if (statement.syntax.Has(Tag::kQuery)) ARROW_RETURN_NOT_OK(CreateView(statement));
  ARROW_ASSIGN_OR_RAISE(CatalogEntry* const entry, FindTarget(statement));
  statement.session.catalog().Cache(entry->cache);
  return statement.session.NewAnalyzer(!statement.syntax.Has(Tag::kLazy)).Entry(*entry).status();
}

// Footers already give rows, sizes and bounds; this adds exact distinct counts, and gives the optimizer
// those in place of its estimates.
Status AnalyzeTable(const Statement& statement, CatalogEntry& entry) {
  const Syntax& syntax = statement.syntax;
  Session& session = statement.session;
  if (!entry.table) return Unsupported(syntax, "ANALYZE TABLE on a view");
  ARROW_ASSIGN_OR_RAISE(const PlanPtr scan, At(syntax, session.catalog().Scan(*entry.table, entry.name)));
  Attributes columns = syntax.Has(Tag::kAll) ? scan->output : Attributes();
  std::erase_if(columns, [](const Attribute& column) { return !CheckComparable(column.type, "").ok(); });
  for (const Syntax& name :
       syntax.Has(Tag::kNames) ? syntax.Find(Tag::kNames)->children : std::vector<Syntax>()) {
    ARROW_ASSIGN_OR_RAISE(const int column, At(name, FindColumn(*SchemaOf(scan->output), NameIn(name))));
    ARROW_RETURN_NOT_OK(
        At(name, CheckComparable(columns.emplace_back(scan->output[column]).type, "ANALYZE TABLE")));
  }
  if (session.dry_run()) return Status::OK();
  for (const Attribute& column : columns) {
    const AggregateCall count{
        {AggregateKind::kCount, true}, {column.id}, Attribute::New("distinct", arrow::int64())};
    ARROW_ASSIGN_OR_RAISE(const QueryResult result, session.Run(MakeAggregate(scan, {{}, {count}})));
    ARROW_ASSIGN_OR_RAISE(const std::vector<Batch> rows, CollectRows(session.job(), result.source));
    entry.table->distinct_values[Lower(column.name)] = *IntegerValue(*Expr::Literal(rows[0].columns[0]));
  }
  return Status::OK();
}

// Under the table's lock, and only if an overwrite would take the folder for a table.
Status DeleteFiles(Session& session, const TableDefinition& table) {
  const std::string& folder = table.inputs[0];
  ARROW_ASSIGN_OR_RAISE(const Location location, Storage::Resolve(session.job(), folder));
  ARROW_ASSIGN_OR_RAISE(auto commit, TableCommit::Begin(session.job(), {folder, WriteMode::kOverwrite}));
  ARROW_RETURN_NOT_OK(commit->Publish({}));
  commit = nullptr;
  ARROW_RETURN_NOT_OK(location.storage->RemoveFile(ChildPath(location.path, kSuccessMarker)));
  ARROW_RETURN_NOT_OK(location.storage->RemoveIfEmpty(location.path));
  return session.catalog().FilesChanged(folder);
}

Status ChangeEntry(const Statement& statement) {
  Catalog& catalog = statement.session.catalog();
  ARROW_ASSIGN_OR_RAISE(CatalogEntry* const entry, FindTarget(statement));
  if (entry == nullptr) return Status::OK();
  switch (statement.syntax.tag) {
    case Tag::kDrop:
      if (SameName(statement.syntax[0].text, "view") && !entry->temporary) {
        return ErrorAt(statement.syntax, fmt::format("'{}' is a table; use DROP TABLE", entry->name));
      }
      if (entry->table && entry->table->managed)
        ARROW_RETURN_NOT_OK(DeleteFiles(statement.session, *entry->table));
      catalog.Remove(entry->name);
      return Status::OK();
    case Tag::kAnalyze:
      return AnalyzeTable(statement, *entry);
    case Tag::kUncache:
      entry->cache->wanted = false;
      break;
    default:  // REFRESH and REPAIR: each statement lists the files anew, so only cached rows can be stale
      if (entry->table && !entry->table->opened)
        ARROW_RETURN_NOT_OK(catalog.FilesChanged(entry->table->inputs[0]));
  }
  entry->cache->rows = nullptr;
  return Status::OK();
}

std::string SettingValue(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \t\r") + 1);
  const bool quoted = text.size() > 1 && text.front() == text.back() &&
                      std::string_view("'\"`").find(text.front()) != std::string_view::npos;
  return std::string(quoted ? text.substr(1, text.size() - 2) : text);
}

// For the statements that answer nothing.
Status Perform(const Statement& statement) {
  const Syntax& syntax = statement.syntax;
  Session& session = statement.session;
  switch (syntax.tag) {
    case Tag::kCreateView:
      return CreateView(statement);
    case Tag::kCache:
      return Cache(statement);
    case Tag::kClearCache:
      session.catalog().ClearCache();
      return Status::OK();
    case Tag::kSet:
      return At(syntax, session.Set(NameIn(syntax[0]), SettingValue(syntax[1].text)));
    case Tag::kSetTimeZone:
      return At(syntax, session.Set("spark.sql.session.timeZone", StringIn(syntax[0])));
    case Tag::kReset:
      return session.Reset(syntax.children.empty() ? "" : NameIn(syntax[0]));
    default:
      return ChangeEntry(statement);
  }
}

Result<PlanPtr> RowsOf(const Statement& statement) {
  switch (statement.syntax.tag) {
    case Tag::kDescribe:
      return Describe(statement);
    case Tag::kShowTables:
      return ShowTables(statement.session.catalog());
    case Tag::kSet:
      return ShowSettings(statement);
    default:
      return statement.session.NewAnalyzer().Query(statement.syntax).Map([](const ScopedPlan& query) {
        return query.plan;
      });
  }
}

}  // namespace

Result<PlanPtr> Statement::AnalyzeQuery() const {
  Analyzer analyzer = session.NewAnalyzer(!only_explain);
  ARROW_RETURN_NOT_OK(analyzer.DefineCommonTables(syntax));
  ARROW_ASSIGN_OR_RAISE(const ScopedPlan query, analyzer.Query(*syntax.Find(Tag::kQuery)));
  return query.plan;
}

Result<Answer> ExecuteStatement(const Statement& statement) {
  switch (statement.syntax.tag) {
    case Tag::kExplain:
      return Explain(statement);
    case Tag::kCreateTable:
      return CreateTable(statement);
    case Tag::kInsert:
      return Insert(statement);
    case Tag::kInsertDirectory:
      return InsertDirectory(statement);
    default:
      break;
  }
  Answer answer;
  ARROW_RETURN_NOT_OK(Session::HasResult(statement.syntax) ? RowsOf(statement).Value(&answer.rows)
                                                           : Perform(statement));
  return answer;
}

}  // namespace croupier
