#include "shuffle/shuffle_store.h"

#include <algorithm>
#include <bit>

#include "shuffle/spill_file.h"

namespace croupier {
namespace {

SchemaPtr WithPartitionId(const arrow::Schema& schema) {
  arrow::FieldVector fields = schema.fields();
  fields.push_back(arrow::field("partition", arrow::uint32(), false));
  return arrow::schema(std::move(fields));
}

}  // namespace

std::span<const Segment> Run::SegmentsOf(uint32_t first_group, uint32_t end_group) const {
  const auto first = std::ranges::lower_bound(segments, first_group, {}, &Segment::group);
  return {first, std::ranges::lower_bound(first, segments.end(), end_group, {}, &Segment::group)};
}

ShuffleStore::ShuffleStore(Job& job, SchemaPtr schema, PartitionerPtr partitioner, int64_t num_maps)
    : job_(job),
      schema_(std::move(schema)),
      partitioner_(std::move(partitioner)),
      group_shift_(std::countr_zero(PartitionsPerGroup(partitioner_->num_partitions(), job.settings()))),
      stored_schema_(two_levels() ? WithPartitionId(*schema_) : schema_),
      growing_dictionaries_(stored_schema_->num_fields(), std::max(job.task_memory() / 4, kMiB)),
      maps_(num_maps),
      sizes_(((partitioner_->num_partitions() - 1) >> group_shift_) + 1) {}

Result<int64_t> ShuffleStore::AppendSpill(std::span<const uint8_t> blocks) {
  {
    const std::scoped_lock lock(mutex_);
    if (spill_ == nullptr) {
      ARROW_ASSIGN_OR_RAISE(spill_, TempFile::Create(job_));
    }
  }
  return spill_->Append(blocks);
}

void ShuffleStore::CommitMap(int64_t map, std::vector<Run> runs, const PartitionSizeTable& sizes) {
  const std::scoped_lock lock(mutex_);
  maps_[map] = std::move(runs);
  for (size_t group = 0; group < sizes.size(); ++group) {
    sizes_[group].resize(std::max(sizes_[group].size(), sizes[group].size()));
    for (size_t place = 0; place < sizes[group].size(); ++place) sizes_[group][place] += sizes[group][place];
  }
}

void ShuffleStore::Seal() {
  std::call_once(sealed_, [this] {
    dictionaries_ = growing_dictionaries_.Snapshot();
    for (std::vector<Run>& runs : maps_) {
      for (Run& run : runs) AttachDictionaries(run.batch, dictionaries_);
    }
  });
}

Result<Batch> ShuffleStore::ReadBlockOf(const Run& run, const Segment& segment) const {
  if (segment.buffer >= 0) {
    auto bytes = std::span<const uint8_t>(run.buffers[segment.buffer]).subspan(segment.offset);
    return ReadBlock(bytes, *stored_schema_, dictionaries_);
  }
  return ReadSpilledBatch(*spill_, {segment.offset, segment.stored_bytes}, *stored_schema_, dictionaries_);
}

}  // namespace croupier
