// An aggregation is a partial step, an exchange of states and a final step. DISTINCT adds one of those before
// it.
#include <fmt/format.h>

#include <algorithm>

#include "base/metrics.h"
#include "operators/aggregate/accumulator.h"
#include "operators/aggregate/aggregate.h"
#include "runtime/query/exchanges.h"

namespace croupier {
namespace {

// An aggregation over columns named by id.
struct Aggregation {
  struct Call {
    AggregateSpec::Call spec;
    std::vector<ColumnId> inputs;
    Attributes states;
    Attribute result;
    std::string text;
  };

  Attributes keys;
  std::vector<Call> calls;

  Attributes Output(AggregateOutput output) const {
    Attributes columns = output == AggregateOutput::kResultsWithoutKeys ? Attributes{} : keys;
    for (const Call& call : calls) {
      columns = Concatenated(std::move(columns),
                             output == AggregateOutput::kStates ? call.states : Attributes{call.result});
    }
    return columns;
  }

  Aggregation Merging() const {
    Aggregation merging = *this;
    for (Call& call : merging.calls) {
      call.spec.merges = true;
      call.inputs = IdsOf(call.states);
    }
    return merging;
  }

  AggregateSpecPtr BindTo(const Relation& input) const {
    auto spec = std::make_shared<AggregateSpec>(AggregateSpec{input.Positions(IdsOf(keys))});
    for (const Attribute& key : keys) spec->key_types.push_back(key.type);
    for (const Call& call : calls) spec->calls.emplace_back(call.spec).columns = input.Positions(call.inputs);
    return spec;
  }

