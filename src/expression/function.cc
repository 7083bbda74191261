#include "expression/function.h"

#include <arrow/util/string.h>

#include "columns/spark_text.h"
#include "expression/coercion.h"

namespace croupier {

const FunctionCatalog& FunctionCatalog::Get() {
  // Never destroyed: its literals hold memory of the engine's pool, which may go first.
  static const FunctionCatalog* const catalog = [] {
    auto* all = new FunctionCatalog;
    for (const auto add : {AddArithmetic,  AddArrays,       AddCasts,          AddCatalystInternals,
                           AddComparisons, AddConditionals, AddDateFields,     AddDateFormats,
                           AddDateShifts,  AddEncodings,    AddGenerated,      AddLegacy,
                           AddLetterCase,  AddLike,         AddMapsAndStructs, AddMaths,
                           AddRegexes,     AddRounding,     AddSequence,       AddStringSearch,
                           AddStrings}) {
      add(*all);
    }
    return all;
  }();
  return *catalog;
}

Function& FunctionCatalog::Add(std::string_view names, Signature signature, KernelMaker make_kernel,
                               unsigned traits) {
  const std::vector<std::string_view> all_names = arrow::internal::SplitString(names, ' ');
  const auto function = std::make_shared<Function>(
      Function{std::string(all_names[0]), std::move(signature), std::move(make_kernel), traits, nullptr});
  for (const std::string_view name : all_names) functions_.emplace(name, function);
  return *function;
}

Function& FunctionCatalog::Add(std::string_view names, Signature signature, Kernel kernel, unsigned traits) {
  const KernelMaker copy = [kernel = std::move(kernel)](const Expr&, const EvalContext&) { return kernel; };
  return Add(names, std::move(signature), copy, traits);
}

Function& FunctionCatalog::Add(std::string_view names, Signature signature, unsigned traits) {
  return Add(names, std::move(signature), KernelMaker(), traits);
}

void FunctionCatalog::AddLenient(std::string_view name) {
  const Function& strict = *Find(name);
  Add("try_" + strict.name, strict.signature, strict.make_kernel,
      (strict.traits & ~kMayFail) | kLenient | kInternal);
}

const Function* FunctionCatalog::Find(std::string_view name) const {
  const auto found = functions_.find(name);
  return found == functions_.end() ? nullptr : found->second.get();
}

std::vector<std::string> FunctionCatalog::PublicNames() const {
  std::vector<std::string> names;
  for (const auto& [name, function] : functions_) {
    if (!function->has(kInternal)) names.push_back(name);
  }
  return names;
}

Signature Takes(std::vector<TypePtr> types, TypePtr result, Args defaults) {
  Signature signature{types.size() - defaults.size(), types.size(), nullptr};
  signature.bind = [types = std::move(types), result = std::move(result), defaults = std::move(defaults)](
                       const Function& function, Args args) -> Result<ExprPtr> {
    args.insert(args.end(), defaults.end() - static_cast<ptrdiff_t>(types.size() - args.size()),
                defaults.end());
    ARROW_RETURN_NOT_OK(CastEach(args, types));
    return function.Of(std::move(args), result);
  };
  return signature;
}

ExprPtr ApplyUnchecked(std::string_view name, Args args, TypePtr type) {
  return FunctionCatalog::Get().Find(name)->Of(std::move(args), std::move(type));
}

Status CastEach(Args& args, const std::vector<TypePtr>& types) {
  for (size_t i = 0; i < std::min(args.size(), types.size()); ++i) {
    if (types[i] == nullptr) continue;
    if (!CanCastImplicitly(args[i]->type(), types[i])) {
      return Status::TypeError("argument ", i + 1, " must be ", SparkTypeName(*types[i]));
    }
    ARROW_ASSIGN_OR_RAISE(args[i], Cast(args[i], types[i]));
  }
  return Status::OK();
}

Result<TypePtr> Unify(std::span<ExprPtr> args) {
  std::vector<TypePtr> types;
  for (const ExprPtr& arg : args) types.push_back(arg->type());
  ARROW_ASSIGN_OR_RAISE(TypePtr common, CommonType(types));
  for (ExprPtr& arg : args) {
    ARROW_ASSIGN_OR_RAISE(arg, Cast(arg, common));
  }
  return common;
}

Result<ExprPtr> ConstantArgument(const ExprPtr& arg, const TypePtr& type, std::string_view what) {
  if (!arg->constant() || !CanCastImplicitly(arg->type(), type)) {
    return Status::TypeError(what, " must be a constant ", SparkTypeName(*type));
  }
  ARROW_ASSIGN_OR_RAISE(const ExprPtr cast, Cast(arg, type));
  ARROW_ASSIGN_OR_RAISE(const Column value, EvaluateConstant(cast, {}));
  return Expr::Literal(value);
}

Status CheckComparable(const TypePtr& type) {
  if (type->id() == arrow::Type::MAP) return Status::TypeError("maps cannot be compared");
  for (const auto& field : type->fields()) ARROW_RETURN_NOT_OK(CheckComparable(field->type()));
  return Status::OK();
}

}  // namespace croupier
