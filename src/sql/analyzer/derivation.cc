#include "sql/analyzer/derivation.h"

#include <algorithm>
#include <atomic>
#include <random>
#include <unordered_map>

#include "plan/builders.h"
#include "sql/analyzer/from_clause.h"

namespace croupier {
namespace {

// Analysis recurses, and some steps add nothing to the plan's depth.
constexpr int kMostSteps = 3 * kMaxPlanDepth;
// Ids are this far apart, which leaves a number for each column.
constexpr int64_t kIdSpacing = int64_t{1} << 24;

int64_t LastStepOf(const ScopeColumn& column) { return column.lineage->mark.step / kIdSpacing * kIdSpacing; }

Status TooLong() {
  return Status::Invalid(
      "the DataFrame stacks more than ", FormatCount(kMaxPlanDepth),
      " operators; use one select or withColumns for many columns, or write it and read it "
      "again");
}

Attributes AttributesOf(const std::vector<ScopeColumn>& columns) {
  Attributes attributes;
  attributes.reserve(columns.size());
  for (const ScopeColumn& column : columns) attributes.push_back(column.attribute);
  return attributes;
}

// The same columns, as those of `plan` by position.
DerivedPlan Over(const ScopedPlan& relation, const PlanPtr& plan) {
  DerivedPlan moved{{plan, relation.columns, relation.hint}};
  for (size_t i = 0; i < moved.columns.size(); ++i) moved.columns[i].attribute.id = plan->output[i].id;
  return moved;
}

// With new ids, over a leaf that holds on to nothing.
DerivedPlan Detached(DerivedPlan relation) {
  std::unordered_map<ColumnId, ColumnId> ids;
  Attributes output;
  for (std::vector<ScopeColumn>* columns : {&relation.columns, &relation.dropped}) {
    for (ScopeColumn& column : *columns) {
      Attribute& attribute = column.attribute;
      const auto [id, is_new] = ids.try_emplace(attribute.id);
      if (is_new) id->second = output.emplace_back(Attribute::New(attribute.name, attribute.type)).id;
      attribute.id = id->second;
    }
  }
  relation.plan = MakePlan(SourceNode{}, {}, std::move(output));
  return relation;
}

Result<DerivedPlan> Apply(Analyzer& analyzer, const Derivation& derivation, std::vector<DerivedPlan> inputs) {
  const auto outer_seeds = std::exchange(analyzer.seeds, std::minstd_rand(derivation.seed));
  Result<DerivedPlan> result = derivation.step(analyzer, std::move(inputs));
  analyzer.seeds = outer_seeds;
  ARROW_RETURN_NOT_OK(result);
  if (result->plan->depth > kMaxPlanDepth) return TooLong();
  int64_t position = 0;
  for (ScopeColumn& column : result->columns) {
    ColumnMark mark = column.lineage ? column.lineage->mark : ColumnMark{0, derivation.id, position};
    mark.step = derivation.id + position;
    column.lineage = std::make_shared<Lineage>(Lineage{mark, derivation.inputs.size() > 1, column.lineage});
    ++position;
  }
  return result;
}

// Offers the step more and more of its input's dropped columns. REQUIRES: all of them are enough.
int64_t FindReach(Analyzer& analyzer, const Derivation& derivation, DerivedPlan input) {
  const std::vector<ScopeColumn> dropped = std::exchange(input.dropped, {});
  int64_t reach = INT64_MAX;
  for (auto first = dropped.end(); first != dropped.begin() && !derivation.step(analyzer, {input}).ok();) {
    reach = LastStepOf(first[-1]);
    while (first != dropped.begin() && LastStepOf(first[-1]) == reach) --first;
    input.dropped.assign(first, dropped.end());
  }
  return reach;
}

class Deriver {
 public:
  Deriver(Analyzer& analyzer, const Derivation& root) : analyzer_(analyzer) { CountUses(root); }

