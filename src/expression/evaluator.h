// Runs expressions over batches.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/pool_array.h"
#include "base/status.h"
#include "base/units.h"
#include "columns/batch_stream.h"
#include "expression/expression.h"

namespace croupier {

struct EvalContext {
  std::string time_zone = "UTC";
  int32_t partition_id = 0;          // for rand, spark_partition_id and monotonically_increasing_id
  int64_t now_micros = 0;            // when the query began, for current_date and current_timestamp
  int64_t task_memory = 256 * kMiB;  // Select works through a batch in pieces that keep within a share of it
};

// Used by one thread, for one partition's batches in order. Equal subexpressions are computed once, and a
// branch of CASE, COALESCE, AND or OR raises no error for a row that does not reach it.
class Evaluator {
 public:
  static Result<std::unique_ptr<Evaluator>> Make(std::vector<ExprPtr> exprs, const EvalContext& context);
  virtual ~Evaluator() = default;

  // One column for each expression. Any of them may be dictionary-encoded; a bare column is passed on as is.
  Result<Batch> Project(const Batch& batch) { return ProjectWithin(batch, INT32_MAX); }

  // Fails with a capacity error, as if it had not been called, rather than let a column that dwarfs the
  // batch (by sequence, repeat or a long constant) grow much past `max_bytes`.
  virtual Result<Batch> ProjectWithin(const Batch& batch, int64_t max_bytes) = 0;

  // The rows, ascending, for which every expression is true. Each sees only the rows that passed the ones
  // before it. REQUIRES: the expressions are BOOLEAN.
  virtual Result<PoolArray<uint32_t>> Select(const Batch& batch) = 0;

  // Those rows themselves; perhaps none.
  Result<Batch> Filter(const Batch& batch);
};

// Projects each batch, in as many pieces as keep the results within the task's memory.
StreamPtr ProjectStream(StreamPtr input, std::unique_ptr<Evaluator> evaluator, const TaskContext& task);

// One row, not encoded. REQUIRES: `expr` refers to no column.
Result<Column> EvaluateConstant(const ExprPtr& expr, const EvalContext& context);

}  // namespace croupier
