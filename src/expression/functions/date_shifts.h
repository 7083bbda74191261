// Arithmetic on dates, timestamps and intervals.
#pragma once

#include "expression/functions/decimal.h"

namespace croupier {

// REQUIRES: an operand is a date, a timestamp or an interval.
Result<ExprPtr> BindTemporalOperator(Arithmetic op, ExprPtr a, ExprPtr b);

}  // namespace croupier
