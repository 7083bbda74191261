// An expression is {"column": position}, {"value": row, "type": type} or {"call": name, "args": [...],
// "type": type}. Spark has cast the arguments and derived the type, which the engine's own must match.
#include <nlohmann/json.hpp>

#include "columns/spark_text.h"
#include "expression/function.h"
#include "fragment/step.h"

namespace croupier {
namespace {

Result<ExprPtr> Bind(const std::string& name, Args args, const TypePtr& type) {
  if (name == "cast") return Cast(args.at(0), type);
  if (name == "try_cast") return TryCast(args.at(0), type);
  const Function* function = FunctionCatalog::Get().Find(name);
  if (function == nullptr) return Status::Invalid("the engine has no function `", name, "`");
  return function->signature.bind ? Apply(*function, args) : function->Of(std::move(args), type);
}

}  // namespace

Result<ExprPtr> DecodeExpression(const Json& expression, const arrow::Schema& input) {
  if (expression.contains("column")) return Expr::ColumnRef(input, DecodeColumn(expression["column"], input));
  const TypePtr type = DecodeType(expression.at("type"));
  if (expression.contains("value")) return Expr::Literal(DecodeValue(expression["value"], type));

  Args args;
  for (const Json& arg : expression.at("args")) {
    ARROW_ASSIGN_OR_RAISE(args.emplace_back(), DecodeExpression(arg, input));
  }
  const std::string name = expression.at("call");
  ARROW_ASSIGN_OR_RAISE(ExprPtr call, Bind(name, std::move(args), type));
  if (SameType(*call->type(), *type)) return call;
  return Status::Invalid("`", name, "` would give ", SparkTypeName(*call->type()), " where Spark gives ",
                         SparkTypeName(*type));
}

}  // namespace croupier
