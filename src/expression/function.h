// What defines a scalar function, and the catalog of them all. The definitions are in functions/.
#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "columns/spark_types.h"
#include "expression/calls.h"
#include "expression/evaluator.h"
#include "expression/kernels/kernel.h"
#include "expression/literals.h"

namespace croupier {

using Args = std::vector<ExprPtr>;

enum Trait : unsigned {
  kSeesNulls = 1U << 0,   // a null argument need not give null
  kMakesNulls = 1U << 1,  // the result may be null although no argument is
  kNeverNull = 1U << 2,
  kMayFail = 1U << 3,
  kLenient = 1U << 4,       // faults give nulls
  kStateful = 1U << 5,      // not deterministic
  kAnyType = 1U << 6,       // arguments may keep types that Spark lacks
  kTakesEncoded = 1U << 7,  // the kernel's arguments may be encoded
  kRightFirst = 1U << 8,  // Spark skips the left operand where the right one is null, not the other way round
  kNoBinary = 1U << 9,    // Spark has a form for BINARY, which casting to STRING would not match
  kCopiesArguments = 1U << 10,  // the result holds them all, a constant once for each row
  kInternal = 1U << 11,         // only other functions call it
};

// Checks and casts the arguments. A type error is completed with the function's name and the types.
using Binder = std::function<Result<ExprPtr>(const Function&, Args)>;

inline constexpr size_t kAnyCount = SIZE_MAX;

struct Signature {
  size_t min_args = 0;
  size_t max_args = 0;
  Binder bind;
};

using KernelMaker = std::function<Result<Kernel>(const Expr& call, const EvalContext&)>;

struct Function {
  std::string name;
  Signature signature;
  KernelMaker make_kernel;  // empty if binding gives another call, or the evaluator itself knows the function
  unsigned traits = 0;
  // Clears particular calls of a kMayFail function.
  std::function<bool(const Expr&)> is_safe;

  bool has(Trait trait) const { return (traits & trait) != 0; }
  ExprPtr Of(Args args, TypePtr type) const {
    return Expr::BoundCall(*this, std::move(args), std::move(type));
  }
};

class FunctionCatalog {
 public:
  static const FunctionCatalog& Get();

  // `names` is the name and then its aliases, with spaces between.
  Function& Add(std::string_view names, Signature signature, KernelMaker make_kernel, unsigned traits = 0);
  // For a kernel that serves every call as it is. Each evaluator gets a copy.
  Function& Add(std::string_view names, Signature signature, Kernel kernel, unsigned traits = 0);
  // For a function without a kernel.
  Function& Add(std::string_view names, Signature signature, unsigned traits = 0);

  // Adds the internal function try_NAME, whose faults give nulls.
  void AddLenient(std::string_view name);

  const Function* Find(std::string_view name) const;
  std::vector<std::string> PublicNames() const;

 private:
  std::map<std::string, std::shared_ptr<Function>, std::less<>> functions_;
};

void AddArithmetic(FunctionCatalog& catalog);
void AddArrays(FunctionCatalog& catalog);
void AddCasts(FunctionCatalog& catalog);
void AddCatalystInternals(FunctionCatalog& catalog);
void AddComparisons(FunctionCatalog& catalog);
void AddConditionals(FunctionCatalog& catalog);
void AddDateFields(FunctionCatalog& catalog);
void AddDateFormats(FunctionCatalog& catalog);
void AddDateShifts(FunctionCatalog& catalog);
void AddEncodings(FunctionCatalog& catalog);
void AddGenerated(FunctionCatalog& catalog);
void AddLegacy(FunctionCatalog& catalog);
void AddLetterCase(FunctionCatalog& catalog);
void AddLike(FunctionCatalog& catalog);
void AddMapsAndStructs(FunctionCatalog& catalog);
void AddMaths(FunctionCatalog& catalog);
void AddRegexes(FunctionCatalog& catalog);
void AddRounding(FunctionCatalog& catalog);
void AddSequence(FunctionCatalog& catalog);
void AddStringSearch(FunctionCatalog& catalog);
void AddStrings(FunctionCatalog& catalog);

// Fixed types, to which arguments are cast. `defaults` stand in for the last arguments.
Signature Takes(std::vector<TypePtr> types, TypePtr result, Args defaults = {});

// As Call, but it finds internal functions too and passes on the first error among its arguments.
Result<ExprPtr> Apply(std::string_view name, std::initializer_list<Result<ExprPtr>> args);
Result<ExprPtr> Apply(const Function& function, const Args& args);
// A call of arguments that are known to have the right types.
ExprPtr ApplyUnchecked(std::string_view name, Args args, TypePtr type);

// Casts args[i] implicitly to types[i], for as many as there are of both; a null type leaves it alone.
Status CastEach(Args& args, const std::vector<TypePtr>& types);
// Casts them all to their common type, and returns that.
Result<TypePtr> Unify(std::span<ExprPtr> args);
// The literal that a constant argument comes to when cast to `type`. `what` names it for the error.
Result<ExprPtr> ConstantArgument(const ExprPtr& arg, const TypePtr& type, std::string_view what);
// Fails for a type that holds a map.
Status CheckComparable(const TypePtr& type);

inline arrow::Type::type TypeId(const ExprPtr& expr) { return expr->type()->id(); }

}  // namespace croupier
