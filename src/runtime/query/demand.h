// What the nodes above would like of a node's rows. It is never binding.
#pragma once

#include <memory>
#include <vector>

#include "operators/join/probe.h"
#include "plan/logical_plan.h"
#include "table/read/table.h"

namespace croupier {

// A join above will drop the rows whose values in `columns` are not among its other side's keys.
struct KeyFilter {
  std::vector<ColumnId> columns;
  // One of the two: the bounds of a single column, by which a scan skips data, or the keys themselves.
  std::shared_ptr<const ColumnPredicate> bounds;
  JoinTablePtr table;
  // Whether dropping rows here spares more than the join's own look-up.
  bool spares_work = false;
};

struct Demand {
  std::vector<KeyFilter> filters;
  // A bucketed table is read by bucket if that brings rows with equal values of these together.
  std::vector<ColumnId> clustered_by;
};

// Whether the filter may be applied to the node's input instead of its output.
bool PassesThrough(const KeyFilter& filter, const Plan& plan);

// The filters that apply to one side of a join, also by way of its keys.
std::vector<KeyFilter> FiltersForSide(const std::vector<KeyFilter>& filters, const Plan& join, bool left);

}  // namespace croupier
