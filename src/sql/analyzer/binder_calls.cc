#include <fmt/format.h>

#include <algorithm>

#include "columns/spark_types.h"
#include "expression/calls.h"
#include "expression/literals.h"
#include "operators/window/range_bounds.h"
#include "sql/analyzer/binder.h"
#include "sql/analyzer/column_name.h"
#include "sql/analyzer/generator.h"

namespace croupier {
namespace {

// The aggregates of one BOOLEAN, each of which is another under its own name.
std::optional<AggregateKind> FindBooleanAggregate(std::string_view name) {
  if (name == "count_if") return AggregateKind::kCount;
  if (name == "bool_and" || name == "every") return AggregateKind::kMin;
  if (name == "bool_or" || name == "any" || name == "some") return AggregateKind::kMax;
  return std::nullopt;
}

bool IsAggregate(std::string_view name) { return FindAggregate(name) || FindBooleanAggregate(name); }

Status CheckArgumentCount(std::string_view name, size_t count, size_t least, size_t most) {
  if (count >= least && count <= most) return Status::OK();
  const std::string range = least == most ? "" : fmt::format("{} to ", least);
  return Status::Invalid(name, " takes ", range, FormatCount(most, "argument"), ", not ", count);
}

Status CheckNoModifiers(const Syntax& call, std::string_view name) {
  if (call.Has(Tag::kDistinct)) return Unsupported(call, fmt::format("DISTINCT in {}", name));
  if (call.Has(Tag::kIgnoreNulls)) return Unsupported(call, fmt::format("IGNORE NULLS with {}", name));
  if (call.Has(Tag::kFilter)) return Unsupported(call, fmt::format("FILTER with {}", name));
  return Status::OK();
}

std::vector<TypePtr> TypesOf(const std::vector<ExprPtr>& exprs) {
  std::vector<TypePtr> types;
  types.reserve(exprs.size());
  for (const ExprPtr& expr : exprs) types.push_back(expr->type());
  return types;
}

}  // namespace

Result<ExprPtr> Binder::BindCall(const Syntax& call) {
  const std::string name = Lower(NameIn(call[0]));
  if (call.Has(Tag::kOver)) return BindWindow(call, name);
  if (IsAggregate(name)) return BindAggregate(call, name);
  if (FindWindowFunction(name)) return Status::Invalid(name, " needs an OVER clause");
  if (IsGenerator(name))
    return Status::Invalid(name, " must be a whole item of a select list, or in a LATERAL VIEW");

  const Syntax& list = *call.Find(Tag::kArguments);
  ARROW_RETURN_NOT_OK(CheckNoModifiers(call, name));
  if (name == "struct") return BindStruct(list);
  ARROW_ASSIGN_OR_RAISE(std::vector<ExprPtr> args, BindList(list));
  if (analyzer_.seeds && args.empty() && (name == "rand" || name == "random" || name == "randn"))
    args.push_back(LongLiteral(static_cast<int64_t>((*analyzer_.seeds)())));
  if (name == "grouping" || name == "grouping_id") {
    if (!clause.allows_aggregates) return Status::Invalid(name, " is not allowed in ", clause.name);
    if (name == "grouping") ARROW_RETURN_NOT_OK(CheckArgumentCount(name, args.size(), 1, 1));
    groupings.push_back(
        {std::move(args), Attribute::New(name, name == "grouping" ? arrow::int8() : arrow::int64()), &call});
    return groupings.back().result.Ref();
  }
  return Call(name, std::move(args));
}

Result<BoundAggregate> Binder::BindAggregateCall(const Syntax& call, const std::string& name) {
  const std::optional<AggregateKind> of_boolean = FindBooleanAggregate(name);
  const AggregateKind kind = of_boolean ? *of_boolean : *FindAggregate(name);
  BoundAggregate bound{{kind, call.Has(Tag::kDistinct), call.Has(Tag::kIgnoreNulls)}};
  AggregateFunction& function = bound.function;
  std::vector<ExprPtr>& args = bound.args;
  const Syntax& list = *call.Find(Tag::kArguments);
  if (name == "count" && list.text == "*" && !function.distinct) {
    args = {IntLiteral(1)};
  } else {
    ARROW_ASSIGN_OR_RAISE(args, BindList(list));
  }

  const bool picks_row = kind == AggregateKind::kFirst || kind == AggregateKind::kLast;
  if (function.ignore_nulls && !picks_row) return Unsupported(call, "IGNORE NULLS with " + name);
  if (name != "count" || args.empty())
    ARROW_RETURN_NOT_OK(CheckArgumentCount(name, args.size(), 1, picks_row ? 2 : 1));
  if (picks_row && args.size() == 2) {
    const std::optional<bool> ignore_nulls = BoolValue(*args[1]);
    if (!ignore_nulls) return Status::Invalid("the second argument of ", name, " must be true or false");
    function.ignore_nulls |= *ignore_nulls;
    args.pop_back();
  }
  if (of_boolean) {
    ARROW_ASSIGN_OR_RAISE(args[0], About(name, ImplicitCast(args[0], arrow::boolean())));
    if (kind == AggregateKind::kCount) {
      ARROW_ASSIGN_OR_RAISE(args[0], Call("case", {args[0], BoolLiteral(true)}));
    }
  }
  for (ExprPtr& arg : args) {
    if (function.distinct) ARROW_RETURN_NOT_OK(CheckComparable(arg->type(), "DISTINCT"));
    ARROW_ASSIGN_OR_RAISE(const TypePtr type, AggregateArgumentType(kind, arg->type()));
    ARROW_ASSIGN_OR_RAISE(arg, Cast(arg, type));
  }
  if (const Syntax* filter = call.Find(Tag::kFilter)) {
    // It hides a row by making its value null.
    if (picks_row && !function.ignore_nulls)
      return Unsupported(*filter, "FILTER with " + name + " that respects nulls");
    ARROW_ASSIGN_OR_RAISE(const ExprPtr condition, BindCondition((*filter)[0]));
    for (ExprPtr& arg : args) {
      ARROW_ASSIGN_OR_RAISE(arg, Call("case", {condition, arg}));
    }
  }
  if (kind == AggregateKind::kCount && !function.distinct) {
    std::erase_if(args, [](const ExprPtr& arg) { return arg->is_literal() && !IsNullLiteral(*arg); });
  }
  bound.result = Attribute::New(DefaultColumnName(call), AggregateResultType(kind, TypesOf(args)));
  return bound;
}

Result<ExprPtr> Binder::BindAggregate(const Syntax& call, const std::string& name) {
  if (!clause.allows_aggregates)
    return Status::Invalid("the aggregate function ", name, " is not allowed in ", clause.name);
  const Clause around =
      std::exchange(clause, {.name = "an aggregate function", .aliases = Clause::Aliases::kAfterColumns});
  ARROW_ASSIGN_OR_RAISE(BoundAggregate bound, BindAggregateCall(call, name));
  clause = around;

  if (scope_.outer != nullptr && !ReferencedColumns(bound.args).empty()) {
    const IdSet outer = scope_.outer->Ids();
    if (std::ranges::all_of(bound.args, [&](const ExprPtr& arg) { return RefersOnlyTo(arg, outer); })) {
      return Unsupported(call, "an aggregate of only the outer query's columns");
    }
  }
  for (const BoundAggregate& known : aggregates) {
    if (known.function == bound.function && SameExprs(known.args, bound.args)) return known.result.Ref();
  }
  return aggregates.emplace_back(std::move(bound)).result.Ref();
}

Result<const Syntax*> Binder::FindWindow(const Syntax& over) const {
  const Syntax* window = &over;
  for (size_t steps = 0; window->Has(Tag::kName); ++steps) {
    const std::string name = NameIn((*window)[0]);
    const auto found = std::ranges::find_if(
        named_windows, [&](const Syntax* named) { return SameName(NameIn((*named)[0]), name); });
    if (found == named_windows.end() || steps == named_windows.size()) {
      return ErrorAt(*window, fmt::format("no WINDOW clause defines '{}'", name));
    }
    window = &(**found)[1];
  }
  return window;
}

Result<WindowFrame> Binder::BindFrame(const Syntax& node) {
  WindowFrame frame{.rows = SameName(node[0].text, "rows")};
  for (size_t i = 1; i < node.children.size(); ++i) {
    const Syntax& bound = node[i];
    std::optional<int64_t>& position = i == 1 ? frame.start : frame.end;
    const bool preceding = SameName(bound.children.back().text, "preceding");
    if (bound.children.size() == 2) {
      ARROW_ASSIGN_OR_RAISE(const int64_t offset,
                            frame.rows ? analyzer_.Integer(bound[0], "a ROWS frame", 0, INT32_MAX)
                                       : analyzer_.Integer(bound[0], "a RANGE frame", 0, INT64_MAX));
      position = preceding ? -offset : offset;
    } else if (!preceding && !SameName(bound[0].text, "following")) {
      position = 0;
    } else if (preceding == (i == 1)) {
      position.reset();
    } else {
      return ErrorAt(bound, "the frame ends before it starts");
    }
  }
  if (frame.start && frame.end && *frame.start > *frame.end)
    return ErrorAt(node, "the frame ends before it starts");
  return frame;
}

Status Binder::BindWindowFunction(const Syntax& call, const std::string& name, BoundWindow& window) {
  WindowFunction& function = window.function;
  if (IsAggregate(name)) {
    if (call.Has(Tag::kDistinct)) return Unsupported(call, "DISTINCT in a window function");
    ARROW_ASSIGN_OR_RAISE(BoundAggregate aggregate, BindAggregateCall(call, name));
    function.kind = WindowKind::kAggregate;
    function.aggregate = aggregate.function;
    window.args = std::move(aggregate.args);
    return Status::OK();
  }
  const std::optional<WindowKind> kind = FindWindowFunction(name);
  if (!kind) return Unsupported(call, "the window function " + name);
  ARROW_RETURN_NOT_OK(CheckNoModifiers(call, name));
  if (window.order_by.empty()) return Status::Invalid(name, " needs an ORDER BY in its window");
  function.kind = *kind;
  const Syntax& list = *call.Find(Tag::kArguments);
  const size_t count = list.children.size();
  if (kind == WindowKind::kNtile) {
    ARROW_RETURN_NOT_OK(CheckArgumentCount(name, count, 1, 1));
    return analyzer_.Integer(list[0], name, 1, INT32_MAX).Value(&function.parameter);
  }
  if (kind != WindowKind::kLag && kind != WindowKind::kLead) return CheckArgumentCount(name, count, 0, 0);

  ARROW_RETURN_NOT_OK(CheckArgumentCount(name, count, 1, 3));
  ARROW_ASSIGN_OR_RAISE(window.args.emplace_back(), Bind(list[0]));
  if (count > 1) {
    ARROW_ASSIGN_OR_RAISE(const int64_t offset, analyzer_.Integer(list[1], name, -INT32_MAX, INT32_MAX));
    if (offset < 0) function.kind = kind == WindowKind::kLag ? WindowKind::kLead : WindowKind::kLag;
    function.parameter = std::abs(offset);
  }
  if (count > 2) {
    ARROW_ASSIGN_OR_RAISE(ExprPtr fallback, Bind(list[2]));
    ARROW_ASSIGN_OR_RAISE(fallback, At(list[2], ImplicitCast(fallback, window.args[0]->type())));
    window.args.push_back(std::move(fallback));
  }
  return Status::OK();
}

Result<ExprPtr> Binder::BindWindow(const Syntax& call, const std::string& name) {
  if (!clause.allows_windows)
    return Status::Invalid("the window function ", name, " is not allowed in ", clause.name);
  const Clause around =
      std::exchange(clause, {"a window function", clause.allows_aggregates, false, clause.aliases});
  ARROW_ASSIGN_OR_RAISE(const Syntax* over, FindWindow(*call.Find(Tag::kOver)));
  BoundWindow window{.syntax = &call};
  if (const Syntax* partition_by = over->Find(Tag::kPartitionBy)) {
    ARROW_ASSIGN_OR_RAISE(window.partition_by, BindList(*partition_by));
    for (const ExprPtr& key : window.partition_by)
      ARROW_RETURN_NOT_OK(CheckComparable(key->type(), "PARTITION BY"));
  }
  if (const Syntax* order_by = over->Find(Tag::kOrderBy)) {
    for (const Syntax& item : order_by->children) {
      ARROW_ASSIGN_OR_RAISE(ExprPtr key, Bind(item[0]));
      ARROW_RETURN_NOT_OK(CheckComparable(key->type(), "ORDER BY"));
      window.order_by.push_back(SortExpr::Of(std::move(key), item));
    }
  }
  ARROW_RETURN_NOT_OK(BindWindowFunction(call, name, window));
  if (const Syntax* frame = over->Find(Tag::kFrame)) {
    ARROW_ASSIGN_OR_RAISE(window.function.frame, BindFrame(*frame));
    if (HasRangeOffset(window.function.frame)) {
      const TypePtr key = window.order_by.size() == 1 ? window.order_by[0].expr->type() : arrow::null();
      if (!IsIntegral(*key) && key->id() != arrow::Type::DATE32)
        return ErrorAt(*frame, "a RANGE frame with an offset needs an order by one whole number or date");
    }
    // Ranks have a running frame of their own, which may be spelled out.
    if (window.function.kind != WindowKind::kAggregate &&
        window.function.frame != WindowFrame{.rows = true}) {
      return ErrorAt(*frame, name + " takes no frame");
    }
  } else if (window.order_by.empty()) {
    window.function.frame.end.reset();
  }
  clause = around;

  const auto same_order = [](const SortExpr& a, const SortExpr& b) {
    return a.expr->Equals(*b.expr) && a.descending == b.descending && a.nulls_first == b.nulls_first;
  };
  for (const BoundWindow& known : windows) {
    if (known.function == window.function && SameExprs(known.args, window.args) &&
        SameExprs(known.partition_by, window.partition_by) &&
        std::ranges::equal(known.order_by, window.order_by, same_order)) {
      return known.result.Ref();
    }
  }
  window.result = Attribute::New(name, WindowResultType(window.function, TypesOf(window.args)));
  return windows.emplace_back(std::move(window)).result.Ref();
}

}  // namespace croupier
