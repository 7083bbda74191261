#include "operators/aggregate/accumulator.h"

#include <array>

#include "columns/gather.h"
#include "columns/value_range.h"
#include "operators/aggregate/accumulator_kinds.h"

namespace croupier {

AccumulatorPtr MakeAccumulator(const AggregateFunction& function, std::span<const TypePtr> arguments) {
  switch (function.kind) {
    case AggregateKind::kCount:
      return MakeCount();
    case AggregateKind::kSum:
      return MakeSum(arguments[0], AggregateResultType(function.kind, arguments), function.overflow);
    case AggregateKind::kAvg:
      return MakeAverage(arguments[0], AggregateResultType(function.kind, arguments));
    case AggregateKind::kMin:
    case AggregateKind::kMax:
      if (AccumulatorPtr numeric = MakeNumericExtreme(function.kind, arguments[0])) return numeric;
      return MakePick(function, arguments[0]);
    case AggregateKind::kFirst:
    case AggregateKind::kLast:
      return MakePick(function, arguments[0]);
    case AggregateKind::kCollectList:
    case AggregateKind::kCollectSet:
      return MakeCollect(function.kind, arguments[0]);
    default:
      return MakeVariance(function.kind);
  }
}

Column EncodedIfConstant(Column states) {
  if (states->length == 0) return states;
  const auto [least, most] = RangeOf(states->GetValues<int64_t>(1), states->length);
  if (least != most) return states;
  return MakeEncodedColumn(Gather(states, std::array{0U}), states->length, nullptr,
                           PoolArray<Code>(states->length, 0).Finish());
}

bool DependsOnOrder(AggregateKind kind) {
  return kind == AggregateKind::kFirst || kind == AggregateKind::kLast || kind == AggregateKind::kCollectList;
}

}  // namespace croupier
