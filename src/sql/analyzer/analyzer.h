// Turns the syntax of a query into a logical plan: resolves names, checks types and unnests subqueries.
// Errors give the line and column.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "expression/evaluator.h"
#include "sql/analyzer/scope.h"
#include "sql/catalog.h"

namespace croupier {

// For one statement.
class Analyzer {
 public:
  // Runs a plan and keeps its rows.
  using CacheFiller = std::function<Result<SourcePtr>(const PlanPtr& plan, const std::string& name)>;

  // Without `fill_cache` nothing is run, and a cached table whose rows are not ready is read as if uncached.
  Analyzer(Job& job, Catalog& catalog, EvalContext context, CacheFiller fill_cache = {})
      : job_(job), catalog_(catalog), context_(std::move(context)), fill_cache_(std::move(fill_cache)) {}

  // The relation's columns are exactly its plan's. `outer` is the scope around a subquery.
  Result<ScopedPlan> Query(const Syntax& query, const Scope* outer = nullptr);
  // Makes the tables of a node's WITH clause, if it has one, known from now on.
  Status DefineCommonTables(const Syntax& node);

  // What a name in FROM stands for: a common table, a table, a view, or files as in parquet.`path`.
  Result<ScopedPlan> NamedTable(const Syntax& path);
  Result<ScopedPlan> Entry(const CatalogEntry& entry);
  // The same without its cached rows.
  Result<ScopedPlan> Definition(const CatalogEntry& entry);

  // A plan that reads the cached rows, or null if there are none. `define` gives what fills the cache.
  Result<PlanPtr> Cached(CachedRows& cache, const std::string& name,
                         const std::function<Result<PlanPtr>(Analyzer&)>& define);

  // The value of an expression that may refer to no column, as a literal.
  Result<ExprPtr> Constant(const Syntax& node, std::string_view clause);
  Result<ExprPtr> Fold(const ExprPtr& expr) const;
  Result<int64_t> Integer(const Syntax& node, std::string_view clause, int64_t least, int64_t most);

  // Runs one more level of the analysis, or refuses if there are too many for the stack.
  Status Descend(const Syntax& node, const std::function<Status()>& level);

  // Of all that has been analyzed.
  Dependencies& dependencies() { return dependencies_; }
  Job& job() { return job_; }
  const EvalContext& context() const { return context_; }

  // If set, a name means what it does there, and is added if it is new: a DataFrame keeps the tables that
  // its SQL named, though a view may be replaced later.
  CatalogEntries* pinned_tables = nullptr;
  // If set, it seeds each rand() that has no seed.
  std::optional<std::minstd_rand> seeds;

 private:
  // A plan with any number of uses.
  struct NamedPlan {
    std::string name;
    ScopedPlan relation;
    bool used = false;

    ScopedPlan Use();
  };

  Result<ScopedPlan> QueryBody(const Syntax& body, const Scope* outer);
  Result<ScopedPlan> SetOperations(const Syntax& chain, const Scope* outer);
  Result<ScopedPlan> Scan(const TableDefinition& table, const std::string& name);

  Job& job_;
  Catalog& catalog_;
  const EvalContext context_;
  const CacheFiller fill_cache_;
  std::vector<NamedPlan> common_tables_;
  // The plan is null while the view is being analyzed.
  std::map<const CatalogEntry*, NamedPlan> views_;
  Dependencies dependencies_;
  int depth_ = 0;
};

// Gives a query's columns the names of a column list, unless that is empty.
Result<ScopedPlan> Renamed(const ScopedPlan& relation, const std::vector<std::string>& names);

// A table or a view cannot have two columns of one name.
Status CheckUniqueNames(const Attributes& columns);

// Refuses a plan past kMaxPlanDepth.
Status CheckDepth(const Plan& plan, const Syntax& node);

// Fails, naming the clause, if values of this type cannot be compared.
Status CheckComparable(const TypePtr& type, std::string_view clause);

}  // namespace croupier
