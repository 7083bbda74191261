#include "sql/analyzer/select.h"

#include <fmt/format.h>

#include <algorithm>

#include "columns/spark_text.h"
#include "expression/literals.h"
#include "plan/builders.h"
#include "plan/ready_rows.h"
#include "sql/analyzer/column_name.h"
#include "sql/analyzer/from_clause.h"
#include "sql/analyzer/generator.h"
#include "sql/analyzer/grouping.h"
#include "sql/analyzer/windows.h"

namespace croupier {
namespace {

using Aliases = Clause::Aliases;

// The parts of a query; null where one is left out.
struct Clauses {
  const Syntax* select = nullptr;
  const Syntax* query = nullptr;
  const Syntax* items = nullptr;
  const Syntax* condition = nullptr;
  bool of_data_frame = false;

  const Syntax* Find(Tag tag) const {
    const Syntax* found = select != nullptr ? select->Find(tag) : nullptr;
    return found != nullptr || query == nullptr ? found : query->Find(tag);
  }
};

// First binds every clause, which finds the aggregates and window functions, and then stacks the operators
// in the order in which SQL applies them.
class SelectAnalyzer {
 public:
  SelectAnalyzer(Analyzer& analyzer, ScopedPlan input, const Clauses& clauses, const Scope* outer)
      : analyzer_(analyzer),
        clauses_(clauses),
        scope_{std::move(input.columns), outer},
        binder_(analyzer, scope_, {"WHERE"}),
        plan_(std::move(input.plan)),
        hint_(input.hint) {}

  Result<ScopedPlan> Run() {
    if (clauses_.condition != nullptr) {
      ARROW_ASSIGN_OR_RAISE(const ExprPtr condition, binder_.BindCondition(*clauses_.condition));
      ARROW_ASSIGN_OR_RAISE(plan_, binder_.Filter(plan_, condition));
    }
    if (clauses_.select != nullptr) binder_.named_windows = clauses_.select->FindAll(Tag::kWindow);
    ARROW_RETURN_NOT_OK(BindItems());
    ARROW_RETURN_NOT_OK(BindGrouping());
    ARROW_RETURN_NOT_OK(BindArrangement());

    if (is_aggregate_) ARROW_RETURN_NOT_OK(Aggregate());
    ARROW_ASSIGN_OR_RAISE(plan_, ApplyWindows(binder_, plan_));
    for (const Generator& generator : generators_) {
      ARROW_ASSIGN_OR_RAISE(plan_, generator.Apply(binder_, plan_));
    }
    ARROW_RETURN_NOT_OK(Project());
    ARROW_RETURN_NOT_OK(Arrange());
    ScopedPlan selected = ScopedPlan::Of(SelectColumns(plan_, output_), "", hint_);
    if (clauses_.of_data_frame) selected.plan = plan_;
    return selected;
  }

 private:
  // A partitioning or a sort, and the clause that asks for it.
  struct Step {
    Plan::Node node;
    std::vector<SortExpr> keys;
    const Syntax* syntax = nullptr;
  };

  void AddItem(NamedExpr item, const Syntax* syntax) {
    items().push_back(std::move(item));
    item_syntax_.push_back(syntax);
  }
  std::vector<NamedExpr>& items() { return binder_.aliases; }

  Status BindItems() {
    binder_.clause = {"SELECT", true, true, Aliases::kAfterColumns};
    if (clauses_.items == nullptr) {
      for (const ScopeColumn& column : scope_.columns)
        AddItem({column.attribute.Ref(), column.attribute.name}, clauses_.query);
      return Status::OK();
    }
    for (const Syntax& item : clauses_.items->children) ARROW_RETURN_NOT_OK(BindItem(item));
    if (items().empty()) return ErrorAt(*clauses_.items, "the select list leaves no column");
    return Status::OK();
  }

