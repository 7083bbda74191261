// Computes the window functions that a binder has found.
#pragma once

#include <vector>

#include "plan/builders.h"
#include "sql/analyzer/binder.h"

namespace croupier {

// Its arguments and keys.
std::vector<ExprPtr*> InputsOf(BoundWindow& window);

std::vector<OrderKey> AddOrderKeys(const std::vector<SortExpr>& keys, ColumnAdder& adder);

// Functions with the same keys share a node, and nodes with the same partitioning are adjacent.
Result<PlanPtr> ApplyWindows(Binder& binder, PlanPtr plan);

}  // namespace croupier
