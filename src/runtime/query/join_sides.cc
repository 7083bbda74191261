#include "runtime/query/join_sides.h"

#include <fmt/format.h>

#include <algorithm>

#include "expression/calls.h"

namespace croupier {
namespace {

LoneRows LoneRowsOf(JoinKind kind, int side) {
  if (kind == JoinKind::kFull || kind == (side == kLeft ? JoinKind::kLeft : JoinKind::kRight))
    return LoneRows::kUnmatched;
  if (side == kLeft && kind == JoinKind::kAnti) return LoneRows::kUnmatched;
  return side == kLeft && kind == JoinKind::kSemi ? LoneRows::kMatched : LoneRows::kNone;
}

std::string_view NameOf(JoinKind kind) {
  constexpr std::string_view kNames[] = {"Inner",     "LeftOuter", "RightOuter",
                                         "FullOuter", "LeftSemi",  "LeftAnti"};
  return kNames[static_cast<int>(kind)];
}

}  // namespace

Result<JoinSides> JoinSides::Of(const Plan& plan, const EvalContext& context, bool keys_as_conditions) {
  const JoinNode& node = *plan.As<JoinNode>();
  const Attributes both = Concatenated(plan.inputs[kLeft]->output, plan.inputs[kRight]->output);
  JoinSides join;
  join.plan_ = &plan;
  JoinSpec spec{.outputs_pairs = node.kind != JoinKind::kSemi && node.kind != JoinKind::kAnti,
                .output = PositionsOf(both, IdsOf(plan.output)),
                .context = context};
  for (const JoinKey& key : node.keys) {
    if (keys_as_conditions) {
      ARROW_ASSIGN_OR_RAISE(const ExprPtr equal,
                            Call(key.null_safe ? "<=>" : "=", {both[PositionOf(both, key.left)].Ref(),
                                                               both[PositionOf(both, key.right)].Ref()}));
      spec.conditions.push_back(BindColumns(equal, both));
      continue;
    }
    join.keys_[kLeft].push_back(key.left);
    join.keys_[kRight].push_back(key.right);
    spec.null_safe.push_back(key.null_safe);
  }
  for (const ExprPtr& condition : node.conditions) spec.conditions.push_back(BindColumns(condition, both));
  const auto side_of = [&](int side) {
    const Attributes& columns = plan.inputs[side]->output;
    return JoinSide{SchemaOf(columns), PositionsOf(columns, join.keys_[side]), LoneRowsOf(node.kind, side)};
  };
  spec.probe = side_of(kLeft);
  spec.build = side_of(kRight);
  join.specs_[kLeft] = std::make_shared<JoinSpec>(spec.Swapped());
  join.specs_[kRight] = std::make_shared<JoinSpec>(std::move(spec));
  return join;
}

std::vector<ColumnId> JoinSides::StrictKeys(int side) const {
  std::vector<ColumnId> strict;
  for (size_t key = 0; key < keys_[side].size(); ++key) {
    if (!specs_[side]->null_safe[key]) strict.push_back(keys_[side][key]);
  }
  return strict;
}

int JoinSides::SmallerSide(const RowsAndBytes& left, const RowsAndBytes& right) const {
  // A semi or anti join can stop at a row's first match only while that row is the one probing.
  const bool stops_early = !specs_[kRight]->outputs_pairs && !specs_[kRight]->conditions.empty();
  return WeightOf(left) < WeightOf(right) / (stops_early ? 2 : 1) ? kLeft : kRight;
}

void JoinSides::Finish(Relation& joined, std::string_view strategy, std::array<StepPtr, 2> inputs) const {
  const JoinNode& node = *plan_->As<JoinNode>();
  std::string text(strategy);
  if (!keys_[kLeft].empty()) {
    text += fmt::format(" [{}], [{}],", ListColumns(plan_->inputs[kLeft]->output, keys_[kLeft]),
                        ListColumns(plan_->inputs[kRight]->output, keys_[kRight]));
  }
  text += fmt::format(" {}", NameOf(node.kind));
  if (!specs_[kRight]->conditions.empty()) text += ", " + ListExprs(specs_[kRight]->conditions, " AND ");
  joined.step = nullptr;
  joined.Describe(std::move(text), {std::move(inputs[kLeft]), std::move(inputs[kRight])});
}

std::optional<Clustering> JoinSides::ClusteringAfter(std::optional<Clustering> clustering, int side) const {
  // The other side's lone rows have nulls for this side's keys, wherever they lie.
  if (!clustering || lone(1 - side) != LoneRows::kNone) return std::nullopt;
  if (plan_->As<JoinNode>()->kind != JoinKind::kInner) return clustering;
  for (std::vector<ColumnId>& equal : clustering->keys) {
    for (size_t key = 0; key < keys_[side].size(); ++key) {
      if (std::ranges::count(equal, keys_[side][key]) > 0) equal.push_back(keys_[1 - side][key]);
    }
  }
  return clustering;
}

}  // namespace croupier
