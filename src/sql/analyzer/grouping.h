// GROUP BY, and what it does to the expressions that are computed after it.
#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "sql/analyzer/binder.h"

namespace croupier {

// Expressions whose values a plan already has.
class ComputedValues {
 public:
  // A constant stays as it is, since a function may need it to be one.
  void Add(const ExprPtr& expr, ExprPtr value) {
    if (!expr->constant()) values_.emplace(expr, std::move(value));
  }
  ExprPtr Reuse(const ExprPtr& expr) const;

 private:
  std::unordered_map<ExprPtr, ExprPtr, ExprHash, ExprEqual> values_;
};

class Grouping {
 public:
  using KeyBinder = std::function<Result<ExprPtr>(const Syntax&)>;

  // Takes a kGroupBy other than GROUP BY ALL.
  Status Bind(const Syntax& group_by, const KeyBinder& bind_key);
  // Returns the key's position.
  Result<size_t> AddKey(const ExprPtr& key);
  const std::vector<ExprPtr>& keys() const { return keys_; }

  // Computes the binder's aggregates.
  Result<PlanPtr> Apply(Binder& binder, PlanPtr plan);

  // `expr` over the output of Apply. Fails if it needs a column that is neither grouped nor aggregated.
  Result<ExprPtr> Regroup(Binder& binder, const ExprPtr& expr) const;

 private:
  using KeySet = uint64_t;  // bit i is key i

  Result<std::vector<KeySet>> BindSets(const Syntax& node, const KeyBinder& bind_key);
  Result<KeySet> BindSet(std::span<const Syntax> keys, const KeyBinder& bind_key);
  Result<PlanPtr> RepeatForEachSet(const PlanPtr& plan, Binder& binder, Attributes& key_columns);

  std::vector<ExprPtr> keys_;
  std::vector<KeySet> sets_;  // empty without ROLLUP, CUBE and GROUPING SETS
  ComputedValues computed_;
  Attributes ungrouped_;
};

}  // namespace croupier
