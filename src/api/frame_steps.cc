// The steps that make one frame of others.
#include <fmt/format.h>

#include <algorithm>

#include "api/frame.h"
#include "plan/builders.h"
#include "sql/analyzer/derivation.h"
#include "sql/analyzer/from_clause.h"
#include "sql/analyzer/select.h"
#include "sql/analyzer/set_operations.h"
#include "sql/analyzer/windows.h"
#include "sql/parser/parser.h"

namespace croupier {
namespace {

// A line break ends any comment at the end of a text.
std::string ListOf(const Frame::Texts& texts) { return fmt::format("{}\n", fmt::join(texts, "\n, ")); }

// The script's one child is a kQuery.
Result<ScriptPtr> ParseClauses(const std::string& clauses) {
  Result<ScriptPtr> script = ParseStatements("SELECT 1 " + clauses);
  if (!script.ok()) return WithoutPosition(script.status());
  const Syntax& root = (*script)->root;
  if (root.children.size() == 1 && root[0][0].tag == Tag::kSelect && !root[0].Has(Tag::kLimit)) return script;
  return Status::Invalid("a key must be one expression");
}

// What the items select. A column that is passed on under its name stays the same column.
Result<std::vector<ScopeColumn>> SelectItems(Analyzer& analyzer, DerivedPlan& rows, const Syntax& items,
                                             const Syntax* query) {
  ARROW_ASSIGN_OR_RAISE(ScopedPlan selected, AnalyzeProjection(analyzer, rows, items, query));
  std::unordered_map<ColumnId, const ScopeColumn*> inputs;
  for (const ScopeColumn& column : rows.columns) inputs.emplace(column.attribute.id, &column);
  for (ScopeColumn& column : selected.columns) {
    const auto input = inputs.find(column.attribute.id);
    if (input == inputs.end() || !SameName(input->second->attribute.name, column.attribute.name)) continue;
    column.qualifier = input->second->qualifier;
    column.lineage = input->second->lineage;
  }
  rows.plan = selected.plan;
  return std::move(selected.columns);
}

// Binds an expression that may use dropped columns too.
Status WithBinder(Analyzer& analyzer, const DerivedPlan& rows, std::string_view clause,
                  const std::function<Status(Binder&)>& bind) {
  const Scope dropped{rows.dropped};
  const Scope scope{rows.columns, &dropped};
  Binder binder(analyzer, scope, {clause});
  return bind(binder);
}

// Adds to the plan the keys of the script's ORDER BY, if there is one.
Result<std::vector<OrderKey>> AddKeys(Analyzer& analyzer, DerivedPlan& rows, const ScriptPtr& script,
                                      std::string_view clause) {
  if (script == nullptr) return std::vector<OrderKey>();
  std::vector<SortExpr> keys;
  ARROW_RETURN_NOT_OK(WithBinder(analyzer, rows, clause, [&](Binder& binder) -> Status {
    for (const Syntax& item : script->root[0].Find(Tag::kOrderBy)->children) {
      ARROW_ASSIGN_OR_RAISE(const ExprPtr key, binder.Bind(item[0]));
      ARROW_RETURN_NOT_OK(CheckComparable(key->type(), clause));
      ARROW_ASSIGN_OR_RAISE(rows.plan, binder.JoinSubqueries(rows.plan, {&key, 1}));
      keys.push_back(SortExpr::Of(key, item));
    }
    return Status::OK();
  }));
  ColumnAdder adder(rows.plan);
  std::vector<OrderKey> order = AddOrderKeys(keys, adder);
  rows.plan = adder.Finish();
  return order;
}

Result<JoinKind> JoinKindNamed(const std::string& how) {
  using enum JoinKind;
  static const std::map<std::string, JoinKind> kKinds = {
      {"inner", kInner},      {"cross", kInner}, {"outer", kFull},     {"full", kFull},
      {"fullouter", kFull},   {"left", kLeft},   {"leftouter", kLeft}, {"right", kRight},
      {"rightouter", kRight}, {"semi", kSemi},   {"leftsemi", kSemi},  {"anti", kAnti},
      {"leftanti", kAnti}};
  std::string name = Lower(how);
  std::erase(name, '_');
  if (kKinds.contains(name)) return kKinds.at(name);
  return Status::Invalid("'", how, "' is not a join type; use inner, cross, left, right, full, semi or anti");
}

// Leaves only the columns that a bare name reaches, and makes them the plan's.
void Flatten(DerivedPlan& rows) {
  rows.plan = Flattened(rows).plan;
  rows.dropped.clear();
  std::erase_if(rows.columns, [](const ScopeColumn& column) { return column.needs_qualifier; });
}

// A run of unions becomes one node, however long it is. `left` is the first input before its casts.
PlanPtr MergeUnions(const PlanPtr& left, const PlanPtr& united) {
  const auto has_same_type = [](const Attribute& a, const Attribute& b) { return a.type->Equals(*b.type); };
  if (!left->As<UnionNode>() || !united->As<UnionNode>() ||
      !std::ranges::equal(left->output, united->output, has_same_type)) {
    return united;
  }
  std::vector<PlanPtr> inputs = left->inputs;
  inputs.push_back(united->inputs[1]);
  return WithInputs(*united, std::move(inputs));
}

}  // namespace

Result<Frame> Frame::Then(std::function<Status(Analyzer&, DerivedPlan&)> change) const {
  return Derive(engine_, {*this},
                [change = std::move(change)](Analyzer& analyzer,
                                             std::vector<DerivedPlan> inputs) -> Result<DerivedPlan> {
                  ARROW_RETURN_NOT_OK(change(analyzer, inputs[0]));
                  return std::move(inputs[0]);
                });
}

Result<Frame> Frame::Project(const Texts& items, const std::string& clauses) const {
  ScriptPtr list;
  ScriptPtr query;
  if (!items.empty()) ARROW_RETURN_NOT_OK(WithoutPosition(ParseSelectList(ListOf(items)).Value(&list)));
  if (!clauses.empty()) ARROW_ASSIGN_OR_RAISE(query, ParseClauses(clauses));
  return Then([=](Analyzer& analyzer, DerivedPlan& rows) -> Status {
    std::vector<ScopeColumn> columns;
    if (list)
      ARROW_ASSIGN_OR_RAISE(columns,
                            SelectItems(analyzer, rows, list->root[0], query ? &query->root[0] : nullptr));
    rows.Keep(std::move(columns));
    // An aggregate passes on none of them.
    const IdSet ids = IdSetOf(rows.plan->output);
    std::erase_if(rows.dropped,
                  [&](const ScopeColumn& column) { return !ids.contains(column.attribute.id); });
    return Status::OK();
  });
}

Result<Frame> Frame::Select(const Texts& items) const { return Project(items, ""); }

Result<Frame> Frame::Aggregate(const Texts& keys, const Texts& aggregates,
                               const std::string& grouping) const {
  Texts positions;
  for (size_t i = 1; i <= keys.size(); ++i) positions.push_back(std::to_string(i));
  std::string clauses;
  if (!keys.empty())
    clauses =
        "GROUP BY " + (grouping.empty() ? ListOf(positions) : grouping + "(" + ListOf(positions) + ") ");
  Texts items = keys;
  items.insert(items.end(), aggregates.begin(), aggregates.end());
  ARROW_ASSIGN_OR_RAISE(Frame frame, Project(items, clauses));
  Frame input = *this;
  input.regroup_ = nullptr;
  frame.regroup_ = [=](const std::string& clause) { return input.Project(items, clauses + clause); };
  return frame;
}

Result<Frame> Frame::WithColumns(const Texts& items) const {
  if (items.empty()) return *this;
  ScriptPtr list;
  ARROW_RETURN_NOT_OK(WithoutPosition(ParseSelectList("*, " + ListOf(items)).Value(&list)));
  return Then([list, count = items.size()](Analyzer& analyzer, DerivedPlan& rows) -> Status {
    ARROW_ASSIGN_OR_RAISE(const std::vector<ScopeColumn> selected,
                          SelectItems(analyzer, rows, list->root[0], nullptr));
    std::vector<ScopeColumn> columns = rows.columns;
    for (const ScopeColumn& added : std::span(selected).last(count)) {
      bool replaces = false;
      for (ScopeColumn& column : columns) {
        if (column.needs_qualifier || !SameName(column.attribute.name, added.attribute.name)) continue;
        column = added;
        if (!std::exchange(replaces, true)) continue;
        // No plan has one id twice.
        ColumnAdder adder(rows.plan);
        column.attribute = Attribute::New(added.attribute.name, added.attribute.type);
        adder.AddAs(added.attribute.Ref(), column.attribute);
        rows.plan = adder.Finish();
      }
      if (!replaces) columns.push_back(added);
    }
    rows.Keep(std::move(columns));
    return Status::OK();
  });
}

Result<Frame> Frame::Drop(const Texts& names, const Texts& references) const {
  std::vector<Texts> paths;
  for (const std::string& reference : references) {
    ARROW_ASSIGN_OR_RAISE(const ScriptPtr script, ParseExpression(reference));
    if (script->root[0].tag == Tag::kColumn) paths.push_back(NamesIn(script->root[0]));
  }
  return Then([=](Analyzer&, DerivedPlan& rows) -> Status {
    IdSet ids;
    for (const Texts& path : paths) {
      ARROW_ASSIGN_OR_RAISE(const ExprPtr column, Scope{rows.columns}.Find(path));
      if (column && column->is_column()) ids.insert(column->column());
    }
    std::vector<ScopeColumn> columns = rows.columns;
    std::erase_if(columns, [&](const ScopeColumn& column) {
      const auto names_it = [&](const std::string& name) { return SameName(name, column.attribute.name); };
      return ids.contains(column.attribute.id) || std::ranges::any_of(names, names_it);
    });
    rows.Keep(std::move(columns));
    return Status::OK();
  });
}

Result<Frame> Frame::Rename(const Texts& names) const {
  if (const int count = schema()->num_fields(); count != std::ssize(names))
    return Status::Invalid("there are ", FormatCount(std::ssize(names), "name"), " for ",
                           FormatCount(count, "column"));
  return Then([=](Analyzer&, DerivedPlan& rows) {
    std::vector<ScopeColumn> columns = rows.columns;
    auto name = names.begin();
    for (ScopeColumn& column : columns) {
      if (column.needs_qualifier) continue;
      if (column.attribute.name != *name) column = {{column.attribute.id, *name, column.attribute.type}};
      ++name;
    }
    rows.Keep(std::move(columns));
    return Status::OK();
  });
}

Result<Frame> Frame::Alias(const std::string& qualifier) const {
  return Then([=](Analyzer&, DerivedPlan& rows) {
    Flatten(rows);
    for (ScopeColumn& column : rows.columns) column.qualifier = qualifier;
    return Status::OK();
  });
}

Result<Frame> Frame::Filter(const std::string& condition) const {
  ScriptPtr script;
  ARROW_RETURN_NOT_OK(WithoutPosition(ParseExpression(condition).Value(&script)));
  Result<Frame> filtered = Then([=](Analyzer& analyzer, DerivedPlan& rows) {
    return WithBinder(analyzer, rows, "a filter", [&](Binder& binder) {
      ARROW_ASSIGN_OR_RAISE(const ExprPtr bound, binder.BindCondition(script->root[0]));
      return binder.Filter(rows.plan, bound).Value(&rows.plan);
    });
  });
  if (filtered.ok() || !regroup_) return filtered;
  const Result<Frame> having = regroup_("HAVING " + condition);
  return having.ok() ? having : filtered;
}

Result<Frame> Frame::Join(const Frame& right, const std::string& how, const std::string& condition,
                          const Texts& columns) const {
  ARROW_ASSIGN_OR_RAISE(const JoinKind kind, JoinKindNamed(how));
  ScriptPtr script;
  if (!condition.empty()) ARROW_RETURN_NOT_OK(WithoutPosition(ParseExpression(condition).Value(&script)));
  return Derive(engine_, {*this, right}, [=](Analyzer& analyzer, std::vector<DerivedPlan> sides) {
    const Result<ScopedPlan> joined =
        script ? FromClause(analyzer, nullptr).JoinOn(kind, sides[0], sides[1], script->root[0])
               : JoinUsing(kind, sides[0], sides[1], columns);
    return joined.Map([](const ScopedPlan& rows) { return DerivedPlan{rows}; });
  });
}

Result<Frame> Frame::Combine(const std::string& operation, const Frame& other) const {
  const bool all = operation == "UNION ALL";
  if (!all && operation != "UNION" && operation != "INTERSECT" && operation != "EXCEPT")
    return Status::Invalid("'", operation, "' is not supported; use UNION ALL, UNION, INTERSECT or EXCEPT");
  return Derive(engine_, {*this, other},
                [=](Analyzer&, std::vector<DerivedPlan> sides) -> Result<DerivedPlan> {
                  for (DerivedPlan& side : sides) Flatten(side);
                  ARROW_ASSIGN_OR_RAISE(const PlanPtr plan, ApplySetOperator(all ? "UNION" : operation, all,
                                                                             {sides[0].plan, sides[1].plan}));
                  DerivedPlan rows{{MergeUnions(sides[0].plan, plan), sides[0].columns}};
                  for (size_t i = 0; i < rows.columns.size(); ++i)
                    rows.columns[i].attribute = plan->output[i];
                  return rows;
                });
}

Result<Frame> Frame::DropDuplicates(const std::optional<Texts>& names) const {
  return Then([=](Analyzer&, DerivedPlan& rows) -> Status {
    Flatten(rows);
    const auto is_named = [](const std::string& name, const ScopeColumn& column) {
      return SameName(name, column.attribute.name);
    };
    for (const std::string& name : names.value_or(Texts())) {
      if (std::ranges::none_of(rows.columns, std::bind_front(is_named, name)))
        return Scope{rows.columns}.NotFound({&name, 1});
    }
    AggregateNode aggregate;
    for (ScopeColumn& column : rows.columns) {
      Attribute& attribute = column.attribute;
      if (!names ||
          std::ranges::any_of(*names, [&](const std::string& name) { return is_named(name, column); })) {
        ARROW_RETURN_NOT_OK(About(attribute.name, CheckComparable(attribute.type, "dropDuplicates")));
        aggregate.keys.push_back(attribute.id);
      } else {
        aggregate.calls.push_back(
            {{AggregateKind::kFirst}, {attribute.id}, Attribute::New(attribute.name, attribute.type)});
        attribute = aggregate.calls.back().result;
      }
    }
    if (aggregate.keys.empty()) {
      for (size_t i = 0; i < rows.columns.size(); ++i) rows.columns[i].attribute = rows.plan->output[i];
      rows.plan = MakeOver(rows.plan, LimitNode{1});
    } else {
      rows.plan = MakeAggregate(rows.plan, std::move(aggregate));
    }
    return Status::OK();
  });
}

Result<Frame> Frame::Sort(const Texts& keys, bool global) const {
  if (keys.empty()) return Status::Invalid("a sort needs at least one column");
  const std::string clause = "ORDER BY " + ListOf(keys);
  ARROW_ASSIGN_OR_RAISE(const ScriptPtr script, ParseClauses(clause));
  Result<Frame> sorted = Then([=](Analyzer& analyzer, DerivedPlan& rows) -> Status {
    ARROW_ASSIGN_OR_RAISE(std::vector<OrderKey> order, AddKeys(analyzer, rows, script, "a sort"));
    rows.plan = MakeOver(rows.plan, SortNode{std::move(order), global});
    return Status::OK();
  });
  if (sorted.ok() || !regroup_ || !global) return sorted;
  const Result<Frame> by_aggregates = regroup_(clause);
  return by_aggregates.ok() ? by_aggregates : sorted;
}

Result<Frame> Frame::Repartition(RepartitionNode::Kind kind, std::optional<int64_t> partitions,
                                 const Texts& keys) const {
  using enum RepartitionNode::Kind;
  if (partitions && (*partitions < 1 || (*partitions > kMaxPartitions && kind != kCoalesce))) {
    return Status::Invalid("cannot make ", FormatCount(*partitions, "partition"), "; ask for 1 to ",
                           FormatCount(kMaxPartitions));
  }
  if (kind == kRange && keys.empty()) return Status::Invalid("range partitioning needs at least one column");
  if (kind == kCoalesce && (!partitions || !keys.empty()))
    return Status::Invalid("coalesce takes a partition count and nothing else");
  if (kind == kHash && keys.empty()) kind = kRoundRobin;
  ScriptPtr script;
  if (!keys.empty()) ARROW_ASSIGN_OR_RAISE(script, ParseClauses("ORDER BY " + ListOf(keys)));
  return Then([=](Analyzer& analyzer, DerivedPlan& rows) -> Status {
    ARROW_ASSIGN_OR_RAISE(std::vector<OrderKey> order, AddKeys(analyzer, rows, script, "a partitioning"));
    rows.plan = MakeOver(rows.plan, RepartitionNode{kind, std::move(order), partitions});
    return Status::OK();
  });
}

Result<Frame> Frame::Limit(LimitNode limit) const {
  if (limit.limit.value_or(0) < 0 || limit.offset < 0)
    return Status::Invalid("a limit or an offset cannot be negative");
  return Then([=](Analyzer&, DerivedPlan& rows) {
    rows.plan = MakeOver(rows.plan, limit);
    return Status::OK();
  });
}

Result<Frame> Frame::Hint(const std::string& name, std::optional<int64_t> partitions,
                          const Texts& keys) const {
  if (const auto kind = PartitioningNamed(Upper(name))) return Repartition(*kind, partitions, keys);
  const JoinHint hint = JoinHintNamed(Upper(name));
  if (hint == JoinHint::kNone) engine_->job().Notice(fmt::format("the hint {} is unknown and ignored", name));
  return Then([=](Analyzer&, DerivedPlan& rows) {
    if (hint != JoinHint::kNone) rows.hint = hint;
    return Status::OK();
  });
}

}  // namespace croupier
