#include "sql/analyzer/from_clause.h"

#include <fmt/format.h>

#include <algorithm>

#include "expression/calls.h"
#include "expression/coercion.h"
#include "partition/partitioner.h"
#include "plan/builders.h"
#include "plan/ready_rows.h"
#include "sql/analyzer/generator.h"

namespace croupier {
namespace {

JoinKind KindOf(const Syntax& join) {
  const Syntax* keyword = join.Find(Tag::kKeyword);
  if (keyword == nullptr) return JoinKind::kInner;
  const std::string word = Lower(keyword->text);
  if (word == "left") return JoinKind::kLeft;
  if (word == "right") return JoinKind::kRight;
  if (word == "full") return JoinKind::kFull;
  return word == "semi" ? JoinKind::kSemi : JoinKind::kAnti;
}

bool KeepsRightColumns(JoinKind kind) { return kind != JoinKind::kSemi && kind != JoinKind::kAnti; }

Result<ScopeColumn> TakeColumn(ScopedPlan& relation, const std::string& name) {
  const Scope scope{relation.columns};
  ARROW_ASSIGN_OR_RAISE(const ExprPtr found, scope.Find({&name, 1}));
  if (!found) return About("USING", scope.NotFound({&name, 1}));
  const auto position = std::ranges::find(relation.columns, found->column(),
                                          [](const ScopeColumn& c) { return c.attribute.id; });
  ScopeColumn column = std::move(*position);
  relation.columns.erase(position);
  return column;
}

std::vector<std::string> CommonNames(const ScopedPlan& left, const ScopedPlan& right) {
  std::vector<std::string> names;
  for (const ScopeColumn& column : left.columns) {
    const auto matches = [&](const ScopeColumn& other) {
      return !other.needs_qualifier && SameName(other.attribute.name, column.attribute.name);
    };
    if (!column.needs_qualifier && std::ranges::any_of(right.columns, matches))
      names.push_back(column.attribute.name);
  }
  return names;
}

}  // namespace

ScopedPlan Joined(JoinKind kind, const ScopedPlan& left, const ScopedPlan& right,
                  std::vector<ExprPtr> conditions) {
  ScopedPlan joined{MakeJoin({kind, std::move(conditions), left.hint, right.hint}, left.plan, right.plan),
                    left.columns};
  if (KeepsRightColumns(kind))
    joined.columns.insert(joined.columns.end(), right.columns.begin(), right.columns.end());
  return joined;
}

Result<ScopedPlan> JoinUsing(JoinKind kind, ScopedPlan left, ScopedPlan right,
                             const std::vector<std::string>& names) {
  std::vector<ExprPtr> conditions;
  std::vector<ScopeColumn> keys;
  std::vector<std::pair<ExprPtr, Attribute>> merged;
  for (const std::string& name : names) {
    ARROW_ASSIGN_OR_RAISE(ScopeColumn of_left, TakeColumn(left, name));
    ARROW_ASSIGN_OR_RAISE(ScopeColumn of_right, TakeColumn(right, name));
    const std::vector<ExprPtr> pair = {of_left.attribute.Ref(), of_right.attribute.Ref()};
    ARROW_ASSIGN_OR_RAISE(conditions.emplace_back(), Call("=", pair));
    of_left.needs_qualifier = kind == JoinKind::kRight || kind == JoinKind::kFull;
    of_right.needs_qualifier = kind != JoinKind::kRight;
    keys.push_back(of_left);
    if (KeepsRightColumns(kind)) keys.push_back(of_right);
    if (kind != JoinKind::kFull) continue;
    ARROW_ASSIGN_OR_RAISE(const ExprPtr either, Call("coalesce", pair));
    keys.push_back(
        {merged.emplace_back(either, Attribute::New(of_left.attribute.name, either->type())).second});
  }
  ScopedPlan joined = Joined(kind, left, right, std::move(conditions));
  joined.columns.insert(joined.columns.begin(), keys.begin(), keys.end());
  ColumnAdder adder(joined.plan);
  for (const auto& [expr, column] : merged) adder.AddAs(expr, column);
  joined.plan = adder.Finish();
  return joined;
}

ScopedPlan Flattened(const ScopedPlan& relation) {
  Attributes columns;
  for (const ScopeColumn& column : relation.columns) {
    if (!column.needs_qualifier) columns.push_back(column.attribute);
  }
  return ScopedPlan::Of(SelectColumns(relation.plan, columns), "", relation.hint);
}

Result<ScopedPlan> FromClause::Analyze(const Syntax& from) {
  ARROW_ASSIGN_OR_RAISE(ScopedPlan relation, Table(from[0]));
  for (const Syntax& node : std::span(from.children).subspan(1)) {
    if (node.tag == Tag::kLateralView) {
      ARROW_ASSIGN_OR_RAISE(relation, LateralView(std::move(relation), node));
    } else {
      // As in Spark, a comma binds as tightly as JOIN, so a later ON sees the tables before it.
      const bool is_chain = node.tag == Tag::kJoinChain;
      ARROW_ASSIGN_OR_RAISE(const ScopedPlan right, Table(is_chain ? node[0] : node));
      relation = Joined(JoinKind::kInner, relation, right, {});
      for (size_t i = 1; is_chain && i < node.children.size(); ++i) {
        ARROW_ASSIGN_OR_RAISE(relation, Join(std::move(relation), node[i]));
      }
    }
    ARROW_RETURN_NOT_OK(CheckDepth(*relation.plan, node));
  }
  relation.hint = std::min(relation.hint, hints_.For(""));
  hints_.NoticeUnused(analyzer_.job());
  return relation;
}

Result<ScopedPlan> FromClause::Table(const Syntax& node) {
  ScopedPlan relation;
  ARROW_RETURN_NOT_OK(analyzer_.Descend(node, [&] { return UnaliasedTable(node).Value(&relation); }));
  const Syntax* alias = node.Find(Tag::kAlias);
  if (alias != nullptr) {
    const Syntax* columns = alias->Find(Tag::kNames);
    ARROW_ASSIGN_OR_RAISE(
        relation,
        At(*alias, Renamed(Flattened(relation), columns ? NamesIn(*columns) : std::vector<std::string>())));
    relation = ScopedPlan::Of(relation.plan, NameIn((*alias)[0]), relation.hint);
  }
  if (alias != nullptr || node.tag == Tag::kTable) {
    relation.hint =
        std::min(relation.hint, hints_.For(NameIn(alias != nullptr ? (*alias)[0] : node[0].children.back())));
  }
  return relation;
}

Result<ScopedPlan> FromClause::UnaliasedTable(const Syntax& node) {
  switch (node.tag) {
    case Tag::kTable:
      return analyzer_.NamedTable(node[0]);
    case Tag::kValues:
      return Values(node[0]);
    case Tag::kTableFunction:
      return TableFunction(node);
    case Tag::kDerivedTable:
      return node[0].tag == Tag::kQuery ? analyzer_.Query(node[0], outer_) : Table(node[0]);
    default:
      break;
  }
  ARROW_ASSIGN_OR_RAISE(ScopedPlan relation, Table(node[0]));
  for (const Syntax& join : std::span(node.children).subspan(1)) {
    ARROW_ASSIGN_OR_RAISE(relation, Join(std::move(relation), join));
  }
  return relation;
}

Result<ScopedPlan> FromClause::Values(const Syntax& list) {
  std::vector<std::vector<ExprPtr>> rows;
  Attributes columns;
  for (const Syntax& node : list.children) {
    const std::span<const Syntax> cells =
        node.tag == Tag::kRow ? node.children : std::span<const Syntax>(&node, 1);
    while (rows.empty() && columns.size() < cells.size()) {
      columns.push_back({0, fmt::format("col{}", columns.size() + 1), arrow::null()});
    }
    if (cells.size() != columns.size()) {
      return ErrorAt(node, fmt::format("this row has {} and the first has {}",
                                       FormatCount(cells.size(), "value"), columns.size()));
    }
    std::vector<ExprPtr>& row = rows.emplace_back(cells.size());
    for (size_t i = 0; i < cells.size(); ++i) {
      ARROW_ASSIGN_OR_RAISE(row[i], analyzer_.Constant(cells[i], "VALUES"));
      ARROW_ASSIGN_OR_RAISE(columns[i].type, At(cells[i], CommonType(columns[i].type, row[i]->type())));
    }
  }
  for (std::vector<ExprPtr>& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      ARROW_ASSIGN_OR_RAISE(row[i], Cast(row[i], columns[i].type));
      ARROW_ASSIGN_OR_RAISE(row[i], analyzer_.Fold(row[i]));
    }
  }
  return ScopedPlan::Of(MakeSource(SourceOfLiterals(SchemaOf(columns), rows), "VALUES"));
}

