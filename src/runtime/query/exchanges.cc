#include "runtime/query/exchanges.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/metrics.h"
#include "columns/key_hash.h"
#include "columns/row_numbers.h"
#include "operators/holding.h"
#include "operators/row_operators.h"
#include "runtime/exchange.h"
#include "runtime/key_sampler.h"

namespace croupier {

KeyPartitioner::KeyPartitioner(std::vector<int> keys, uint32_t num_partitions, std::vector<int> unmatchable)
    : keys_(std::move(keys)), num_partitions_(num_partitions), unmatchable_(std::move(unmatchable)) {}

Status KeyPartitioner::Assign(const Batch& batch, int64_t first_row, std::span<uint32_t> ids) const {
  const PoolArray<uint64_t> hashes = HashKeys(batch.Select(keys_));
  const uint64_t* hash = hashes.data();
  const uint32_t count = num_partitions_;
  for (uint32_t& id : ids) id = BucketOf(*hash++, count);

  for (const int index : unmatchable_) {
    const arrow::ArrayData& column = *batch.columns[index];
    if (column.GetNullCount() == 0 || ShapeOf(*column.type) == Shape::kNull) continue;
    ForEachNull(column, [&](int64_t row) { ids[row] = BucketOf(first_row + row, count); });
    rows_dealt_ += column.GetNullCount();
  }
  return Status::OK();
}

Relation Exchanged::Read(const ReadPlan& plan) const {
  Relation relation{.columns = columns, .task_ends = plan.task_ends, .step = step};
  for (uint32_t first = 0; const uint32_t end : plan.split_ends) {
    relation.sizes.push_back(Sum(std::span(sizes).subspan(first, end - first)));
    first = end;
  }
  relation.open = [shuffle = shuffle, ends = plan.split_ends](int64_t split, const Pipeline& pipeline) {
    const ShuffleRange range{split == 0 ? 0 : ends[split - 1], ends[split]};
    StreamPtr rows = shuffle->Read(range, pipeline.task);
    // The shuffle gives each partition a batch of its own, however few its rows.
    return range.end_partition - range.first_partition > 1 ? Rebatch(std::move(rows), pipeline.task)
                                                           : std::move(rows);
  };
  return relation;
}

Result<Relation> Exchanged::ReadPieces(uint32_t partition, int64_t pieces) const {
  std::vector<int64_t> rows_by_map;
  for (int64_t map = 0; map < shuffle->num_maps(); ++map) {
    ARROW_ASSIGN_OR_RAISE(const RowsAndBytes size,
                          shuffle->Measure({partition, partition + 1, map, map + 1}));
    rows_by_map.push_back(size.rows);
  }
  std::vector<PartitionPiece> cut = CutPartition(rows_by_map, pieces);
  Relation relation{.columns = columns, .step = step};
  const int64_t row_bytes = sizes[partition].bytes / std::max<int64_t>(sizes[partition].rows, 1);
  for (const PartitionPiece& piece : cut) relation.sizes.push_back({piece.rows, piece.rows * row_bytes});
  relation.open = [shuffle = shuffle, partition, cut = std::move(cut)](int64_t split,
                                                                       const Pipeline& pipeline) {
    const PartitionPiece& piece = cut[split];
    return LimitStream(
        shuffle->Read({partition, partition + 1, piece.first_map, piece.end_map}, pipeline.task), piece.skip,
        piece.rows);
  };
  return relation;
}

std::string Exchanged::WhySkewed(const SkewedPartition& skewed, const Query& query) const {
  for (const HotKey& hot : hot_keys) {
    if (by_key == nullptr || BucketOf(hot.hash, by_key->num_partitions()) != skewed.partition) continue;
    return fmt::format("{} (key {} is about {:.0f}% of all rows)", skewed.why,
                       DescribeKey(hot.key, query.context.time_zone), 100 * hot.share);
  }
  return skewed.why;
}

Result<Exchanged> Exchange(const Query& query, Relation input, PartitionerPtr partitioner,
                           const std::string& partitioning, std::vector<int> keys) {
  const uint32_t partitions = partitioner->num_partitions();
  Exchanged exchanged{.columns = input.columns,
                      .step = std::make_shared<Step>(Step{"Exchange " + partitioning, {input.step}})};
  if (query.dry) {
    exchanged.sizes.assign(partitions, {input.size().rows / partitions, input.size().bytes / partitions});
    exchanged.sizes[0] += {input.size().rows % partitions, input.size().bytes % partitions};
    return exchanged;
  }
  const int stage = query.job.metrics().next_stage_id();
  ARROW_ASSIGN_OR_RAISE(exchanged.shuffle,
                        RunShuffle(query.job, "shuffle " + partitioning, input.ToSource(),
                                   std::move(partitioner), std::move(keys), &exchanged.hot_keys));
  exchanged.sizes.resize(partitions);
  for (const PartitionSize& size : exchanged.shuffle->PartitionSizes())
    exchanged.sizes[size.partition] = size.size;
  exchanged.step->text += fmt::format(" [stage {}: {}]", stage, DescribeSize(exchanged.size()));
  return exchanged;
}

Result<Exchanged> ExchangeByKeys(const Query& query, Relation input, std::span<const ColumnId> keys,
                                 Clustering::Hash hash, uint32_t partitions,
                                 std::span<const ColumnId> unmatchable) {
  const std::string partitioning =
      fmt::format("hashpartitioning({}, {})", ListColumns(input.columns, keys), partitions);
  const std::vector<int> positions = input.Positions(keys);
  if (hash == Clustering::Hash::kSpark) {
    ARROW_ASSIGN_OR_RAISE(PartitionerPtr partitioner,
                          MakeHashPartitioner(*SchemaOf(input.columns), positions, partitions));
    return Exchange(query, std::move(input), std::move(partitioner), partitioning, positions);
  }
  auto partitioner = std::make_shared<KeyPartitioner>(positions, partitions, input.Positions(unmatchable));
  ARROW_ASSIGN_OR_RAISE(Exchanged exchanged,
                        Exchange(query, std::move(input), partitioner, partitioning, positions));
  exchanged.by_key = std::move(partitioner);
  return exchanged;
}

Relation ReadMerged(const Query& query, const Exchanged& exchanged, const ReadPlan& plan) {
  if (!plan.why.empty()) query.Decide(*exchanged.step, DecisionKind::kCoalesce, plan.why);
  return exchanged.Read(plan);
}

int64_t SplitOf(const ReadPlan& plan, uint32_t partition) {
  return std::ranges::upper_bound(plan.split_ends, partition) - plan.split_ends.begin();
}

Result<Relation> GatherToOneSplit(const Query& query, Relation input) {
  if (input.num_splits() == 1) return input;
  ARROW_ASSIGN_OR_RAISE(const Exchanged exchanged,
                        Exchange(query, std::move(input), MakeRoundRobinPartitioner(1), "SinglePartition"));
  return exchanged.Read({{1}});
}

bool IsClusteredBy(const Query& query, const Relation& relation, std::span<const ColumnId> keys) {
  if (relation.clustering && relation.clustering->PlacesIn(keys) &&
      FindSkew(query.capacity(), relation.sizes).empty()) {
    query.Decide(*relation.step, DecisionKind::kSkipShuffle,
                 fmt::format("rows with equal {} already lie together", ListColumns(relation.columns, keys)));
    return true;
  }
  return relation.num_splits() == 1 && FitsOneTask(query.capacity(), relation.size());
}

}  // namespace croupier
