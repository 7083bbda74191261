// Logic, CASE and the handling of nulls. The evaluator itself runs AND, OR, CASE and COALESCE.
#include <arrow/util/string.h>

#include "columns/spark_text.h"
#include "expression/function.h"

namespace croupier {
namespace {

using arrow::Type;

Result<ExprPtr> BindCase(const Function& function, Args args) {
  if (args.size() % 2 == 0) args.push_back(NullLiteral());
  Args results;
  for (size_t i = 0; i + 1 < args.size(); i += 2) {
    if (TypeId(args[i]) != Type::BOOL && TypeId(args[i]) != Type::NA)
      return Status::TypeError("a condition must be BOOLEAN");
    ARROW_ASSIGN_OR_RAISE(args[i], Cast(args[i], arrow::boolean()));
    results.push_back(args[i + 1]);
  }
  results.push_back(args.back());
  ARROW_ASSIGN_OR_RAISE(TypePtr type, Unify(results));
  for (size_t i = 0; i < results.size(); ++i) args[std::min(2 * i + 1, args.size() - 1)] = results[i];
  return function.Of(std::move(args), std::move(type));
}

Result<ExprPtr> BindCoalesce(const Function& function, Args args) {
  ARROW_ASSIGN_OR_RAISE(TypePtr type, Unify(args));
  return function.Of(std::move(args), std::move(type));
}

Result<ExprPtr> BindNullTest(const Function& function, Args args) {
  return function.Of(std::move(args), arrow::boolean());
}

Result<Column> IsNull(const KernelCall& call) {
  Bits nulls = Bits::Valid(*call.args[0], call.rows);
  nulls.Invert();
  return BoolColumn(std::move(nulls));
}

Result<Column> Not(const KernelCall& call) {
  return BoolColumn(Bits::Holding(false, *call.args[0], call.rows), ValidityBuffer(*call.args[0]));
}

// AND that computes both operands for every row.
Result<Column> Both(const KernelCall& call) {
  Bits is_true = Bits::Holding(true, *call.args[0], call.rows);
  is_true &= Bits::Holding(true, *call.args[1], call.rows);
  Bits valid = is_true.Copy();
  for (const Column& operand : call.args) valid |= Bits::Holding(false, *operand, call.rows);
  return BoolColumn(std::move(is_true), valid.FinishValidity());
}

// (value, condition)
Result<Column> NullWhere(const KernelCall& call) {
  Bits valid = Bits::Valid(*call.args[0], call.rows);
  valid -= Bits::Holding(true, *call.args[1], call.rows);
  return WithValidity(Broadcast(call.args[0], call.rows), std::move(valid));
}

Result<ExprPtr> BindNullIf(const Function&, const Args& args) {
  ARROW_ASSIGN_OR_RAISE(const ExprPtr equal, Apply("=", {args[0], args[1]}));
  return ApplyUnchecked("null_where", {args[0], equal}, args[0]->type());
}

Result<Column> RaiseError(const KernelCall& call) {
  return Status::Invalid(Validity(*call.args[0])[0] ? ByteValues(*call.args[0])[0] : "null");
}

std::string SimpleTypeName(const arrow::DataType& type) {
  if (type.id() == Type::LIST) return "array<" + SimpleTypeName(*type.field(0)->type()) + ">";
  if (type.id() != Type::MAP && type.id() != Type::STRUCT)
    return arrow::internal::AsciiToLower(SparkTypeName(type));
  const bool is_map = type.id() == Type::MAP;
  std::string parts;
  for (const auto& field : is_map ? type.field(0)->type()->fields() : type.fields()) {
    parts +=
        (parts.empty() ? "" : ",") + (is_map ? "" : field->name() + ":") + SimpleTypeName(*field->type());
  }
  return (is_map ? "map<" : "struct<") + parts + ">";
}

}  // namespace

void AddConditionals(FunctionCatalog& catalog) {
  const TypePtr& boolean = arrow::boolean();
  const Signature connective = Takes({boolean, boolean}, boolean);
  catalog.Add("and", connective, kSeesNulls);
  catalog.Add("or", connective, kSeesNulls);
  catalog.Add("both", connective, Both, kSeesNulls | kInternal);
  catalog.Add("not !", Takes({boolean}, boolean), Not);

  const unsigned null_test = kSeesNulls | kNeverNull | kAnyType | kTakesEncoded;
  catalog.Add("isnull", {1, 1, BindNullTest}, IsNull, null_test);
  catalog.Add(
      "isnotnull", {1, 1, BindNullTest},
      [](const KernelCall& call) { return BoolColumn(Bits::Valid(*call.args[0], call.rows)); }, null_test);

  catalog.Add("case", {2, kAnyCount, BindCase}, kSeesNulls | kAnyType);
  catalog.Add("if", {3, 3, [](const Function&, const Args& args) { return Call("case", args); }}, kAnyType);
  catalog.Add("coalesce", {1, kAnyCount, BindCoalesce}, kSeesNulls | kAnyType);
  catalog.Add("nvl ifnull", {2, 2, [](const Function&, const Args& args) { return Call("coalesce", args); }},
              kAnyType);
  catalog.Add("nvl2",
              {3, 3,
               [](const Function&, const Args& args) {
                 return Apply("case", {Apply("isnotnull", {args[0]}), args[1], args[2]});
               }},
              kAnyType);
  catalog.Add("null_where", {}, NullWhere, kSeesNulls | kMakesNulls | kInternal);
  catalog.Add("nullif", {2, 2, BindNullIf}, kAnyType);
  catalog.Add("nullifzero", {1, 1, [](const Function&, const Args& args) {
                               return Apply("nullif", {args[0], IntLiteral(0)});
                             }});
  catalog.Add("zeroifnull", {1, 1, [](const Function&, const Args& args) {
                               return Apply("coalesce", {args[0], IntLiteral(0)});
                             }});

  catalog.Add("raise_error", Takes({arrow::utf8()}, arrow::null()), RaiseError, kSeesNulls | kMayFail);
  catalog.Add("typeof", {1, 1, [](const Function&, const Args& args) {
                           return StringLiteral(SimpleTypeName(*args[0]->type()));
                         }});
}

}  // namespace croupier
