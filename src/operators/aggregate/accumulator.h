// The running states of one aggregate function, one for each group. Grouping and window frames both use them.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/status.h"
#include "columns/batch.h"
#include "operators/functions.h"

namespace croupier {

// Group `to` becomes the rows of `earlier` followed by those of `later`. It may be either of the two.
struct Combination {
  uint32_t to;
  uint32_t earlier;
  uint32_t later;
};

// Used by one thread. States travel as columns, in which nulls stand for a group without rows.
class Accumulator {
 public:
  using Columns = std::span<const Column>;
  using Groups = std::span<const uint32_t>;

  virtual ~Accumulator() = default;

  virtual std::vector<TypePtr> state_types() const = 0;
  virtual int64_t bytes() const = 0;

  // Adds groups without rows, up to this many in all.
  virtual void Grow(uint32_t groups) = 0;
  // Row i belongs to groups[i].
  virtual void Add(Columns arguments, Groups groups) = 0;
  virtual void Merge(Columns states, Groups groups) = 0;
  // One after another.
  virtual void Combine(std::span<const Combination> combinations) = 0;

  // For the groups [first, first + count). Overflow anywhere before is reported here.
  virtual Result<std::vector<Column>> States(uint32_t first, uint32_t count) = 0;
  virtual Result<Column> Results(uint32_t first, uint32_t count) = 0;
};
using AccumulatorPtr = std::unique_ptr<Accumulator>;

// Takes no notice of `function.distinct`. REQUIRES: the arguments have the types of AggregateArgumentType.
AccumulatorPtr MakeAccumulator(const AggregateFunction& function, std::span<const TypePtr> arguments);

// Whether the result depends on the order of the rows, apart from rounding.
bool DependsOnOrder(AggregateKind kind);

}  // namespace croupier
