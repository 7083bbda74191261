#include "runtime/workers/chunks.h"

#include "columns/gather.h"
#include "runtime/exchange.h"
#include "runtime/partition_splits.h"

namespace croupier {
namespace {

class ChunkPartitioner final : public Partitioner {
 public:
  explicit ChunkPartitioner(uint32_t partitions) : partitions_(partitions) {}

  uint32_t num_partitions() const override { return partitions_; }

  Status Assign(const Batch& batch, int64_t /*first_row*/, std::span<uint32_t> ids) const override {
    std::copy_n(batch.columns[0]->GetValues<uint32_t>(1), ids.size(), ids.begin());
    return Status::OK();
  }

 private:
  const uint32_t partitions_;
};

}  // namespace

const SchemaPtr& ChunkSchema() {
  static const SchemaPtr schema =
      arrow::schema({arrow::field("partition", arrow::uint32()), arrow::field("chunk", arrow::binary())});
  return schema;
}

std::span<char> ChunkBuilder::Add(uint32_t partition, size_t size) {
  char* const room = chunks_.Reserve(size);
  chunks_.Commit(room + size);
  chunks_.EndRow();
  partitions_.push_back(partition);
  return {room, size};
}

Batch ChunkBuilder::Finish() {
  const int64_t count = std::ssize(partitions_);
  return {count,
          {MakeColumn(arrow::uint32(), count, {nullptr, partitions_.Finish()}),
           chunks_.Finish(arrow::binary(), nullptr)}};
}

std::string_view JoinedChunks(Batch& batch) {
  Column& column = batch.columns.back();
  if (IsEncoded(*column)) column = Decode(column);
  const ByteValues chunks(*column);
  return {chunks.chars + chunks.offsets[0], chunks.chars + chunks.offsets[batch.num_rows]};
}

Result<SourcePtr> ShuffleChunks(Job& job, std::string name, const SourcePtr& source, uint32_t partitions) {
  ARROW_ASSIGN_OR_RAISE(
      auto shuffle, RunShuffle(job, std::move(name), source, std::make_shared<ChunkPartitioner>(partitions)));
  return SplitByPartition(std::move(shuffle));
}

Result<SourcePtr> StoreChunks(Job& job, uint32_t partitions,
                              const std::function<std::optional<Chunk>()>& next) {
  auto shuffle =
      std::make_shared<Shuffle>(job, ChunkSchema(), std::make_shared<ChunkPartitioner>(partitions), 1);
  TaskContext task{job};
  const SinkPtr sink = shuffle->OpenWriter(0, 0, task);
  while (const std::optional<Chunk> chunk = next()) {
    ChunkBuilder builder;
    std::ranges::copy(chunk->bytes, builder.Add(chunk->partition, chunk->bytes.size()).begin());
    ARROW_RETURN_NOT_OK(sink->Add(builder.Finish()));
  }
  ARROW_RETURN_NOT_OK(sink->Finish());
  return SplitByPartition(std::move(shuffle));
}

}  // namespace croupier
