// Runs expressions over batches.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/pool_array.h"
#include "base/status.h"
#include "expression/expression.h"

namespace croupier {

struct EvalContext {
  std::string time_zone = "UTC";
  int32_t partition_id = 0;  // for rand, spark_partition_id and monotonically_increasing_id
  int64_t now_micros = 0;    // when the query began, for current_date and current_timestamp
};

// Used by one thread, for one partition's batches in order. Equal subexpressions are computed once, and a
// branch of CASE, COALESCE, AND or OR raises no error for a row that does not reach it.
class Evaluator {
 public:
  static Result<std::unique_ptr<Evaluator>> Make(std::vector<ExprPtr> exprs, const EvalContext& context);
  virtual ~Evaluator() = default;

  // One column for each expression. Any of them may be dictionary-encoded; a bare column is passed on as is.
  virtual Result<Batch> Project(const Batch& batch) = 0;

  // The rows, ascending, for which every expression is true. Each sees only the rows that passed the ones
  // before it. REQUIRES: the expressions are BOOLEAN.
  virtual Result<PoolArray<uint32_t>> Select(const Batch& batch) = 0;

  // Those rows themselves; perhaps none.
  Result<Batch> Filter(const Batch& batch);
};

// One row, not encoded. REQUIRES: `expr` refers to no column.
Result<Column> EvaluateConstant(const ExprPtr& expr, const EvalContext& context);

}  // namespace croupier
