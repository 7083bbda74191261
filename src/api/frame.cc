// Where a frame's rows come from, and the actions that run it.
#include "api/frame.h"

#include "api/script.h"
#include "columns/forwarding_source.h"
#include "columns/spark_text.h"
#include "plan/builders.h"
#include "plan/ready_rows.h"
#include "runtime/query/kept_rows.h"
#include "sql/analyzer/derivation.h"
#include "sql/analyzer/from_clause.h"
#include "sql/parser/parser.h"
#include "sql/session.h"

namespace croupier {
namespace {

std::string MarkedName(const ScopeColumn& column) {
  return QuoteIdentifier(column.lineage->mark.ToQualifier()) + "." + QuoteIdentifier(column.attribute.name);
}

std::vector<ScopeColumn> VisibleColumns(const Derivation& derivation) {
  std::vector<ScopeColumn> columns = derivation.shape.columns;
  std::erase_if(columns, [](const ScopeColumn& column) { return column.needs_qualifier; });
  return columns;
}

// As in Spark, the columns of `SELECT * FROM t` can still be named as t.a.
std::string QualifierOf(const Syntax& query) {
  const Syntax* from = query[0].Find(Tag::kFrom);
  if (from == nullptr || from->children.size() != 1 || (*from)[0].tag != Tag::kTable) return "";
  const Syntax& table = (*from)[0];
  return NameIn(table.Has(Tag::kAlias) ? (*table.Find(Tag::kAlias))[0] : table[0].children.back());
}

}  // namespace

Result<Frame> Frame::Derive(const EnginePtr& engine, const std::vector<Frame>& inputs, Step step) {
  std::vector<DerivationPtr> derivations;
  for (const Frame& input : inputs) {
    if (input.engine_ != engine) return Status::Invalid("the two DataFrames belong to different sessions");
    derivations.push_back(input.derivation_);
  }
  Analyzer analyzer = engine->session().NewAnalyzer(false);
  const Result<DerivationPtr> made = Derivation::Make(analyzer, std::move(derivations), std::move(step));
  if (!made.ok()) return inputs.empty() ? made.status() : WithoutPosition(made.status());
  Frame frame;
  frame.engine_ = engine;
  frame.derivation_ = *made;
  return frame;
}

Result<Frame> Frame::Read(const EnginePtr& engine, const TableInput& input) {
  return Scan(engine, input, nullptr);
}

Result<Frame> Frame::Scan(const EnginePtr& engine, const TableInput& input,
                          std::shared_ptr<const Table> opened) {
  const auto listing = std::make_shared<std::shared_ptr<const Table>>(std::move(opened));
  return Derive(engine, {}, [input, listing](Analyzer& analyzer, const auto&) -> Result<DerivedPlan> {
    if (*listing == nullptr) ARROW_ASSIGN_OR_RAISE(*listing, input.Open(analyzer.job()));
    analyzer.dependencies().AddListing(listing);
    for (const std::string& path : input.paths)
      ARROW_RETURN_NOT_OK(analyzer.dependencies().AddFiles(analyzer.job(), path));
    const std::string name = input.paths.empty() ? "Arrow data" : input.paths[0];
    return DerivedPlan{ScopedPlan::Of(MakeScan({.table = *listing, .name = name}))};
  });
}

Result<Frame> Frame::Of(const EnginePtr& engine, SourcePtr rows) {
  return Derive(engine, {}, [rows = std::move(rows)](Analyzer&, const auto&) {
    return DerivedPlan{ScopedPlan::Of(MakeSource(rows, "rows"))};
  });
}

Result<Frame> Frame::Sql(const EnginePtr& engine, std::string text) {
  Session& session = engine->session();
  ARROW_ASSIGN_OR_RAISE(const ScriptPtr script, ParseStatements(std::move(text)));
  const std::vector<Syntax>& statements = script->root.children;
  if (statements.empty()) return UsageError("there is no statement to run");
  const bool ends_with_query = statements.back().tag == Tag::kQuery;
  Answer answer;
  for (const Syntax& statement : std::span(statements).first(statements.size() - (ends_with_query ? 1 : 0)))
    ARROW_ASSIGN_OR_RAISE(answer, session.Execute(script, statement));
  if (!ends_with_query) {
    if (!answer.plan.empty()) answer.rows = PlanAsRows(answer.plan);
    if (!answer.rows) return Of(engine, SourceOfLiterals(SchemaOf({}), {}));
    ARROW_ASSIGN_OR_RAISE(SourcePtr rows, session.Collect(answer.rows, "result"));
    return Of(engine, std::move(rows));
  }
  session.BeginStatement();
  const auto tables = std::make_shared<CatalogEntries>();
  return Derive(engine, {}, [script, tables](Analyzer& analyzer, const auto&) -> Result<DerivedPlan> {
    const Syntax& query = script->root.children.back();
    CatalogEntries* const outer_tables = std::exchange(analyzer.pinned_tables, tables.get());
    ARROW_ASSIGN_OR_RAISE(const ScopedPlan rows, analyzer.Query(query));
    analyzer.pinned_tables = outer_tables;
    return DerivedPlan{ScopedPlan::Of(rows.plan, QualifierOf(query), rows.hint)};
  });
}

SchemaPtr Frame::schema() const { return SchemaOf(Flattened(derivation_->shape).plan->output); }

Frame::Texts Frame::References() const {
  Texts references;
  for (const ScopeColumn& column : VisibleColumns(*derivation_)) references.push_back(MarkedName(column));
  return references;
}

Result<std::string> Frame::Reference(const Texts& path) const {
  const Scope scope{derivation_->shape.columns};
  ARROW_ASSIGN_OR_RAISE(const ExprPtr value, scope.Find(path));
  if (!value) return scope.NotFound(path);
  const ScopeColumn& column = *std::ranges::find(scope.columns, ReferencedColumns(value).front(),
                                                 [](const ScopeColumn& each) { return each.attribute.id; });
  const bool is_qualified =
      path.size() > 1 && SameName(path[0], column.qualifier) && SameName(path[1], column.attribute.name);
  std::string text = MarkedName(column);
  for (const std::string& field : std::span(path).subspan(is_qualified ? 2 : 1))
    text += "." + QuoteIdentifier(field);
  return text;
}

void Frame::SetCached(bool cached) const {
  if (cached) {
    engine_->session().catalog().Cache(derivation_->cache);
  } else {
    *derivation_->cache = {};
  }
}

bool Frame::is_cached() const { return derivation_->cache->wanted; }

Result<PlanPtr> Frame::Analyze(bool may_run) const {
  Session& session = engine_->session();
  session.BeginStatement();
  Analyzer analyzer = session.NewAnalyzer(may_run);
  const Result<ScopedPlan> rows = AnalyzeDerivation(analyzer, *derivation_);
  if (!rows.ok()) return WithoutPosition(rows.status());
  return rows->plan;
}

Result<QueryResult> Frame::Run() const {
  ARROW_ASSIGN_OR_RAISE(const PlanPtr plan, Analyze(true));
  return Run(plan);
}

Result<QueryResult> Frame::Run(const PlanPtr& plan) const {
  ARROW_ASSIGN_OR_RAISE(QueryResult result, engine_->session().Run(plan));
  // A column's spelling must not depend on whether the plan happened to pass it on untouched.
  result.source = std::make_shared<ForwardingSource>(result.source, schema());
  return result;
}

Result<SourcePtr> Frame::Keep() const {
  ARROW_ASSIGN_OR_RAISE(const PlanPtr plan, Analyze(true));
  if (const auto* leaf = plan->As<SourceNode>(); leaf != nullptr && AreKeptRows(*leaf->source))
    return std::make_shared<ForwardingSource>(leaf->source, schema());
  ARROW_ASSIGN_OR_RAISE(const QueryResult result, Run(plan));
  return KeepRows(engine_->job(), "result", result);
}

Result<std::string> Frame::Explain(bool analyze) const {
  ARROW_ASSIGN_OR_RAISE(const PlanPtr plan, Analyze(analyze));
  return engine_->session().Explain(plan, analyze);
}

Result<WriteOutcome> Frame::Write(const WriteOptions& options) const {
  const SettingsKeeper keeper(engine_->job());
  ARROW_ASSIGN_OR_RAISE(const WriteRequest request, options.Parse(engine_->job().mutable_settings()));
  return Write(request, options.auto_compact);
}

Result<WriteOutcome> Frame::Write(const WriteRequest& request, bool auto_compact) const {
  return WriteQuery(engine_->session(), request, auto_compact, [&] { return Analyze(true); }, true);
}

Status Frame::CreateView(const std::string& name, bool replace) const {
  Catalog& catalog = engine_->session().catalog();
  if (const CatalogEntry* existing = catalog.Find(name); existing && !(replace && existing->temporary))
    return Status::Invalid("the ", existing->temporary ? "view" : "table", " '", name,
                           "' already exists; drop it first");
  catalog.Put({.name = name, .view = ViewDefinition{.derivation = derivation_}, .cache = derivation_->cache});
  return Status::OK();
}

}  // namespace croupier
