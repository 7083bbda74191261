#include "operators/window/window.h"

#include <algorithm>

#include "columns/gather.h"
#include "columns/sort_rows.h"
#include "operators/holding.h"
#include "operators/sort.h"
#include "operators/stepped_stream.h"
#include "operators/window/window_rows.h"

namespace croupier {
namespace {

// Collects the chunks of a partition, in memory up to a limit and then on disk.
class ChunkCollector {
 public:
  ChunkCollector(const WindowSpec& spec, int64_t memory, std::shared_ptr<SpillFile> file)
      : spec_(spec), memory_(memory), file_(std::move(file)) {}

  bool empty() const { return chunks_.empty(); }

  Status Add(Batch rows) {
    ARROW_ASSIGN_OR_RAISE(WindowChunk chunk, Summarize(spec_, rows));
    held_.Add(rows);
    if (held_.total() <= memory_) {
      chunk.load = [rows = std::move(rows)](TaskContext&) { return rows; };
    } else {
      ARROW_ASSIGN_OR_RAISE(const SpilledBatch handle, file_->Write(rows));
      chunk.load = [file = file_, handle](TaskContext&) { return file->Read(handle); };
    }
    chunks_.push_back(std::move(chunk));
    return Status::OK();
  }

  std::vector<WindowChunk> Take() {
    held_ = {};
    return std::exchange(chunks_, {});
  }

 private:
  const WindowSpec& spec_;
  const int64_t memory_;
  const std::shared_ptr<SpillFile> file_;
  HeldBytes held_;
  std::vector<WindowChunk> chunks_;
};

class ChunkEvaluator final : public SteppedStream {
 public:
  ChunkEvaluator(std::shared_ptr<const ChunkedPartition> partition, size_t first, size_t end,
                 WindowSpecPtr spec, TaskContext& task)
      : partition_(std::move(partition)),
        reader_(*partition_, task),
        next_(first),
        end_(end),
        spec_(std::move(spec)),
        task_(task) {}

 private:
  Result<StreamPtr> Step() override {
    if (next_ == end_) return nullptr;
    ARROW_ASSIGN_OR_RAISE(Batch chunk, reader_.Load(next_));
    WindowRows rows(*spec_, std::move(chunk), reader_, next_++);
    ARROW_ASSIGN_OR_RAISE(Batch output, EvaluateWindow(*spec_, rows));
    return output.num_rows > kBatchRows ? Rebatch(Rows(std::move(output)), task_) : Rows(std::move(output));
  }

  const std::shared_ptr<const ChunkedPartition> partition_;
  ChunkReader reader_;
  size_t next_;
  const size_t end_;
  const WindowSpecPtr spec_;
  TaskContext& task_;
};

// Partitions that lie within one batch are evaluated together. One that reaches its end is left open.
class SortedWindow final : public SteppedStream {
 public:
  SortedWindow(StreamPtr input, WindowSpecPtr spec, int64_t memory, TaskContext& task)
      : input_(std::move(input)),
        spec_(std::move(spec)),
        task_(task),
        open_(*spec_, memory, std::make_shared<SpillFile>(spec_->schema, task)) {}

 private:
  Result<StreamPtr> Step() override {
    if (rest_.num_rows > 0) return EvaluateRest();
    if (!started_) {
      ARROW_ASSIGN_OR_RAISE(read_ahead_, input_->Next());
      started_ = true;
    }
    if (!read_ahead_) return open_.empty() ? nullptr : CloseOpenPartition();
    ARROW_RETURN_NOT_OK(task_.job.CheckCancelled());
    const Batch batch = std::move(*read_ahead_);
    ARROW_ASSIGN_OR_RAISE(read_ahead_, input_->Next());

    starts_ = PoolArray<bool>(batch.num_rows, false);
    starts_[0] = open_.empty() || KeyOfRow(batch, spec_->partition_by, 0) != open_key_;
    FlagChanges(batch, spec_->partition_by, starts_);
    const int64_t continued = std::ranges::find(starts_, true) - starts_.begin();
    if (continued > 0) ARROW_RETURN_NOT_OK(open_.Add(batch.Slice(0, continued)));
    if (continued == batch.num_rows) return NoRows();
    rest_ = batch.Slice(continued, batch.num_rows - continued);
    return open_.empty() ? NoRows() : CloseOpenPartition();
  }

