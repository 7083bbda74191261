// Turns the syntax of an expression into a typed one. What cannot be computed from one row (an aggregate, a
// window function, a subquery) becomes a reference to a new column, and is noted for the caller to compute.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "plan/subqueries.h"
#include "sql/analyzer/analyzer.h"

namespace croupier {

struct Clause {
  // Whether a name can mean an item of the select list, and what comes first if it is also a column's.
  enum class Aliases { kNever, kAfterColumns, kAfterGroupingColumns, kFirst };

  std::string_view name;  // for messages
  bool allows_aggregates = false;
  bool allows_windows = false;
  Aliases aliases = Aliases::kNever;
};

struct SortExpr {
  ExprPtr expr;
  bool descending = false;
  bool nulls_first = true;

  // With the directions of a kSortItem.
  static SortExpr Of(ExprPtr expr, const Syntax& item);
};

struct BoundAggregate {
  AggregateFunction function;
  std::vector<ExprPtr> args;
  Attribute result;
};

// grouping(key) or grouping_id(key, ...)
struct BoundGrouping {
  std::vector<ExprPtr> args;
  Attribute result;
  const Syntax* syntax = nullptr;
};

struct BoundWindow {
  WindowFunction function;
  std::vector<ExprPtr> args;
  std::vector<ExprPtr> partition_by;
  std::vector<SortExpr> order_by;
  Attribute result;
  const Syntax* syntax = nullptr;
};

struct BoundSubquery {
  Subquery subquery;
  const Syntax* syntax = nullptr;
};

class Binder {
 public:
  Binder(Analyzer& analyzer, const Scope& scope, Clause clause)
      : clause(clause), analyzer_(analyzer), scope_(scope) {}

  Result<ExprPtr> Bind(const Syntax& node) { return Bind(node, false); }
  // As BOOLEAN.
  Result<ExprPtr> BindCondition(const Syntax& node);
  // The children of a kArguments or a kRow, with stars expanded.
  Result<std::vector<ExprPtr>> BindList(const Syntax& list);

  // Fails if an item of the select list is computed too late for the present clause.
  Status CheckAllowed(const NamedExpr& item) const;

  // Joins to `plan` the subqueries whose results `exprs` use and it lacks.
  Result<PlanPtr> JoinSubqueries(PlanPtr plan, std::span<const ExprPtr> exprs);
  // Keeps the rows for which `condition` is true.
  Result<PlanPtr> Filter(PlanPtr plan, const ExprPtr& condition);
  // Null if `id` is not a subquery's result.
  BoundSubquery* FindSubquery(ColumnId id);

  // What the caller says of its query.
  Clause clause;
  std::vector<NamedExpr> aliases;
  IdSet generated;  // by explode in the select list
  std::vector<ExprPtr> grouping_keys;
  std::vector<const Syntax*> named_windows;

  // What was found.
  std::vector<BoundAggregate> aggregates;
  std::vector<BoundGrouping> groupings;
  std::vector<BoundWindow> windows;

 private:
  // `negated` says that the node stands under an odd number of NOTs, and otherwise only AND and OR.
  Result<ExprPtr> Bind(const Syntax& node, bool negated);
  Result<ExprPtr> BindNode(const Syntax& node, bool negated);
  Result<ExprPtr> BindColumn(const Syntax& node);
  Result<ExprPtr> FindAlias(const std::string& name) const;
  Result<ExprPtr> BindLiteral(const Syntax& node);
  Result<ExprPtr> BindChain(const Syntax& node);
  Result<ExprPtr> BindPostfix(const Syntax& node);
  Result<ExprPtr> BindTest(const Syntax& operand, const Syntax& test);
  Result<ExprPtr> BindCase(const Syntax& node);
  Result<ExprPtr> BindStruct(const Syntax& list);

  // In binder_calls.cc.
  Result<ExprPtr> BindCall(const Syntax& call);
  Result<BoundAggregate> BindAggregateCall(const Syntax& call, const std::string& name);
  Result<ExprPtr> BindAggregate(const Syntax& call, const std::string& name);
  Result<ExprPtr> BindWindow(const Syntax& call, const std::string& name);
  Status BindWindowFunction(const Syntax& call, const std::string& name, BoundWindow& window);
  Result<const Syntax*> FindWindow(const Syntax& over) const;
  Result<WindowFrame> BindFrame(const Syntax& frame);

  // In binder_subqueries.cc. `operand` is what stands before IN.
  Result<ExprPtr> BindSubquery(const Syntax& query, Subquery::Kind kind, const Syntax* operand = nullptr,
                               bool negated = false);

  Analyzer& analyzer_;
  const Scope& scope_;
  std::vector<BoundSubquery> subqueries_;
};

// The type that a kType spells.
Result<TypePtr> TypeIn(const Syntax& type);

bool SameExprs(std::span<const ExprPtr> a, std::span<const ExprPtr> b);

}  // namespace croupier
