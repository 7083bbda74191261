// The columns that names in an expression can mean.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "plan/rewriting.h"
#include "sql/analyzer/lineage.h"
#include "sql/parser/syntax.h"

namespace croupier {

struct ScopeColumn {
  Attribute attribute;
  std::string qualifier;
  bool needs_qualifier = false;            // a USING join has merged it with another
  std::shared_ptr<const Lineage> lineage;  // only in a DataFrame
};

// A plan and the columns of it that a query can name.
struct ScopedPlan {
  PlanPtr plan;
  std::vector<ScopeColumn> columns;
  JoinHint hint = JoinHint::kNone;  // for the next join above

  // All of the plan's columns.
  static ScopedPlan Of(PlanPtr plan, const std::string& qualifier = "", JoinHint hint = JoinHint::kNone);
};

struct NamedExpr {
  ExprPtr expr;
  std::string name;
};

struct Scope {
  std::vector<ScopeColumn> columns;
  const Scope* outer = nullptr;  // that of the query around a subquery

  // `parts` is [qualifier.]column[.field]... Null if this scope's own columns have no such name.
  Result<ExprPtr> Find(std::span<const std::string> parts) const;
  // The two sides' copies of a DataFrame's column, if both names have its marks. Otherwise empty.
  std::vector<ExprPtr> FindTwins(std::span<const std::string> a, std::span<const std::string> b) const;
  // The error for a name that Find does not find, with the names that it would.
  Status NotFound(std::span<const std::string> parts) const;

  IdSet Ids() const;

  // What a kStar stands for.
  Result<std::vector<NamedExpr>> Expand(const Syntax& star) const;
};

// value.a.b
Result<ExprPtr> GetFields(ExprPtr value, std::span<const std::string> names);

}  // namespace croupier
