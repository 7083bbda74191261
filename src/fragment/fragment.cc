#include "fragment/fragment.h"

#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>

#include "operators/stepped_stream.h"
#include "parquet/library_errors.h"

namespace croupier {
namespace {

// Sources and sinks gain nothing from more than their share of this, nor does an operator from more than
// that.
constexpr int64_t kMostStreamingMemory = 256 * kMiB;
constexpr int64_t kMostHeldMemory = 2 * kGiB;
constexpr int64_t kLeastMemory = 8 * kMiB;
constexpr int kMaxOperatorDepth = 256;

const StepKind& KindOf(const Json& step) {
  const auto& op = step.at("op").get_ref<const std::string&>();
  for (const auto kinds : {InputSteps(), RowSteps(), JoinSteps(), ShuffleSteps(), AggregateSteps(),
                           WindowSteps(), ScanSteps(), WriteSteps()}) {
    for (const StepKind& kind : kinds) {
      if (op == kind.op) return kind;
    }
  }
  throw std::invalid_argument("there is no step named " + op);
}

int64_t CountHolders(const Json& node, int depth = 0) {
  if (depth > kMaxOperatorDepth) throw std::invalid_argument("the plan is nested too deeply");
  int64_t count =
      std::ranges::count_if(node.at("steps"), [](const Json& step) { return KindOf(step).holds_rows; });
  for (const Json& input : node.at("inputs")) count += CountHolders(input, depth + 1);
  return count;
}

class OperatorService final : public Service {
 public:
  OperatorService(Scheduler& scheduler, int64_t id) : scheduler_(scheduler), id_(id) {}

  Result<Json> Call(const Json& request, std::span<uint8_t> bytes) override {
    const std::string text = request.dump(-1, ' ', false, Json::error_handler_t::replace);
    ARROW_ASSIGN_OR_RAISE(const std::string answer, scheduler_.Call(id_, text, bytes));
    return Json::parse(answer);
  }

 private:
  Scheduler& scheduler_;
  const int64_t id_;
};

// Counts an operator's work. `counted` adds up what all meters have claimed, so each can leave out its
// inputs'.
class Meter final : public BatchStream {
 public:
  Meter(StreamPtr input, OperatorCounters& own, OperatorCounters& counted, TaskContext& task)
      : input_(std::move(input)), own_(own), counted_(counted), task_(task) {}

  Result<std::optional<Batch>> Next() override {
    ARROW_RETURN_NOT_OK(task_.job.CheckCancelled());
    const OperatorCounters before = Unclaimed();
    ARROW_ASSIGN_OR_RAISE(std::optional<Batch> batch, input_->Next());
    const OperatorCounters after = Unclaimed();
    for (OperatorCounters* counters : {&own_, &counted_}) {
      counters->nanos += after.nanos - before.nanos;
      counters->spill_bytes += after.spill_bytes - before.spill_bytes;
    }
    if (batch) own_.rows += batch->num_rows;
    return batch;
  }

 private:
  OperatorCounters Unclaimed() const {
    const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
    return {.nanos = now.count() - counted_.nanos,
            .spill_bytes = task_.metrics.spill_bytes - counted_.spill_bytes};
  }

  const StreamPtr input_;
  OperatorCounters& own_;
  OperatorCounters& counted_;
  TaskContext& task_;
};

// After its first rows it reads those of further inputs, until there are none.
class Continued final : public SteppedStream {
 public:
  Continued(StreamPtr first, std::function<Result<StreamPtr>()> open_next)
      : first_(std::move(first)), open_next_(std::move(open_next)) {}

 private:
  Result<StreamPtr> Step() override { return first_ != nullptr ? std::move(first_) : open_next_(); }

  StreamPtr first_;
  const std::function<Result<StreamPtr>()> open_next_;
};

class RunningFragment final : public Fragment {
 public:
  RunningFragment(Settings settings, int64_t task_memory, int64_t held_memory, Scheduler& scheduler)
      : scheduler_(scheduler),
        held_memory_(held_memory),
        job_(std::move(settings), task_memory, held_memory, scheduler) {}

  Status Start(const Json& root) { return OpenOperator(root).Value(&rows_); }

