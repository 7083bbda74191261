#include "sql/analyzer/hints.h"

#include <fmt/format.h>

#include <algorithm>

#include "partition/partitioner.h"
#include "sql/analyzer/column_name.h"

namespace croupier {

JoinHint JoinHintNamed(std::string_view name) {
  if (name == "BROADCAST" || name == "BROADCASTJOIN" || name == "MAPJOIN") return JoinHint::kBroadcast;
  if (name == "MERGE" || name == "SHUFFLE_MERGE" || name == "MERGEJOIN") return JoinHint::kMerge;
  if (name == "SHUFFLE_HASH") return JoinHint::kShuffleHash;
  return name == "SHUFFLE_REPLICATE_NL" ? JoinHint::kReplicateNestedLoop : JoinHint::kNone;
}

std::optional<RepartitionNode::Kind> PartitioningNamed(std::string_view name) {
  using Kind = RepartitionNode::Kind;
  if (name == "COALESCE") return Kind::kCoalesce;
  if (name == "REPARTITION") return Kind::kHash;
  if (name == "REPARTITION_BY_RANGE") return Kind::kRange;
  return name == "REBALANCE" ? std::optional(Kind::kRebalance) : std::nullopt;
}

JoinHints::JoinHints(const Syntax& select) {
  for (const Syntax* node : select.FindAll(Tag::kHint)) {
    const JoinHint hint = JoinHintNamed(Upper(NameIn((*node)[0])));
    if (hint == JoinHint::kNone) continue;
    const std::vector<Syntax>& tables = (*node)[1].children;
    if (tables.empty()) targets_.push_back({"", hint, node});
    for (const Syntax& table : tables) targets_.push_back({DefaultColumnName(table), hint, node});
  }
}

JoinHint JoinHints::For(std::string_view table) {
  JoinHint strongest = JoinHint::kNone;
  for (Target& target : targets_) {
    if (!SameName(target.table, table)) continue;
    target.used = true;
    strongest = std::min(strongest, target.hint);
  }
  return strongest;
}

void JoinHints::NoticeUnused(Job& job) const {
  for (const Target& target : targets_) {
    if (target.used) continue;
    job.Notice(fmt::format("the hint {} is ignored for '{}', which is no table of its FROM clause",
                           (*target.syntax)[0].text, target.table));
  }
}

Result<std::vector<Partitioning>> BindPartitioningHints(Analyzer& analyzer, Binder& binder,
                                                        const Syntax& select) {
  using Kind = RepartitionNode::Kind;
  std::vector<Partitioning> steps;
  for (const Syntax* hint : select.FindAll(Tag::kHint)) {
    const std::string name = Upper(NameIn((*hint)[0]));
    const std::optional<Kind> kind = PartitioningNamed(name);
    if (!kind) {
      if (JoinHintNamed(name) == JoinHint::kNone)
        analyzer.job().Notice(fmt::format("the hint {} is unknown and ignored", name));
      continue;
    }
    Partitioning step{{*kind}};
    for (const Syntax& arg : (*hint)[1].children) {
      if (arg.tag != Tag::kColumn && &arg == &(*hint)[1][0]) {
        ARROW_ASSIGN_OR_RAISE(step.node.partitions, analyzer.Integer(arg, name, 1, kMaxPartitions));
        continue;
      }
      if (arg.tag != Tag::kColumn) return ErrorAt(arg, name + " takes a partition count and then columns");
      ARROW_ASSIGN_OR_RAISE(step.keys.emplace_back().expr, binder.Bind(arg));
      ARROW_RETURN_NOT_OK(At(arg, CheckComparable(step.keys.back().expr->type(), name)));
    }
    if (kind == Kind::kCoalesce && (!step.node.partitions || !step.keys.empty())) {
      return ErrorAt(*hint, "COALESCE takes a partition count and nothing else");
    }
    if ((kind == Kind::kHash || kind == Kind::kRange) && step.keys.empty())
      step.node.kind = Kind::kRoundRobin;
    steps.insert(steps.begin(), std::move(step));
  }
  return steps;
}

}  // namespace croupier
