#include "sql/analyzer/grouping.h"

#include <algorithm>

#include "columns/spark_text.h"
#include "expression/calls.h"
#include "expression/literals.h"
#include "plan/builders.h"

namespace croupier {
namespace {

constexpr size_t kMostSets = 4096;
constexpr size_t kMostKeysInSets = 63;

Status TooManySets() {
  return Status::Invalid("GROUP BY makes more than ", FormatCount(kMostSets), " grouping sets");
}

bool MakesSets(const Syntax& node) {
  return node.tag == Tag::kRollup || node.tag == Tag::kCube || node.tag == Tag::kGroupingSets ||
         node.tag == Tag::kKeyword;
}

// The union of each of `a` with each of `b`.
Result<std::vector<uint64_t>> Combine(const std::vector<uint64_t>& a, const std::vector<uint64_t>& b) {
  if (a.size() * b.size() > kMostSets) return TooManySets();
  std::vector<uint64_t> sets;
  for (const uint64_t first : a) {
    for (const uint64_t second : b) sets.push_back(first | second);
  }
  return sets;
}

Result<std::vector<uint64_t>> RollupOrCube(const std::vector<uint64_t>& parts, bool is_cube) {
  std::vector<uint64_t> sets = {0};
  for (const uint64_t part : parts) {
    if (is_cube) {
      ARROW_ASSIGN_OR_RAISE(sets, Combine(sets, {part, 0}));
    } else {
      sets.push_back(sets.back() | part);
    }
  }
  return sets;
}

// 1 if the grouping set `id` leaves out the key, else 0. The first key is the highest bit, as in Spark.
Result<ExprPtr> GroupingBit(const Attribute& id, size_t key, size_t keys) {
  ARROW_ASSIGN_OR_RAISE(ExprPtr shifted,
                        Call(">>", {id.Ref(), IntLiteral(static_cast<int32_t>(keys - 1 - key))}));
  return Call("&", {std::move(shifted), LongLiteral(1)});
}

}  // namespace

ExprPtr ComputedValues::Reuse(const ExprPtr& expr) const {
  return Rewrite(expr, [&](const ExprPtr& node) {
    const auto found = values_.find(node);
    return found == values_.end() ? nullptr : found->second;
  });
}

Result<size_t> Grouping::AddKey(const ExprPtr& key) {
  ARROW_RETURN_NOT_OK(CheckComparable(key->type(), "GROUP BY"));
  const size_t position =
      std::ranges::find_if(keys_, [&](const ExprPtr& known) { return known->Equals(*key); }) - keys_.begin();
  if (position == keys_.size()) keys_.push_back(key);
  return position;
}

Result<Grouping::KeySet> Grouping::BindSet(std::span<const Syntax> keys, const KeyBinder& bind_key) {
  KeySet set = 0;
  for (const Syntax& node : keys) {
    ARROW_ASSIGN_OR_RAISE(const ExprPtr key, bind_key(node));
    ARROW_ASSIGN_OR_RAISE(const size_t position, At(node, AddKey(key)));
    if (position < kMostKeysInSets) set |= KeySet{1} << position;
  }
  return set;
}

Result<std::vector<Grouping::KeySet>> Grouping::BindSets(const Syntax& node, const KeyBinder& bind_key) {
  std::vector<KeySet> parts;
  if (!MakesSets(node)) {
    ARROW_ASSIGN_OR_RAISE(parts.emplace_back(),
                          BindSet(node.tag == Tag::kRow ? node.children : std::span(&node, 1), bind_key));
    return parts;
  }
  for (const Syntax& part : node.children) {
    ARROW_ASSIGN_OR_RAISE(parts.emplace_back(), BindSet(part.children, bind_key));
  }
  return node.tag == Tag::kGroupingSets ? parts : RollupOrCube(parts, node.tag == Tag::kCube);
}

Status Grouping::Bind(const Syntax& group_by, const KeyBinder& bind_key) {
  std::vector<KeySet> sets = {0};
  std::vector<KeySet> parts;
  for (const Syntax& node : group_by.children) {
    if (node.tag == Tag::kKeyword) {  // WITH ROLLUP or WITH CUBE
      ARROW_ASSIGN_OR_RAISE(sets, RollupOrCube(parts, SameName(node.text, "cube")));
      break;
    }
    ARROW_ASSIGN_OR_RAISE(const std::vector<KeySet> more, BindSets(node, bind_key));
    ARROW_ASSIGN_OR_RAISE(sets, Combine(sets, more));
    parts.push_back(more[0]);
  }
  if (std::ranges::none_of(group_by.children, MakesSets)) return Status::OK();
  if (keys_.size() > kMostKeysInSets)
    return Status::Invalid("grouping sets take at most ", kMostKeysInSets, " keys");
  sets_ = std::move(sets);
  return Status::OK();
}

// Each row is repeated for each set, with nulls for the keys that the set leaves out.
Result<PlanPtr> Grouping::RepeatForEachSet(const PlanPtr& plan, Binder& binder, Attributes& key_columns) {
  const size_t count = keys_.size();
  std::vector<ExprPtr> ids;
  for (const KeySet set : sets_) {
    int64_t id = 0;
    for (size_t key = 0; key < count; ++key) id = 2 * id + ((set >> key & 1) == 0 ? 1 : 0);
    ids.push_back(LongLiteral(id));
  }
  ARROW_ASSIGN_OR_RAISE(const ExprPtr all_ids, Call("array", std::move(ids)));
  // The position tells apart sets that are written twice.
  const Attribute position = Attribute::New("grouping_set", arrow::int32());
  const Attribute id = Attribute::New("grouping_id", arrow::int64());
  ColumnAdder below(plan);
  const ExplodeNode explode{below.Add(all_ids).id, false, position, {id}};
  ColumnAdder above(MakeExplode(below.Finish(), explode));

  for (size_t key = 0; key < count; ++key) {
    ARROW_ASSIGN_OR_RAISE(const ExprPtr bit, GroupingBit(id, key, count));
    ARROW_ASSIGN_OR_RAISE(const ExprPtr in_set, Call("=", {bit, LongLiteral(0)}));
    ARROW_ASSIGN_OR_RAISE(const ExprPtr value, Call("case", {in_set, key_columns[key].Ref()}));
    key_columns[key] = Attribute::New(key_columns[key].name, value->type());
    above.AddAs(value, key_columns[key]);
  }
  key_columns.insert(key_columns.end(), {position, id});

  for (const BoundGrouping& call : binder.groupings) {
    ExprPtr value = id.Ref();
    if (call.result.name == "grouping") {
      const size_t key =
          std::ranges::find_if(keys_, [&](const ExprPtr& k) { return k->Equals(*call.args[0]); }) -
          keys_.begin();
      if (key == count) return ErrorAt(*call.syntax, "the argument of grouping must be a key of GROUP BY");
      ARROW_ASSIGN_OR_RAISE(value, GroupingBit(id, key, count));
      ARROW_ASSIGN_OR_RAISE(value, Cast(value, call.result.type));
    } else if (!call.args.empty() && !SameExprs(call.args, keys_)) {
      return ErrorAt(*call.syntax, "grouping_id takes no arguments, or all the keys of GROUP BY");
    }
    computed_.Add(call.result.Ref(), value);
  }
  return above.Finish();
}

Result<PlanPtr> Grouping::Apply(Binder& binder, PlanPtr plan) {
  const Attributes input = plan->output;
  ARROW_ASSIGN_OR_RAISE(plan, binder.JoinSubqueries(std::move(plan), keys_));
  for (const BoundAggregate& call : binder.aggregates) {
    ARROW_ASSIGN_OR_RAISE(plan, binder.JoinSubqueries(std::move(plan), call.args));
  }
  ColumnAdder adder(std::move(plan));
  Attributes key_columns;
  for (const ExprPtr& key : keys_) key_columns.push_back(adder.Add(key));
  AggregateNode aggregate;
  for (const BoundAggregate& bound : binder.aggregates) {
    AggregateCall& call = aggregate.calls.emplace_back(AggregateCall{bound.function, {}, bound.result});
    for (const ExprPtr& arg : bound.args) call.args.push_back(adder.Add(arg).id);
  }
  plan = adder.Finish();
  if (!sets_.empty()) {
    ARROW_ASSIGN_OR_RAISE(plan, RepeatForEachSet(plan, binder, key_columns));
  } else if (!binder.groupings.empty()) {
    return ErrorAt(*binder.groupings[0].syntax,
                   binder.groupings[0].result.name + " needs ROLLUP, CUBE or GROUPING SETS");
  }
  for (size_t i = 0; i < keys_.size(); ++i) computed_.Add(keys_[i], key_columns[i].Ref());
  aggregate.keys = IdsOf(key_columns);
  IdSet ungrouped = IdSetOf(input);
  for (const ColumnId key : aggregate.keys) ungrouped.erase(key);
  ungrouped_ = ColumnsAmong(input, ungrouped);
  return MakeAggregate(std::move(plan), std::move(aggregate));
}

Result<ExprPtr> Grouping::Regroup(Binder& binder, const ExprPtr& expr) const {
  ExprPtr regrouped = computed_.Reuse(expr);
  IdSet used;
  for (const ColumnId id : ReferencedColumns(regrouped)) {
    used.insert(id);
    BoundSubquery* const bound = binder.FindSubquery(id);
    if (bound == nullptr || !bound->subquery.plan) continue;
    used.merge(OuterReferences(bound->subquery.plan));
    for (ExprPtr& match : bound->subquery.matches) {
      ARROW_ASSIGN_OR_RAISE(match, Regroup(binder, match));
    }
  }
  const Attributes missing = ColumnsAmong(ungrouped_, used);
  if (missing.empty()) return regrouped;
  return Status::Invalid(
      "column ", QuoteIdentifier(missing[0].name),
      " is neither grouped nor aggregated; add it to GROUP BY, or wrap it in an aggregate such as first()");
}

}  // namespace croupier