Result<ScopedPlan> FromClause::TableFunction(const Syntax& call) {
  if (!SameName(NameIn(call[0]), "range")) return LateralView(ScopedPlan::Of(MakeOneRow()), call);
  const std::vector<Syntax>& args = call[1].children;
  if (args.empty() || args.size() > 4)
    return ErrorAt(call, "range takes (end) or (start, end[, step[, partitions]])");
  Job& job = analyzer_.job();
  int64_t values[] = {0, 0, 1, job.settings().default_parallelism.value_or(job.threads())};
  for (size_t i = 0; i < args.size(); ++i) {
    ARROW_ASSIGN_OR_RAISE(
        values[args.size() == 1 ? 1 : i],
        analyzer_.Integer(args[i], "range", i == 3 ? 1 : INT64_MIN, i == 3 ? kMaxPartitions : INT64_MAX));
  }
  if (values[2] == 0) return ErrorAt(args[2], "the step of range cannot be 0");
  ARROW_ASSIGN_OR_RAISE(PlanPtr range, MakeRange(values[0], values[1], values[2], values[3]));
  return ScopedPlan::Of(std::move(range));
}

Result<ScopedPlan> FromClause::LateralView(ScopedPlan input, const Syntax& node) {
  const Syntax* alias = node.Find(Tag::kAlias);
  const Syntax* names = alias != nullptr ? alias->Find(Tag::kNames) : nullptr;
  const std::string qualifier = alias != nullptr && alias->Has(Tag::kName) ? NameIn((*alias)[0]) : "";
  const Scope scope{input.columns, outer_};
  Binder binder(analyzer_, scope, {"FROM"});
  ARROW_ASSIGN_OR_RAISE(const Generator generator,
                        Generator::Bind(binder, node, names ? NamesIn(*names) : std::vector<std::string>()));
  ARROW_ASSIGN_OR_RAISE(input.plan, generator.Apply(binder, input.plan));
  input.plan = SelectColumns(
      input.plan, Concatenated(ColumnsAmong(input.plan->output, scope.Ids()), generator.columns()));
  for (const Attribute& column : generator.columns()) input.columns.push_back({column, qualifier});
  return input;
}

