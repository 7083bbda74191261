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

 private:
  Result<ScopedPlan> UnaliasedTable(const Syntax& node);
  Result<ScopedPlan> Values(const Syntax& rows);
  Result<ScopedPlan> TableFunction(const Syntax& call);
  Result<ScopedPlan> LateralView(ScopedPlan input, const Syntax& node);
  Result<ScopedPlan> Join(ScopedPlan left, const Syntax& node);
  Result<ScopedPlan> JoinOn(JoinKind kind, ScopedPlan left, ScopedPlan right, const Syntax& condition);

  Analyzer& analyzer_;
  const Scope* const outer_;
  JoinHints hints_;
};

}  // namespace croupier
