// Turns a scan's filters, and those that joins have found at run time, into what a table can skip.
#include <arrow/util/key_value_metadata.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/metrics.h"
#include "columns/engine_types.h"
#include "expression/literals.h"
#include "runtime/query/column_predicate.h"
#include "runtime/query/query.h"
#include "table/write/layout.h"

namespace croupier {
namespace {

// A filter that fails for some directory's values skips nothing, and fails on the rows if they get there.
std::vector<bool> PartitionsPassing(const Table& table, std::vector<ExprPtr> filters,
                                    const EvalContext& context) {
  if (filters.empty()) return {};
  for (ExprPtr& filter : filters)
    filter = RemapColumns(filter, [&](int column) { return column - table.num_file_columns(); });
  const Result<std::unique_ptr<Evaluator>> evaluator = Evaluator::Make(std::move(filters), context);
  if (!evaluator.ok()) return {};
  const Result<PoolArray<uint32_t>> passing = (*evaluator)->Select(table.partition_values());
  if (!passing.ok()) return {};
  std::vector<bool> flags(table.partition_values().num_rows, false);
  for (const uint32_t partition : *passing) flags[partition] = true;
  return flags;
}

void AddFilters(const Query& query, const Plan& plan, const Demand& demand, ScanOptions& options) {
  const ScanNode& node = *plan.As<ScanNode>();
  const auto in_table = [&](ColumnId id) { return node.columns[PositionOf(plan.output, id)]; };
  std::vector<ExprPtr> on_partitions;
  for (const ExprPtr& by_id : node.filters) {
    const ExprPtr filter = RemapColumns(by_id, in_table);
    const std::vector<int> used = ReferencedColumns(filter);
    if (!used.empty() && used.front() >= node.table->num_file_columns() && filter->deterministic()) {
      on_partitions.push_back(filter);
    } else if (auto predicate = ToPredicate(*filter); predicate && query.settings().parquet_filter_pushdown) {
      options.predicates.push_back(std::move(*predicate));
    }
  }
  options.partitions = PartitionsPassing(*node.table, std::move(on_partitions), query.context);
  for (const KeyFilter& filter : demand.filters) {
    options.predicates.push_back(*filter.bounds);
    options.predicates.back().column = in_table(filter.columns[0]);
  }
}

// The table's buckets, if they bring together what the demand wants together.
std::optional<Clustering> UsefulBuckets(const Plan& plan, const Demand& demand) {
  const ScanNode& node = *plan.As<ScanNode>();
  DeclaredLayout layout{node.bucket_by, node.buckets};
  if (const auto& metadata = node.table->schema()->metadata(); layout.buckets == 0 && metadata != nullptr) {
    layout = ParseDeclaredLayout(metadata->Get(kLayoutMetadataKey).ValueOr("")).ValueOr({});
  }
  std::vector<int> in_table;
  std::vector<ColumnId> ids;
  for (const std::string& name : layout.bucket_by) {
    const auto read = std::ranges::find(
        node.columns, in_table.emplace_back(FindColumn(*node.table->schema(), name).ValueOr(-1)));
    if (read == node.columns.end()) return std::nullopt;
    ids.push_back(plan.output[read - node.columns.begin()].id);
  }
  Clustering buckets =
      Clustering::By(ids, Clustering::Hash::kSpark, TaskPerPartition(layout.buckets).split_ends);
  if (ids.empty() || layout.buckets == 0 || !buckets.PlacesIn(demand.clustered_by)) return std::nullopt;
  return node.table->CheckBuckets(in_table, layout.buckets).ok() ? std::optional(std::move(buckets))
                                                                 : std::nullopt;
}

}  // namespace

Result<Relation> PlanScan(Query& query, const Plan& plan, const Demand& demand) {
  const ScanNode& node = *plan.As<ScanNode>();
  ScanOptions options{node.columns};
  AddFilters(query, plan, demand, options);
  std::optional<Clustering> buckets =
      query.settings().use_buckets ? UsefulBuckets(plan, demand) : std::nullopt;
  if (buckets) options.buckets = static_cast<uint32_t>(buckets->split_ends.size());
  ARROW_ASSIGN_OR_RAISE(const TableScan scan, node.table->Scan(query.job, options));

  Relation rows = Relation::Of(scan.source, plan.output);
  rows.scans = true;
  rows.clustering = std::move(buckets);
  std::string text = fmt::format("Scan {} [{}]", node.name, ListColumns(plan.output, IdsOf(plan.output)));
  if (!node.filters.empty()) text += ", PushedFilters: " + ListExprs(node.filters, ", ");
  if (options.buckets > 0) text += ", " + FormatCount(options.buckets, "bucket");
  rows.Describe(std::move(text));
  if (scan.pruned.empty()) return rows;
  std::string why = node.name + ": " + scan.pruned;
  for (const KeyFilter& filter : demand.filters)
    why += "; a join's other side bounds " + ListColumns(plan.output, filter.columns);
  if (query.dry) rows.step->notes.push_back(why);
  query.Decide(*rows.step, DecisionKind::kPrune, why);
  return rows;
}

}  // namespace croupier
