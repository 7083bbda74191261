// A fragment is the part of an outside scheduler's plan that one task runs: a tree of steps, each a JSON
// object with an "op". Columns are positions, and types are in Spark's JSON form.
//
// Opening a step checks it and does no other work, so a planner can try a translation over empty inputs.
// A malformed step may throw; the fragment turns that into an error.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <vector>

#include "columns/batch_stream.h"
#include "columns/sort_key.h"
#include "expression/evaluator.h"

namespace croupier {

using Json = nlohmann::json;

// The scheduler's side of one operator: its input, its files or its committer. Call it on the task's thread.
class Service {
 public:
  virtual ~Service() = default;
  // The scheduler may read or fill `bytes`. A failure is final: the task ends with the scheduler's own error.
  virtual Result<Json> Call(const Json& request, std::span<uint8_t> bytes) = 0;
};

struct Rows {
  SchemaPtr schema;
  StreamPtr stream;
};

// What it refers to outlives the step's stream, but the context itself does not.
struct StepContext {
  TaskContext& task;
  EvalContext eval;
  int64_t memory = 0;  // for each step that holds rows
  Service& service;
};

TypePtr DecodeType(const Json& type);
// From an array of types. Every field is nullable.
SchemaPtr DecodeSchema(const Json& types);
SchemaPtr SchemaOfTypes(const std::vector<TypePtr>& types);
// The schema of only these columns.
SchemaPtr SelectFields(const arrow::Schema& schema, std::span<const int> columns);
Status CheckSameTypes(const arrow::Schema& found, const arrow::Schema& expected);
// From an array of what Step.row writes.
Batch DecodeRows(const Json& rows, const arrow::Schema& schema);
// One row of `type`, from what Step.value writes.
Column DecodeValue(const Json& value, const TypePtr& type);
// These throw unless each is a column of `schema`.
int DecodeColumn(const Json& position, const arrow::Schema& schema);
std::vector<int> DecodeColumns(const Json& positions, const arrow::Schema& schema);
// From what Step.sortKeys writes. It also throws if a key has no order.
std::vector<SortKey> DecodeSortKeys(const Json& keys, const arrow::Schema& schema);

Result<ExprPtr> DecodeExpression(const Json& expression, const arrow::Schema& input);

struct StepKind {
  // It gets exactly `inputs` inputs.
  using Open = Result<Rows> (*)(const Json& step, std::vector<Rows> inputs, const StepContext& context);

  const char* op;
  int inputs;
  bool holds_rows;
  Open open;
};

// The steps of each file.
std::span<const StepKind> InputSteps();
std::span<const StepKind> RowSteps();
std::span<const StepKind> JoinSteps();
std::span<const StepKind> ShuffleSteps();
std::span<const StepKind> AggregateSteps();
std::span<const StepKind> WindowSteps();
std::span<const StepKind> ScanSteps();
std::span<const StepKind> WriteSteps();

}  // namespace croupier
