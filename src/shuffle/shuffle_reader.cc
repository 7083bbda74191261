// The reduce side: joins the segments of each group, from memory and from the spill file, into batches.
#include <algorithm>
#include <deque>

#include "columns/concatenate.h"
#include "columns/gather.h"
#include "shuffle/shuffle_store.h"

namespace croupier {
namespace {

class ShuffleReader final : public BatchStream {
 public:
  ShuffleReader(const ShuffleStore& store, const ShuffleRange& range, bool append_partition_ids,
                TaskContext& task)
      : store_(store),
        range_(range),
        append_partition_ids_(append_partition_ids),
        task_(task),
        next_group_(range.first_partition >> store.group_shift()) {
    range_.end_partition = std::min(range.end_partition, store.partitioner().num_partitions());
    range_.end_map = std::min(range.end_map, store.num_maps());
  }

  Result<std::optional<Batch>> Next() override {
    while (next_segment_ < segments_.size() || ListNextGroup()) {
      ARROW_ASSIGN_OR_RAISE(Batch batch, JoinSegments());
      if (batch.num_rows > 0) return batch;
    }
    return std::nullopt;
  }

 private:
  bool ListNextGroup() {
    segments_.clear();
    next_segment_ = 0;
    while (segments_.empty() && range_.first_partition < range_.end_partition &&
           next_group_ <= (range_.end_partition - 1) >> store_.group_shift()) {
      group_ = next_group_++;
      if (store_.sizes()[group_].empty()) continue;
      for (int64_t map = range_.first_map; map < range_.end_map; ++map) {
        for (const Run& run : store_.runs(map)) {
          for (const Segment& segment : run.SegmentsOf(group_, group_ + 1))
            segments_.emplace_back(&run, &segment);
        }
      }
    }
    return !segments_.empty();
  }

  Result<Batch> JoinSegments() {
    std::deque<Batch> blocks;
    std::vector<BatchRange> parts;
    RowsAndBytes size;
    int64_t block_memory = 0;
    for (; next_segment_ < segments_.size(); ++next_segment_) {
      const auto [run, segment] = segments_[next_segment_];
      if (!parts.empty() &&
          (size.rows + segment->rows > kBatchRows || size.bytes + segment->bytes > task_.batch_bytes() ||
           block_memory > 2 * task_.batch_bytes())) {
        break;
      }
      size += {segment->rows, segment->bytes};
      if (!run->has_blocks) {
        parts.push_back({&run->batch, segment->offset, segment->rows});
        continue;
      }
      ARROW_ASSIGN_OR_RAISE(blocks.emplace_back(), store_.ReadBlockOf(*run, *segment));
      block_memory += RetainedBytes(blocks.back());
      parts.push_back({&blocks.back(), 0, segment->rows});
    }

    Batch batch = Concatenate(parts);
    if (store_.two_levels()) {
      KeepRowsInRange(batch);
      Column ids = std::move(batch.columns.back());
      batch.columns.pop_back();
      if (batch.num_rows < size.rows) size.bytes = DecodedBytes(batch);
      if (append_partition_ids_) batch.columns.push_back(std::move(ids));
    } else if (append_partition_ids_) {
      PoolArray<uint32_t> ids(batch.num_rows, group_);
      batch.columns.push_back(MakeColumn(arrow::uint32(), batch.num_rows, {nullptr, ids.Finish()}));
    }
    task_.metrics.shuffle_read_bytes += size.bytes;
    return batch;
  }

  void KeepRowsInRange(Batch& batch) const {
    const uint32_t group_start = group_ << store_.group_shift();
    if (range_.first_partition <= group_start &&
        group_start + store_.sizes()[group_].size() <= range_.end_partition)
      return;
    const auto* ids = batch.columns.back()->GetValues<uint32_t>(1);
    PoolArray<uint32_t> rows(batch.num_rows);
    size_t kept = 0;
    for (uint32_t row = 0; row < batch.num_rows; ++row) {
      rows[kept] = row;
      kept += ids[row] - range_.first_partition < range_.end_partition - range_.first_partition ? 1 : 0;
    }
    if (kept < rows.size()) batch = Gather(batch, std::span(rows).first(kept));
  }

  const ShuffleStore& store_;
  ShuffleRange range_;
  const bool append_partition_ids_;
  TaskContext& task_;
  uint32_t next_group_;
  uint32_t group_ = 0;
  std::vector<std::pair<const Run*, const Segment*>> segments_;  // of group_
  size_t next_segment_ = 0;
};

}  // namespace

StreamPtr MakeShuffleReader(const ShuffleStore& store, const ShuffleRange& range, bool append_partition_ids,
                            TaskContext& task) {
  return std::make_unique<ShuffleReader>(store, range, append_partition_ids, task);
}

}  // namespace croupier