  Status BindItem(const Syntax& item) {
    if (item.tag == Tag::kStar) {
      ARROW_ASSIGN_OR_RAISE(const std::vector<NamedExpr> columns, scope_.Expand(item));
      for (const NamedExpr& column : columns) AddItem(column, &item);
      return Status::OK();
    }
    const Syntax& value = item[0];
    const Syntax* alias = item.Find(Tag::kAlias);
    std::vector<std::string> names;
    if (alias != nullptr) names = NamesIn(alias->Has(Tag::kNames) ? (*alias)[0] : *alias);
    if (value.tag == Tag::kCall && IsGenerator(Lower(NameIn(value[0])))) {
      ARROW_ASSIGN_OR_RAISE(generators_.emplace_back(), Generator::Bind(binder_, value, names));
      for (const Attribute& column : generators_.back().columns()) {
        AddItem({column.Ref(), column.name}, &item);
        binder_.generated.insert(column.id);
      }
      return Status::OK();
    }
    if (names.size() > 1) return ErrorAt(*alias, "only explode and posexplode take several aliases");
    ARROW_ASSIGN_OR_RAISE(ExprPtr expr, binder_.Bind(value));
    if (names.empty())
      names = {clauses_.of_data_frame ? DataFrameColumnName(value) : DefaultColumnName(value)};
    AddItem({std::move(expr), names[0]}, &item);
    return Status::OK();
  }

  // A bare whole number is a position in the select list.
  Result<ExprPtr> BindKey(const Syntax& node) {
    ARROW_ASSIGN_OR_RAISE(ExprPtr key, binder_.Bind(node));
    if (!key->is_literal() || key->type()->id() != arrow::Type::INT32 ||
        (node.tag != Tag::kNumber && node.tag != Tag::kUnary)) {
      return key;
    }
    const int64_t position = IntegerValue(*key).value_or(0);
    if (position < 1 || position > std::ssize(items())) {
      return ErrorAt(
          node, fmt::format("{} position {} is not in the select list, which has {}", binder_.clause.name,
                            position, FormatCount(std::ssize(items()), "item")));
    }
    ARROW_RETURN_NOT_OK(At(node, binder_.CheckAllowed(items()[position - 1])));
    return items()[position - 1].expr;
  }

  Status BindGrouping() {
    const Syntax* group_by = clauses_.Find(Tag::kGroupBy);
    binder_.clause = {.name = "GROUP BY", .aliases = Aliases::kAfterColumns};
    if (group_by != nullptr && group_by->Has(Tag::kAll)) {
      for (const NamedExpr& item : items()) {
        if (binder_.CheckAllowed(item).ok()) ARROW_RETURN_NOT_OK(At(*group_by, grouping_.AddKey(item.expr)));
      }
    } else if (group_by != nullptr) {
      ARROW_RETURN_NOT_OK(
          At(*group_by, grouping_.Bind(*group_by, [&](const Syntax& node) { return BindKey(node); })));
    }
    if (const Syntax* having = clauses_.Find(Tag::kHaving)) {
      binder_.clause = {"HAVING", true, false, Aliases::kAfterGroupingColumns};
      binder_.grouping_keys = grouping_.keys();
      ARROW_ASSIGN_OR_RAISE(having_, binder_.BindCondition((*having)[0]));
    }
    is_aggregate_ =
        group_by != nullptr || having_ || !binder_.aggregates.empty() || !binder_.groupings.empty();
    return Status::OK();
  }

  Result<std::vector<SortExpr>> BindSortKeys(const Syntax& clause, bool has_positions) {
    std::vector<SortExpr> keys;
    for (const Syntax& item : clause.children) {
      if (clause.children.size() == 1 && SameName(item[0].text, "all")) {
        for (const NamedExpr& column : items()) keys.push_back(SortExpr::Of(column.expr, item));
        break;
      }
      ARROW_ASSIGN_OR_RAISE(ExprPtr key, has_positions ? BindKey(item[0]) : binder_.Bind(item[0]));
      keys.push_back(SortExpr::Of(std::move(key), item));
    }
    for (const SortExpr& key : keys)
      ARROW_RETURN_NOT_OK(At(clause, CheckComparable(key.expr->type(), binder_.clause.name)));
    return keys;
  }

