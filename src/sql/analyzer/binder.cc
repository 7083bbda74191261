#include "sql/analyzer/binder.h"

#include <arrow/util/string.h>
#include <fmt/format.h>

#include <algorithm>

#include "columns/spark_text.h"
#include "columns/spark_types.h"
#include "expression/calls.h"
#include "expression/literals.h"
#include "sql/analyzer/column_name.h"

namespace croupier {
namespace {

Result<ExprPtr> HexLiteral(std::string digits) {
  if (digits.size() % 2 != 0) digits.insert(0, "0");
  std::string bytes(digits.size() / 2, '\0');
  if (!arrow::ParseHexValues(Upper(digits), reinterpret_cast<uint8_t*>(bytes.data())).ok()) {
    return Status::Invalid("X'...' takes hexadecimal digits");
  }
  return BinaryLiteral(bytes);
}

Result<ExprPtr> CastTo(ExprPtr value, const Syntax& type, bool null_on_failure = false) {
  ARROW_ASSIGN_OR_RAISE(const TypePtr target, TypeIn(type));
  return null_on_failure ? TryCast(std::move(value), target) : Cast(std::move(value), target);
}

}  // namespace

Result<TypePtr> TypeIn(const Syntax& type) { return At(type, ParseSparkType(type.text)); }

bool SameExprs(std::span<const ExprPtr> a, std::span<const ExprPtr> b) {
  return std::ranges::equal(a, b, ExprEqual());
}

SortExpr SortExpr::Of(ExprPtr expr, const Syntax& item) {
  const bool descending = item.Has(Tag::kDescending);
  return {std::move(expr), descending,
          item.Has(Tag::kNullsFirst) || (!descending && !item.Has(Tag::kNullsLast))};
}

Result<ExprPtr> Binder::Bind(const Syntax& node, bool negated) {
  ExprPtr expr;
  ARROW_RETURN_NOT_OK(analyzer_.Descend(node, [&] { return BindNode(node, negated).Value(&expr); }));
  return expr;
}

Result<ExprPtr> Binder::BindCondition(const Syntax& node) {
  ARROW_ASSIGN_OR_RAISE(const ExprPtr value, Bind(node));
  const arrow::Type::type type = value->type()->id();
  if (type == arrow::Type::BOOL || type == arrow::Type::NA) return Cast(value, arrow::boolean());
  return ErrorAt(node, "a condition must be BOOLEAN, not " + SparkTypeName(*value->type()));
}

Result<std::vector<ExprPtr>> Binder::BindList(const Syntax& list) {
  std::vector<ExprPtr> exprs;
  for (const Syntax& node : list.children) {
    if (node.tag == Tag::kStar) {
      ARROW_ASSIGN_OR_RAISE(const std::vector<NamedExpr> columns, scope_.Expand(node));
      for (const NamedExpr& column : columns) exprs.push_back(column.expr);
    } else {
      ARROW_ASSIGN_OR_RAISE(exprs.emplace_back(), Bind(node));
    }
  }
  return exprs;
}

Result<ExprPtr> Binder::BindNode(const Syntax& node, bool negated) {
  switch (node.tag) {
    case Tag::kOr:
    case Tag::kAnd: {
      std::vector<ExprPtr> operands;
      for (const Syntax& operand : node.children) {
        ARROW_ASSIGN_OR_RAISE(const ExprPtr value, Bind(operand, negated));
        ARROW_ASSIGN_OR_RAISE(operands.emplace_back(), At(operand, ImplicitCast(value, arrow::boolean())));
      }
      return node.tag == Tag::kAnd ? AllOf(operands) : AnyOf(operands);
    }
    case Tag::kNot: {
      ARROW_ASSIGN_OR_RAISE(ExprPtr operand, Bind(node[0], !negated));
      return Call("not", {std::move(operand)});
    }
    case Tag::kPredicate: {
      const Syntax& test = node[1];
      const bool is_not = test.Has(Tag::kNegated);
      const Syntax* query = test.Find(Tag::kQuery);
      ARROW_ASSIGN_OR_RAISE(ExprPtr result,
                            query ? BindSubquery(*query, Subquery::Kind::kExists, &node[0], negated != is_not)
                                  : At(test, BindTest(node[0], test)));
      return is_not ? Call("not", {std::move(result)}) : result;
    }
    case Tag::kUnary: {
      if (node[0].text == "-" && node[1].tag == Tag::kNumber)
        return NumberLiteral(fmt::format("-{}", node[1].text));
      ARROW_ASSIGN_OR_RAISE(ExprPtr operand, Bind(node[1]));
      return Call(node[0].text, {std::move(operand)});
    }
    case Tag::kCast: {
      ARROW_ASSIGN_OR_RAISE(ExprPtr value, Bind(node[1]));
      return CastTo(std::move(value), node[2], SameName(node[0].text, "try_cast"));
    }
    case Tag::kTrim: {
      const bool has_side = node.Has(Tag::kKeyword);
      const std::string side = has_side ? Lower(node[0].text) : "both";
      std::vector<ExprPtr> args;
      for (size_t i = node.children.size(); i-- > (has_side ? 1 : 0);) {
        ARROW_ASSIGN_OR_RAISE(args.emplace_back(), Bind(node[i]));
      }
      if (side != "both") std::ranges::reverse(args);
      return Call(side == "both" ? "btrim" : side == "leading" ? "ltrim" : "rtrim", std::move(args));
    }
    case Tag::kChain:
      return BindChain(node);
    case Tag::kPostfix:
      return BindPostfix(node);
    case Tag::kColumn:
      return BindColumn(node);
    case Tag::kCase:
      return BindCase(node);
    case Tag::kRow:
      return BindStruct(node);
    case Tag::kCall:
      return BindCall(node);
    case Tag::kSubquery:
      return BindSubquery(node[0], Subquery::Kind::kScalar);
    case Tag::kExists:
      return BindSubquery(node[0], Subquery::Kind::kExists);
    default:
      return BindLiteral(node);
  }
}

Result<ExprPtr> Binder::BindLiteral(const Syntax& node) {
  switch (node.tag) {
    case Tag::kNumber:
      return NumberLiteral(node.text);
    case Tag::kString:
      return StringLiteral(StringIn(node));
    case Tag::kKeyword:
      return StringLiteral(Upper(node.text));
    case Tag::kConstant:
      return SameName(node.text, "null") ? NullLiteral() : BoolLiteral(SameName(node.text, "true"));
    case Tag::kInterval:
      return IntervalLiteral(node.text);
    case Tag::kTypedLiteral: {
      if (SameName(node[0].text, "x")) return HexLiteral(StringIn(node[1]));
      ARROW_ASSIGN_OR_RAISE(const TypePtr type, TypeIn(node[0]));
      return TypedLiteral(type, StringIn(node[1]), analyzer_.context().time_zone);
    }
    default:
      return Status::Invalid(node.tag == Tag::kStar ? "*" : "an alias", " is not allowed here");
  }
}

Result<ExprPtr> Binder::FindAlias(const std::string& name) const {
  ExprPtr found;
  for (const NamedExpr& alias : aliases) {
    if (!SameName(alias.name, name)) continue;
    if (found && !found->Equals(*alias.expr))
      return Status::Invalid("'", name, "' names several items of the select list");
    found = alias.expr;
  }
  if (!found) return found;
  if (clause.aliases == Clause::Aliases::kAfterColumns && !IsSmall(*found)) {
    return Status::Invalid("'", name, "' is too large to repeat here; compute it in a subquery");
  }
  ARROW_RETURN_NOT_OK(CheckAllowed({found, name}));
  return found;
}

Status Binder::CheckAllowed(const NamedExpr& item) const {
  const std::vector<ColumnId> used = ReferencedColumns(item.expr);
  const auto is_used = [&](const auto& call) { return std::ranges::binary_search(used, call.result.id); };
  const auto refuse = [&](std::string_view what) {
    return Status::Invalid("'", item.name, "' holds ", what, ", which is not allowed in ", clause.name);
  };
  if (!clause.allows_aggregates &&
      (std::ranges::any_of(aggregates, is_used) || std::ranges::any_of(groupings, is_used))) {
    return refuse("an aggregate function");
  }
  if (clause.allows_windows) return Status::OK();
  if (std::ranges::any_of(windows, is_used)) return refuse("a window function");
  return RefersToAny(item.expr, generated) ? refuse("the result of explode") : Status::OK();
}

Result<ExprPtr> Binder::BindColumn(const Syntax& node) {
  using enum Clause::Aliases;
  const std::vector<std::string> parts = NamesIn(node);
  const Result<ExprPtr> column = scope_.Find(parts);
  if (!column.ok() || *column) {
    const auto is_key = [&](const ExprPtr& key) { return column.ok() && key->Equals(**column); };
    const bool column_comes_first =
        clause.aliases == kNever || clause.aliases == kAfterColumns || parts.size() > 1 ||
        (clause.aliases == kAfterGroupingColumns && std::ranges::any_of(grouping_keys, is_key));
    if (column_comes_first) return column;
  }
  if (clause.aliases != kNever) {
    ARROW_ASSIGN_OR_RAISE(ExprPtr alias, FindAlias(parts[0]));
    if (alias) return GetFields(std::move(alias), std::span(parts).subspan(1));
  }
  if (!column.ok() || *column) return column;

  for (const Scope* outer = scope_.outer; outer != nullptr; outer = outer->outer) {
    ARROW_ASSIGN_OR_RAISE(ExprPtr reference, outer->Find(parts));
    if (reference && outer != scope_.outer)
      return Unsupported(node, "a reference across two levels of subqueries");
    if (reference) return reference;
  }
  if (SameName(node.text, "current_date") || SameName(node.text, "current_timestamp"))
    return Call(node.text, {});
  return scope_.NotFound(parts);
}

Result<ExprPtr> Binder::BindChain(const Syntax& node) {
  // As in Spark, df.k == df.k in a self-join compares the two sides.
  if (node.children.size() == 3 && (node[1].text == "=" || node[1].text == "<=>") &&
      node[0].tag == Tag::kColumn && node[2].tag == Tag::kColumn) {
    std::vector<ExprPtr> twins = scope_.FindTwins(NamesIn(node[0]), NamesIn(node[2]));
    if (!twins.empty()) return Call(node[1].text, std::move(twins));
  }
  ARROW_ASSIGN_OR_RAISE(ExprPtr result, Bind(node[0]));
  for (size_t i = 1; i < node.children.size(); i += 2) {
    ARROW_ASSIGN_OR_RAISE(ExprPtr operand, Bind(node[i + 1]));
    ARROW_ASSIGN_OR_RAISE(result,
                          At(node[i], Call(Lower(node[i].text), {std::move(result), std::move(operand)})));
  }
  return result;
}

Result<ExprPtr> Binder::BindPostfix(const Syntax& node) {
  ARROW_ASSIGN_OR_RAISE(ExprPtr value, Bind(node[0]));
  for (const Syntax& suffix : std::span(node.children).subspan(1)) {
    if (suffix.tag == Tag::kIndex) {
      ARROW_ASSIGN_OR_RAISE(ExprPtr index, Bind(suffix[0]));
      ARROW_ASSIGN_OR_RAISE(value, At(suffix, Call("[]", {std::move(value), std::move(index)})));
    } else {
      ARROW_ASSIGN_OR_RAISE(value, At(suffix, suffix.tag == Tag::kName ? GetField(value, NameIn(suffix))
                                                                       : CastTo(value, suffix)));
    }
  }
  return value;
}

// Without its NOT.
Result<ExprPtr> Binder::BindTest(const Syntax& operand, const Syntax& test) {
  std::vector<ExprPtr> args(1);
  ARROW_ASSIGN_OR_RAISE(args[0], Bind(operand));
  const Syntax* keyword = test.Find(Tag::kKeyword);
  const std::string word = keyword != nullptr ? Lower(keyword->text) : "";
  if (test.tag == Tag::kIs) {
    if (word == "null") return Call("isnull", std::move(args));
    ARROW_ASSIGN_OR_RAISE(args[0], ImplicitCast(args[0], arrow::boolean()));
    return word == "unknown" ? Call("isnull", std::move(args))
                             : Call("<=>", {args[0], BoolLiteral(word == "true")});
  }
  const Syntax* list = test.Find(Tag::kArguments);
  for (const Syntax& node : (list != nullptr ? *list : test).children) {
    if (node.tag == Tag::kNegated) continue;
    ARROW_ASSIGN_OR_RAISE(args.emplace_back(), Bind(node));
  }
  if (test.tag == Tag::kBetween) return Call("between", std::move(args));
  if (test.tag == Tag::kIn) return Call("in", std::move(args));
  if (test.tag == Tag::kIsDistinct) {
    ARROW_ASSIGN_OR_RAISE(ExprPtr same, Call("<=>", std::move(args)));
    return Call("not", {std::move(same)});
  }

  const std::string function = word == "regexp" ? "rlike" : word;
  const Syntax* quantifier = test.Find(Tag::kOperator);
  if (quantifier == nullptr) return Call(function, std::move(args));
  std::vector<ExprPtr> matches;
  for (const ExprPtr& pattern : std::span(args).subspan(1)) {
    ARROW_ASSIGN_OR_RAISE(matches.emplace_back(), Call(function, {args[0], pattern}));
  }
  // NOT LIKE ANY is true if some pattern does not match, so if not all do.
  return SameName(quantifier->text, "all") != test.Has(Tag::kNegated) ? AllOf(matches) : AnyOf(matches);
}

Result<ExprPtr> Binder::BindCase(const Syntax& node) {
  ExprPtr subject;
  std::vector<ExprPtr> args;
  for (const Syntax& part : node.children) {
    if (part.tag != Tag::kWhen && part.tag != Tag::kElse) {
      ARROW_ASSIGN_OR_RAISE(subject, Bind(part));
      continue;
    }
    if (part.tag == Tag::kWhen) {
      ARROW_ASSIGN_OR_RAISE(ExprPtr when, Bind(part[0]));
      ARROW_ASSIGN_OR_RAISE(args.emplace_back(), subject ? At(part, Call("=", {subject, when})) : when);
    }
    ARROW_ASSIGN_OR_RAISE(args.emplace_back(), Bind(part.children.back()));
  }
  return Call("case", std::move(args));
}

Result<ExprPtr> Binder::BindStruct(const Syntax& list) {
  std::vector<ExprPtr> args;
  for (const Syntax& node : list.children) {
    std::vector<NamedExpr> fields(1);
    if (node.tag == Tag::kStar) {
      ARROW_ASSIGN_OR_RAISE(fields, scope_.Expand(node));
    } else {
      const bool has_alias = node.tag == Tag::kItem;
      ARROW_ASSIGN_OR_RAISE(fields[0].expr, Bind(has_alias ? node[0] : node));
      fields[0].name = has_alias ? NameIn(node[1][0]) : OwnName(node);
    }
    for (const NamedExpr& field : fields) {
      args.push_back(
          StringLiteral(field.name.empty() ? fmt::format("col{}", args.size() / 2 + 1) : field.name));
      args.push_back(field.expr);
    }
  }
  return Call("named_struct", std::move(args));
}

}  // namespace croupier
