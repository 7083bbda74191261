#include "sql/analyzer/analyzer.h"

#include <fmt/format.h>

#include <algorithm>

#include "columns/sort_key.h"
#include "columns/spark_text.h"
#include "expression/literals.h"
#include "plan/builders.h"
#include "sql/analyzer/binder.h"
#include "sql/analyzer/derivation.h"
#include "sql/analyzer/from_clause.h"
#include "sql/analyzer/select.h"
#include "sql/analyzer/set_operations.h"

namespace croupier {

Result<ScopedPlan> Renamed(const ScopedPlan& relation, const std::vector<std::string>& names) {
  if (names.empty()) return relation;
  Attributes output = relation.plan->output;
  if (names.size() != output.size()) {
    return Status::Invalid("the column list has ", FormatCount(names.size(), "name"), " for ",
                           FormatCount(output.size(), "column"));
  }
  for (size_t i = 0; i < names.size(); ++i) output[i].name = names[i];
  return ScopedPlan::Of(SelectColumns(relation.plan, output), "", relation.hint);
}

Status CheckUniqueNames(const Attributes& columns) {
  std::set<std::string> names;
  for (const Attribute& column : columns) {
    if (names.insert(Lower(column.name)).second) continue;
    return Status::Invalid("there are two columns named ", QuoteIdentifier(column.name),
                           "; give one an alias");
  }
  return Status::OK();
}

Status CheckDepth(const Plan& plan, const Syntax& node) {
  if (plan.depth <= kMaxPlanDepth) return Status::OK();
  return ErrorAt(node, fmt::format("the query stacks more than {} operators; split it up", kMaxPlanDepth));
}

Status CheckComparable(const TypePtr& type, std::string_view clause) {
  const SortKey key;
  if (CheckOrderable(*SchemaOf({{0, "key", type}}), {&key, 1}).ok()) return Status::OK();
  return Status::TypeError(clause, " cannot compare values of type ", SparkTypeName(*type));
}

ScopedPlan Analyzer::NamedPlan::Use() {
  return ScopedPlan::Of(MakeShared(relation.plan, name, !std::exchange(used, true)), name, relation.hint);
}

Status Analyzer::Descend(const Syntax& node, const std::function<Status()>& level) {
  constexpr int kMostLevels = 600;
  if (depth_ == kMostLevels) return ErrorAt(node, "views, subqueries and expressions nest too deeply");
  ++depth_;
  const Status status = level();
  --depth_;
  return At(node, status);
}

Result<ScopedPlan> Analyzer::Query(const Syntax& query, const Scope* outer) {
  const size_t known_tables = common_tables_.size();
  ScopedPlan result;
  ARROW_RETURN_NOT_OK(Descend(query, [&]() -> Status {
    ARROW_RETURN_NOT_OK(DefineCommonTables(query));
    const size_t body_index = query.Has(Tag::kWith) ? 1 : 0;
    const Syntax& body = query[body_index];
    if (body.tag == Tag::kSelect) return AnalyzeSelect(*this, body, &query, outer).Value(&result);
    ARROW_ASSIGN_OR_RAISE(result, QueryBody(body, outer));
    if (query.children.size() == body_index + 1) return Status::OK();
    return AnalyzeOrdering(*this, result, query, outer).Value(&result);
  }));
  common_tables_.resize(known_tables);
  ARROW_RETURN_NOT_OK(CheckDepth(*result.plan, query));
  return result;
}

Result<ScopedPlan> Analyzer::QueryBody(const Syntax& body, const Scope* outer) {
  if (body.tag == Tag::kSelect) return AnalyzeSelect(*this, body, nullptr, outer);
  if (body.tag == Tag::kSetChain) return SetOperations(body, outer);
  if (body.tag == Tag::kQuery) return Query(body, outer);
  return FromClause(*this, outer).Table(body);
}

Result<ScopedPlan> Analyzer::SetOperations(const Syntax& chain, const Scope* outer) {
  std::vector<PlanPtr> operands;
  for (size_t i = 0; i < chain.children.size(); i += 2) {
    ARROW_ASSIGN_OR_RAISE(const ScopedPlan operand, QueryBody(chain[i], outer));
    operands.push_back(operand.plan);
  }
  ARROW_ASSIGN_OR_RAISE(PlanPtr plan, ApplySetOperators(chain, operands));
  return ScopedPlan::Of(std::move(plan));
}

Status Analyzer::DefineCommonTables(const Syntax& node) {
  const Syntax* with = node.Find(Tag::kWith);
  if (with == nullptr) return Status::OK();
  std::set<std::string> names;
  for (const Syntax& table : with->children) {
    const std::string name = NameIn(table[0]);
    if (!names.insert(Lower(name)).second)
      return ErrorAt(table, fmt::format("WITH defines '{}' twice", name));
    ARROW_ASSIGN_OR_RAISE(ScopedPlan relation, Query(table.children.back()));
    if (const Syntax* columns = table.Find(Tag::kNames)) {
      ARROW_ASSIGN_OR_RAISE(relation, At(*columns, Renamed(relation, NamesIn(*columns))));
    }
    common_tables_.push_back({name, std::move(relation)});
  }
  return Status::OK();
}

Result<ScopedPlan> Analyzer::NamedTable(const Syntax& path) {
  const std::vector<std::string> parts = NamesIn(path);
  if (parts.size() == 2 && ParseFormat(Lower(parts[0])).ok()) {
    return At(path, Scan({.inputs = {parts[1]}, .read = {.format = Lower(parts[0])}}, parts[1]));
  }
  for (auto table = common_tables_.rbegin(); parts.size() == 1 && table != common_tables_.rend(); ++table) {
    if (SameName(table->name, parts[0])) return table->Use();
  }
  ARROW_ASSIGN_OR_RAISE(const std::string name, TableNameIn(path).Map(Lower));
  if (pinned_tables && pinned_tables->contains(name)) return At(path, Entry(*pinned_tables->at(name)));
  ARROW_ASSIGN_OR_RAISE(CatalogEntry* const entry, catalog_.Get(path));
  if (pinned_tables) pinned_tables->emplace(name, catalog_.entries().at(name));
  return At(path, Entry(*entry));
}

Result<ScopedPlan> Analyzer::Scan(const TableDefinition& table, const std::string& name) {
  for (const std::string& input : table.inputs) ARROW_RETURN_NOT_OK(dependencies_.AddFiles(job_, input));
  ARROW_ASSIGN_OR_RAISE(PlanPtr scan, catalog_.Scan(table, name));
  return ScopedPlan::Of(std::move(scan), name);
}

Result<ScopedPlan> Analyzer::Entry(const CatalogEntry& entry) {
  dependencies_.AddName(entry.name);
  if (entry.view && entry.view->derivation) return Definition(entry);
  ARROW_ASSIGN_OR_RAISE(const PlanPtr cached, Cached(*entry.cache, entry.name, [&](Analyzer& own) {
                          own.pinned_tables = pinned_tables;
                          return own.Definition(entry).Map([](const ScopedPlan& rows) { return rows.plan; });
                        }));
  return cached ? ScopedPlan::Of(cached, entry.name) : Definition(entry);
}

Result<PlanPtr> Analyzer::Cached(CachedRows& cache, const std::string& name,
                                 const std::function<Result<PlanPtr>(Analyzer&)>& define) {
  if (!cache.rows) {
    if (!cache.wanted || !fill_cache_) return nullptr;
    // An analyzer of its own finds just what these rows depend on.
    Analyzer own(job_, catalog_, context_, fill_cache_);
    own.depth_ = depth_;
    ARROW_ASSIGN_OR_RAISE(const PlanPtr plan, define(own));
    ARROW_ASSIGN_OR_RAISE(cache.rows, fill_cache_(plan, name));
    cache.from = own.dependencies_;
  }
  dependencies_.Add(cache.from);
  return MakeSource(cache.rows, "cached " + name);
}

Result<ScopedPlan> Analyzer::Definition(const CatalogEntry& entry) {
  if (entry.table) return Scan(*entry.table, entry.name);
  const auto [slot, is_new] = views_.try_emplace(&entry, NamedPlan{entry.name});
  NamedPlan& view = slot->second;
  if (is_new) {
    // A view does not see the common tables of the query that uses it.
    std::vector<NamedPlan> hidden = std::exchange(common_tables_, {});
    ARROW_ASSIGN_OR_RAISE(const ScopedPlan relation, entry.view->derivation
                                                         ? AnalyzeDerivation(*this, *entry.view->derivation)
                                                         : Query(*entry.view->query));
    common_tables_ = std::move(hidden);
    ARROW_ASSIGN_OR_RAISE(view.relation, Renamed(relation, entry.view->column_names));
  }
  if (!view.relation.plan) return Status::Invalid("view '", entry.name, "' refers to itself");
  return view.Use();
}

Result<ExprPtr> Analyzer::Fold(const ExprPtr& expr) const {
  if (expr->is_literal()) return expr;
  if (!expr->constant()) return Status::Invalid("a constant is needed here");
  return EvaluateConstant(expr, context_).Map(Expr::Literal);
}

Result<ExprPtr> Analyzer::Constant(const Syntax& node, std::string_view clause) {
  const Scope no_columns;
  ARROW_ASSIGN_OR_RAISE(const ExprPtr expr, Binder(*this, no_columns, {clause}).Bind(node));
  return At(node, Fold(expr));
}

Result<int64_t> Analyzer::Integer(const Syntax& node, std::string_view clause, int64_t least, int64_t most) {
  ARROW_ASSIGN_OR_RAISE(const ExprPtr literal, Constant(node, clause));
  const std::optional<int64_t> value = IntegerValue(*literal);
  if (value && *value >= least && *value <= most) return *value;
  const std::string range = least == INT64_MIN ? "" : fmt::format(" from {} to {}", least, FormatCount(most));
  return ErrorAt(node, fmt::format("{} needs a whole number{}", clause, range));
}

}  // namespace croupier
