// What a window operator computes. Its output is the `kept` columns and then the result of each call.
#pragma once

#include <memory>
#include <vector>

#include "columns/batch.h"
#include "columns/sort_key.h"
#include "operators/functions.h"

namespace croupier {

struct WindowSpec {
  struct Call {
    WindowFunction function;
    std::vector<int> arguments;
  };

  SchemaPtr schema;  // of the input
  std::vector<int> partition_by;
  std::vector<SortKey> order_by;
  std::vector<Call> calls;
  std::vector<int> kept;

  std::vector<int> OrderColumns() const {
    std::vector<int> columns;
    columns.reserve(order_by.size());
    for (const SortKey& key : order_by) columns.push_back(key.column);
    return columns;
  }

  std::vector<TypePtr> ArgumentTypes(const Call& call) const {
    std::vector<TypePtr> types;
    types.reserve(call.arguments.size());
    for (const int column : call.arguments) types.push_back(schema->field(column)->type());
    return types;
  }
};
using WindowSpecPtr = std::shared_ptr<const WindowSpec>;

}  // namespace croupier
