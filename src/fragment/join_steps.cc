#include "fragment/join_steps.h"

#include <map>
#include <mutex>
#include <nlohmann/json.hpp>

#include "fragment/computed_columns.h"
#include "operators/join/join.h"
#include "operators/join/probe.h"

namespace croupier {
namespace {

struct Join {
  JoinSpecPtr spec;
  SchemaPtr schema;
  StreamPtr probe;
  StreamPtr build;
};

LoneRows DecodeLoneRows(const Json& lone) {
  return lone == "matched"     ? LoneRows::kMatched
         : lone == "unmatched" ? LoneRows::kUnmatched
                               : LoneRows::kNone;
}

// The first input probes. Conditions and output number its columns first, and then the second input's.
Result<Join> DecodeJoin(const Json& step, std::vector<Rows>& inputs, const StepContext& context) {
  const int probe_width = inputs[0].schema->num_fields();
  arrow::FieldVector fields = inputs[0].schema->fields();
  std::ranges::copy(inputs[1].schema->fields(), std::back_inserter(fields));
  const arrow::Schema both(std::move(fields));

  JoinSpec spec{.outputs_pairs = step.at("pairs").get<bool>(), .context = context.eval};
  ARROW_ASSIGN_OR_RAISE(spec.probe.keys, AppendKeys(inputs[0], step.at("probeKeys"), context));
  ARROW_ASSIGN_OR_RAISE(spec.build.keys, AppendKeys(inputs[1], step.at("buildKeys"), context));
  spec.probe = {inputs[0].schema, spec.probe.keys, DecodeLoneRows(step.at("probeAlone"))};
  spec.build = {inputs[1].schema, spec.build.keys, DecodeLoneRows(step.at("buildAlone"))};
  ARROW_RETURN_NOT_OK(CheckSameTypes(*SelectFields(*spec.build.schema, spec.build.keys),
                                     *SelectFields(*spec.probe.schema, spec.probe.keys)));
  ARROW_RETURN_NOT_OK(CheckOrderable(*spec.probe.schema, AscendingKeys(spec.probe.keys)));
  spec.null_safe.assign(spec.probe.keys.size(), false);

  // The computed keys lie between the two sides' own columns.
  const auto place = [&](int column) {
    return column < probe_width ? column : column - probe_width + spec.probe_width();
  };
  ARROW_ASSIGN_OR_RAISE(spec.conditions, DecodePredicates(step.at("conditions"), both));
  for (ExprPtr& condition : spec.conditions) condition = RemapColumns(condition, place);
  spec.output = DecodeColumns(step.at("output"), both);
  SchemaPtr schema = SelectFields(both, spec.output);
  std::ranges::transform(spec.output, spec.output.begin(), place);
  return Join{std::make_shared<JoinSpec>(std::move(spec)), std::move(schema), std::move(inputs[0].stream),
              std::move(inputs[1].stream)};
}

Result<Rows> OpenJoin(const Json& step, std::vector<Rows> inputs, const StepContext& context) {
  ARROW_ASSIGN_OR_RAISE(Join join, DecodeJoin(step, inputs, context));
  return Rows{join.schema, HashJoinStream(std::move(join.probe), std::move(join.build), join.spec,
                                          context.memory, context.task)};
}

class BroadcastTables {
 public:
  // The first task to ask builds the table. If it fails, the next one tries.
  Result<JoinTablePtr> Get(int64_t id, const JoinSpec& spec, BatchStream& rows) {
    const std::shared_ptr<Entry> entry = Find(id);
    const std::scoped_lock lock(entry->building);
    if (entry->table != nullptr) return entry->table;
    std::vector<Batch> batches;
    ARROW_RETURN_NOT_OK(ForEachBatch(rows, [&](Batch batch) {
      batches.push_back(std::move(batch));
      return Status::OK();
    }));
    entry->table = std::make_shared<JoinTable>(spec, JoinBatches(std::move(batches), *spec.build.schema));
    return entry->table;
  }

  void Forget(int64_t id) {
    const std::scoped_lock lock(mutex_);
    entries_.erase(id);
  }

 private:
  struct Entry {
    std::mutex building;
    JoinTablePtr table;
  };

  std::shared_ptr<Entry> Find(int64_t id) {
    const std::scoped_lock lock(mutex_);
    return entries_.try_emplace(id, std::make_shared<Entry>()).first->second;
  }

  std::mutex mutex_;
  std::map<int64_t, std::shared_ptr<Entry>> entries_;
};

// Never destroyed, because tasks may still run while the process exits.
BroadcastTables& Tables() {
  static auto* const tables = new BroadcastTables();
  return *tables;
}

Result<Rows> OpenBroadcastJoin(const Json& step, std::vector<Rows> inputs, const StepContext& context) {
  ARROW_ASSIGN_OR_RAISE(Join decoded, DecodeJoin(step, inputs, context));
  if (decoded.spec->build.lone != LoneRows::kNone)
    return Status::Invalid("a broadcast side cannot be preserved");
  const auto join = std::make_shared<Join>(std::move(decoded));
  const auto id = step.at("table").get<int64_t>();
  return Rows{join->schema, ChainStreams(1, [join, id, &task = context.task](int64_t) -> Result<StreamPtr> {
                ARROW_ASSIGN_OR_RAISE(JoinTablePtr table, Tables().Get(id, *join->spec, *join->build));
                join->build = nullptr;
                return ProbeStream(std::move(join->probe), join->spec, std::move(table), task);
              })};
}

constexpr std::array kSteps = {StepKind{"join", 2, true, OpenJoin},
                               StepKind{"broadcast_join", 2, false, OpenBroadcastJoin}};

}  // namespace

void ForgetBroadcastTable(int64_t id) { Tables().Forget(id); }

std::span<const StepKind> JoinSteps() { return kSteps; }

}  // namespace croupier
