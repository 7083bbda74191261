// Chooses how to plan a node, and plans those that need no exchange.
#include <fmt/format.h>

#include <algorithm>

#include "operators/row_operators.h"
#include "runtime/query/kept_rows.h"
#include "runtime/query/query.h"

namespace croupier {
namespace {

// Expressions such as rand() and spark_partition_id() take a task's rows as one partition.
std::vector<ExprPtr> BindTo(Relation& input, const std::vector<ExprPtr>& exprs) {
  if (!std::ranges::all_of(exprs, &Expr::deterministic)) input.MergeTasks();
  std::vector<ExprPtr> bound;
  bound.reserve(exprs.size());
  for (const ExprPtr& expr : exprs) bound.push_back(BindColumns(expr, input.columns));
  return bound;
}

EvalContext ForSplit(EvalContext context, int64_t split) {
  context.partition_id = static_cast<int32_t>(split);
  return context;
}

Relation PlanSource(const Plan& plan) {
  const SourceNode& node = *plan.As<SourceNode>();
  Attributes all;
  for (const auto& field : node.source->schema()->fields())
    all.push_back(Attribute::New(field->name(), field->type()));
  for (size_t index = 0; index < node.columns.size(); ++index) all[node.columns[index]] = plan.output[index];
  Relation relation = Relation::Of(node.source, std::move(all));
  RecallArrangement(*node.source, relation);
  relation.Select(plan.output);
  relation.Describe(fmt::format("Scan {} [{}]", node.name, ListColumns(plan.output, IdsOf(plan.output))));
  return relation;
}

Result<Relation> PlanFilter(Query& query, const Plan& plan, const Demand& demand) {
  const std::vector<ExprPtr>& predicates = plan.As<FilterNode>()->predicates;
  ARROW_ASSIGN_OR_RAISE(Relation rows, PlanNode(query, *plan.input(), demand));
  std::vector<ExprPtr> bound = BindTo(rows, predicates);
  rows.Apply(plan.output, [bound = std::move(bound), output = rows.Positions(IdsOf(plan.output)),
                           context = query.context](StreamPtr input, int64_t split, const Pipeline&) {
    return FilterStream(std::move(input), bound, output, ForSplit(context, split));
  });
  rows.Scale(plan.input()->estimate, plan.estimate);
  rows.Describe("Filter " + ListExprs(predicates, " AND "));
  return rows;
}

Result<Relation> PlanProject(Query& query, const Plan& plan, Demand demand) {
  const std::vector<ExprPtr>& exprs = plan.As<ProjectNode>()->exprs;
  // What is known of a column holds for a copy of it under another id.
  std::vector<std::pair<ColumnId, ColumnId>> copies;
  for (size_t index = 0; index < exprs.size(); ++index) {
    if (exprs[index]->is_column()) copies.emplace_back(plan.output[index].id, exprs[index]->column());
  }
  for (const auto& [copy, original] : copies) std::ranges::replace(demand.clustered_by, copy, original);
  ARROW_ASSIGN_OR_RAISE(Relation rows, PlanNode(query, *plan.input(), demand));
  for (size_t key = 0; rows.clustering && key < rows.clustering->keys.size(); ++key) {
    std::vector<ColumnId>& equal = rows.clustering->keys[key];
    for (const auto& [copy, original] : copies) {
      if (std::ranges::count(equal, original) > 0) equal.push_back(copy);
    }
  }

  if (copies.size() == exprs.size()) {
    Attributes originals;
    for (const auto& [copy, original] : copies)
      originals.push_back(rows.columns[PositionOf(rows.columns, original)]);
    rows.Select(originals);
    rows.columns = plan.output;
  } else {
    std::vector<ExprPtr> bound = BindTo(rows, exprs);
    rows.Apply(plan.output,
               [bound = std::move(bound), context = query.context](
                   StreamPtr input, int64_t split, const Pipeline& pipeline) -> Result<StreamPtr> {
                 ARROW_ASSIGN_OR_RAISE(std::unique_ptr<Evaluator> evaluator,
                                       Evaluator::Make(bound, ForSplit(context, split)));
                 return ProjectStream(std::move(input), std::move(evaluator), pipeline.task);
               });
  }
  rows.Scale(plan.input()->estimate, plan.estimate);
  rows.Describe(fmt::format("Project [{}]", ListExprs(exprs, ", ")));
  return rows;
}

Result<Relation> PlanExplode(Query& query, const Plan& plan, const Demand& demand) {
  const ExplodeNode& node = *plan.As<ExplodeNode>();
  ARROW_ASSIGN_OR_RAISE(Relation rows, PlanNode(query, *plan.input(), demand));
  const std::string text = fmt::format("Generate explode{}({})", node.outer ? "_outer" : "",
                                       ListColumns(rows.columns, {&node.collection, 1}));
  Attributes output = plan.output;
  std::erase_if(output, [&](const Attribute& column) { return PositionOf(rows.columns, column.id) < 0; });
  std::vector<int> kept = rows.Positions(IdsOf(output));
  output.push_back(node.position.value_or(Attribute::New("pos", arrow::int32())));
  rows.Apply(Concatenated(std::move(output), node.values),
             [collection = PositionOf(rows.columns, node.collection), kept = std::move(kept),
              outer = node.outer](StreamPtr input, int64_t, const Pipeline& pipeline) {
               return ExplodeStream(std::move(input), collection, kept, outer, pipeline.task);
             });
  rows.Select(plan.output);
  rows.Scale(plan.input()->estimate, plan.estimate);
  rows.Describe(text);
  return rows;
}

Result<Relation> PlanUnion(Query& query, const Plan& plan) {
  std::vector<Relation> parts;
  std::vector<StepPtr> steps;
  for (const PlanPtr& input : plan.inputs) {
    ARROW_ASSIGN_OR_RAISE(parts.emplace_back(), PlanNode(query, *input, {}));
    steps.push_back(parts.back().step);
  }
  Relation rows = Append(std::move(parts));
  rows.columns = plan.output;
  rows.Describe("Union", std::move(steps));
  return rows;
}

Result<Relation> PlanShared(Query& query, const Plan& plan) {
  const std::string& name = plan.As<SharedNode>()->name;
  const Plan* input = plan.input().get();
  if (!query.shared.contains(input)) {
    ARROW_ASSIGN_OR_RAISE(Relation computed, PlanNode(query, *input, {}));
    ARROW_ASSIGN_OR_RAISE(Relation stored, query.Store("compute " + name, std::move(computed)));
    query.shared.emplace(input, std::move(stored));
  }
  Relation rows = query.shared.at(input);
  rows.columns = plan.output;
  rows.clustering.reset();
  rows.Describe("Shared " + name);
  return rows;
}

Result<Relation> PlanKind(Query& query, const Plan& plan, const Demand& demand) {
  if (plan.As<ScanNode>() != nullptr) return PlanScan(query, plan, demand);
  if (plan.As<SourceNode>() != nullptr) return PlanSource(plan);
  if (plan.As<FilterNode>() != nullptr) return PlanFilter(query, plan, demand);
  if (plan.As<ProjectNode>() != nullptr) return PlanProject(query, plan, demand);
  if (plan.As<ExplodeNode>() != nullptr) return PlanExplode(query, plan, demand);
  if (plan.As<JoinNode>() != nullptr) return PlanJoin(query, plan, demand);
  if (plan.As<AggregateNode>() != nullptr) return PlanAggregate(query, plan, demand);
  if (plan.As<WindowNode>() != nullptr) return PlanWindow(query, plan, demand);
  if (plan.As<SortNode>() != nullptr) return PlanSort(query, plan, demand);
  if (plan.As<LimitNode>() != nullptr) return PlanLimit(query, plan);
  if (plan.As<UnionNode>() != nullptr) return PlanUnion(query, plan);
  if (plan.As<RepartitionNode>() != nullptr) return PlanRepartition(query, plan);
  return PlanShared(query, plan);
}

}  // namespace

// A key filter sinks as deep as it may, and rows are dropped where it comes to rest.
Result<Relation> PlanNode(Query& query, const Plan& plan, const Demand& demand) {
  const bool is_light = plan.As<FilterNode>() != nullptr || plan.As<ProjectNode>() != nullptr;
  Demand below{.clustered_by = demand.clustered_by};
  std::vector<KeyFilter> resting;
  for (const KeyFilter& filter : demand.filters) {
    if (PassesThrough(filter, plan) || (filter.bounds != nullptr && plan.As<ScanNode>() != nullptr)) {
      below.filters.push_back(filter);
      below.filters.back().spares_work |= !is_light;
    } else if (filter.table != nullptr && filter.spares_work) {
      resting.push_back(filter);
    }
  }
  ARROW_ASSIGN_OR_RAISE(Relation rows, PlanKind(query, plan, below));
  for (const KeyFilter& filter : resting) {
    rows.Apply(rows.columns, [keys = rows.Positions(filter.columns), table = filter.table](
                                 StreamPtr input, int64_t, const Pipeline&) {
      return EarlyFilterStream(std::move(input), [&](const Batch& batch) {
        const RowNumbers ids = table->Find(batch.Select(keys));
        return RowsWhere(batch.num_rows, [&](uint32_t row) { return ids[row] != kNullRow; });
      });
    });
    rows.Describe(fmt::format("RuntimeFilter {} among {} of a join",
                              ListColumns(rows.columns, filter.columns),
                              FormatCount(filter.table->num_keys(), "key")));
  }
  return rows;
}

}  // namespace croupier
