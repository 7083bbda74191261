#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <set>

#include "plan/builders.h"
#include "plan/optimizer/passes.h"

namespace croupier {
namespace {

// Trying every order takes 3^n steps, so more inputs than this are first joined greedily.
constexpr size_t kMostInputsToSearch = 11;

// A hint pins its join, as in Spark.
bool IsMovableJoin(const Plan& plan, JoinKind kind) {
  const auto* join = plan.As<JoinNode>();
  return join && join->kind == kind && join->left_hint == JoinHint::kNone &&
         join->right_hint == JoinHint::kNone;
}

// Inputs that inner joins connect, and the conditions of those joins.
class JoinGraph {
 public:
  explicit JoinGraph(Estimator& estimator) : estimator_(estimator) {}

  void AddInput(PlanPtr input) { inputs_.push_back(std::move(input)); }
  void AddConditions(std::span<const ExprPtr> conditions) { Append(conditions, conditions_); }

  PlanPtr JoinAll() {
    while (inputs_.size() > kMostInputsToSearch) JoinSmallestPair();
    Search();
    return Build(best_.size() - 1);
  }

 private:
  // The conditions among one set of inputs.
  struct Edge {
    std::vector<size_t> inputs;
    double selectivity = 1;
    bool has_key = false;
  };

  struct Choice {
    double rows = 1;
    double cost = 0;
    uint32_t left = 0;  // a subset, as bits
  };

  std::vector<Edge> Edges() {
    std::unordered_map<ColumnId, size_t> owners;
    for (size_t i = 0; i < inputs_.size(); ++i) {
      estimator_.Rows(inputs_[i]);
      for (const Attribute& column : inputs_[i]->output) owners[column.id] = i;
    }
    std::map<std::set<size_t>, std::vector<ExprPtr>> groups;
    for (const ExprPtr& condition : conditions_) {
      std::set<size_t> inputs;
      for (const ColumnId column : ReferencedColumns(condition)) inputs.insert(owners.at(column));
      if (inputs.size() > 1) groups[inputs].push_back(condition);
    }
    std::vector<Edge> edges;
    for (const auto& [inputs, conditions] : groups) {
      const IdSet first = IdSetOf(inputs_[*inputs.begin()]->output);
      const auto is_key = [&](const ExprPtr& condition) {
        return SplitEquality(condition, first).has_value();
      };
      edges.push_back({{inputs.begin(), inputs.end()},
                       estimator_.JoinSelectivity(conditions, first),
                       std::ranges::any_of(conditions, is_key)});
    }
    return edges;
  }

  PlanPtr Join(const PlanPtr& left, const PlanPtr& right) {
    const IdSet columns = IdSetOf(Concatenated(left->output, right->output));
    return MakeJoin(JoinKind::kInner, left, right, TakeIf(conditions_, [&](const ExprPtr& condition) {
                      return RefersOnlyTo(condition, columns);
                    }));
  }

  void JoinSmallestPair() {
    std::vector<size_t> pair = {0, 1};
    double fewest = INFINITY;
    for (const Edge& edge : Edges()) {
      const double rows = estimator_.Rows(inputs_[edge.inputs[0]]) *
                          estimator_.Rows(inputs_[edge.inputs[1]]) * edge.selectivity;
      if (edge.inputs.size() > 2 || rows >= fewest) continue;
      fewest = rows;
      pair = edge.inputs;
    }
    inputs_[pair[0]] = Join(inputs_[pair[0]], inputs_[pair[1]]);
    inputs_.erase(inputs_.begin() + pair[1]);
  }

  // In rows touched. Building a hash table costs more than probing it, and a join without keys tries every
  // pair; that is weighed heavily, because it is ruinous where an estimate is too low.
  static double JoinCost(double left, double right, bool has_key) {
    constexpr double kBuildWeight = 3;
    constexpr double kPairWeight = 20;
    const auto [smaller, larger] = std::minmax(left, right);
    return has_key ? larger + kBuildWeight * smaller : kPairWeight * smaller * larger;
  }

