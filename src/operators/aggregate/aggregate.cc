#include "operators/aggregate/aggregate.h"

#include <algorithm>

#include "operators/aggregate/group_table.h"
#include "operators/stepped_stream.h"

namespace croupier {
namespace {

// Arrays double as they grow and output copies the states, so a table may fill only part of its memory. The
// cap keeps any one column of states within Arrow's offsets.
int64_t TableBytes(int64_t memory) { return std::min(memory / 2, 512 * kMiB); }

// By then the keys have been divided by millions, and what is left is no matter of hashing.
constexpr int kMostSpillRounds = 6;

// A partial table that has outgrown the cache must repay its misses; see Partial::IsFull.
constexpr uint32_t kCachedGroups = 100'000;
constexpr uint32_t kMostPartialGroups = 1'000'000;
constexpr double kLeastEarlyReduction = 1.2;
constexpr double kLeastReduction = 2.5;
// After standing down, grouping is tried again once this many times the rows of the trial have passed.
constexpr int64_t kRowsPassedPerRowTried = 32;

class Complete final : public SteppedStream {
 public:
  Complete(StreamPtr input, AggregateSpecPtr spec, AggregateOutput output, int64_t memory, int round,
           TaskContext& task)
      : input_(std::move(input)),
        spec_(std::move(spec)),
        output_(output),
        memory_(memory),
        round_(round),
        task_(task) {}

 private:
  Result<StreamPtr> Step() override {
    if (input_ != nullptr) return ReadInput();
    if (spilled_ == nullptr || next_part_ == SpilledParts::kCount) return nullptr;
    return std::make_unique<Complete>(spilled_->Read(next_part_++),
                                      std::make_shared<AggregateSpec>(spec_->Merging()), output_, memory_,
                                      round_ + 1, task_);
  }

  Result<StreamPtr> ReadInput() {
    const StreamPtr input = std::move(input_);
    ARROW_ASSIGN_OR_RAISE(std::optional<Batch> batch, input->Next());
    std::unique_ptr<GroupTable> table;
    while (batch) {
      ARROW_RETURN_NOT_OK(task_.job.CheckCancelled());
      ARROW_ASSIGN_OR_RAISE(std::optional<Batch> next, input->Next());
      // Keys that are not wanted are still needed for spilling, unless this is the only batch.
      const bool keeps_keys = HasKeys(output_) || next || spilled_ != nullptr;
      if (table == nullptr) table = std::make_unique<GroupTable>(*spec_, keeps_keys);
      table->Add(*batch);
      batch = std::move(next);
      const bool is_full =
          table->bytes() > TableBytes(memory_) && table->size() > 1 && round_ <= kMostSpillRounds;
      if (batch ? is_full : spilled_ != nullptr) ARROW_RETURN_NOT_OK(Spill(std::exchange(table, nullptr)));
    }
    if (table == nullptr) table = std::make_unique<GroupTable>(*spec_);
    return GroupTable::Drain(std::move(table), output_, task_.batch_bytes());
  }

  Status Spill(std::unique_ptr<GroupTable> table) {
    if (spilled_ == nullptr)
      spilled_ = std::make_unique<SpilledParts>(spec_->StateSchema(), spec_->Merging().keys, round_, task_);
    return ForEachBatch(*GroupTable::Drain(std::move(table), AggregateOutput::kStates, task_.batch_bytes()),
                        [&](const Batch& states) { return spilled_->Add(states); });
  }

  StreamPtr input_;
  const AggregateSpecPtr spec_;
  const AggregateOutput output_;
  const int64_t memory_;
  const int round_;
  TaskContext& task_;
  std::unique_ptr<SpilledParts> spilled_;
  uint32_t next_part_ = 0;
};

class Partial final : public SteppedStream {
 public:
  Partial(StreamPtr input, AggregateSpecPtr spec, std::shared_ptr<StandDown> stand_down, int64_t memory,
          TaskContext& task)
      : input_(std::move(input)),
        spec_(std::move(spec)),
        memory_(memory),
        task_(task),
        stand_down_(std::move(stand_down)) {}

 private:
  Result<StreamPtr> Step() override {
    auto table = std::make_unique<GroupTable>(*spec_);
    int64_t rows = 0;
    while (true) {
      ARROW_RETURN_NOT_OK(task_.job.CheckCancelled());
      ARROW_ASSIGN_OR_RAISE(const std::optional<Batch> batch, input_->Next());
      if (!batch) break;
      rows += batch->num_rows;
      if (table->size() == 0 && stand_down_->rows_to_pass > 0) {
        stand_down_->rows_to_pass -= rows;
        stand_down_->rows_passed += rows;
        table->AddUngrouped(*batch);
        break;
      }
      table->Add(*batch);
      const double reduction = static_cast<double>(rows) / table->size();
      if (!IsFull(*table, reduction)) continue;
      if (reduction < kLeastReduction) stand_down_->rows_to_pass = rows * kRowsPassedPerRowTried;
      break;
    }
    if (rows == 0) return nullptr;
    return GroupTable::Drain(std::move(table), AggregateOutput::kStates, task_.batch_bytes());
  }

  // Keys drawn evenly from a set that would fit the table repeat a little long before it is full. Keys that
  // hardly repeat by the time it leaves the cache come from a larger set.
  bool IsFull(const GroupTable& table, double reduction) const {
    return table.bytes() > TableBytes(memory_) || table.size() > kMostPartialGroups ||
           (table.size() > kCachedGroups && reduction < kLeastEarlyReduction);
  }

  StreamPtr input_;
  const AggregateSpecPtr spec_;
  const int64_t memory_;
  TaskContext& task_;
  const std::shared_ptr<StandDown> stand_down_;
};

}  // namespace

std::vector<TypePtr> AggregateSpec::StateTypes(const Call& call) {
  return MakeAccumulator(call.function, call.argument_types)->state_types();
}

SchemaPtr AggregateSpec::StateSchema() const {
  arrow::FieldVector fields;
  for (const TypePtr& type : key_types) fields.push_back(arrow::field("key", type));
  for (const Call& call : calls) {
    for (const TypePtr& type : StateTypes(call))
      fields.push_back(arrow::field(std::string(NameOf(call.function.kind)), type));
  }
  return arrow::schema(std::move(fields));
}

AggregateSpec AggregateSpec::Merging() const {
  AggregateSpec merging = *this;
  int next = 0;
  for (int& key : merging.keys) key = next++;
  for (Call& call : merging.calls) {
    call.merges = true;
    call.columns.resize(StateTypes(call).size());
    for (int& column : call.columns) column = next++;
  }
  return merging;
}

StreamPtr AggregateStream(StreamPtr input, AggregateSpecPtr spec, AggregateOutput output, int64_t memory,
                          TaskContext& task) {
  return std::make_unique<Complete>(std::move(input), std::move(spec), output, memory, 1, task);
}

StreamPtr PartialAggregateStream(StreamPtr input, AggregateSpecPtr spec,
                                 std::shared_ptr<StandDown> stand_down, int64_t memory, TaskContext& task) {
  return std::make_unique<Partial>(std::move(input), std::move(spec), std::move(stand_down), memory, task);
}

}  // namespace croupier