  // Cached or shared rows lack dropped columns, so derivations after `reach` do without them.
  Result<DerivedPlan> Use(const Derivation& derivation, int64_t reach = INT64_MAX) {
    if (derivation.id > reach) return Define(derivation, reach);
    ARROW_ASSIGN_OR_RAISE(const PlanPtr cached,
                          analyzer_.Cached(*derivation.cache, "DataFrame", [&](Analyzer& own) {
                            return Deriver(own, derivation).Define(derivation).Map(AllColumns);
                          }));
    if (cached) return Over(derivation.shape, cached);
    if (uses_[&derivation] < 2) return Define(derivation);
    if (!shared_.contains(&derivation)) {
      ARROW_ASSIGN_OR_RAISE(const DerivedPlan relation, Define(derivation));
      shared_[&derivation] = AllColumns(relation);
    }
    return Over(derivation.shape, MakeShared(shared_[&derivation], "DataFrame", false));
  }

 private:
  static PlanPtr AllColumns(const DerivedPlan& relation) {
    return SelectColumns(relation.plan, AttributesOf(relation.columns));
  }

  void CountUses(const Derivation& derivation) {
    for (const DerivationPtr& input : derivation.inputs) {
      if (++uses_[input.get()] == 1 && !input->cache->wanted) CountUses(*input);
    }
  }

  Result<DerivedPlan> Define(const Derivation& derivation, int64_t reach = INT64_MAX) {
    std::vector<DerivedPlan> inputs;
    for (const DerivationPtr& input : derivation.inputs)
      ARROW_ASSIGN_OR_RAISE(inputs.emplace_back(), Use(*input, std::min(reach, derivation.reach)));
    ARROW_ASSIGN_OR_RAISE(DerivedPlan relation, Apply(analyzer_, derivation, std::move(inputs)));
    const auto is_same = [](const ScopeColumn& a, const ScopeColumn& b) {
      return a.attribute.name == b.attribute.name && a.attribute.type->Equals(*b.attribute.type);
    };
    if (std::ranges::equal(relation.columns, derivation.shape.columns, is_same)) return relation;
    return Status::Invalid("the columns of a table have changed since the DataFrame was made; make it again");
  }

  Analyzer& analyzer_;
  std::unordered_map<const Derivation*, int> uses_;
  std::unordered_map<const Derivation*, PlanPtr> shared_;
};

}  // namespace

void DerivedPlan::Keep(std::vector<ScopeColumn> kept) {
  std::set<const Lineage*> passed;
  for (const ScopeColumn& column : kept) passed.insert(column.lineage.get());
  std::erase_if(columns, [&](const ScopeColumn& column) { return passed.contains(column.lineage.get()); });
  std::set<std::string> names;
  for (const ScopeColumn& column : columns) names.insert(Lower(column.attribute.name));
  for (ScopeColumn& older : dropped) older.needs_qualifier |= names.contains(Lower(older.attribute.name));
  dropped.insert(dropped.end(), columns.begin(), columns.end());
  columns = std::move(kept);
}

Result<DerivationPtr> Derivation::Make(Analyzer& analyzer, std::vector<DerivationPtr> inputs, Step step) {
  static std::atomic<int64_t> next_id = 1;
  auto made = std::make_shared<Derivation>(Derivation{.inputs = std::move(inputs),
                                                      .step = std::move(step),
                                                      .id = kIdSpacing * next_id++,
                                                      .seed = std::random_device()()});
  std::vector<DerivedPlan> shapes;
  for (const DerivationPtr& input : made->inputs) {
    made->depth = std::max(made->depth, input->depth + 1);
    shapes.push_back(shapes.empty() ? input->shape : Detached(input->shape));
  }
  if (made->depth > kMostSteps) return TooLong();
  ARROW_ASSIGN_OR_RAISE(DerivedPlan relation, Apply(analyzer, *made, shapes));
  if (shapes.size() == 1) made->reach = FindReach(analyzer, *made, shapes[0]);
  made->shape = Detached(std::move(relation));
  return made;
}

Result<ScopedPlan> AnalyzeDerivation(Analyzer& analyzer, const Derivation& derivation) {
  return Deriver(analyzer, derivation).Use(derivation).Map(Flattened);
}

}  // namespace croupier
