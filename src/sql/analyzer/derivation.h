// A table that is defined by one step over others of its kind: what a DataFrame is.
//
// A step is checked when it is made, and analyzed anew for each query, so that the query sees what is cached
// by then and each use has columns of its own.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "sql/analyzer/analyzer.h"

namespace croupier {

// The plan may have more columns than these, and under other names.
struct DerivedPlan : ScopedPlan {
  // Columns that earlier steps left out, the latest last. As in Spark, a filter or a sort can still use them.
  std::vector<ScopeColumn> dropped;

  // Makes `kept` the columns, and adds the others to the dropped ones.
  void Keep(std::vector<ScopeColumn> kept);
};

struct Derivation {
  // A column that is passed on keeps its lineage, and a new one has none.
  using Step = std::function<Result<DerivedPlan>(Analyzer& analyzer, std::vector<DerivedPlan> inputs)>;

  static Result<DerivationPtr> Make(Analyzer& analyzer, std::vector<DerivationPtr> inputs, Step step);

  std::vector<DerivationPtr> inputs;
  Step step;
  int64_t id = 0;  // greater than those of its inputs
  int depth = 0;
  uint64_t seed = 0;          // rand() draws the same numbers in each query
  int64_t reach = INT64_MAX;  // the earliest derivation whose dropped columns the step uses
  DerivedPlan shape;          // its columns, over a plan that cannot run
  std::shared_ptr<CachedRows> cache = std::make_shared<CachedRows>();
};

// The relation's columns are exactly its plan's.
Result<ScopedPlan> AnalyzeDerivation(Analyzer& analyzer, const Derivation& derivation);

}  // namespace croupier
