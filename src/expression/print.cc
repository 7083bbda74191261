// Expr::ToString.
#include <arrow/util/string.h>

#include "columns/spark_text.h"
#include "expression/function.h"

namespace croupier {
namespace {

using arrow::Type;
using arrow::internal::AsciiToUpper;

// On one line, whatever the text holds.
std::string Quote(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) {
    if (c == '\'' || c == '\\') quoted += '\\';
    if (static_cast<unsigned char>(c) < ' ') {
      quoted += "\\u00" + arrow::HexEncode(&c, 1);
    } else {
      quoted += c;
    }
  }
  return quoted + "'";
}

std::string PrintLiteral(const Expr& literal) {
  if (IsNullLiteral(literal)) return "NULL";
  const Result<Column> spelled = ToSparkText(literal.value(), "UTC");
  if (!spelled.ok()) return SparkTypeName(*literal.type());
  const std::string_view text = ByteValues(**spelled)[0];
  switch (literal.type()->id()) {
    case Type::STRING:
      return Quote(text);
    case Type::BINARY:
      return "X'" + arrow::HexEncode(text) + "'";
    case Type::DATE32:
    case Type::TIMESTAMP:
      return SparkTypeName(*literal.type()) + " " + Quote(text);
    default:
      return std::string(text);
  }
}

std::string PrintList(std::span<const ExprPtr> args) {
  std::string list;
  for (const ExprPtr& arg : args) list += (list.empty() ? "" : ", ") + arg->ToString();
  return "(" + list + ")";
}

std::string PrintCase(const Args& args) {
  std::string text = "CASE";
  for (size_t i = 0; i + 1 < args.size(); i += 2) {
    text += " WHEN " + args[i]->ToString() + " THEN " + args[i + 1]->ToString();
  }
  return text + (IsNullLiteral(*args.back()) ? "" : " ELSE " + args.back()->ToString()) + " END";
}

bool IsInfix(const std::string& name) {
  return name[0] < 'a' || name[0] > 'z' || name == "and" || name == "or" || name == "div" || name == "like";
}

}  // namespace

std::string Expr::ToString() const {
  if (is_column()) return name_.empty() ? "#" + std::to_string(column_) : name_;
  if (is_literal()) return PrintLiteral(*this);
  if (name_ == "case") return PrintCase(args_);
  if (name_ == "cast" || name_ == "try_cast") {
    return AsciiToUpper(name_) + "(" + args_[0]->ToString() + " AS " + SparkTypeName(*type_) + ")";
  }
  if (name_ == "in")
    return "(" + args_[0]->ToString() + " IN " + PrintList(std::span(args_).subspan(1)) + ")";
  if (name_ == "not") return "(NOT " + args_[0]->ToString() + ")";
  if (name_ == "isnull") return "(" + args_[0]->ToString() + " IS NULL)";
  if (name_ == "isnotnull") return "(" + args_[0]->ToString() + " IS NOT NULL)";
  if (name_ == "[]") return args_[0]->ToString() + "[" + args_[1]->ToString() + "]";
  if (name_ == "field") {
    const TypePtr& parent = args_[0]->type();
    const TypePtr& structs = parent->id() == Type::LIST ? parent->field(0)->type() : parent;
    return args_[0]->ToString() + "." + structs->field(static_cast<int>(*IntegerValue(*args_[1])))->name();
  }
  if (args_.size() == 2 && IsInfix(name_)) {
    return "(" + args_[0]->ToString() + " " + AsciiToUpper(name_) + " " + args_[1]->ToString() + ")";
  }
  return name_ + PrintList(args_);
}

}  // namespace croupier