  // Finds the cheapest way to join each subset of the inputs, from those of its own subsets.
  void Search() {
    const std::vector<Edge> edges = Edges();
    std::vector<uint32_t> masks;
    for (const Edge& edge : edges) {
      masks.push_back(0);
      for (const size_t input : edge.inputs) masks.back() |= 1U << input;
    }
    best_.resize(size_t{1} << inputs_.size());
    for (uint32_t set = 1; set < best_.size(); ++set) {
      Choice& choice = best_[set];
      for (size_t i = 0; i < inputs_.size(); ++i)
        choice.rows *= (set >> i & 1) != 0 ? estimator_.Rows(inputs_[i]) : 1;
      std::vector<uint32_t> keys;
      for (size_t i = 0; i < edges.size(); ++i) {
        if ((masks[i] & ~set) != 0) continue;
        choice.rows *= edges[i].selectivity;
        if (edges[i].has_key) keys.push_back(masks[i]);
      }
      choice.rows = std::max(choice.rows, 1.0);
      for (uint32_t left = (set - 1) & set; left > 0; left = (left - 1) & set) {
        const uint32_t right = set & ~left;
        if (std::countr_zero(left) > std::countr_zero(right)) continue;
        const bool has_key =
            std::ranges::any_of(keys, [&](uint32_t key) { return (key & left) && (key & right); });
        const double cost = best_[left].cost + best_[right].cost + choice.rows +
                            JoinCost(best_[left].rows, best_[right].rows, has_key);
        if (choice.left == 0 || cost < choice.cost) choice = {choice.rows, cost, left};
      }
    }
  }

  PlanPtr Build(uint32_t set) {
    if (std::has_single_bit(set)) return inputs_[std::countr_zero(set)];
    const PlanPtr left = Build(best_[set].left);
    return Join(left, Build(set & ~best_[set].left));
  }

  Estimator& estimator_;
  std::vector<PlanPtr> inputs_;
  std::vector<ExprPtr> conditions_;
  std::vector<Choice> best_;
};

class JoinReorderer {
 public:
  explicit JoinReorderer(Estimator& estimator) : estimator_(estimator) {}

  PlanPtr Reorder(const PlanPtr& plan) {
    if (const auto found = done_.find(plan.get()); found != done_.end()) return found->second;
    PlanPtr result;
    if (IsMovableJoin(*plan, JoinKind::kInner)) {
      JoinGraph graph(estimator_);
      Flatten(plan, graph);
      result = graph.JoinAll();
    } else {
      std::vector<PlanPtr> inputs;
      for (const PlanPtr& input : plan->inputs) inputs.push_back(Reorder(input));
      const bool only_filters =
          IsMovableJoin(*plan, JoinKind::kSemi) || IsMovableJoin(*plan, JoinKind::kAnti);
      result =
          only_filters ? FilterEarly(*plan->As<JoinNode>(), inputs[0], inputs[1]) : WithInputs(*plan, inputs);
    }
    return done_[plan.get()] = MakePlan(result->node, result->inputs, plan->output);
  }

 private:
  void Flatten(const PlanPtr& plan, JoinGraph& graph) {
    if (!IsMovableJoin(*plan, JoinKind::kInner)) return graph.AddInput(Reorder(plan));
    for (const PlanPtr& input : plan->inputs) Flatten(input, graph);
    graph.AddConditions(ExpressionsOf(*plan));
  }

  // Puts a semi or anti join on whichever part of `left` has its columns and the fewest rows.
  PlanPtr FilterEarly(const JoinNode& join, const PlanPtr& left, const PlanPtr& right) {
    std::vector<std::pair<PlanPtr, size_t>> path;  // inner joins, and the input taken at each
    size_t best_length = 0;
    PlanPtr best = left;
    const bool may_fail = std::ranges::any_of(join.conditions, &Expr::may_fail);
    for (PlanPtr plan = left; !may_fail && IsMovableJoin(*plan, JoinKind::kInner);) {
      const auto side = std::ranges::find_if(plan->inputs, [&](const PlanPtr& input) {
        const IdSet columns = IdSetOf(Concatenated(input->output, right->output));
        return std::ranges::all_of(join.conditions,
                                   [&](const ExprPtr& c) { return RefersOnlyTo(c, columns); });
      });
      if (side == plan->inputs.end()) break;
      path.emplace_back(plan, side - plan->inputs.begin());
      plan = *side;
      if (estimator_.Rows(plan) > estimator_.Rows(best)) continue;
      best = plan;
      best_length = path.size();
    }
    PlanPtr result = MakeJoin(join, best, right);
    for (path.resize(best_length); !path.empty(); path.pop_back()) {
      std::vector<PlanPtr> inputs = path.back().first->inputs;
      inputs[path.back().second] = result;
      result = WithInputs(*path.back().first, std::move(inputs));
    }
    return result;
  }

  Estimator& estimator_;
  std::unordered_map<const Plan*, PlanPtr> done_;
};

}  // namespace

PlanPtr ReorderJoins(const PlanPtr& plan, Estimator& estimator) {
  return JoinReorderer(estimator).Reorder(plan);
}

}  // namespace croupier
