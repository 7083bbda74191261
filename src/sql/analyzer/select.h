// One SELECT, and the clauses that order and cut a query's rows.
#pragma once

#include "sql/analyzer/analyzer.h"

namespace croupier {

// `query`, if not null, is the kQuery whose ORDER BY, LIMIT and the like belong to this SELECT. They may
// use columns that it does not output.
Result<ScopedPlan> AnalyzeSelect(Analyzer& analyzer, const Syntax& select, const Syntax* query,
                                 const Scope* outer);

// Applies only those clauses of `query`.
Result<ScopedPlan> AnalyzeOrdering(Analyzer& analyzer, ScopedPlan input, const Syntax& query,
                                   const Scope* outer);

// SELECT items FROM input WHERE condition. Either may be null.
Result<ScopedPlan> AnalyzeSelection(Analyzer& analyzer, ScopedPlan input, const Syntax* items,
                                    const Syntax* condition);

// A DataFrame's select: its plan keeps the input's columns too, unless it aggregates. `query`, if not null,
// is a kQuery whose GROUP BY, HAVING and ORDER BY apply.
Result<ScopedPlan> AnalyzeProjection(Analyzer& analyzer, ScopedPlan input, const Syntax& items,
                                     const Syntax* query);

}  // namespace croupier
