#include "expression/calls.h"

#include <arrow/util/string.h>

#include "columns/spark_text.h"
#include "expression/coercion.h"
#include "expression/function.h"

namespace croupier {
namespace {

constexpr size_t kMaxListedTypes = 8;

Result<ExprPtr> WithinLimits(ExprPtr expr) {
  if (expr->depth() > kMaxExpressionDepth) {
    return Status::Invalid("an expression is nested more than ", kMaxExpressionDepth,
                           " levels deep; split it up");
  }
  if (expr->size() > kMaxExpressionSize) {
    return Status::Invalid("an expression has more than ", kMaxExpressionSize, " parts; split it up");
  }
  return expr;
}

Status CheckCount(std::string_view name, const Signature& signature, size_t count) {
  if (count >= signature.min_args && count <= signature.max_args) return Status::OK();
  std::string wanted = std::to_string(signature.min_args);
  if (signature.max_args == kAnyCount) {
    wanted += " or more";
  } else if (signature.max_args > signature.min_args) {
    wanted += " to " + std::to_string(signature.max_args);
  }
  return Status::Invalid("`", name, "` takes ", wanted, wanted == "1" ? " argument" : " arguments", ", not ",
                         count);
}

Result<ExprPtr> CastAndBind(const Function& function, Args args) {
  for (ExprPtr& arg : args) {
    if (!function.has(kAnyType)) {
      ARROW_ASSIGN_OR_RAISE(arg, Cast(arg, SparkTypeOf(arg->type())));
    }
    if (function.has(kNoBinary) && TypeId(arg) == arrow::Type::BINARY) {
      return Status::TypeError("its form for BINARY is not supported");
    }
  }
  return function.signature.bind(function, std::move(args));
}

Result<ExprPtr> Bind(std::string_view name, const Function& function, const Args& args) {
  ARROW_RETURN_NOT_OK(CheckCount(name, function.signature, args.size()));
  Result<ExprPtr> bound = CastAndBind(function, args);
  if (bound.ok()) return WithinLimits(*std::move(bound));
  if (!bound.status().IsTypeError()) return bound;
  std::string types;
  for (size_t i = 0; i < std::min(args.size(), kMaxListedTypes); ++i) {
    types += (i > 0 ? ", " : "") + SparkTypeName(*args[i]->type());
  }
  return Status::Invalid("cannot apply `", name, "` to (", types,
                         args.size() > kMaxListedTypes ? ", ...): " : "): ", bound.status().message());
}

const Function* FindPublic(std::string_view name) {
  const Function* function = FunctionCatalog::Get().Find(arrow::internal::AsciiToLower(name));
  return function != nullptr && !function->has(kInternal) ? function : nullptr;
}

Result<ExprPtr> CastIf(bool allowed, std::string_view name, ExprPtr value, const TypePtr& type,
                       const char* advice) {
  if (SameType(*value->type(), *type)) return value;
  if (!allowed) {
    return Status::Invalid("cannot cast ", SparkTypeName(*value->type()), " to ", SparkTypeName(*type),
                           advice);
  }
  if (IsNullLiteral(*value)) return NullLiteral(type);
  return WithinLimits(ApplyUnchecked(name, {std::move(value)}, type));
}

ExprPtr Connect(std::string_view name, std::span<const ExprPtr> operands) {
  if (operands.empty()) return BoolLiteral(name == "and");
  if (operands.size() == 1) return operands[0];
  const size_t half = (operands.size() + 1) / 2;
  return ApplyUnchecked(name, {Connect(name, operands.first(half)), Connect(name, operands.subspan(half))},
                        arrow::boolean());
}

}  // namespace

Result<ExprPtr> Call(std::string_view name,
                     std::vector<ExprPtr> args) {  // NOLINT(performance-unnecessary-value-param)
  const Function* function = FindPublic(name);
  if (function == nullptr) {
    return Status::Invalid("the function `", name,
                           "` is not supported; docs/functions.md lists those that are");
  }
  return Bind(name, *function, args);
}

Result<ExprPtr> Apply(std::string_view name, std::initializer_list<Result<ExprPtr>> args) {
  Args values;
  for (const Result<ExprPtr>& arg : args) {
    ARROW_RETURN_NOT_OK(arg.status());
    values.push_back(*arg);
  }
  return Bind(name, *FunctionCatalog::Get().Find(name), values);
}

Result<ExprPtr> Apply(const Function& function, const Args& args) {
  return Bind(function.name, function, args);
}

bool IsScalarFunction(std::string_view name) { return FindPublic(name) != nullptr; }

std::vector<std::string> ScalarFunctionNames() { return FunctionCatalog::Get().PublicNames(); }

Result<ExprPtr> Cast(ExprPtr value, const TypePtr& type) {
  const bool allowed = CanCast(value->type(), type);
  return CastIf(allowed, "cast", std::move(value), type, "");
}

Result<ExprPtr> TryCast(ExprPtr value, const TypePtr& type) {
  const bool allowed = CanCast(value->type(), type);
  return CastIf(allowed, "try_cast", std::move(value), type, "");
}

Result<ExprPtr> ImplicitCast(ExprPtr value, const TypePtr& type) {
  const bool allowed = CanCastImplicitly(value->type(), type);
  return CastIf(allowed, "cast", std::move(value), type, " implicitly");
}

Result<ExprPtr> AssignmentCast(ExprPtr value, const TypePtr& type) {
  const bool allowed = CanAssign(value->type(), type);
  return CastIf(allowed, "cast", std::move(value), type, " safely; write a CAST if it is meant");
}

ExprPtr AllOf(std::span<const ExprPtr> predicates) { return Connect("and", predicates); }
ExprPtr AnyOf(std::span<const ExprPtr> predicates) { return Connect("or", predicates); }

}  // namespace croupier
