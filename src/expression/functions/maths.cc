// Functions of doubles.
#include <cmath>
#include <numbers>

#include "expression/function.h"
#include "expression/kernels/value_kernel.h"

namespace croupier {
namespace {

using std::numbers::pi;

// Null at or below zero.
Checked<double> Logarithm(double argument, double result) {
  return {result, argument <= 0 ? Fault::kNull : Fault::kNone};
}

// log(x + sqrt(x * x + one)), also where the square overflows.
double InverseHyperbolic(double x, double one) {
  if (std::isinf(x * x)) return std::copysign(std::log(2.0) + std::log(std::abs(x)), x);
  return std::log(x + std::sqrt(x * x + one));
}

void AddOfOneDouble(FunctionCatalog& catalog) {
  const Signature signature = Takes({arrow::float64()}, arrow::float64());
  const std::pair<const char*, double (*)(double)> functions[] = {
      {"acos", ::acos},
      {"asin", ::asin},
      {"atan", ::atan},
      {"cbrt", ::cbrt},
      {"cos", ::cos},
      {"cosh", ::cosh},
      {"exp", ::exp},
      {"expm1", ::expm1},
      {"rint", ::rint},
      {"sin", ::sin},
      {"sinh", ::sinh},
      {"sqrt", ::sqrt},
      {"tan", ::tan},
      {"tanh", ::tanh},
      {"cot", [](double x) { return 1 / std::tan(x); }},
      // Spark's own formulas, although they lose more digits than the library's.
      {"acosh", [](double x) { return x < 1 ? NAN : InverseHyperbolic(x, -1); }},
      {"asinh", [](double x) { return InverseHyperbolic(x, 1); }},
      {"atanh", [](double x) { return 0.5 * (std::log1p(x) - std::log1p(-x)); }},
      {"degrees", [](double x) { return x * (180 / pi); }},
      {"radians", [](double x) { return x * (pi / 180); }},
      {"sign signum", [](double x) { return x == 0 || std::isnan(x) ? x : std::copysign(1.0, x); }}};
  for (const auto& [names, function] : functions) {
    catalog.Add(names, signature, ValueKernel([compute = function](double x) { return compute(x); }));
  }
  catalog.Add("ln", signature, ValueKernel([](double x) { return Logarithm(x, std::log(x)); }), kMakesNulls);
  catalog.Add("log10", signature, ValueKernel([](double x) { return Logarithm(x, std::log10(x)); }),
              kMakesNulls);
  catalog.Add("log1p", signature, ValueKernel([](double x) { return Logarithm(x + 1, std::log1p(x)); }),
              kMakesNulls);
  catalog.Add("log2", signature,
              ValueKernel([](double x) { return Logarithm(x, std::log(x) / std::log(2.0)); }), kMakesNulls);
}

void AddOfTwoDoubles(FunctionCatalog& catalog) {
  const Signature signature = Takes({arrow::float64(), arrow::float64()}, arrow::float64());
  catalog.Add("atan2", signature,
              ValueKernel([](double y, double x) { return std::atan2(y + 0.0, x + 0.0); }));
  catalog.Add("hypot", signature, ValueKernel([](double x, double y) { return std::hypot(x, y); }));
  catalog.Add("power pow", signature, ValueKernel([](double x, double y) {
                // C gives 1 here, and Java does not.
                return std::abs(x) == 1 && !std::isfinite(y) ? NAN : std::pow(x, y);
              }));
  const Binder bind_log = [signature](const Function& function, Args args) {
    return args.size() == 1 ? Apply("ln", {args[0]}) : signature.bind(function, std::move(args));
  };
  catalog.Add("log", {1, 2, bind_log}, ValueKernel([](double base, double x) {
                return Logarithm(std::fmin(base, x), std::log(x) / std::log(base));
              }),
              kMakesNulls);
}

Result<ExprPtr> BindIsNan(const Function&, const Args& args) {
  return Apply("<=>", {ImplicitCast(args[0], arrow::float64()), DoubleLiteral(NAN)});
}

Result<ExprPtr> BindNanvl(const Function&, Args args) {
  const bool floats = TypeId(args[0]) == arrow::Type::FLOAT &&
                      (TypeId(args[1]) == arrow::Type::FLOAT || IsNullLiteral(*args[1]));
  const TypePtr type = floats ? arrow::float32() : arrow::float64();
  ARROW_RETURN_NOT_OK(CastEach(args, {type, type}));
  if (!args[0]->deterministic()) return Status::TypeError("its first argument must be deterministic");
  return Apply("case", {Apply("isnan", {args[0]}), args[1], args[0]});
}

}  // namespace

void AddMaths(FunctionCatalog& catalog) {
  AddOfOneDouble(catalog);
  AddOfTwoDoubles(catalog);
  catalog.Add("pi", {0, 0, [](const Function&, const Args&) { return DoubleLiteral(pi); }});
  catalog.Add("e", {0, 0, [](const Function&, const Args&) { return DoubleLiteral(std::numbers::e); }});
  catalog.Add("isnan", {1, 1, BindIsNan});
  catalog.Add("nanvl", {2, 2, BindNanvl});
  catalog.Add("factorial", Takes({arrow::int32()}, arrow::int64()),
              ValueKernel([](int32_t n) -> Checked<int64_t> {
                if (n < 0 || n > 20) return Fault::kNull;
                int64_t product = 1;
                for (; n > 1; --n) product *= n;
                return product;
              }),
              kMakesNulls);
}

}  // namespace croupier
