// Leaves of a plan that read no table.
#pragma once

#include <cstdint>
#include <vector>

#include "plan/logical_plan.h"

namespace croupier {

// One split.
SourcePtr SourceOfRows(SchemaPtr schema, Batch rows);
// `rows` hold literals of the schema's types.
SourcePtr SourceOfLiterals(SchemaPtr schema, const std::vector<std::vector<ExprPtr>>& rows);

// One row without columns: what a SELECT without FROM reads.
PlanPtr MakeOneRow();

// Spark's range(): a BIGINT column `id`, cut into `splits` where Spark cuts it. REQUIRES: step is not 0.
Result<PlanPtr> MakeRange(int64_t start, int64_t end, int64_t step, int64_t splits);

}  // namespace croupier
