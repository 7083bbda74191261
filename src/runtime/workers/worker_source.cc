#include "runtime/workers/worker_source.h"

#include "runtime/workers/chunks.h"
#include "runtime/workers/worker_channel.h"
#include "shuffle/spill_file.h"

namespace croupier {
namespace {

// Small enough that a worker seldom waits for the sink.
constexpr int64_t kOutputBatchBytes = 256 * kKiB;
constexpr int64_t kMostDataBytes = kMiB;

}  // namespace

class WorkerSource::TaskStream final : public BatchStream {
 public:
  TaskStream(const WorkerSource& source, Worker worker, TaskContext& task)
      : source_(source),
        worker_(worker),
        task_(task),
        channel_(task.job, worker.socket),
        reading_{task.job, task.index, std::min(task.memory, 16 * kMostDataBytes)},
        spill_(ChunkSchema(), task) {}

  Status Start(uint32_t partition) {
    if (!std::exchange(worker_.has_program, true))
      ARROW_RETURN_NOT_OK(channel_.Send(Message::kStage, source_.stage_.program));
    return channel_.Send(Message::kTask, {}, partition, task_.operator_memory() / kKiB);
  }

  Result<std::optional<Batch>> Next() override {
    ChunkBuilder output;
    while (!done_ && output.bytes() < kOutputBatchBytes) {
      ARROW_ASSIGN_OR_RAISE(const MessageHead head, channel_.ReceiveHead());
      ARROW_RETURN_NOT_OK(Serve(head, output));
    }
    if (output.empty()) return std::nullopt;
    return output.Finish();
  }

 private:
  Status Serve(const MessageHead& head, ChunkBuilder& output) {
    switch (head.kind) {
      case Message::kOpen:
        return source_.stage_.inputs.at(head.first)
            ->Open(head.second, reading_)
            .Value(&streams_.emplace_back());
      case Message::kNext:
        return SendNext(streams_.at(head.first));
      case Message::kSpill:
        return Spill(head.size);
      case Message::kUnspill:
        return Unspill(spilled_.at(head.first));
      case Message::kRows:
        // The scheduler counts each chunk as one row.
        task_.metrics.rows += int64_t{head.second} - 1;
        task_.job.progress().rows += int64_t{head.second} - 1;
        return channel_.Receive(output.Add(head.first, head.size));
      case Message::kDone:
        return Finish();
      case Message::kFailed:
        return Fail(head.size);
      default:
        return Status::IOError("a worker process sent a message that is not known");
    }
  }

  Status SendNext(StreamPtr& stream) {
    ARROW_ASSIGN_OR_RAISE(std::optional<Batch> batch, stream->Next());
    if (!batch) stream = StreamOf({});
    return channel_.Send(Message::kData, batch ? JoinedChunks(*batch) : "");
  }

  Status Spill(size_t size) {
    ChunkBuilder chunk;
    ARROW_RETURN_NOT_OK(channel_.Receive(chunk.Add(0, size)));
    return spill_.Write(chunk.Finish()).Value(&spilled_.emplace_back());
  }

  Status Unspill(const SpilledBatch& handle) {
    ARROW_ASSIGN_OR_RAISE(Batch batch, spill_.Read(handle));
    return channel_.Send(Message::kData, JoinedChunks(batch));
  }

  Status Finish() {
    done_ = true;
    task_.metrics.input_bytes += reading_.metrics.input_bytes;
    task_.metrics.shuffle_read_bytes += reading_.metrics.shuffle_read_bytes;
    const std::scoped_lock lock(source_.mutex_);
    source_.idle_.push_back(worker_);
    return Status::OK();
  }

  Status Fail(size_t size) {
    std::string raised(size, '\0');
    ARROW_RETURN_NOT_OK(channel_.Receive(raised));
    const std::scoped_lock lock(source_.mutex_);
    if (source_.raised_.empty()) source_.raised_ = std::move(raised);
    return Status::ExecutionError("a function raised an exception");
  }

  const WorkerSource& source_;
  Worker worker_;
  TaskContext& task_;
  WorkerChannel channel_;
  TaskContext reading_;  // has less memory, which keeps the batches that the worker gets small
  std::vector<StreamPtr> streams_;
  SpillFile spill_;
  std::vector<SpilledBatch> spilled_;
  bool done_ = false;
};

WorkerSource::WorkerSource(WorkerStage stage) : stage_(std::move(stage)) {
  for (const int socket : stage_.workers) idle_.push_back({socket});
}

const SchemaPtr& WorkerSource::schema() const { return ChunkSchema(); }

Result<StreamPtr> WorkerSource::Open(int64_t split, TaskContext& task) const {
  std::unique_lock lock(mutex_);
  if (idle_.empty()) return Status::Invalid("a stage has more running tasks than workers");
  auto stream = std::make_unique<TaskStream>(*this, idle_.back(), task);
  idle_.pop_back();
  lock.unlock();
  ARROW_RETURN_NOT_OK(stream->Start(stage_.partitions[split]));
  return stream;
}

std::string WorkerSource::raised() const {
  const std::scoped_lock lock(mutex_);
  return raised_;
}

}  // namespace croupier
