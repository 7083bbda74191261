// One version of a query's physical plan.
//
// Exchanges cut a plan into fragments. A stage runs the fragments whose metrics it updates.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "report/run/operator_text.h"

namespace croupier::report {

// Accumulator ids, each with an amount.
using Accumulated = std::vector<std::pair<int64_t, int64_t>>;

// A node as the log has it.
struct NodeInfo {
  std::string_view name;
  std::string_view text;
  std::string_view location;
  std::vector<std::pair<std::string_view, int64_t>> metrics;  // names and accumulator ids
};

enum class Metric {
  kDataBytes,
  kShuffleBytes,
  kRowsRead,
  kLocalBytesRead,
  kRemoteBytesRead,
  kFiles,
  kFileBytes,
  kDirectories,
  kSplitPartitions,
  kCount
};

struct PlanNode {
  enum class Role {
    kOperator,
    kWrapper,   // passes rows on as they are
    kRowByRow,  // a filter or a projection
    kShuffle,
    kShuffleRead,
    kReuse,
    kBroadcast,
    kSeparate,  // a subquery or a cache, whose plan runs apart from its reader
  };

  Role role = Role::kOperator;
  int parent = -1;
  std::vector<int> children;
  Operator op;  // a shuffle's has its keys
  // A join's type, or the words that tell a shuffle's origin or what an adaptive read does.
  std::string how;
  Keys right_keys;
  std::string table;
  int64_t partitions = 0;
  bool is_pruned = false;    // a scan, by a join's other side
  bool is_bucketed = false;  // a scan that reads buckets as partitions
  std::array<int64_t, static_cast<size_t>(Metric::kCount)> metrics;  // accumulator ids, or -1

  int64_t id_of(Metric metric) const { return metrics[static_cast<size_t>(metric)]; }
  bool ends_fragment() const {
    return role == Role::kShuffle || role == Role::kBroadcast || role == Role::kSeparate;
  }
};

class SparkPlan {
 public:
  // Nodes are added before their children, and described at any time before the first FragmentsOf.
  int AddNode(int parent);
  void Describe(int node, const NodeInfo& info);

  const PlanNode& operator[](int node) const { return nodes_[node]; }
  bool is_adaptive() const { return is_adaptive_; }

  // The fragments that updated these accumulators, each named by the node above it that ends it, or by -1
  // for the top one.
  std::vector<int> FragmentsOf(const Accumulated& accumulated);

 private:
  int FragmentOf(int node) const;

  std::vector<PlanNode> nodes_;
  bool is_adaptive_ = false;
  Accumulated nodes_of_metrics_;
  std::unordered_map<int64_t, int> first_node_of_metric_;  // made on demand
};

}  // namespace croupier::report
