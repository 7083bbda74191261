// Guesses how many rows a plan gives, from footer statistics.
#pragma once

#include <optional>
#include <span>
#include <unordered_map>

#include "base/job.h"
#include "plan/rewriting.h"

namespace croupier {

// Facts about columns are those of the table that they come from, before any filter.
class Estimator {
 public:
  // Call it first, with a plan that has all the scans.
  Status ReadStatistics(Job& job, const PlanPtr& plan);

  // At least 1.
  double Rows(const PlanPtr& plan);
  RowsAndBytes Size(const PlanPtr& plan);

  // The share of all pairs that pass. REQUIRES: Rows has seen the plans that make the columns.
  double JoinSelectivity(std::span<const ExprPtr> conditions, const IdSet& left_columns) const;

 private:
  struct ColumnFacts {
    double table_rows = 1;
    double bytes = 8;  // of a value
    double null_share = 0;
    std::optional<double> distinct;
    std::optional<std::pair<double, double>> range;
  };

  // The facts of the one column that `expr` depends on, as far as they carry over.
  ColumnFacts FactsOf(const ExprPtr& expr) const;
  void DescribeNewColumns(const Plan& plan, double rows);
  double CountRows(const Plan& plan);
  double JoinRows(const Plan& plan);
  double Groups(std::span<const ColumnId> keys, double rows) const;
  double KeyValues(std::span<const Equality> keys) const;
  double Selectivity(std::span<const ExprPtr> predicates) const;
  double Selectivity(const ExprPtr& predicate) const;

  std::unordered_map<ColumnId, ColumnFacts> facts_;
  std::unordered_map<PlanPtr, double> rows_;
};

}  // namespace croupier
