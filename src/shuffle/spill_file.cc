#include "shuffle/spill_file.h"

namespace croupier {

BlockCodec SpillCodec(const Settings& settings, bool compress) {
  return compress ? ParseBlockCodec(settings.shuffle_codec).ValueOr(BlockCodec::kLz4) : BlockCodec::kNone;
}

Result<Batch> ReadSpilledBatch(const TempFile& file, const SpilledBatch& handle, const arrow::Schema& schema,
                               std::span<const Column> shared_dictionaries) {
  PoolArray<uint8_t> stored(handle.stored_bytes);
  ARROW_RETURN_NOT_OK(file.ReadAt(handle.offset, stored));
  std::span<const uint8_t> bytes = stored;
  return ReadBlock(bytes, schema, shared_dictionaries);
}

SpillFile::SpillFile(SchemaPtr schema, TaskContext& task)
    : schema_(std::move(schema)),
      task_(task),
      writer_(SpillCodec(task.job.settings(), task.job.settings().spill_compress),
              BlockDictionaries::kSelfContained) {}

Result<SpilledBatch> SpillFile::Write(const Batch& batch) {
  ARROW_RETURN_NOT_OK(task_.job.CheckCancelled());
  if (file_ == nullptr) {
    ARROW_ASSIGN_OR_RAISE(file_, TempFile::Create(task_.job));
  }
  PoolArray<uint8_t> block;
  ARROW_RETURN_NOT_OK(writer_.Write(batch, block));
  ARROW_ASSIGN_OR_RAISE(const int64_t offset, file_->Append(block));
  task_.metrics.spill_bytes += std::ssize(block);
  return SpilledBatch{offset, std::ssize(block)};
}

Result<Batch> SpillFile::Read(const SpilledBatch& handle, const arrow::Schema& schema) const {
  return ReadSpilledBatch(*file_, handle, schema);
}

StreamPtr SpillFile::Stream(std::vector<SpilledBatch> handles) const {
  const int64_t count = std::ssize(handles);
  return ChainStreams(count, [this, handles = std::move(handles)](int64_t index) -> Result<StreamPtr> {
    ARROW_ASSIGN_OR_RAISE(Batch batch, Read(handles[index]));
    return StreamOf({std::move(batch)});
  });
}

}  // namespace croupier
