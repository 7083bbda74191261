// Kernels that take or make strings, written as a lambda over one row. It runs only on rows without nulls.
// Its parameters are std::string_view or the exact C++ types of fixed-width arguments.
#pragma once

#include <cstring>
#include <utility>

#include "columns/bytes_builder.h"
#include "expression/kernels/kernel.h"

namespace croupier {

// Maps a row of the batch to a row of a column that may be a constant.
class RowMask {
 public:
  explicit RowMask(const arrow::ArrayData& column) : mask_(column.length == 1 ? 0 : -1) {}
  int64_t operator()(int64_t row) const { return row & mask_; }

 private:
  int64_t mask_;
};

template <typename T>
class RowReader {
 public:
  explicit RowReader(const arrow::ArrayData& column) : values_(FixedValues(column)), mask_(column) {}
  T operator[](int64_t row) const {
    T value;
    std::memcpy(&value, values_ + mask_(row) * sizeof(T), sizeof(T));
    return value;
  }

 private:
  const uint8_t* values_;
  RowMask mask_;
};

template <>
class RowReader<std::string_view> {
 public:
  explicit RowReader(const arrow::ArrayData& column) : values_(column), mask_(column) {}
  std::string_view operator[](int64_t row) const { return values_[mask_(row)]; }

 private:
  ByteValues values_;
  RowMask mask_;
};

// Calls visit(reader...) with a reader for each of the first arguments.
template <typename... In, typename Visit>
Result<Column> WithReaders(const KernelCall& call, Visit visit) {
  return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    return visit(RowReader<In>(*call.args[kIndex])...);
  }(std::index_sequence_for<In...>());
}

template <typename F, typename R, typename... In>
Result<Column> RunRows(const KernelCall& call, F& f, LambdaTypes<R, In...>) {
  return WithReaders<In...>(call, [&](const auto... readers) -> Result<Column> {
    using Out = typename ResultValue<R>::type;
    ResultRows valid(call);
    PoolArray<Out> values(call.rows);
    for (int64_t row = 0; row < call.rows; ++row) {
      const Checked<Out> result = valid[row] ? Checked<Out>(f(readers[row]...)) : Checked<Out>(Out());
      values[row] = result.value;
      if (result.fault != Fault::kNone) ARROW_RETURN_NOT_OK(valid.Reject(row, result.fault));
    }
    if constexpr (std::is_same_v<Out, bool>) {
      Bits bits(call.rows, false);
      bits.Pack(0, reinterpret_cast<const uint8_t*>(values.data()), call.rows);
      return BoolColumn(std::move(bits), valid.Finish());
    } else {
      return MakeColumn(call.type, call.rows, {valid.Finish(), values.Finish()});
    }
  });
}

template <typename F, typename R, typename... In>
Result<Column> RunRows(const KernelCall& call, F& f, LambdaTypes<R, BytesBuilder&, In...>) {
  return WithReaders<In...>(call, [&](const auto... readers) -> Result<Column> {
    ResultRows valid(call);
    BytesBuilder out(call.rows);
    for (int64_t row = 0; row < call.rows; ++row) {
      if constexpr (std::is_void_v<R>) {
        if (valid[row]) f(out, readers[row]...);
      } else if (const Fault fault = valid[row] ? f(out, readers[row]...) : Fault::kNone;
                 fault != Fault::kNone) {
        ARROW_RETURN_NOT_OK(valid.Reject(row, fault));
      }
      out.EndRow();
    }
    return out.Finish(call.type, valid.Finish());
  });
}

// The lambda returns a fixed-width value of exactly the call's type, or a Checked one. To make a string it
// instead takes a BytesBuilder& first, appends to it, and returns nothing or a Fault.
template <typename F>
Result<Column> RunRows(const KernelCall& call, F f) {
  return RunRows(call, f, TypesOf<F>());
}

template <typename F>
Kernel RowKernel(F f) {
  return [f](const KernelCall& call) mutable { return RunRows(call, f, TypesOf<F>()); };
}

}  // namespace croupier
