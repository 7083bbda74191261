#include "report/event_log/spark_plan.h"

#include <algorithm>
#include <charconv>

namespace croupier::report {
namespace {

using Role = PlanNode::Role;

constexpr size_t kMostTableBytes = 4096;

// Spark 2 adds " total (min, med, max)" to some names.
constexpr std::pair<std::string_view, Metric> kMetricNames[] = {
    {"data size", Metric::kDataBytes},
    {"shuffle bytes written", Metric::kShuffleBytes},
    {"records read", Metric::kRowsRead},
    {"local bytes read", Metric::kLocalBytesRead},
    {"remote bytes read", Metric::kRemoteBytesRead},
    {"number of files read", Metric::kFiles},
    {"number of files", Metric::kFiles},
    {"number of written files", Metric::kFiles},
    {"size of files read", Metric::kFileBytes},
    {"written output", Metric::kFileBytes},
    {"bytes of written output", Metric::kFileBytes},
    {"number of partitions read", Metric::kDirectories},
    {"number of dynamic part", Metric::kDirectories},
    {"number of skewed partitions", Metric::kSplitPartitions}};

// By parts of names, since vendors and plugins add prefixes of their own.
Role RoleOf(std::string_view name) {
  if (name.starts_with("Scan ") || name.starts_with("BatchScan ")) {
    return name.starts_with("Scan In-memory") ? Role::kSeparate : Role::kOperator;
  }
  constexpr std::pair<std::string_view, Role> kRoles[] = {{"ReusedExchange", Role::kReuse},
                                                          {"BroadcastExchange", Role::kBroadcast},
                                                          {"Exchange", Role::kShuffle},
                                                          {"ShuffleRead", Role::kShuffleRead},
                                                          {"Subquery", Role::kSeparate},
                                                          {"InMemoryTableScan", Role::kSeparate},
                                                          {"WholeStageCodegen", Role::kWrapper},
                                                          {"InputAdapter", Role::kWrapper},
                                                          {"QueryStage", Role::kWrapper},
                                                          {"ToRow", Role::kWrapper},
                                                          {"RowTo", Role::kWrapper},
                                                          {"FromRows", Role::kWrapper},
                                                          {"Project", Role::kRowByRow},
                                                          {"Filter", Role::kRowByRow}};
  for (const auto& [part, role] : kRoles) {
    if (Contains(name, part)) return role;
  }
  return Role::kOperator;
}

std::string_view After(std::string_view text, std::string_view mark) {
  const size_t at = text.find(mark);
  return at == std::string_view::npos ? "" : text.substr(at + mark.size());
}

// "Exchange hashpartitioning(a#1, 200), ENSURE_REQUIREMENTS, [plan_id=7]"
void DescribeShuffle(std::string_view text, PlanNode& node) {
  constexpr std::string_view kWord = "artitioning";
  const size_t word = text.find(kWord);
  if (word == std::string_view::npos) {
    node.how = "Single";
    node.partitions = 1;
    return;
  }
  const std::string_view arguments = Parenthesized(text.substr(word + kWord.size()));
  const size_t count = arguments.rfind(' ') + 1;
  std::from_chars(arguments.data() + count, arguments.data() + arguments.size(), node.partitions);
  node.partitions = std::clamp<int64_t>(node.partitions, 0, INT32_MAX);
  if (count >= 2) node.op.keys = ParseKeys(arguments.substr(0, count - 2));
  node.how = std::string(Contains(text.substr(0, word), "hash") ? "hash" : "") +
             std::string(text.substr(word + kWord.size() + arguments.size(), 40));
}

void DescribeJoin(std::string_view text, PlanNode& node) {
  const std::vector<std::string_view> parts = BracketedParts(text);
  if (parts.size() < 2) return;
  node.right_keys = ParseKeys(parts[1]);
  const std::string_view rest = After(text.substr(parts[1].data() + parts[1].size() - text.data()), ", ");
  node.how = rest.substr(0, std::min<size_t>(rest.find_first_of(",( "), 20));
}

// The catalog's name from "Scan parquet db.orders", or else the first path.
void DescribeScan(const NodeInfo& info, PlanNode& node) {
  const std::vector<std::string_view> paths =
      BracketedParts(info.location.empty() ? After(info.text, "Location: ") : info.location);
  std::string_view table = After(After(info.name, " "), " ");
  if (table.empty() && !paths.empty()) table = paths[0].substr(0, paths[0].find(", "));
  node.table = table.substr(0, kMostTableBytes);
  node.is_pruned = Contains(info.text, "dynamicpruning");
  node.is_bucketed = Contains(info.text, "SelectedBucketsCount") && !Contains(info.text, "Bucketed: false");
}

}  // namespace

int SparkPlan::AddNode(int parent) {
  const auto index = static_cast<int>(nodes_.size());
  nodes_.push_back({.parent = parent});
  nodes_.back().metrics.fill(-1);
  if (parent >= 0) nodes_[parent].children.push_back(index);
  return index;
}

void SparkPlan::Describe(int index, const NodeInfo& info) {
  PlanNode& node = nodes_[index];
  node.role = RoleOf(info.name);
  is_adaptive_ |= info.name == "AdaptiveSparkPlan";
  if (node.role == Role::kShuffle) DescribeShuffle(info.text, node);
  if (node.role == Role::kShuffleRead) node.how = info.text.substr(0, 80);
  if (node.role == Role::kOperator) node.op = ParseOperator(info.name.substr(0, 200), info.text);
  if (node.op.kind == Operator::Kind::kShuffledJoin) DescribeJoin(info.text, node);
  if (node.op.kind == Operator::Kind::kScan) DescribeScan(info, node);
  if (node.op.kind == Operator::Kind::kWrite) {
    const std::string_view arguments = After(info.text, "Command ");
    node.table = arguments.substr(0, std::min(arguments.find(", "), kMostTableBytes));
  }
  for (const auto& [full_name, id] : info.metrics) {
    const std::string_view name = full_name.substr(0, full_name.find(" total ("));
    for (const auto& [known, metric] : kMetricNames) {
      if (name == known) node.metrics[static_cast<size_t>(metric)] = id;
    }
    // A shuffle's other metrics are its readers', or repeat these.
    const bool tells_stage = node.role != Role::kShuffle || name == "data size" ||
                             name == "shuffle bytes written" || name == "shuffle records written" ||
                             name == "records read";
    if (tells_stage) nodes_of_metrics_.emplace_back(id, index);
  }
}

int SparkPlan::FragmentOf(int node) const {
  do {
    node = nodes_[node].parent;
  } while (node >= 0 && !nodes_[node].ends_fragment());
  return node;
}

std::vector<int> SparkPlan::FragmentsOf(const Accumulated& accumulated) {
  // A reused exchange repeats the nodes below it, with the same accumulators.
  for (const auto& [id, node] : std::exchange(nodes_of_metrics_, {})) first_node_of_metric_.emplace(id, node);
  std::vector<int> fragments;
  std::vector<int> readers;
  for (const auto& entry : accumulated) {
    const auto found = first_node_of_metric_.find(entry.first);
    if (found == first_node_of_metric_.end()) continue;
    const PlanNode& node = nodes_[found->second];
    if (node.role != Role::kShuffle) {
      fragments.push_back(FragmentOf(found->second));
    } else if (entry.first == node.id_of(Metric::kRowsRead)) {
      readers.push_back(FragmentOf(found->second));
    } else {
      fragments.push_back(found->second);
    }
  }
  // Several fragments may read one shuffle, so reading is only the last resort.
  if (fragments.empty()) fragments = std::move(readers);
  std::ranges::sort(fragments);
  fragments.erase(std::unique(fragments.begin(), fragments.end()), fragments.end());
  return fragments;
}

}  // namespace croupier::report
