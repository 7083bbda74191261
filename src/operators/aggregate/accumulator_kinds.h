// The families of accumulators that MakeAccumulator chooses from.
#pragma once

#include <algorithm>

#include "base/pool_array.h"
#include "operators/aggregate/accumulator.h"

namespace croupier {

AccumulatorPtr MakeCount();
AccumulatorPtr MakeSum(const TypePtr& argument, TypePtr result, SumOverflow overflow = SumOverflow::kFails);
AccumulatorPtr MakeAverage(const TypePtr& argument, TypePtr result);
AccumulatorPtr MakeVariance(AggregateKind kind);
// min or max. Null for a type that is no plain number.
AccumulatorPtr MakeNumericExtreme(AggregateKind kind, const TypePtr& type);
// min, max, first or last, of any type.
AccumulatorPtr MakePick(const AggregateFunction& function, TypePtr type);
AccumulatorPtr MakeCollect(AggregateKind kind, TypePtr type);

// Makes a state that is the same for all groups smaller to shuffle. REQUIRES: 64-bit integers, none null.
Column EncodedIfConstant(Column states);

template <typename T>
void GrowStates(PoolArray<T>& states, size_t groups, T empty) {
  if (groups <= states.size()) return;
  const size_t added = groups - states.size();
  std::fill_n(states.Extend(added), added, empty);
}

// Calls visit(row) for each row that is not null.
template <typename Visit>
void ForEachValid(const arrow::ArrayData& column, Visit visit) {
  const int64_t length = column.length;
  const int64_t nulls = column.GetNullCount();
  if (nulls == 0) {
    for (int64_t row = 0; row < length; ++row) visit(row);
  } else if (nulls < length) {
    const Validity valid(column);
    for (int64_t row = 0; row < length; ++row) {
      if (GetBit(valid.bits, valid.offset + row)) visit(row);
    }
  }
}

// A bitmap whose bit i is is_set(i).
template <typename IsSet>
BufferPtr BitmapOf(size_t count, IsSet is_set) {
  PoolArray<uint8_t> bits((count + 7) / 8);
  for (size_t first = 0; first < count; first += 8) {
    unsigned byte = 0;
    for (size_t i = 0; i < std::min<size_t>(8, count - first); ++i) byte |= unsigned{is_set(first + i)} << i;
    bits[first / 8] = static_cast<uint8_t>(byte);
  }
  return bits.Finish();
}

// A column whose row i is value_of(i).
template <typename ValueOf>
Column ColumnOf(TypePtr type, size_t count, BufferPtr validity, ValueOf value_of) {
  PoolArray<decltype(value_of(size_t{}))> values(count);
  auto* out = values.data();
  for (size_t i = 0; i < count; ++i) out[i] = value_of(i);
  return MakeColumn(std::move(type), static_cast<int64_t>(count), {std::move(validity), values.Finish()});
}

}  // namespace croupier