  Status BindStep(Tag tag, std::string_view name, Plan::Node node) {
    const Syntax* clause = clauses_.Find(tag);
    if (clause == nullptr) return Status::OK();
    binder_.clause.name = name;
    const bool has_positions = tag == Tag::kOrderBy || tag == Tag::kSortBy;
    ARROW_ASSIGN_OR_RAISE(std::vector<SortExpr> keys, BindSortKeys(*clause, has_positions));
    steps_.push_back({std::move(node), std::move(keys), clause});
    return Status::OK();
  }

  Status BindArrangement() {
    binder_.clause = {"a hint", is_aggregate_, true, Aliases::kFirst};
    if (clauses_.select != nullptr) {
      ARROW_ASSIGN_OR_RAISE(const auto hints, BindPartitioningHints(analyzer_, binder_, *clauses_.select));
      for (const Partitioning& hint : hints) steps_.push_back({hint.node, hint.keys, clauses_.select});
    }
    ARROW_RETURN_NOT_OK(BindStep(Tag::kDistributeBy, "DISTRIBUTE BY", RepartitionNode{}));
    ARROW_RETURN_NOT_OK(BindStep(Tag::kClusterBy, "CLUSTER BY", RepartitionNode{}));
    if (const Syntax* cluster_by = clauses_.Find(Tag::kClusterBy)) {
      steps_.push_back({SortNode{.global = false}, steps_.back().keys, cluster_by});
    }
    ARROW_RETURN_NOT_OK(BindStep(Tag::kSortBy, "SORT BY", SortNode{.global = false}));
    return BindStep(Tag::kOrderBy, "ORDER BY", SortNode{});
  }

  Status Regroup(ExprPtr& expr, const Syntax& syntax) {
    return At(syntax, grouping_.Regroup(binder_, expr)).Value(&expr);
  }

  Status Aggregate() {
    ARROW_ASSIGN_OR_RAISE(plan_, grouping_.Apply(binder_, plan_));
    for (size_t i = 0; i < items().size(); ++i)
      ARROW_RETURN_NOT_OK(Regroup(items()[i].expr, *item_syntax_[i]));
    for (Generator& generator : generators_)
      ARROW_RETURN_NOT_OK(Regroup(generator.collection, *generator.syntax));
    for (BoundWindow& window : binder_.windows) {
      for (ExprPtr* input : InputsOf(window)) ARROW_RETURN_NOT_OK(Regroup(*input, *window.syntax));
    }
    for (Step& step : steps_) {
      for (SortExpr& key : step.keys) ARROW_RETURN_NOT_OK(Regroup(key.expr, *step.syntax));
    }
    if (!having_) return Status::OK();
    ARROW_RETURN_NOT_OK(Regroup(having_, *clauses_.Find(Tag::kHaving)));
    return binder_.Filter(plan_, having_).Value(&plan_);
  }

  // Computes the items, and keeps the input's columns for the keys that come after.
  Status Project() {
    for (const NamedExpr& item : items()) {
      ARROW_ASSIGN_OR_RAISE(plan_, binder_.JoinSubqueries(plan_, {&item.expr, 1}));
    }
    IdSet unclaimed = IdSetOf(plan_->output);
    ColumnAdder adder(plan_);
    ComputedValues drawn;  // an alias of rand() means the number that was drawn, not another
    for (const NamedExpr& item : items()) {
      const bool passes_on = item.expr->is_column() && unclaimed.erase(item.expr->column()) > 0;
      const Attribute& column =
          output_.emplace_back(passes_on ? Attribute{item.expr->column(), item.name, item.expr->type()}
                                         : Attribute::New(item.name, item.expr->type()));
      outputs_.Add(item.expr, column.Ref());
      if (passes_on) continue;
      const ExprPtr expr = drawn.Reuse(item.expr);
      if (!expr->Equals(*item.expr)) {
        ARROW_RETURN_NOT_OK(CheckDepth(*adder.Finish(), *clauses_.items));
        adder = ColumnAdder(adder.Finish());
      }
      adder.AddAs(expr, column);
      if (!item.expr->deterministic()) drawn.Add(item.expr, column.Ref());
    }
    plan_ = adder.Finish();

    const Syntax* distinct = clauses_.Find(Tag::kDistinct);
    if (distinct == nullptr) return Status::OK();
    for (const Attribute& column : output_)
      ARROW_RETURN_NOT_OK(At(*distinct, CheckComparable(column.type, "DISTINCT")));
    IdSet dropped = IdSetOf(plan_->output);
    for (const Attribute& column : output_) dropped.erase(column.id);
    for (const Step& step : steps_) {
      for (const SortExpr& key : step.keys) {
        if (!RefersToAny(outputs_.Reuse(key.expr), dropped)) continue;
        return ErrorAt(*step.syntax,
                       "with SELECT DISTINCT, this clause can only use items of the select list");
      }
    }
    plan_ = MakeDistinct(SelectColumns(plan_, output_));
    return Status::OK();
  }

