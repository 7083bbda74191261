// A kernel computes one function for the rows of one batch. Throughout this folder a column of one row is a
// constant: it stands for every row.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/status.h"
#include "columns/batch.h"
#include "expression/kernels/bits.h"

namespace croupier {

struct KernelCall {
  std::string_view name;         // for errors
  TypePtr type;                  // of the result
  std::span<const Column> args;  // not encoded
  int64_t rows = 0;
  bool lenient = false;           // a row's fault makes it null, as in try_cast
  int64_t max_bytes = INT32_MAX;  // of a result that can dwarf the arguments

  // The same call of one other column.
  KernelCall Of(const Column& arg, TypePtr result_type) const {
    return {name, std::move(result_type), {&arg, 1}, arg->length, lenient, max_bytes};
  }
};

// It may keep state, so each evaluator has its own.
using Kernel = std::function<Result<Column>(const KernelCall&)>;

// Why a row has no value. kNull is the only one that is never an error.
enum class Fault : uint8_t {
  kNone,
  kNull,
  kOverflow,
  kDivideByZero,
  kMalformed,
  kOutOfRange,
  kBadIndex,
  kNullKey,
  kDuplicateKey,
  kTooLarge,
};

template <typename T>
struct Checked {
  Checked(T result, Fault why = Fault::kNone) : value(result), fault(why) {}
  Checked(Fault why) : value(), fault(why) {}

  T value;
  Fault fault;
};

template <typename T>
Checked<T> OverflowIf(bool overflows, T value) {
  return {value, overflows ? Fault::kOverflow : Fault::kNone};
}

// a * b + c
inline Checked<int64_t> MultiplyAdd(int64_t a, int64_t b, int64_t c = 0) {
  __extension__ const auto exact = static_cast<__int128>(a) * b + c;
  return OverflowIf(exact != static_cast<int64_t>(exact), static_cast<int64_t>(exact));
}

// The call behind a row's error, for a host that words errors itself.
struct FailedCall final : arrow::StatusDetail {
  const char* type_id() const override { return "croupier.call"; }
  std::string ToString() const override { return "in " + function; }

  std::string function;
  TypePtr type;
  std::vector<Column> args;  // one row of each
};

// Names the function and quotes the row's arguments. Unless a value is too large, its detail is a FailedCall.
Status RowError(const KernelCall& call, int64_t row, Fault fault);

// Which rows of a result hold a value: at first, those in which every argument does.
class ResultRows {
 public:
  explicit ResultRows(const KernelCall& call);

  bool operator[](int64_t row) const { return valid_[row]; }
  // Makes the row null, or fails.
  Status Reject(int64_t row, Fault fault);
  BufferPtr Finish() { return valid_.FinishValidity(); }

 private:
  const KernelCall& call_;
  Bits valid_;
};

// The same values under another type of the same layout.
Column Retype(const Column& column, const TypePtr& type);
// A kernel that does only that to its first argument.
Result<Column> RetypeKernel(const KernelCall& call);

// A column of `rows` rows, which is not encoded unless `column` is.
Column Broadcast(const Column& column, int64_t rows);

// The decoded size of strings or nested values, with a constant counted `rows` times. Other types count as 0.
int64_t VariableBytes(const arrow::ArrayData& column, int64_t rows);

// How the kernel makers of value_kernel.h and row_kernel.h learn a lambda's types.
template <typename R, typename... In>
struct LambdaTypes {};
template <typename F, typename R, typename... In>
LambdaTypes<R, In...> LambdaTypesOf(R (F::*)(In...) const);
template <typename F, typename R, typename... In>
LambdaTypes<R, In...> LambdaTypesOf(R (F::*)(In...));
template <typename F>
using TypesOf = decltype(LambdaTypesOf(&F::operator()));

template <typename R>
struct ResultValue : std::type_identity<R> {};
template <typename T>
struct ResultValue<Checked<T>> : std::type_identity<T> {};

}  // namespace croupier
