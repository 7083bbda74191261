// The arithmetic and bitwise operators.
#include <bit>
#include <cmath>

#include "expression/coercion.h"
#include "expression/functions/date_shifts.h"
#include "expression/functions/decimal.h"
#include "expression/kernels/value_kernel.h"

namespace croupier {
namespace {

using arrow::Type;

template <typename T>
Kernel IntegerKernel(Arithmetic op) {
  using Unsigned = std::make_unsigned_t<T>;
  switch (op) {
    case Arithmetic::kAdd:
      return VectorKernel([](T a, T b) {
        const auto sum = T(Unsigned(a) + Unsigned(b));
        return OverflowIf(((a ^ sum) & (b ^ sum)) < 0, sum);
      });
    case Arithmetic::kSubtract:
      return VectorKernel([](T a, T b) {
        const auto difference = T(Unsigned(a) - Unsigned(b));
        return OverflowIf(((a ^ b) & (a ^ difference)) < 0, difference);
      });
    case Arithmetic::kMultiply:
      return ValueKernel([](T a, T b) {
        T product;
        const bool overflows = __builtin_mul_overflow(a, b, &product);
        return OverflowIf(overflows, product);
      });
    case Arithmetic::kIntegralDivide:
      return ValueKernel([](T a, T b) -> Checked<T> {
        if (b == 0) return Fault::kDivideByZero;
        return b == -1 ? OverflowIf(a == std::numeric_limits<T>::min(), T(0 - Unsigned(a)))
                       : Checked<T>(a / b);
      });
    default:
      return ValueKernel([positive = op == Arithmetic::kPositiveRemainder](T a, T b) -> Checked<T> {
        if (b == 0) return Fault::kDivideByZero;
        if (b == -1) return 0;
        const T remainder = a % b;
        if (b < 0 && positive && remainder < 0) [[unlikely]]
          return T(Unsigned(remainder) + Unsigned(b)) % b;
        return remainder + (b & -T(positive & (remainder < 0)));
      });
  }
}

template <typename T>
Kernel FloatingKernel(Arithmetic op) {
  switch (op) {
    case Arithmetic::kAdd:
      return VectorKernel([](T a, T b) { return a + b; });
    case Arithmetic::kSubtract:
      return VectorKernel([](T a, T b) { return a - b; });
    case Arithmetic::kMultiply:
      return VectorKernel([](T a, T b) { return a * b; });
    case Arithmetic::kDivide:
      return VectorKernel(
          [](T a, T b) { return Checked<T>(a / b, b == 0 ? Fault::kDivideByZero : Fault::kNone); });
    default:
      return ValueKernel([positive = op == Arithmetic::kPositiveRemainder](T a, T b) -> Checked<T> {
        if (b == 0) return Fault::kDivideByZero;
        const T remainder = std::fmod(a, b);
        return positive && remainder < 0 ? std::fmod(remainder + b, b) : remainder;
      });
  }
}

Result<Kernel> OperatorKernel(Arithmetic op, const Expr& call) {
  const arrow::DataType& type = *call.args()[0]->type();
  if (IsDecimal(type)) return DecimalKernel(op, call);
  if (type.id() == Type::DOUBLE) return FloatingKernel<double>(op);
  if (type.id() == Type::FLOAT) return FloatingKernel<float>(op);
  return call.type()->byte_width() == 8 ? IntegerKernel<int64_t>(op) : IntegerKernel<int32_t>(op);
}

bool OperatorIsSafe(Arithmetic op, const Expr& call) {
  if (op <= Arithmetic::kMultiply) {
    return IsFloating(*call.type()) ||
           (IsDecimal(*call.type()) && DigitsOf(*call.type()).precision < kMaxDecimalDigits);
  }
  return IntegerValue(*call.args()[1]) > 0;
}

Result<ExprPtr> BindOperator(Arithmetic op, const Function& function, Args args) {
  const TypePtr a = args[0]->type();
  const TypePtr b = args[1]->type();
  const bool two_intervals = IsInterval(*a) && a->id() == b->id();
  if (two_intervals && op <= Arithmetic::kSubtract) {
    ARROW_ASSIGN_OR_RAISE(TypePtr type, CommonType(a, b));
    return function.Of(std::move(args), std::move(type));
  }
  if (IsDateOrTimestamp(*a) || IsDateOrTimestamp(*b) || IsInterval(*a) || IsInterval(*b)) {
    if (function.has(kLenient)) return Status::TypeError("only its form for numbers is supported");
    return BindTemporalOperator(op, args[0], args[1]);
  }
  if (!IsDecimalPair(args)) {
    const auto is_number = [](const TypePtr& type) { return IsNumeric(*type) || type->id() == Type::NA; };
    ARROW_ASSIGN_OR_RAISE(TypePtr type, Unify(args));
    if (!is_number(type)) return Status::TypeError("it takes numbers");
    if (type->id() == Type::NA) type = op == Arithmetic::kIntegralDivide ? arrow::int64() : arrow::float64();
    if (!IsDecimal(*type)) {
      if (op == Arithmetic::kIntegralDivide && IsFloating(*type))
        return Status::TypeError("it takes integers or decimals");
      if (op == Arithmetic::kIntegralDivide) type = arrow::int64();
      if (op == Arithmetic::kDivide) type = arrow::float64();
      ARROW_RETURN_NOT_OK(CastEach(args, {type, type}));
      return function.Of(std::move(args), type);
    }
  }
  ARROW_RETURN_NOT_OK(PromoteToDecimals(args));
  TypePtr type = DecimalResultType(op, DigitsOf(*args[0]->type()), DigitsOf(*args[1]->type()));
  return function.Of(std::move(args), std::move(type));
}

// Of a number or an interval.
Result<ExprPtr> BindSign(const Function& function, Args args) {
  if (!IsNumeric(*args[0]->type()) && !IsInterval(*args[0]->type()))
    ARROW_RETURN_NOT_OK(CastEach(args, {arrow::float64()}));
  return function.make_kernel ? function.Of(args, args[0]->type()) : args[0];
}

template <bool kAbsolute>
Result<Kernel> NegationKernel(const Expr& call, const EvalContext&) {
  const Type::type id = call.type()->id();
  if (id == Type::DOUBLE) return ValueKernel([](double a) { return kAbsolute ? std::abs(a) : -a; });
  if (id == Type::FLOAT) return ValueKernel([](float a) { return kAbsolute ? std::abs(a) : -a; });
  if (id == Type::DECIMAL128)
    return ValueKernel([](Int128 a) { return kAbsolute && a > 0 ? a : Int128(0 - UInt128(a)); });
  return ValueKernel([](int64_t a) {
    return OverflowIf(a == INT64_MIN, kAbsolute && a > 0 ? a : int64_t(0 - uint64_t(a)));
  });
}

void AddOperator(FunctionCatalog& catalog, std::string_view names, Arithmetic op, unsigned traits) {
  const Binder bind = [op](const Function& function, Args args) {
    if (args.size() == 1) return Apply(op == Arithmetic::kAdd ? "positive" : "negative", {args[0]});
    return BindOperator(op, function, std::move(args));
  };
  const KernelMaker make = [op](const Expr& call, const EvalContext&) { return OperatorKernel(op, call); };
  const size_t min_args = names == "+" || names == "-" ? 1 : 2;
  catalog.Add(names, {min_args, 2, bind}, make, traits | (op >= Arithmetic::kDivide ? kRightFirst : 0U))
      .is_safe = [op](const Expr& call) { return OperatorIsSafe(op, call); };
}

Result<ExprPtr> BindBitwise(const Function& function, Args args) {
  ARROW_ASSIGN_OR_RAISE(TypePtr type, Unify(args));
  if (type->id() == Type::NA) type = arrow::int32();
  if (!IsIntegral(*type)) return Status::TypeError("it takes integers");
  ARROW_RETURN_NOT_OK(CastEach(args, {type, type}));
  return function.Of(std::move(args), function.name == "bit_count" ? arrow::int32() : type);
}

Result<ExprPtr> BindShift(const Function& function, Args args) {
  const TypePtr type = TypeId(args[0]) == Type::INT64 ? arrow::int64() : arrow::int32();
  ARROW_RETURN_NOT_OK(CastEach(args, {type, arrow::int32()}));
  return function.Of(std::move(args), type);
}

// As in Java, only the low bits of the count matter.
template <typename Shift>
void AddShift(FunctionCatalog& catalog, std::string_view names, Shift shift) {
  catalog.Add(names, {2, 2, BindShift}, [shift](const Expr& call, const EvalContext&) -> Result<Kernel> {
    if (call.type()->id() == Type::INT64)
      return ValueKernel([=](int64_t a, int32_t n) -> int64_t { return shift(a, n & 63); });
    return ValueKernel([=](int32_t a, int32_t n) -> int32_t { return shift(a, n & 31); });
  });
}

}  // namespace

Result<ExprPtr> DivideToDecimal(ExprPtr dividend, ExprPtr divisor, const TypePtr& type) {
  ARROW_ASSIGN_OR_RAISE(ExprPtr nonzero, Apply("nullif", {std::move(divisor), IntLiteral(0)}));
  Args args = {std::move(dividend), std::move(nonzero)};
  ARROW_RETURN_NOT_OK(PromoteToDecimals(args));
  return ApplyUnchecked("/", std::move(args), type);
}

void AddArithmetic(FunctionCatalog& catalog) {
  AddOperator(catalog, "+", Arithmetic::kAdd, kMayFail);
  AddOperator(catalog, "-", Arithmetic::kSubtract, kMayFail);
  AddOperator(catalog, "*", Arithmetic::kMultiply, kMayFail);
  AddOperator(catalog, "/", Arithmetic::kDivide, kMayFail);
  AddOperator(catalog, "% mod", Arithmetic::kRemainder, kMayFail);
  AddOperator(catalog, "pmod", Arithmetic::kPositiveRemainder, kMayFail);
  AddOperator(catalog, "div", Arithmetic::kIntegralDivide, kMayFail);
  AddOperator(catalog, "try_add", Arithmetic::kAdd, kLenient);
  AddOperator(catalog, "try_subtract", Arithmetic::kSubtract, kLenient);
  AddOperator(catalog, "try_multiply", Arithmetic::kMultiply, kLenient);
  AddOperator(catalog, "try_divide", Arithmetic::kDivide, kLenient);
  AddOperator(catalog, "try_mod", Arithmetic::kRemainder, kLenient);
  catalog.AddLenient("pmod");
  catalog.AddLenient("div");

  const auto has_no_lone_minimum = [](const Expr& call) {
    return IsFloating(*call.type()) || IsDecimal(*call.type());
  };
  catalog.Add("positive", {1, 1, BindSign});
  catalog.Add("negative", {1, 1, BindSign}, NegationKernel<false>, kMayFail).is_safe = has_no_lone_minimum;
  catalog.Add("abs", {1, 1, BindSign}, NegationKernel<true>, kMayFail).is_safe = has_no_lone_minimum;

  catalog.Add("&", {2, 2, BindBitwise}, ValueKernel([](int64_t a, int64_t b) { return a & b; }));
  catalog.Add("|", {2, 2, BindBitwise}, ValueKernel([](int64_t a, int64_t b) { return a | b; }));
  catalog.Add("^", {2, 2, BindBitwise}, ValueKernel([](int64_t a, int64_t b) { return a ^ b; }));
  catalog.Add("~", {1, 1, BindBitwise}, ValueKernel([](int64_t a) { return ~a; }));
  catalog.Add("bit_count", {1, 1, BindBitwise},
              ValueKernel([](int64_t a) { return std::popcount(uint64_t(a)); }));
  AddShift(catalog, "<< shiftleft", [](auto a, int n) { return a << n; });
  AddShift(catalog, ">> shiftright", [](auto a, int n) { return a >> n; });
  AddShift(catalog, ">>> shiftrightunsigned",
           [](auto a, int n) { return std::make_unsigned_t<decltype(a)>(a) >> n; });
}

}  // namespace croupier
