#include "expression/expression.h"

#include <algorithm>

#include "columns/gather.h"
#include "expression/function.h"
#include "expression/kernels/nested.h"

namespace croupier {
namespace {

size_t Mix(size_t hash, size_t more) { return (hash ^ (hash >> 29) ^ more) * 0x9e3779b97f4a7c15; }

// Equal exactly for identical values of one type: unlike in a comparison, -0.0 is not 0.0.
void AppendIdentity(const arrow::ArrayData& column, int64_t row, std::string& out) {
  const bool valid = column.type->id() != arrow::Type::NA && Validity(column)[row];
  out += valid ? '1' : '0';
  if (!valid) return;
  switch (ShapeOf(*column.type)) {
    case Shape::kBits:
      out += GetBit(column.buffers[1]->data(), column.offset + row) ? '1' : '0';
      break;
    case Shape::kFixed: {
      const int width = column.type->byte_width();
      out.append(reinterpret_cast<const char*>(FixedValues(column)) + row * width, width);
      break;
    }
    case Shape::kBytes:
      out.append(std::to_string(ByteValues(column)[row].size())).append(":").append(ByteValues(column)[row]);
      break;
    case Shape::kList: {
      const int32_t* offsets = column.GetValues<int32_t>(1) + row;
      for (int32_t i = offsets[0]; i < offsets[1]; ++i) AppendIdentity(*column.child_data[0], i, out);
      out += ']';
      break;
    }
    default:
      for (const Column& field : column.child_data) AppendIdentity(*field, column.offset + row, out);
  }
}

std::string Identity(const Column& value) {
  std::string identity;
  AppendIdentity(*value, 0, identity);
  return identity;
}

bool CallIsNullable(const Function& function, const Args& args) {
  if (function.has(kNeverNull)) return false;
  if (function.has(kMakesNulls) || function.has(kLenient)) return true;
  if (function.name == "coalesce") return std::ranges::all_of(args, &Expr::nullable);
  return std::ranges::any_of(args, &Expr::nullable);
}

void CollectColumns(const Expr& expr, std::vector<int>& columns) {
  if (expr.is_column()) columns.push_back(expr.column());
  for (const ExprPtr& arg : expr.args()) CollectColumns(*arg, columns);
}

void CollectOperands(const ExprPtr& expr, std::string_view name, Args& operands) {
  if (!expr->is_call(name)) return operands.push_back(expr);
  for (const ExprPtr& arg : expr->args()) CollectOperands(arg, name, operands);
}

}  // namespace

ExprPtr Expr::ColumnRef(int index, TypePtr type, bool nullable, std::string name) {
  Expr expr(Kind::kColumn, std::move(type));
  expr.column_ = index;
  expr.nullable_ = nullable;
  expr.name_ = std::move(name);
  expr.hash_ = Mix(1, index);
  return std::make_shared<const Expr>(std::move(expr));
}

ExprPtr Expr::ColumnRef(const arrow::Schema& schema, int index) {
  const arrow::Field& field = *schema.field(index);
  return ColumnRef(index, field.type(), field.nullable(), field.name());
}

ExprPtr Expr::Literal(const Column& value) {
  Expr expr(Kind::kLiteral, ValueType(*value));
  expr.value_ = Decode(value);
  expr.nullable_ = !Bits::Valid(*expr.value_, 1)[0];
  expr.constant_ = true;
  expr.hash_ = Mix(expr.type_->id(), std::hash<std::string>()(Identity(expr.value_)));
  return std::make_shared<const Expr>(std::move(expr));
}

ExprPtr Expr::BoundCall(const Function& function, std::vector<ExprPtr> args, TypePtr type) {
  Expr expr(Kind::kCall, std::move(type));
  expr.function_ = &function;
  expr.name_ = function.name;
  expr.nullable_ = CallIsNullable(function, args) || expr.type_->id() == arrow::Type::NA;
  expr.deterministic_ = expr.constant_ = !function.has(kStateful);
  expr.hash_ = Mix(expr.type_->id(), std::hash<std::string>()(function.name));
  for (const ExprPtr& arg : args) {
    expr.deterministic_ &= arg->deterministic_;
    expr.constant_ &= arg->constant_;
    expr.may_fail_ |= arg->may_fail_;
    expr.depth_ = std::max(expr.depth_, arg->depth_ + 1);
    expr.size_ = std::min<int64_t>(expr.size_ + arg->size_, INT32_MAX);
    expr.hash_ = Mix(expr.hash_, arg->hash_);
  }
  expr.args_ = std::move(args);
  if (function.has(kMayFail) && !(function.is_safe && function.is_safe(expr))) expr.may_fail_ = true;
  return std::make_shared<const Expr>(std::move(expr));
}

ExprPtr Expr::WithArgs(std::vector<ExprPtr> args) const {
  return BoundCall(*function_, std::move(args), type_);
}

bool Expr::Equals(const Expr& other) const {
  if (this == &other) return true;
  if (hash_ != other.hash_ || kind_ != other.kind_ || column_ != other.column_ ||
      function_ != other.function_ || !SameType(*type_, *other.type_)) {
    return false;
  }
  return is_literal() ? Identity(value_) == Identity(other.value_)
                      : std::ranges::equal(args_, other.args_, ExprEqual());
}

ExprPtr Rewrite(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& replace) {
  if (ExprPtr replacement = replace(expr)) return replacement;
  Args args = expr->args();
  for (ExprPtr& arg : args) arg = Rewrite(arg, replace);
  return args == expr->args() ? expr : expr->WithArgs(std::move(args));
}

ExprPtr RemapColumns(const ExprPtr& expr, const std::function<int(int)>& new_index) {
  return Rewrite(expr, [&](const ExprPtr& node) -> ExprPtr {
    if (!node->is_column()) return nullptr;
    return Expr::ColumnRef(new_index(node->column()), node->type(), node->nullable(), node->name());
  });
}

std::vector<int> ReferencedColumns(std::span<const ExprPtr> exprs) {
  std::vector<int> columns;
  for (const ExprPtr& expr : exprs) CollectColumns(*expr, columns);
  std::ranges::sort(columns);
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
  return columns;
}

std::vector<int> ReferencedColumns(const ExprPtr& expr) { return ReferencedColumns(std::span(&expr, 1)); }

std::vector<ExprPtr> Conjuncts(const ExprPtr& predicate) {
  Args operands;
  CollectOperands(predicate, "and", operands);
  return operands;
}

std::vector<ExprPtr> Disjuncts(const ExprPtr& predicate) {
  Args operands;
  CollectOperands(predicate, "or", operands);
  return operands;
}

}  // namespace croupier
