#include "shuffle/shuffle.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/metrics.h"
#include "shuffle/shuffle_store.h"

namespace croupier {
namespace {

class ShuffleSource final : public SplitSource {
 public:
  ShuffleSource(std::shared_ptr<const Shuffle> shuffle, std::vector<ShuffleRange> ranges,
                std::vector<RowsAndBytes> sizes)
      : shuffle_(std::move(shuffle)),
        ranges_(std::move(ranges)),
        sizes_(std::move(sizes)),
        schema_(shuffle_->schema()) {}

  const SchemaPtr& schema() const override { return schema_; }
  int64_t num_splits() const override { return std::ssize(ranges_); }
  RowsAndBytes size(int64_t split) const override { return sizes_[split]; }
  bool has_exact_rows() const override { return true; }

  Result<StreamPtr> Open(int64_t split, TaskContext& task) const override {
    StreamPtr rows = shuffle_->Read(ranges_[split], task);
    if (!columns_) return rows;
    return MapStream(std::move(rows), [this](const Batch& batch) { return batch.Select(*columns_); });
  }

  SourcePtr Reread(std::span<const int> columns) const override {
    auto narrowed = std::make_shared<ShuffleSource>(*this);
    narrowed->columns_.emplace();
    arrow::FieldVector fields;
    for (const int column : columns) {
      fields.push_back(schema_->field(column));
      narrowed->columns_->push_back(columns_ ? (*columns_)[column] : column);
    }
    narrowed->schema_ = arrow::schema(std::move(fields));
    return narrowed;
  }

 private:
  std::shared_ptr<const Shuffle> shuffle_;
  std::vector<ShuffleRange> ranges_;
  std::vector<RowsAndBytes> sizes_;
  SchemaPtr schema_;
  std::optional<std::vector<int>> columns_;
};

}  // namespace

uint32_t PartitionsPerGroup(uint32_t num_partitions, const Settings& settings) {
  const int64_t most_groups = std::clamp<int64_t>(settings.bypass_merge_threshold, 2, 16384);
  return std::bit_ceil(static_cast<uint32_t>(CeilDiv(num_partitions, most_groups)));
}

Shuffle::Shuffle(Job& job, SchemaPtr schema, PartitionerPtr partitioner, int64_t num_maps)
    : store_(std::make_unique<ShuffleStore>(job, std::move(schema), std::move(partitioner), num_maps)),
      map_stage_(job.metrics().next_stage_id()) {}

Shuffle::~Shuffle() = default;

const SchemaPtr& Shuffle::schema() const { return store_->schema(); }
uint32_t Shuffle::num_partitions() const { return store_->partitioner().num_partitions(); }
int64_t Shuffle::num_maps() const { return store_->num_maps(); }
uint32_t Shuffle::partitions_per_group() const { return 1U << store_->group_shift(); }

SinkPtr Shuffle::OpenWriter(int64_t map, int64_t first_row, TaskContext& task) {
  return MakeShuffleWriter(*store_, map, first_row, task);
}

std::vector<PartitionSize> Shuffle::PartitionSizes() const {
  std::vector<PartitionSize> sizes;
  for (uint32_t group = 0; group < store_->num_groups(); ++group) {
    uint32_t partition = group << store_->group_shift();
    for (const RowsAndBytes& size : store_->sizes()[group]) {
      if (size.rows > 0) sizes.push_back({partition, size});
      ++partition;
    }
  }
  return sizes;
}

Result<RowsAndBytes> Shuffle::Measure(const ShuffleRange& range) const {
  RowsAndBytes total;
  const uint32_t end_partition = std::min(range.end_partition, num_partitions());
  const int64_t end_map = std::min(range.end_map, num_maps());
  const int shift = store_->group_shift();
  for (uint32_t first = range.first_partition; first < end_partition;
       first = ((first >> shift) + 1) << shift) {
    const uint32_t group = first >> shift;
    const std::vector<RowsAndBytes>& sizes = store_->sizes()[group];
    const size_t first_place = first - (group << shift);
    const size_t end_place = std::min<size_t>(end_partition - (group << shift), sizes.size());
    if (range.first_map == 0 && end_map == num_maps()) {
      for (size_t place = first_place; place < end_place; ++place) total += sizes[place];
    } else if (first_place == 0 && end_place == sizes.size()) {
      for (int64_t map = range.first_map; map < end_map; ++map) {
        for (const Run& run : store_->runs(map)) {
          for (const Segment& segment : run.SegmentsOf(group, group + 1))
            total += {segment.rows, segment.bytes};
        }
      }
    } else {
      TaskContext task{store_->job()};
      const ShuffleRange part{first, std::min(end_partition, (group + 1) << shift), range.first_map, end_map};
      ARROW_RETURN_NOT_OK(ForEachBatch(*Read(part, task), [&](const Batch& batch) {
        total += {batch.num_rows, DecodedBytes(batch)};
        return Status::OK();
      }));
    }
  }
  return total;
}

StreamPtr Shuffle::Read(const ShuffleRange& range, TaskContext& task, bool append_partition_ids) const {
  store_->Seal();
  task.job.metrics().NoteInput(map_stage_);
  return MakeShuffleReader(*store_, range, append_partition_ids, task);
}

Result<SourcePtr> MakeShuffleSource(std::shared_ptr<const Shuffle> shuffle,
                                    std::vector<ShuffleRange> ranges) {
  std::vector<RowsAndBytes> sizes;
  for (const ShuffleRange& range : ranges) {
    ARROW_ASSIGN_OR_RAISE(sizes.emplace_back(), shuffle->Measure(range));
  }
  return std::make_shared<ShuffleSource>(std::move(shuffle), std::move(ranges), std::move(sizes));
}

}  // namespace croupier