  Result<StreamPtr> EvaluateRest() {
    const Batch rest = std::exchange(rest_, {});
    const std::span<const bool> starts = std::span(starts_).last(rest.num_rows);
    int64_t whole = rest.num_rows;
    if (read_ahead_) {
      while (!starts[--whole]) continue;
      open_key_ = KeyOfRow(rest, spec_->partition_by, whole);
      ARROW_RETURN_NOT_OK(open_.Add(rest.Slice(whole, rest.num_rows - whole)));
    }
    if (whole == 0) return NoRows();
    WindowRows rows(*spec_, rest.Slice(0, whole), starts.first(whole));
    ARROW_ASSIGN_OR_RAISE(Batch output, EvaluateWindow(*spec_, rows));
    return Rows(std::move(output));
  }

  StreamPtr CloseOpenPartition() {
    const auto partition = std::make_shared<ChunkedPartition>(open_.Take());
    return EvaluateChunks(partition, 0, partition->num_chunks(), spec_, task_);
  }

  const StreamPtr input_;
  const WindowSpecPtr spec_;
  TaskContext& task_;
  bool started_ = false;
  std::optional<Batch> read_ahead_;
  ChunkCollector open_;
  std::string open_key_;
  PoolArray<bool> starts_;  // of the partitions in the last batch
  Batch rest_;              // of that batch, from its first start on
};

}  // namespace

StreamPtr WindowStream(StreamPtr input, WindowSpecPtr spec, int64_t memory, TaskContext& task) {
  std::vector<SortKey> keys = AscendingKeys(spec->partition_by);
  keys.insert(keys.end(), spec->order_by.begin(), spec->order_by.end());
  StreamPtr sorted = SortStream(std::move(input), spec->schema, std::move(keys), memory * 5 / 8, task);
  return std::make_unique<SortedWindow>(std::move(sorted), std::move(spec), memory / 8, task);
}

int64_t RowsPerChunk(int64_t row_bytes, int64_t memory) {
  // A reader keeps three chunks and sorts a fourth; positions, frames and states take the rest.
  constexpr int64_t kWorkingBytesPerRow = 160;
  constexpr int64_t kMostChunkBytes = 256 * kMiB;
  const int64_t fitting = std::min(memory / (5 * row_bytes + kWorkingBytesPerRow),
                                   kMostChunkBytes / std::max<int64_t>(row_bytes, 1));
  return std::max<int64_t>(fitting, 1);
}

Result<std::vector<WindowChunk>> ParkChunks(StreamPtr input, const WindowSpec& spec,
                                            const std::shared_ptr<SpillFile>& file, int64_t memory,
                                            TaskContext& task) {
  ChunkCollector chunks(spec, 0, file);
  ARROW_RETURN_NOT_OK(ForEachBatch(*SortStream(std::move(input), spec.schema, spec.order_by, memory, task),
                                   [&](Batch rows) { return chunks.Add(std::move(rows)); }));
  return chunks.Take();
}

Batch SortChunk(const Batch& rows, const WindowSpec& spec) {
  return spec.order_by.empty() ? rows : Gather(rows, SortRows(rows, spec.order_by));
}

StreamPtr EvaluateChunks(std::shared_ptr<const ChunkedPartition> partition, size_t first, size_t end,
                         WindowSpecPtr spec, TaskContext& task) {
  return std::make_unique<ChunkEvaluator>(std::move(partition), first, end, std::move(spec), task);
}

}  // namespace croupier
