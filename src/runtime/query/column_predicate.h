#pragma once

#include <optional>

#include "expression/expression.h"
#include "table/read/table.h"

namespace croupier {

// What a filter demands of one column, if it is simple enough to be tried against statistics.
std::optional<ColumnPredicate> ToPredicate(const Expr& filter);

}  // namespace croupier