  std::string Text(std::string_view prefix) const {
    std::string functions;
    for (const Call& call : calls)
      functions += fmt::format("{}{}{}", functions.empty() ? "" : ", ", prefix, call.text);
    return fmt::format("HashAggregate(keys=[{}], functions=[{}])", ListColumns(keys, IdsOf(keys)), functions);
  }
};

Aggregation::Call ToCall(const AggregateCall& call, const Attributes& input) {
  Aggregation::Call converted{.spec = {call.function}, .inputs = call.args, .result = call.result};
  for (const int position : PositionsOf(input, call.args))
    converted.spec.argument_types.push_back(input[position].type);
  for (const TypePtr& type : AggregateSpec::StateTypes(converted.spec))
    converted.states.push_back(Attribute::New(call.result.name, type));
  converted.text =
      fmt::format("{}({}{})", NameOf(call.function.kind), call.function.distinct ? "distinct " : "",
                  call.args.empty() ? "*" : ListColumns(input, call.args));
  return converted;
}

bool MindsDuplicates(const AggregateFunction& function) {
  constexpr AggregateKind kIndifferent[] = {AggregateKind::kMin, AggregateKind::kMax, AggregateKind::kFirst,
                                            AggregateKind::kLast, AggregateKind::kCollectSet};
  return std::ranges::count(kIndifferent, function.kind) == 0;
}

void ApplyComplete(Relation& rows, const Aggregation& aggregation, AggregateOutput output) {
  rows.ApplyHolding(aggregation.Output(output), [spec = aggregation.BindTo(rows), output](
                                                    StreamPtr input, int64_t, const Pipeline& pipeline) {
    return AggregateStream(std::move(input), spec, output, pipeline.memory, pipeline.task);
  });
}

std::shared_ptr<const StandDown> ApplyPartial(Relation& rows, const Aggregation& aggregation) {
  auto stand_down = std::make_shared<StandDown>();
  rows.MergeTasks();
  rows.ApplyHolding(
      aggregation.Output(AggregateOutput::kStates),
      [spec = aggregation.BindTo(rows), stand_down](StreamPtr input, int64_t, const Pipeline& pipeline) {
        return PartialAggregateStream(std::move(input), spec, stand_down, pipeline.memory, pipeline.task);
      });
  rows.Describe(aggregation.Text("partial_"));
  return stand_down;
}

// Brings each group's states together. Those of a skewed partition are first merged in pieces, side by side.
Result<Relation> ExchangeStates(const Query& query, Relation states, const Aggregation& merging) {
  if (merging.keys.empty()) return GatherToOneSplit(query, std::move(states));
  const Capacity capacity = query.capacity();
  const std::vector<ColumnId> keys = IdsOf(merging.keys);
  const uint32_t partitions = InternalPartitions(capacity, states.size());
  ARROW_ASSIGN_OR_RAISE(const Exchanged exchanged, ExchangeByKeys(query, std::move(states), keys,
                                                                  Clustering::Hash::kInternal, partitions));
  const bool shrinks = std::ranges::none_of(merging.calls, [](const Aggregation::Call& call) {
    return call.spec.function.kind == AggregateKind::kCollectList;
  });
  const auto skewed = shrinks && capacity.isolates_hot_keys() && !query.dry
                          ? FindSkew(capacity, exchanged.sizes)
                          : std::vector<SkewedPartition>();
  const ReadPlan reads = PlanReads(capacity, exchanged.sizes, skewed);

  std::vector<std::pair<int64_t, Relation>> merged;
  for (const SkewedPartition& partition : skewed) {
    query.Decide(*exchanged.step, DecisionKind::kSplitSkew,
                 fmt::format("{}, so it is first aggregated in {} pieces",
                             exchanged.WhySkewed(partition, query), partition.pieces));
    ARROW_ASSIGN_OR_RAISE(Relation pieces, exchanged.ReadPieces(partition.partition, partition.pieces));
    ApplyComplete(pieces, merging, AggregateOutput::kStates);
    ARROW_ASSIGN_OR_RAISE(pieces, query.Store("aggregate a skewed partition", std::move(pieces)));
    pieces.MergeSplits({pieces.num_splits()});
    merged.emplace_back(SplitOf(reads, partition.partition), std::move(pieces));
  }
  Relation rows = ReadMerged(query, exchanged, reads);
  rows.clustering = Clustering::By(keys, Clustering::Hash::kInternal, reads.split_ends);
  return ReplaceSplits(rows, std::move(merged));
}

Result<Relation> Finish(const Query& query, Relation states, const Aggregation& aggregation,
                        AggregateOutput output) {
  ARROW_ASSIGN_OR_RAISE(Relation rows, ExchangeStates(query, std::move(states), aggregation.Merging()));
  ApplyComplete(rows, aggregation.Merging(), output);
  rows.Describe(aggregation.Text(""));
  return rows;
}

Result<Relation> Aggregate(const Query& query, Relation rows, const Aggregation& aggregation,
                           AggregateOutput output) {
  if (IsClusteredBy(query, rows, IdsOf(aggregation.keys))) {
    ApplyComplete(rows, aggregation, output);
    rows.Describe(aggregation.Text(""));
    return rows;
  }
  const std::shared_ptr<const StandDown> stand_down = ApplyPartial(rows, aggregation);
  const StepPtr partial = rows.step;
  ARROW_ASSIGN_OR_RAISE(rows, Finish(query, std::move(rows), aggregation, output));
  if (stand_down->rows_passed > 0) {
    partial->notes.push_back(fmt::format("stood down for {}, since grouping hardly reduced them",
                                         FormatCount(stand_down->rows_passed, "row")));
  }
  return rows;
}

// The calls that take distinct values of the same arguments, or, with no arguments, those that take all rows.
struct CallSet {
  Attributes distinct;
  std::vector<Aggregation::Call> calls;
};

// The first set is that of the plain calls.
std::vector<CallSet> SortCalls(const AggregateNode& node, const Attributes& input) {
  std::vector<CallSet> sets(1);
  for (const AggregateCall& call : node.calls) {
    Attributes distinct = input;
    std::erase_if(distinct, [&](const Attribute& column) {
      return !call.function.distinct || !MindsDuplicates(call.function) ||
             std::ranges::count(call.args, column.id) == 0;
    });
    auto set =
        std::ranges::find(sets, IdsOf(distinct), [](const CallSet& other) { return IdsOf(other.distinct); });
    if (set == sets.end()) set = sets.insert(set, {std::move(distinct)});
    set->calls.push_back(ToCall(call, input));
  }
  return sets;
}

// One row for each key and distinct value, with the states of the calls that ride along.
Result<Relation> Deduplicate(const Query& query, Relation rows, Aggregation riders,
                             const Attributes& distinct) {
  for (const Attribute& column : distinct) {
    if (PositionOf(riders.keys, column.id) < 0) riders.keys.push_back(column);
  }
  return Aggregate(query, std::move(rows), riders, AggregateOutput::kStates);
}

// Each set of calls reads the input on its own and gives states, with nulls for the other sets' calls.
Result<Relation> AggregateApart(const Query& query, Relation input, const Attributes& keys,
                                const std::vector<CallSet>& sets, AggregateOutput output) {
  if (!input.is_cheap() && input.stored == nullptr) {
    ARROW_ASSIGN_OR_RAISE(input, query.Store("keep rows for several DISTINCTs", std::move(input)));
  }
  Aggregation all{keys};
  for (const CallSet& set : sets) all.calls.insert(all.calls.end(), set.calls.begin(), set.calls.end());
  const Attributes states = all.Output(AggregateOutput::kStates);
  std::vector<Relation> branches;
  std::vector<StepPtr> steps;
  for (const CallSet& set : sets) {
    if (set.calls.empty()) continue;
    Relation& rows = branches.emplace_back(input);
    if (!set.distinct.empty()) {
      ARROW_ASSIGN_OR_RAISE(rows, Deduplicate(query, std::move(rows), {keys}, set.distinct));
    }
    ApplyPartial(rows, {keys, set.calls});
    steps.push_back(rows.step);
    rows.Apply(states,
               [states, positions = rows.Positions(IdsOf(states))](StreamPtr own, int64_t, const Pipeline&) {
                 return MapStream(std::move(own), [&](const Batch& batch) {
                   Batch padded{batch.num_rows, {}};
                   for (size_t index = 0; index < states.size(); ++index) {
                     padded.columns.push_back(positions[index] >= 0
                                                  ? batch.columns[positions[index]]
                                                  : MakeNullColumn(states[index].type, batch.num_rows));
                   }
                   return padded;
                 });
               });
  }
  Relation rows = Append(std::move(branches));
  rows.Describe("Union", std::move(steps));
  return Finish(query, std::move(rows), all, output);
}

Result<Relation> AggregateSets(const Query& query, Relation rows, const Attributes& keys,
                               const std::vector<CallSet>& sets, AggregateOutput output) {
  const Aggregation plain{keys, sets[0].calls};
  if (sets.size() == 1) return Aggregate(query, std::move(rows), plain, output);
  const bool needs_order = std::ranges::any_of(
      plain.calls, [](const Aggregation::Call& call) { return DependsOnOrder(call.spec.function.kind); });
  if (sets.size() > 2 || needs_order) return AggregateApart(query, std::move(rows), keys, sets, output);
  ARROW_ASSIGN_OR_RAISE(rows, Deduplicate(query, std::move(rows), plain, sets[1].distinct));
  Aggregation second = plain.Merging();
  second.calls.insert(second.calls.end(), sets[1].calls.begin(), sets[1].calls.end());
  return Aggregate(query, std::move(rows), second, output);
}

}  // namespace

Result<Relation> PlanAggregate(Query& query, const Plan& plan, const Demand& demand) {
  const AggregateNode& node = *plan.As<AggregateNode>();
  ARROW_ASSIGN_OR_RAISE(Relation input, PlanNode(query, *plan.input(), {demand.filters, node.keys}));
  const RowsAndBytes input_size = input.size();
  Attributes keys;
  bool outputs_keys = false;
  for (const ColumnId key : node.keys) {
    if (PositionOf(keys, key) < 0) keys.push_back(input.columns[PositionOf(input.columns, key)]);
    outputs_keys |= PositionOf(plan.output, key) >= 0;
  }
  const std::vector<CallSet> sets = SortCalls(node, input.columns);
  const AggregateOutput output =
      outputs_keys ? AggregateOutput::kResults : AggregateOutput::kResultsWithoutKeys;
  ARROW_ASSIGN_OR_RAISE(Relation rows, AggregateSets(query, std::move(input), keys, sets, output));
  rows.Select(plan.output);
  // There are no more groups than the states that were exchanged.
  const int64_t states = std::min(rows.size().rows, input_size.rows);
  rows.Scale({std::max(states, plan.estimate.rows), 0}, plan.estimate);
  rows.fixed_splits = false;
  return rows;
}

}  // namespace croupier