  Status Arrange() {
    for (Step& step : steps_) {
      for (SortExpr& key : step.keys) {
        key.expr = outputs_.Reuse(key.expr);
        ARROW_ASSIGN_OR_RAISE(plan_, binder_.JoinSubqueries(plan_, {&key.expr, 1}));
      }
    }
    for (Step& step : steps_) {
      ColumnAdder adder(plan_);
      auto* const sort = std::get_if<SortNode>(&step.node);
      (sort != nullptr ? sort->keys : std::get<RepartitionNode>(step.node).keys) =
          AddOrderKeys(step.keys, adder);
      plan_ = MakeOver(adder.Finish(), std::move(step.node));
      ARROW_RETURN_NOT_OK(CheckDepth(*plan_, *step.syntax));
    }
    LimitNode limit;
    if (const Syntax* clause = clauses_.Find(Tag::kLimit)) {
      ARROW_ASSIGN_OR_RAISE(limit.limit, analyzer_.Integer((*clause)[0], "LIMIT", 0, INT32_MAX));
    }
    if (const Syntax* clause = clauses_.Find(Tag::kOffset)) {
      ARROW_ASSIGN_OR_RAISE(limit.offset, analyzer_.Integer((*clause)[0], "OFFSET", 0, INT32_MAX));
    }
    if (limit.limit || limit.offset > 0) plan_ = MakeOver(plan_, limit);
    return Status::OK();
  }

  Analyzer& analyzer_;
  const Clauses clauses_;
  const Scope scope_;
  Binder binder_;
  PlanPtr plan_;
  const JoinHint hint_;

  std::vector<const Syntax*> item_syntax_;
  std::vector<Generator> generators_;
  Grouping grouping_;
  ExprPtr having_;
  bool is_aggregate_ = false;
  std::vector<Step> steps_;

  Attributes output_;
  ComputedValues outputs_;
};

}  // namespace

Result<ScopedPlan> AnalyzeSelect(Analyzer& analyzer, const Syntax& select, const Syntax* query,
                                 const Scope* outer) {
  const Syntax* from = select.Find(Tag::kFrom);
  const Syntax* where = select.Find(Tag::kWhere);
  ARROW_ASSIGN_OR_RAISE(ScopedPlan input, from ? FromClause(analyzer, outer, JoinHints(select)).Analyze(*from)
                                               : ScopedPlan::Of(MakeOneRow()));
  const Clauses clauses{&select, query, select.Find(Tag::kItems), where != nullptr ? &(*where)[0] : nullptr};
  return SelectAnalyzer(analyzer, std::move(input), clauses, outer).Run();
}

Result<ScopedPlan> AnalyzeOrdering(Analyzer& analyzer, ScopedPlan input, const Syntax& query,
                                   const Scope* outer) {
  return SelectAnalyzer(analyzer, std::move(input), {.query = &query}, outer).Run();
}

Result<ScopedPlan> AnalyzeSelection(Analyzer& analyzer, ScopedPlan input, const Syntax* items,
                                    const Syntax* condition) {
  return SelectAnalyzer(analyzer, std::move(input), {.items = items, .condition = condition}, nullptr).Run();
}

Result<ScopedPlan> AnalyzeProjection(Analyzer& analyzer, ScopedPlan input, const Syntax& items,
                                     const Syntax* query) {
  const Clauses clauses{query != nullptr ? &(*query)[0] : nullptr, query, &items, nullptr, true};
  return SelectAnalyzer(analyzer, std::move(input), clauses, nullptr).Run();
}

}  // namespace croupier
