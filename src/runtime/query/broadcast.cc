#include "runtime/query/broadcast.h"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "base/metrics.h"
#include "operators/aggregate/accumulator.h"

namespace croupier {
namespace {

// More keys than these rarely exclude any of the other side's data.
constexpr int64_t kMostBoundedKeys = 1'000'000;
constexpr int64_t kMostListedKeys = 10'000;

class UntilStopped final : public BatchStream {
 public:
  UntilStopped(StreamPtr input, const std::atomic<bool>& stopped)
      : input_(std::move(input)), stopped_(stopped) {}
  Result<std::optional<Batch>> Next() override { return stopped_ ? std::optional<Batch>() : input_->Next(); }

 private:
  const StreamPtr input_;
  const std::atomic<bool>& stopped_;
};

struct Collected {
  std::vector<Batch> batches;
  std::vector<Reservation> memory;
  HeldBytes held;
};

// Empty if the rows do not fit. `size` is set either way.
Result<std::vector<Collected>> Collect(const Query& query, Relation build, int64_t most_bytes,
                                       RowsAndBytes& size) {
  std::atomic<bool> too_large = false;
  build.MergeTasks();
  build.Apply(build.columns, [&](StreamPtr input, int64_t, const Pipeline&) {
    return Result<StreamPtr>(std::make_unique<UntilStopped>(std::move(input), too_large));
  });
  // No task runs while the table is built, so their memory is free for that.
  const int64_t idle_memory = query.job.threads() * query.job.task_memory();
  std::vector<Collected> tasks(build.num_splits());
  std::mutex mutex;
  ARROW_RETURN_NOT_OK(query.Consume("broadcast", build, [&](int64_t task, Batch batch) {
    const RowsAndBytes added{batch.num_rows, DecodedBytes(batch)};
    std::optional<Reservation> memory = query.job.shared_memory().TryReserve(tasks[task].held.Add(batch));
    const std::scoped_lock lock(mutex);
    size += added;
    if (!memory || size.bytes > most_bytes || size.rows > INT32_MAX ||
        2 * size.bytes + size.rows * JoinTable::kBuildBytesPerRow > idle_memory) {
      too_large = true;
      return Status::OK();
    }
    tasks[task].memory.push_back(std::move(*memory));
    tasks[task].batches.push_back(std::move(batch));
    return Status::OK();
  }));
  if (too_large) tasks.clear();
  return tasks;
}

Result<Column> ExtremeOf(AggregateKind kind, const Column& values) {
  const AccumulatorPtr accumulator = MakeAccumulator({kind}, {&ValueType(*values), 1});
  accumulator->Grow(1);
  accumulator->Add({&values, 1}, RowNumbers(values->length, 0));
  return accumulator->Results(0, 1);
}

Result<std::shared_ptr<const ColumnPredicate>> BoundsOf(const Column& distinct_keys) {
  const Column keys = Decode(distinct_keys);
  auto bounds = std::make_shared<ColumnPredicate>();
  bounds->values_pass = keys->GetNullCount() < keys->length;
  const Shape shape = ShapeOf(*keys->type);
  if (!bounds->values_pass || shape == Shape::kList || shape == Shape::kStruct) return bounds;
  ARROW_ASSIGN_OR_RAISE(bounds->min, ExtremeOf(AggregateKind::kMin, keys));
  ARROW_ASSIGN_OR_RAISE(bounds->max, ExtremeOf(AggregateKind::kMax, keys));
  if (keys->length <= kMostListedKeys) {
    bounds->one_of =
        Gather(keys, RowsWhere(keys->length, [valid = Validity(*keys)](uint32_t row) { return valid[row]; }));
  }
  return bounds;
}

// Tells which split is the last to end. It then starts over, in case the splits are read again.
class LastSplit {
 public:
  explicit LastSplit(int64_t splits) : ended_(splits, false), left_(splits) {}

  bool End(int64_t split) {
    const std::scoped_lock lock(mutex_);
    left_ -= ended_[split] ? 0 : 1;
    ended_[split] = true;
    if (left_ > 0) return false;
    ended_.assign(ended_.size(), false);
    left_ = std::ssize(ended_);
    return true;
  }

 private:
  std::mutex mutex_;
  std::vector<bool> ended_;
  int64_t left_;
};

}  // namespace

Result<std::optional<Broadcast>> TryBroadcast(const Query& query, const Relation& build, const JoinSpec& spec,
                                              int64_t most_bytes) {
  if (query.dry) return Broadcast{.size = build.size()};
  Broadcast broadcast{.stage = query.job.metrics().next_stage_id()};
  ARROW_ASSIGN_OR_RAISE(std::vector<Collected> tasks, Collect(query, build, most_bytes, broadcast.size));
  if (tasks.empty()) return std::nullopt;
  std::vector<Batch> batches;
  for (Collected& task : tasks) std::ranges::move(task.batches, std::back_inserter(batches));

  struct Held {
    JoinTable table;
    Reservation memory;
  };
  std::shared_ptr<Held> held;
  ARROW_RETURN_NOT_OK(CatchExceptions([&]() -> Status {
    const Batch rows = JoinBatches(std::move(batches), *spec.build.schema);
    held = std::make_shared<Held>(Held{JoinTable(spec, rows)});
    if (held->table.num_keys() > kMostBoundedKeys || !query.settings().dynamic_pruning) return Status::OK();
    RowNumbers examples(held->table.num_keys());
    for (uint32_t id = 0; id < examples.size(); ++id) examples[id] = held->table.RowsOf(id)[0];
    for (const int key : spec.build.keys) {
      ARROW_ASSIGN_OR_RAISE(broadcast.key_bounds.emplace_back(),
                            BoundsOf(Gather(rows.columns[key], examples)));
    }
    return Status::OK();
  }));
  tasks.clear();
  std::optional<Reservation> memory = query.job.shared_memory().TryReserve(held->table.bytes());
  if (!memory) return std::nullopt;
  held->memory = std::move(*memory);
  broadcast.table = JoinTablePtr(held, &held->table);
  query.job.metrics().NoteExchange({.is_broadcast = true, .bytes = broadcast.size.bytes});
  return broadcast;
}

void ApplyBroadcastJoin(Relation& probe, const Attributes& output, const JoinSpecPtr& spec,
                        const Broadcast& broadcast) {
  probe.Apply(output,
              [spec, table = broadcast.table, stage = broadcast.stage,
               last = std::make_shared<LastSplit>(probe.num_splits())](
                  StreamPtr input, int64_t split, const Pipeline& pipeline) -> Result<StreamPtr> {
                TaskContext& task = pipeline.task;
                task.job.metrics().NoteInput(stage);
                if (spec->build.lone == LoneRows::kNone)
                  return ProbeStream(std::move(input), spec, table, task);
                return ChainStreams(2,
                                    [&, split, rows = std::make_shared<StreamPtr>(std::move(input))](
                                        int64_t part) -> Result<StreamPtr> {
                                      if (part == 0) return ProbeStream(std::move(*rows), spec, table, task);
                                      return last->End(split) ? LoneBuildRows(spec, table, task)
                                                              : StreamOf({});
                                    });
              });
}

}  // namespace croupier
