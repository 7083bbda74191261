// Tables, joins and lateral views.
#pragma once

#include "sql/analyzer/analyzer.h"
#include "sql/analyzer/hints.h"

namespace croupier {

class FromClause {
 public:
  FromClause(Analyzer& analyzer, const Scope* outer, JoinHints hints = {})
      : analyzer_(analyzer), outer_(outer), hints_(std::move(hints)) {}

  // Takes a kFrom.
  Result<ScopedPlan> Analyze(const Syntax& from);
  // Takes one item of it.
  Result<ScopedPlan> Table(const Syntax& node);
  Result<ScopedPlan> JoinOn(JoinKind kind, ScopedPlan left, ScopedPlan right, const Syntax& condition);

 private:
  Result<ScopedPlan> UnaliasedTable(const Syntax& node);
  Result<ScopedPlan> Values(const Syntax& rows);
  Result<ScopedPlan> TableFunction(const Syntax& call);
  Result<ScopedPlan> LateralView(ScopedPlan input, const Syntax& node);
  Result<ScopedPlan> Join(ScopedPlan left, const Syntax& node);

  Analyzer& analyzer_;
  const Scope* const outer_;
  JoinHints hints_;
};

ScopedPlan Joined(JoinKind kind, const ScopedPlan& left, const ScopedPlan& right,
                  std::vector<ExprPtr> conditions);
// Each pair of columns becomes one, and those come first.
Result<ScopedPlan> JoinUsing(JoinKind kind, ScopedPlan left, ScopedPlan right,
                             const std::vector<std::string>& names);

// Without the columns that only a qualified name reaches.
ScopedPlan Flattened(const ScopedPlan& relation);

}  // namespace croupier
