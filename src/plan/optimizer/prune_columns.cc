#include <algorithm>
#include <unordered_map>

#include "plan/builders.h"
#include "plan/optimizer/passes.h"
#include "plan/rewriting.h"

namespace croupier {
namespace {

// For each of `wanted`, the element of `items` at its position in `output`.
template <typename T>
std::vector<T> Pick(const std::vector<T>& items, const Attributes& output, const Attributes& wanted) {
  std::unordered_map<ColumnId, size_t> positions;
  for (size_t i = 0; i < output.size(); ++i) positions.emplace(output[i].id, i);
  std::vector<T> picked;
  for (const Attribute& column : wanted) picked.push_back(items[positions.at(column.id)]);
  return picked;
}

void AddKeys(const std::vector<OrderKey>& keys, IdSet& ids) {
  for (const OrderKey& key : keys) ids.insert(key.column);
}

// Drops the calls whose results are not `used`, and adds the arguments of the rest to it.
template <typename Call>
void PruneCalls(std::vector<Call>& calls, IdSet& used) {
  std::erase_if(calls, [&](const Call& call) { return !used.contains(call.result.id); });
  for (const Call& call : calls) used.insert(call.args.begin(), call.args.end());
}

class ColumnPruner {
 public:
  // A shared plan must serve all its uses, so a first round only finds what they want. A plan is deeper than
  // those it uses, which gives the order.
  PlanPtr Run(const PlanPtr& root) {
    PlanPtr result = Prune(root, root->output);
    if (waiting_.empty()) return result;
    std::vector<PlanPtr> plans;
    while (!waiting_.empty()) {
      const auto deepest = std::ranges::max_element(waiting_, {}, &Plan::depth);
      plans.push_back(*deepest);
      waiting_.erase(deepest);
      PruneShared(plans.back());
    }
    std::ranges::reverse(plans);
    for (const PlanPtr& plan : plans) shared_.at(plan.get()).pruned = PruneShared(plan);
    return Prune(root, root->output);
  }

 private:
  struct SharedPlan {
    IdSet wanted;
    PlanPtr pruned;
  };

  PlanPtr PruneShared(const PlanPtr& plan) { return Keep(plan, shared_.at(plan.get()).wanted); }
  PlanPtr Keep(const PlanPtr& plan, const IdSet& ids) { return Prune(plan, ColumnsAmong(plan->output, ids)); }

  // The result's output is exactly `wanted`.
  PlanPtr Prune(const PlanPtr& plan, const Attributes& wanted) {
    if (plan->As<SharedNode>()) return PruneUse(*plan, wanted);
    if (plan->As<ProjectNode>()) return PruneProject(*plan, wanted);
    Plan::Node node = plan->node;
    IdSet used = IdSetOf(wanted);
    AddReferences(ExpressionsOf(*plan), used);

    if (auto* scan = std::get_if<ScanNode>(&node)) {
      scan->columns = Pick(scan->columns, plan->output, wanted);
    } else if (auto* source = std::get_if<SourceNode>(&node)) {
      source->columns = Pick(source->columns, plan->output, wanted);
    } else if (const auto* explode = plan->As<ExplodeNode>()) {
      used.insert(explode->collection);
    } else if (const auto* join = plan->As<JoinNode>()) {
      for (const JoinKey& key : join->keys) used.insert({key.left, key.right});
    } else if (auto* aggregate = std::get_if<AggregateNode>(&node)) {
      PruneCalls(aggregate->calls, used);
      used.insert(aggregate->keys.begin(), aggregate->keys.end());
      if (used.empty()) aggregate->calls = {{{}, {}, Attribute::New("count(1)", arrow::int64())}};
    } else if (auto* window = std::get_if<WindowNode>(&node)) {
      PruneCalls(window->calls, used);
      if (window->calls.empty()) return Prune(plan->input(), wanted);
      used.insert(window->partition_by.begin(), window->partition_by.end());
      AddKeys(window->order_by, used);
    } else if (const auto* sort = plan->As<SortNode>()) {
      return PruneBelow(*plan, sort->keys, wanted);
    } else if (const auto* repartition = plan->As<RepartitionNode>()) {
      return PruneBelow(*plan, repartition->keys, wanted);
    } else if (plan->As<LimitNode>()) {
      return PruneBelow(*plan, {}, wanted);
    }

    std::vector<PlanPtr> inputs;
    for (const PlanPtr& input : plan->inputs) {
      inputs.push_back(plan->As<UnionNode>() ? Prune(input, Pick(input->output, plan->output, wanted))
                                             : Keep(input, used));
    }
    return MakePlan(std::move(node), std::move(inputs), wanted);
  }

  // For a node that outputs all of its input.
  PlanPtr PruneBelow(const Plan& plan, const std::vector<OrderKey>& keys, const Attributes& wanted) {
    IdSet only_keys;
    AddKeys(keys, only_keys);
    for (const Attribute& column : wanted) only_keys.erase(column.id);
    PlanPtr input = Prune(plan.input(), Concatenated(wanted, ColumnsAmong(plan.output, only_keys)));
    return SelectColumns(MakeOver(std::move(input), plan.node), wanted);
  }

  PlanPtr PruneProject(const Plan& plan, const Attributes& wanted) {
    std::vector<ExprPtr> exprs = Pick(plan.As<ProjectNode>()->exprs, plan.output, wanted);
    const auto passes_on = [](const ExprPtr& expr, const Attribute& column) {
      return expr->is_column() && expr->column() == column.id;
    };
    if (std::ranges::equal(exprs, wanted, passes_on)) return Prune(plan.input(), wanted);
    IdSet used;
    AddReferences(exprs, used);
    return MakePlan(ProjectNode{std::move(exprs)}, {Keep(plan.input(), used)}, wanted);
  }

  PlanPtr PruneUse(const Plan& use, const Attributes& wanted) {
    const PlanPtr& input = use.input();
    const auto [entry, is_new] = shared_.try_emplace(input.get());
    if (is_new) waiting_.push_back(input);
    SharedPlan& shared = entry->second;
    for (const Attribute& column : Pick(input->output, use.output, wanted)) shared.wanted.insert(column.id);
    const PlanPtr& pruned = shared.pruned ? shared.pruned : input;
    return SelectColumns(MakePlan(use.node, {pruned}, Pick(use.output, input->output, pruned->output)),
                         wanted);
  }

  std::unordered_map<const Plan*, SharedPlan> shared_;
  std::vector<PlanPtr> waiting_;
};

}  // namespace

PlanPtr PruneColumns(const PlanPtr& plan) { return ColumnPruner().Run(plan); }

}  // namespace croupier