  const SchemaPtr& schema() const override { return rows_.schema; }
  const std::deque<OperatorCounters>& counters() const override { return counters_; }

  Result<std::optional<Batch>> Next() override {
    return Guarded([&] { return rows_.stream->Next(); });
  }

 private:
  Result<Rows> OpenOperator(const Json& node) {
    const auto id = node.at("id").get<int64_t>();
    Service& service = services_.emplace_back(scheduler_, id);
    std::vector<Rows> inputs;
    for (const Json& input : node.at("inputs")) {
      ARROW_ASSIGN_OR_RAISE(inputs.emplace_back(), OpenOperator(input));
    }
    if (node.value("continues", false) && inputs.size() == 1) {
      inputs[0].stream = std::make_unique<Continued>(
          std::move(inputs[0].stream),
          [this, &service, schema = inputs[0].schema] { return OpenNextInput(service, *schema); });
    }
    const EvalContext eval{.time_zone = node.at("zone").get<std::string>(),
                           .partition_id = node.at("partition").get<int32_t>(),
                           .task_memory = task_.memory};
    for (const Json& step : node.at("steps")) {
      const StepKind& kind = KindOf(step);
      if (kind.inputs != std::ssize(inputs))
        return Status::Invalid("the step ", kind.op, " takes ", kind.inputs, " inputs");
      ARROW_ASSIGN_OR_RAISE(Rows rows,
                            kind.open(step, std::exchange(inputs, {}), {task_, eval, held_memory_, service}));
      inputs.push_back(std::move(rows));
    }
    if (inputs.size() != 1) return Status::Invalid("an operator without steps takes one input");
    counters_.push_back({.id = id});
    return Rows{inputs[0].schema,
                std::make_unique<Meter>(std::move(inputs[0].stream), counters_.back(), counted_, task_)};
  }

  Result<StreamPtr> OpenNextInput(Service& service, const arrow::Schema& schema) {
    ARROW_ASSIGN_OR_RAISE(const Json node, service.Call("input", {}));
    if (node.is_null()) return nullptr;
    CountHolders(node);  // which bounds its depth
    ARROW_ASSIGN_OR_RAISE(Rows rows, OpenOperator(node));
    ARROW_RETURN_NOT_OK(CheckSameTypes(*rows.schema, schema));
    return std::move(rows.stream);
  }

  Scheduler& scheduler_;
  const int64_t held_memory_;
  Job job_;
  TaskContext task_{job_};
  std::deque<OperatorService> services_;
  std::deque<OperatorCounters> counters_;
  OperatorCounters counted_;
  Rows rows_;
};

Settings DecodeSettings(const Json& values) {
  Settings settings;
  // The scheduler has settings of its own under our prefix, which mean nothing here.
  for (const auto& [key, value] : values.items())
    static_cast<void>(settings.Set(key, value.get<std::string>()));
  settings.shuffle_compress = false;  // a round of the shuffle is read again at once
  return settings;
}

}  // namespace

Result<std::unique_ptr<Fragment>> Fragment::Open(std::string_view request, Scheduler& scheduler) {
  std::unique_ptr<RunningFragment> fragment;
  ARROW_RETURN_NOT_OK(CatchExceptions([&]() -> Status {
    const Json decoded = Json::parse(request);
    const int64_t holders = CountHolders(decoded.at("plan"));
    ARROW_ASSIGN_OR_RAISE(int64_t memory,
                          scheduler.ReserveMemory(kMostStreamingMemory + holders * kMostHeldMemory));
    memory = std::max(memory, kLeastMemory);
    // Of a task's own memory, the source and the sink leave three eighths.
    const int64_t task_memory = std::min(holders > 0 ? memory / 2 : memory, kMostStreamingMemory);
    const int64_t held_memory = (memory - task_memory * 5 / 8) / std::max<int64_t>(holders, 1);
    fragment = std::make_unique<RunningFragment>(DecodeSettings(decoded.at("settings")), task_memory,
                                                 held_memory, scheduler);
    return fragment->Start(decoded.at("plan"));
  }));
  return fragment;
}

}  // namespace croupier
