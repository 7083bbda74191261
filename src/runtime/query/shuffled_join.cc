#include <fmt/format.h>

#include <algorithm>

#include "base/metrics.h"
#include "columns/key_hash.h"
#include "operators/join/join.h"
#include "operators/row_operators.h"
#include "operators/sort.h"
#include "runtime/query/broadcast.h"
#include "runtime/query/join_sides.h"

namespace croupier {
namespace {

using JoinInputs = std::array<JoinInput, 2>;

// A partitioning in terms of the join's keys.
struct KeyLayout {
  std::vector<int> keys;  // places among them
  Clustering::Hash hash = Clustering::Hash::kInternal;
  uint32_t partitions = 0;

  bool operator==(const KeyLayout&) const = default;

  std::vector<ColumnId> Columns(const JoinSides& join, int side) const {
    std::vector<ColumnId> columns;
    columns.reserve(keys.size());
    for (const int key : keys) columns.push_back(join.keys(side)[key]);
    return columns;
  }
};

KeyLayout AllKeys(const JoinSides& join, uint32_t partitions) {
  KeyLayout layout{.partitions = partitions};
  for (int key = 0; key < std::ssize(join.keys(kLeft)); ++key) layout.keys.push_back(key);
  return layout;
}

// The layout that a side has already. One that is skewed is worth less than a shuffle that can be split.
std::optional<KeyLayout> LayoutOf(const Query& query, const JoinSides& join, int side,
                                  const JoinInput& input) {
  if (input.exchanged) return AllKeys(join, static_cast<uint32_t>(input.exchanged->sizes.size()));
  const std::optional<Clustering>& clustering = input.rows.clustering;
  const auto places = clustering ? clustering->PlacesIn(join.keys(side)) : std::nullopt;
  if (!places || (query.settings().skew_join && !FindSkew(query.capacity(), input.rows.sizes).empty()))
    return std::nullopt;
  return KeyLayout{*places, clustering->hash, clustering->split_ends.back()};
}

// Makes the first side to be shuffled note its keys as they pass, if the other side is worth filtering by
// them.
void CollectKeys(const Query& query, const JoinSides& join, int side, JoinInput& input,
                 const RowsAndBytes& other) {
  const int64_t rows = input.rows.size().rows;
  if (query.dry || !query.settings().adaptive || !query.settings().dynamic_pruning ||
      !join.DropsUnmatched(1 - side) || other.bytes < 2 * input.size().bytes) {
    return;
  }
  MemoryBudget& budget = query.job.shared_memory();
  std::optional<Reservation> memory = budget.TryReserve(BloomFilter::BytesFor(rows), budget.limit() / 2);
  if (!memory) return;
  const auto held =
      std::make_shared<std::pair<Reservation, BloomFilter>>(std::move(*memory), BloomFilter(rows));
  input.keys = {held, &held->second};
  input.rows.Apply(input.rows.columns, [held, keys = input.rows.Positions(join.keys(side))](
                                           StreamPtr stream, int64_t, const Pipeline&) {
    return MapStream(std::move(stream), [&](Batch batch) {
      held->second.Add(HashKeys(batch.Select(keys)));
      return batch;
    });
  });
}

void FilterByKeys(Relation& rows, std::span<const ColumnId> keys, std::shared_ptr<const BloomFilter> filter) {
  rows.Apply(rows.columns, [filter = std::move(filter), positions = rows.Positions(keys)](
                               StreamPtr input, int64_t, const Pipeline&) {
    return EarlyFilterStream(std::move(input), [&](const Batch& batch) {
      return filter->Passing(HashKeys(batch.Select(positions)));
    });
  });
  rows.Describe(
      fmt::format("RuntimeFilter {} in a Bloom filter of a join's keys", ListColumns(rows.columns, keys)));
}

Status ShuffleSide(const Query& query, const JoinSides& join, int side, JoinInput& input,
                   const KeyLayout& layout) {
  if (input.exchanged)
    input.rows = input.exchanged->Read(PlanReads(query.capacity(), input.exchanged->sizes));
  const std::vector<ColumnId> unmatchable =
      query.capacity().isolates_hot_keys() ? join.StrictKeys(side) : std::vector<ColumnId>();
  ARROW_ASSIGN_OR_RAISE(input.exchanged,
                        ExchangeByKeys(query, std::exchange(input.rows, {}), layout.Columns(join, side),
                                       layout.hash, layout.partitions, unmatchable));
  const int64_t dealt = input.exchanged->by_key != nullptr ? input.exchanged->by_key->rows_dealt() : 0;
  if (dealt * layout.partitions > 2 * input.size().rows) {
    query.Decide(
        *input.exchanged->step, DecisionKind::kSalt,
        fmt::format("{} on the {} side of a join can match nothing, and are spread over all partitions",
                    FormatCount(dealt, "null key"), SideName(side)));
  }
  return Status::OK();
}

// The partition ends that both sides' splits have, if that leaves most of the coarser side's splits.
std::optional<std::vector<uint32_t>> CommonEnds(const Relation& left, const Relation& right) {
  std::vector<uint32_t> common;
  std::ranges::set_intersection(left.clustering->split_ends, right.clustering->split_ends,
                                std::back_inserter(common));
  if (2 * std::ssize(common) < std::min(left.num_splits(), right.num_splits())) return std::nullopt;
  return common;
}

std::vector<RowsAndBytes> SizesOfBoth(const JoinInputs& inputs) {
  std::vector<RowsAndBytes> sizes = inputs[kLeft].exchanged->sizes;
  for (size_t partition = 0; partition < sizes.size(); ++partition)
    sizes[partition] += inputs[kRight].exchanged->sizes[partition];
  return sizes;
}

// Shuffles the sides that need it, and returns the layout that both then have.
Result<KeyLayout> Align(const Query& query, const JoinSides& join, JoinInputs& inputs) {
  const std::array layouts = {LayoutOf(query, join, kLeft, inputs[kLeft]),
                              LayoutOf(query, join, kRight, inputs[kRight])};
  // The larger side keeps the layout that it has. If neither has one, the smaller goes first and filters the
  // larger.
  const int larger = inputs[kRight].size().bytes > inputs[kLeft].size().bytes ? kRight : kLeft;
  const int leader = layouts[larger] ? larger : 1 - larger;
  RowsAndBytes total = inputs[kLeft].size();
  total += inputs[kRight].size();
  KeyLayout layout = layouts[leader].value_or(AllKeys(join, InternalPartitions(query.capacity(), total)));
  JoinInput& follower = inputs[1 - leader];
  if (!layouts[leader]) {
    CollectKeys(query, join, leader, inputs[leader], follower.size());
    ARROW_RETURN_NOT_OK(ShuffleSide(query, join, leader, inputs[leader], layout));
  }
  const bool follows = layouts[1 - leader] == layout && (follower.exchanged || inputs[leader].exchanged ||
                                                         CommonEnds(inputs[kLeft].rows, inputs[kRight].rows));
  if (auto keys = std::move(inputs[leader].keys); keys != nullptr && !follows && !follower.exchanged) {
    FilterByKeys(follower.rows, join.keys(1 - leader), std::move(keys));
  }
  if (!follows) ARROW_RETURN_NOT_OK(ShuffleSide(query, join, 1 - leader, follower, layout));
  // A skewed partition can be split only if both sides can be read a partition at a time.
  for (const int side : {kLeft, kRight}) {
    const std::optional<Exchanged>& other = inputs[1 - side].exchanged;
    if (inputs[side].exchanged || !other || !query.settings().skew_join ||
        FindSkew(query.capacity(), other->sizes).empty())
      continue;
    ARROW_RETURN_NOT_OK(ShuffleSide(query, join, side, inputs[side], layout));
  }
  return layout;
}

// Gives each side's `rows` the splits of a side that was not shuffled.
ReadPlan FollowClustering(const Query& query, const JoinSides& join, JoinInputs& inputs) {
  const Relation& kept = inputs[inputs[kLeft].exchanged ? kRight : kLeft].rows;
  ReadPlan reads{kept.clustering->split_ends, kept.task_ends};
  if (!inputs[kLeft].exchanged && !inputs[kRight].exchanged)
    reads = {*CommonEnds(inputs[kLeft].rows, inputs[kRight].rows)};
  for (const int side : {kLeft, kRight}) {
    Relation& rows = inputs[side].rows;
    if (inputs[side].exchanged) {
      rows = inputs[side].exchanged->Read(reads);
      continue;
    }
    query.Decide(*rows.step, DecisionKind::kSkipShuffle,
                 fmt::format("the {} side of a join is already partitioned by {}", SideName(side),
                             ListColumns(rows.columns, join.keys(side))));
    std::vector<int64_t> ends;
    ends.reserve(reads.split_ends.size());
    for (const uint32_t end : reads.split_ends)
      ends.push_back(SplitOf({rows.clustering->split_ends}, end - 1) + 1);
    rows.MergeSplits(ends);
  }
  return reads;
}

Relation JoinSplits(const JoinSides& join, JoinInputs& inputs, SplitJoin method) {
  const Relation& left = inputs[kLeft].rows;
  const Relation& right = inputs[kRight].rows;
  Relation joined{join.plan().output, left.sizes};
  std::vector<int> build_sides;
  for (int64_t split = 0; split < left.num_splits(); ++split) {
    build_sides.push_back(
        method.build_side.value_or(join.SmallerSide(left.sizes[split], right.sizes[split])));
    joined.sizes[split] += right.sizes[split];
  }
  joined.holders = left.holders + right.holders + (method.merges ? 3 : 1);
  joined.scans = left.scans || right.scans;
  joined.open = [opens = std::array{left.open, right.open},
                 specs = std::array{join.Building(kLeft), join.Building(kRight)},
                 build_sides = std::move(build_sides),
                 merges = method.merges](int64_t split, const Pipeline& pipeline) -> Result<StreamPtr> {
    const int side = build_sides[split];
    const JoinSpecPtr& spec = specs[side];
    ARROW_ASSIGN_OR_RAISE(StreamPtr build, opens[side](split, pipeline));
    ARROW_ASSIGN_OR_RAISE(StreamPtr probe, opens[1 - side](split, pipeline));
    if (!merges)
      return HashJoinStream(std::move(probe), std::move(build), spec, pipeline.memory, pipeline.task);
    const auto sorted = [&](StreamPtr rows, const JoinSide& of) {
      return SortStream(std::move(rows), of.schema, AscendingKeys(of.keys), pipeline.memory, pipeline.task);
    };
    return MergeJoinStream(sorted(std::move(probe), spec->probe), sorted(std::move(build), spec->build), spec,
                           pipeline.memory, pipeline.task);
  };
  return joined;
}

// The larger side is cut in pieces, and each meets all of the smaller. If the smaller has lone rows, as in a
// full outer join, the pieces share one table, which learns what any of them has matched.
Result<std::optional<Relation>> JoinSkewed(const Query& query, const JoinSides& join,
                                           const JoinInputs& inputs, const SkewedPartition& skewed) {
  const uint32_t partition = skewed.partition;
  const int side =
      join.SmallerSide(inputs[kLeft].exchanged->sizes[partition], inputs[kRight].exchanged->sizes[partition]);
  const Exchanged& larger = *inputs[1 - side].exchanged;
  ARROW_ASSIGN_OR_RAISE(Relation pieces, larger.ReadPieces(partition, skewed.pieces));
  ARROW_ASSIGN_OR_RAISE(Relation build, inputs[side].exchanged->ReadPieces(partition, 1));
  if (join.lone(side) == LoneRows::kNone) {
    ApplyReplicatedJoin(pieces, std::move(build), join, side);
  } else {
    ARROW_ASSIGN_OR_RAISE(const auto broadcast, TryBroadcast(query, build, *join.Building(side), kGiB));
    if (!broadcast) return std::nullopt;
    ApplyBroadcastJoin(pieces, join.plan().output, join.Building(side), *broadcast);
  }
  query.Decide(*larger.step, DecisionKind::kSplitSkew,
               fmt::format("{}, so the {} side of its join is read in {} pieces",
                           larger.WhySkewed(skewed, query), SideName(1 - side), pieces.num_splits()));
  return pieces;
}

std::optional<Clustering> ClusteringOfOutput(const JoinSides& join, const JoinInputs& inputs,
                                             const KeyLayout& layout, const ReadPlan& reads) {
  const int side = join.lone(kRight) != LoneRows::kNone ? kRight : kLeft;
  const std::optional<Exchanged>& exchanged = inputs[side].exchanged;
  const bool dealt_nulls = exchanged && exchanged->by_key != nullptr && exchanged->by_key->rows_dealt() > 0;
  if (dealt_nulls && join.lone(side) == LoneRows::kUnmatched) return std::nullopt;
  return join.ClusteringAfter(Clustering::By(layout.Columns(join, side), layout.hash, reads.split_ends),
                              side);
}

}  // namespace

Status ShuffleUnlessClustered(const Query& query, const JoinSides& join, int side, JoinInput& input,
                              const RowsAndBytes& other) {
  if (LayoutOf(query, join, side, input)) return Status::OK();
  RowsAndBytes total = input.size();
  total += other;
  CollectKeys(query, join, side, input, other);
  return ShuffleSide(query, join, side, input, AllKeys(join, InternalPartitions(query.capacity(), total)));
}

Result<Relation> JoinShuffled(const Query& query, const JoinSides& join, JoinInputs inputs,
                              SplitJoin method) {
  ARROW_ASSIGN_OR_RAISE(const KeyLayout layout, Align(query, join, inputs));
  ReadPlan reads;
  std::vector<std::pair<int64_t, Relation>> split_up;
  if (inputs[kLeft].exchanged && inputs[kRight].exchanged) {
    const std::vector<RowsAndBytes> sizes = SizesOfBoth(inputs);
    const auto skewed = query.settings().skew_join && !query.dry ? FindSkew(query.capacity(), sizes)
                                                                 : std::vector<SkewedPartition>();
    reads = PlanReads(query.capacity(), sizes, skewed);
    for (const SkewedPartition& partition : skewed) {
      ARROW_ASSIGN_OR_RAISE(std::optional<Relation> pieces, JoinSkewed(query, join, inputs, partition));
      if (pieces) split_up.emplace_back(SplitOf(reads, partition.partition), std::move(*pieces));
    }
    inputs[kLeft].rows = ReadMerged(query, *inputs[kLeft].exchanged, reads);
    inputs[kRight].rows = inputs[kRight].exchanged->Read(reads);
  } else {
    reads = FollowClustering(query, join, inputs);
  }

  Relation joined = JoinSplits(join, inputs, method);
  joined.task_ends = reads.task_ends;
  if (split_up.empty()) joined.clustering = ClusteringOfOutput(join, inputs, layout, reads);
  joined = ReplaceSplits(joined, std::move(split_up));
  RowsAndBytes expected = join.plan().inputs[kLeft]->estimate;
  expected += join.plan().inputs[kRight]->estimate;
  joined.Scale(expected, join.plan().estimate);
  join.Finish(joined, method.merges ? "SortMergeJoin" : "ShuffledHashJoin",
              {inputs[kLeft].rows.step, inputs[kRight].rows.step});
  return joined;
}

void ApplyReplicatedJoin(Relation& probe, Relation build, const JoinSides& join, int build_side) {
  build.MergeSplits({build.num_splits()});
  probe.ApplyHolding(join.plan().output,
                     [open = std::move(build.open), spec = join.Building(build_side)](
                         StreamPtr input, int64_t, const Pipeline& pipeline) -> Result<StreamPtr> {
                       ARROW_ASSIGN_OR_RAISE(StreamPtr all, open(0, pipeline));
                       return HashJoinStream(std::move(input), std::move(all), spec, pipeline.memory,
                                             pipeline.task);
                     });
}

}  // namespace croupier
