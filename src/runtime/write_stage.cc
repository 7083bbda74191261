#include "runtime/write_stage.h"

#include <algorithm>

#include "operators/sort.h"
#include "runtime/scheduler.h"

namespace croupier {
namespace {

// Takes rows ordered by destination id, which is their last column, and fills one destination after another.
class MixedSink final : public BatchSink {
 public:
  MixedSink(OutputFiles& output, const DestinationRouter& router, RowsAndBytes size, TaskContext& task)
      : output_(output), router_(router), size_(size), task_(task) {}

  Status Add(Batch batch) override {
    const Column id_column = std::move(batch.columns.back());
    batch.columns.pop_back();
    const std::span ids(id_column->GetValues<uint32_t>(1), batch.num_rows);
    for (auto first = ids.begin(); first != ids.end();) {
      if (sink_ == nullptr || *first != id_) {
        ARROW_RETURN_NOT_OK(Finish());
        ARROW_RETURN_NOT_OK(task_.job.CheckCancelled());
        id_ = *first;
        Destination destination = router_.DestinationOf(id_);
        destination.size = size_;
        sink_ =
            MakeSequenceSink(std::make_shared<FileSequence>(output_, std::move(destination), 1), 0, 0, task_);
      }
      const auto end = std::upper_bound(first, ids.end(), id_);
      ARROW_RETURN_NOT_OK(sink_->Add(batch.Slice(first - ids.begin(), end - first)));
      first = end;
    }
    return Status::OK();
  }

  Status Finish() override {
    return sink_ != nullptr ? std::exchange(sink_, nullptr)->Finish() : Status::OK();
  }

 private:
  OutputFiles& output_;
  const DestinationRouter& router_;
  const RowsAndBytes size_;
  TaskContext& task_;
  uint32_t id_ = 0;
  SinkPtr sink_;
};

RowsAndBytes SizeOf(std::span<const RowRun> runs) {
  RowsAndBytes size;
  for (const RowRun& run : runs) size += run.size;
  return size;
}

}  // namespace

class WriteStage::Source final : public SplitSource {
 public:
  explicit Source(const WriteStage& stage) : stage_(stage) {}

  const SchemaPtr& schema() const override { return stage_.plan_.file_schema; }
  int64_t num_splits() const override { return std::ssize(stage_.tasks_); }
  RowsAndBytes size(int64_t split) const override { return SizeOf(stage_.tasks_[split].runs); }

  Result<StreamPtr> Open(int64_t split, TaskContext& context) const override {
    const Task& task = stage_.tasks_[split];
    return ChainStreams(std::ssize(task.runs), [&](int64_t index) -> Result<StreamPtr> {
      ARROW_ASSIGN_OR_RAISE(StreamPtr rows, task.runs[index].open(context));
      return stage_.Arrange(std::move(rows), task.runs[index].needs_sort, task.router != nullptr, context);
    });
  }

 private:
  const WriteStage& stage_;
};

// Leaves the files' columns, and the ids if there are any, in the order to write.
StreamPtr WriteStage::Arrange(StreamPtr rows, bool needs_sort, bool has_ids, TaskContext& task) const {
  std::vector<int> columns = plan_.file_columns;
  arrow::FieldVector fields = plan_.file_schema->fields();
  std::vector<SortKey> keys = needs_sort ? plan_.format_options.sorted_by : std::vector<SortKey>();
  if (has_ids) {
    keys.insert(keys.begin(), {static_cast<int>(columns.size())});
    columns.push_back(plan_.schema->num_fields());
    fields.push_back(arrow::field("destination", arrow::uint32()));
  }
  rows = MapStream(std::move(rows), [columns](const Batch& batch) { return batch.Select(columns); });
  // A shuffle's reader holds only a few batches, so the sort can have the rest of a source's share.
  const int64_t memory = task.memory - task.sink_memory() - 2 * task.batch_bytes();
  return SortStream(std::move(rows), arrow::schema(std::move(fields)), std::move(keys), memory, task);
}

void WriteStage::AddDestination(Destination destination, std::vector<RowRun> runs,
                                const std::vector<size_t>& task_ends, bool has_exact_rows) {
  destination.size = SizeOf(runs);
  const auto sequence =
      task_ends.size() > 1 ? std::make_shared<FileSequence>(output_, destination, task_ends.size()) : nullptr;
  int64_t rows = 0;
  auto first = std::make_move_iterator(runs.begin());
  for (int64_t turn = 0; turn < std::ssize(task_ends); ++turn) {
    const auto end = std::make_move_iterator(runs.begin() + static_cast<int64_t>(task_ends[turn]));
    const auto first_row = has_exact_rows || turn == 0 ? std::optional(rows) : std::nullopt;
    tasks_.push_back({{first, end}, nullptr, destination, turn, first_row, sequence});
    rows += SizeOf(tasks_.back().runs).rows;
    first = end;
  }
}

void WriteStage::AddMixedDestinations(RowRun run, const DestinationRouter& router) {
  tasks_.push_back({.runs = {std::move(run)}, .router = &router});
}

Result<double> WriteStage::MeasureStoredShare(const RowRun& run, int64_t bytes) const {
  TaskContext task{output_.job()};
  ARROW_ASSIGN_OR_RAISE(const StreamPtr rows, run.open(task));
  std::vector<Batch> sample;
  int64_t taken = 0;
  while (taken < std::min(bytes, task.memory / 4)) {
    ARROW_ASSIGN_OR_RAISE(const std::optional<Batch> batch, rows->Next());
    if (!batch) break;
    taken +=
        DecodedBytes(sample.emplace_back(batch->Slice(0, RowsWithin({&*batch, 0, batch->num_rows}, bytes))));
  }
  ARROW_ASSIGN_OR_RAISE(const auto encoder, output_.format().NewEncoder());
  BatchCoalescer pages(kBatchRows / 2, task.batch_bytes());
  ARROW_RETURN_NOT_OK(
      ForEachBatch(*Arrange(StreamOf(std::move(sample)), run.needs_sort, false, task), [&](Batch batch) {
        const std::optional<Batch> page = pages.Add(std::move(batch));
        return page ? encoder->Add(*page) : Status::OK();
      }));
  if (const std::optional<Batch> page = pages.Flush()) ARROW_RETURN_NOT_OK(encoder->Add(*page));
  ARROW_ASSIGN_OR_RAISE(const auto piece, encoder->Finish());
  return static_cast<double>(piece->file_bytes + 1) / static_cast<double>(taken + 1);
}

Status WriteStage::Run() {
  if (tasks_.empty()) return Status::OK();
  const auto open_sink = [this](TaskContext& context) -> SinkPtr {
    const Task& task = tasks_[context.index];
    if (task.router != nullptr)
      return std::make_unique<MixedSink>(output_, *task.router, SizeOf(task.runs), context);
    auto sequence = task.shared_sequence != nullptr
                        ? task.shared_sequence
                        : std::make_shared<FileSequence>(output_, task.destination, 1);
    return MakeSequenceSink(std::move(sequence), task.turn, task.first_row, context);
  };
  const std::string name = plan_.sort_keys.empty() ? "write files" : "sort and write files";
  Status status = RunStage(output_.job(), {name, std::make_shared<Source>(*this), open_sink});
  tasks_.clear();
  return status;
}

}  // namespace croupier