Result<ScopedPlan> FromClause::Join(ScopedPlan left, const Syntax& node) {
  const auto is_table = [](const Syntax& child) {
    return child.tag != Tag::kNatural && child.tag != Tag::kKeyword;
  };
  ARROW_ASSIGN_OR_RAISE(ScopedPlan right, Table(*std::ranges::find_if(node.children, is_table)));
  ARROW_RETURN_NOT_OK(CheckDepth(*left.plan, node));
  const JoinKind kind = KindOf(node);
  const Syntax* on = node.Find(Tag::kOn);
  const Syntax* columns = node.Find(Tag::kUsing);
  if (node.Has(Tag::kNatural)) {
    if (on != nullptr || columns != nullptr) return ErrorAt(node, "a NATURAL join takes no ON or USING");
    return At(node, JoinUsing(kind, left, right, CommonNames(left, right)));
  }
  if (columns != nullptr) return At(*columns, JoinUsing(kind, left, right, NamesIn((*columns)[0])));
  return on != nullptr ? JoinOn(kind, std::move(left), std::move(right), (*on)[0])
                       : Joined(kind, left, right, {});
}

Result<ScopedPlan> FromClause::JoinOn(JoinKind kind, ScopedPlan left, ScopedPlan right, const Syntax& node) {
  const Scope scope{Joined(JoinKind::kInner, left, right, {}).columns, outer_};
  Binder binder(analyzer_, scope, {"a join condition"});
  ARROW_ASSIGN_OR_RAISE(const ExprPtr condition, binder.BindCondition(node));
  if (!condition->deterministic())
    return ErrorAt(node, "a join condition must be deterministic; compute the value in a subquery");
  if (kind == JoinKind::kInner) {
    ScopedPlan joined = Joined(kind, left, right, {});
    ARROW_ASSIGN_OR_RAISE(joined.plan, binder.Filter(joined.plan, condition));
    return joined;
  }
  for (const ColumnId id : ReferencedColumns(condition)) {
    const BoundSubquery* bound = binder.FindSubquery(id);
    if (bound == nullptr) continue;
    const IdSet used = OuterReferences(MakeFilter(bound->subquery.plan, bound->subquery.matches));
    const bool uses_left = !ColumnsAmong(left.plan->output, used).empty();
    const Attributes usable = ColumnsAmong((uses_left ? left : right).plan->output, used);
    if (usable.size() < used.size())
      return Unsupported(*bound->syntax, "a subquery that uses both sides of an outer, semi or anti join");
    PlanPtr& side = uses_left ? left.plan : right.plan;
    ARROW_ASSIGN_OR_RAISE(side, binder.JoinSubqueries(side, std::vector{bound->subquery.result.Ref()}));
  }
  return Joined(kind, left, right, {condition});
}

}  // namespace croupier
