// The hints of one SELECT. As in Spark, one that is unknown or finds no table is ignored, with a notice.
#pragma once

#include <string>
#include <vector>

#include "sql/analyzer/binder.h"

namespace croupier {

// A repartition whose keys are still to be computed.
struct Partitioning {
  RepartitionNode node;
  std::vector<SortExpr> keys;
};

// These take an upper-case name, and give none for one of another kind.
JoinHint JoinHintNamed(std::string_view name);
std::optional<RepartitionNode::Kind> PartitioningNamed(std::string_view name);

class JoinHints {
 public:
  JoinHints() = default;
  explicit JoinHints(const Syntax& select);

  // The strongest hint that names this table. An empty name finds those that name none.
  JoinHint For(std::string_view table);
  void NoticeUnused(Job& job) const;

 private:
  struct Target {
    std::string table;
    JoinHint hint = JoinHint::kNone;
    const Syntax* syntax = nullptr;
    bool used = false;
  };

  std::vector<Target> targets_;
};

// In the order in which they apply: the first one written comes last.
Result<std::vector<Partitioning>> BindPartitioningHints(Analyzer& analyzer, Binder& binder,
                                                        const Syntax& select);

}  // namespace croupier
