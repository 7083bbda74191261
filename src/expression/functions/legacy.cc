// Where Spark without ANSI mode neither fails nor gives null: integers wrap around, as Java's do.
#include "columns/parse_value.h"
#include "expression/functions/decimal.h"
#include "expression/kernels/row_kernel.h"
#include "expression/kernels/value_kernel.h"

namespace croupier {
namespace {

using arrow::Type;

// Keeps as many low bits as an integral type has.
class Wrap {
 public:
  explicit Wrap(const arrow::DataType& type) : unused_bits_(64 - 8 * type.byte_width()) {}
  int64_t operator()(uint64_t value) const {
    return static_cast<int64_t>(value << unused_bits_) >> unused_bits_;
  }

 private:
  int unused_bits_;
};

template <typename Operation>
void AddWrapping(FunctionCatalog& catalog, std::string_view name, Operation operation) {
  const KernelMaker make = [operation](const Expr& call, const EvalContext&) -> Result<Kernel> {
    return VectorKernel([operation, wrap = Wrap(*call.type())](int64_t a, int64_t b) {
      return wrap(operation(static_cast<uint64_t>(a), static_cast<uint64_t>(b)));
    });
  };
  catalog.Add(name, {}, make, kInternal);
}

Checked<int64_t> Quotient(int64_t a, int64_t b) {
  if (b == 0) return Fault::kNull;
  return b == -1 ? static_cast<int64_t>(0 - static_cast<uint64_t>(a)) : a / b;
}

// A fraction is dropped, and the digits before it are optional.
Checked<int64_t> WholePart(std::string_view text) {
  text = TrimBlanks(text);
  const size_t point = std::min(text.find('.'), text.size());
  const std::string_view whole = text.substr(0, point);
  if (point < text.size()) {
    if (text.find_first_not_of("0123456789", point + 1) != std::string_view::npos) return Fault::kNull;
    if (whole.empty() || whole == "+" || whole == "-") return 0;
  }
  const std::optional<int64_t> value = TrimBlanks(whole) == whole ? ParseInteger(whole) : std::nullopt;
  return value ? Checked(*value) : Fault::kNull;
}

// Java takes a floating-point number to the nearest end of an int's range before it narrows that.
template <typename T>
Kernel FloatingToIntegral(const arrow::DataType& to) {
  const bool is_long = to.id() == Type::INT64;
  return ValueKernel([wrap = Wrap(to), least = is_long ? INT64_MIN : INT32_MIN,
                      most = is_long ? INT64_MAX : INT32_MAX](T value) {
    return wrap(std::clamp<int64_t>(SaturatingLong(value), least, most));
  });
}

Result<Kernel> WrappingCast(const Expr& call, const EvalContext&) {
  const arrow::DataType& from = *call.args()[0]->type();
  const Wrap wrap(*call.type());
  if (from.id() == Type::DOUBLE) return FloatingToIntegral<double>(*call.type());
  if (from.id() == Type::FLOAT) return FloatingToIntegral<float>(*call.type());
  if (IsIntegral(from)) return ValueKernel([wrap](int64_t value) { return wrap(value); });
  return ValueKernel([wrap, unit = PowerOfTen(DigitsOf(from).scale)](Int128 value) {
    return wrap(static_cast<uint64_t>(DivideRounded(value, unit, Rounding::kDown)));
  });
}

}  // namespace

void AddLegacy(FunctionCatalog& catalog) {
  AddWrapping(catalog, "wrapping_add", std::plus());
  AddWrapping(catalog, "wrapping_subtract", std::minus());
  AddWrapping(catalog, "wrapping_multiply", std::multiplies());
  catalog.Add("wrapping_div", Takes({arrow::int64(), arrow::int64()}, arrow::int64()),
              ValueKernel([](int64_t a, int64_t b) { return Quotient(a, b); }),
              kInternal | kMakesNulls | kRightFirst);
  catalog.Add("wrapping_cast", {}, WrappingCast, kInternal);
  catalog.Add("whole_part", Takes({arrow::utf8()}, arrow::int64()),
              RowKernel([](std::string_view text) { return WholePart(text); }), kInternal | kMakesNulls);
}

}  // namespace croupier
