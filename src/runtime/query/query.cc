#include "runtime/query/query.h"

#include <fmt/format.h>

#include "base/metrics.h"
#include "runtime/exchange.h"
#include "runtime/scheduler.h"

namespace croupier {
namespace {

class FunctionSink final : public BatchSink {
 public:
  FunctionSink(const std::function<Status(int64_t, Batch)>& consume, int64_t task)
      : consume_(consume), task_(task) {}

  Status Add(Batch batch) override { return consume_(task_, std::move(batch)); }
  Status Finish() override { return Status::OK(); }

 private:
  const std::function<Status(int64_t, Batch)>& consume_;
  const int64_t task_;
};

}  // namespace

Capacity Query::capacity() const {
  const MemoryBudget& budget = job.shared_memory();
  return {settings(), job.threads(), TaskContext{job}.operator_memory(),
          budget.limit() - budget.bytes_in_use()};
}

void Query::Decide(Step& step, DecisionKind kind, const std::string& why) const {
  if (dry) return;
  step.notes.push_back(fmt::format("{}: {}", NameOf(kind), why));
  job.metrics().Decide(kind, why);
}

Status Query::Consume(std::string name, const Relation& relation,
                      const std::function<Status(int64_t, Batch)>& consume) const {
  if (dry) return Status::OK();
  return RunStage(job, {std::move(name), relation.ToSource(), [&](TaskContext& task) -> Result<SinkPtr> {
                          return std::make_unique<FunctionSink>(consume, task.index);
                        }});
}

Result<Relation> Query::Store(std::string name, Relation relation) const {
  relation.MergeTasks();
  Relation stored{relation.columns, relation.sizes};
  if (!dry) {
    ARROW_ASSIGN_OR_RAISE(SourcePtr source, Materialize(job, std::move(name), relation.ToSource()));
    stored = Relation::Of(std::move(source), relation.columns);
  }
  stored.step = relation.step;
  stored.clustering = relation.clustering;
  return stored;
}

}  // namespace croupier
