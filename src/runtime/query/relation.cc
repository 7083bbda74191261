#include "runtime/query/relation.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/metrics.h"
#include "plan/adaptive.h"

namespace croupier {
namespace {

// Estimates of cross joins can be astronomical, and their sums must not overflow.
constexpr double kMostEstimate = 1e13;

class CountingStream final : public BatchStream {
 public:
  CountingStream(StreamPtr input, StepPtr step, int64_t split)
      : input_(std::move(input)), step_(std::move(step)), split_(split) {}

  Result<std::optional<Batch>> Next() override {
    ARROW_ASSIGN_OR_RAISE(std::optional<Batch> batch, input_->Next());
    rows_ += batch ? batch->num_rows : 0;
    std::atomic<int64_t>& most = step_->rows[split_];
    for (int64_t seen = most; seen < rows_ && !most.compare_exchange_weak(seen, rows_);) continue;
    return batch;
  }

 private:
  const StreamPtr input_;
  const StepPtr step_;
  const int64_t split_;
  int64_t rows_ = 0;
};

// The steps that run in one stage, from `step` down to the exchanges that it reads.
void ListOperators(const StepPtr& step, std::vector<std::string>& operators) {
  constexpr size_t kMostOperators = 64;
  if (step == nullptr || operators.size() == kMostOperators || step->text.starts_with("Exchange ") ||
      step->text.starts_with("BroadcastExchange")) {
    return;
  }
  operators.push_back(step->text);
  if (step->text.starts_with("Shared ")) return;
  for (const StepPtr& input : step->inputs) ListOperators(input, operators);
}

class RelationSource final : public SplitSource {
 public:
  explicit RelationSource(Relation relation)
      : relation_(std::move(relation)), schema_(SchemaOf(relation_.columns)) {
    if (relation_.stored == nullptr) return;
    // A column that is passed on as it was read keeps what its field remembers of the input.
    arrow::FieldVector fields;
    for (int index = 0; index < schema_->num_fields(); ++index) {
      fields.push_back(
          schema_->field(index)->WithMetadata(relation_.stored->schema()->field(index)->metadata()));
    }
    schema_ = arrow::schema(std::move(fields));
  }

  const SchemaPtr& schema() const override { return schema_; }
  int64_t num_splits() const override { return relation_.num_splits(); }
  RowsAndBytes size(int64_t split) const override { return relation_.sizes[split]; }
  bool has_exact_rows() const override {
    return relation_.stored != nullptr && relation_.stored->has_exact_rows();
  }

  Result<StreamPtr> Open(int64_t split, TaskContext& task) const override {
    if (split == 0) {
      std::vector<std::string> operators;
      ListOperators(relation_.step, operators);
      task.job.metrics().NoteOperators(std::move(operators));
    }
    // A shuffle's reader needs less than a file's.
    const int64_t memory = task.operator_memory() + (relation_.scans ? 0 : task.source_memory() / 4);
    return relation_.open(split, {task, memory / std::max(relation_.holders, 1)});
  }

  SourcePtr Reread(std::span<const int> columns) const override {
    return relation_.stored != nullptr ? relation_.stored->Reread(columns) : nullptr;
  }

 private:
  const Relation relation_;
  SchemaPtr schema_;
};

// The splits [first, end), with their tasks.
Relation SomeSplits(const Relation& relation, const std::shared_ptr<const Relation::Open>& open,
                    int64_t first, int64_t end) {
  Relation some{relation.columns, {relation.sizes.begin() + first, relation.sizes.begin() + end}};
  some.open = [open, first](int64_t split, const Pipeline& pipeline) {
    return (*open)(first + split, pipeline);
  };
  for (const int64_t task_end : relation.task_ends) {
    if (first < task_end && task_end <= end) some.task_ends.push_back(task_end - first);
  }
  some.holders = relation.holders;
  some.scans = relation.scans;
  return some;
}

}  // namespace

Clustering Clustering::By(std::span<const ColumnId> columns, Hash hash, std::vector<uint32_t> split_ends) {
  Clustering clustering{.hash = hash, .split_ends = std::move(split_ends)};
  for (const ColumnId column : columns) clustering.keys.push_back({column});
  return clustering;
}

std::optional<std::vector<int>> Clustering::PlacesIn(std::span<const ColumnId> columns) const {
  std::vector<int> places;
  for (const std::vector<ColumnId>& key : keys) {
    const auto found = std::ranges::find_first_of(columns, key);
    if (found == columns.end()) return std::nullopt;
    places.push_back(static_cast<int>(found - columns.begin()));
  }
  return places;
}

Relation Relation::Of(SourcePtr source, Attributes columns) {
  Relation relation{std::move(columns)};
  if (source->num_splits() == 0) {
    relation.sizes.emplace_back();
    relation.open = [](int64_t, const Pipeline&) { return StreamOf({}); };
    return relation;
  }
  for (int64_t split = 0; split < source->num_splits(); ++split)
    relation.sizes.push_back(source->size(split));
  relation.open = [source](int64_t split, const Pipeline& pipeline) {
    return source->Open(split, pipeline.task);
  };
  relation.stored = std::move(source);
  return relation;
}

RowsAndBytes Relation::size() const { return Sum(sizes); }

std::vector<SortKey> Relation::SortKeys(std::span<const OrderKey> keys) const {
  std::vector<SortKey> bound;
  for (const OrderKey& key : keys)
    bound.push_back({PositionOf(columns, key.column), key.descending, key.nulls_first});
  return bound;
}

void Relation::Apply(Attributes output, Operator apply) {
  columns = std::move(output);
  stored = nullptr;
  open = [input = std::move(open), apply = std::move(apply)](int64_t split,
                                                             const Pipeline& pipeline) -> Result<StreamPtr> {
    ARROW_ASSIGN_OR_RAISE(StreamPtr rows, input(split, pipeline));
    return apply(std::move(rows), split, pipeline);
  };
}

void Relation::ApplyHolding(Attributes output, Operator apply) {
  ++holders;
  Apply(std::move(output), std::move(apply));
}

void Relation::Select(const Attributes& output) {
  if (IdsOf(output) == IdsOf(columns)) {
    columns = output;
    return;
  }
  const std::vector<int> positions = Positions(IdsOf(output));
  SourcePtr narrowed = stored != nullptr ? stored->Reread(positions) : nullptr;
  Apply(output, [positions](StreamPtr input, int64_t, const Pipeline&) {
    return MapStream(std::move(input), [&positions](const Batch& batch) { return batch.Select(positions); });
  });
  stored = std::move(narrowed);
}

void Relation::Scale(const RowsAndBytes& from, const RowsAndBytes& to) {
  if (stored != nullptr || from.rows <= 0 || to.rows <= 0) return;
  const auto scaled = [](int64_t value, double factor) {
    return std::llround(std::min(static_cast<double>(value) * factor, kMostEstimate));
  };
  for (RowsAndBytes& size : sizes) {
    const double rows_factor = static_cast<double>(to.rows) / static_cast<double>(from.rows);
    const double bytes_per_row = static_cast<double>(to.bytes) / static_cast<double>(to.rows);
    size = {scaled(size.rows, rows_factor), scaled(size.rows, rows_factor * bytes_per_row)};
  }
}

void Relation::Describe(std::string text, std::vector<StepPtr> other_inputs) {
  if (step != nullptr) other_inputs.insert(other_inputs.begin(), step);
  step = std::make_shared<Step>(
      Step{std::move(text), std::move(other_inputs), {}, std::vector<std::atomic<int64_t>>(sizes.size())});
  const SourcePtr source = stored;
  Apply(columns, [counted = step](StreamPtr input, int64_t split, const Pipeline&) {
    return Result<StreamPtr>(std::make_unique<CountingStream>(std::move(input), counted, split));
  });
  stored = source;
}

void Relation::MergeSplits(const std::vector<int64_t>& ends) {
  task_ends.clear();
  if (std::ssize(ends) == num_splits()) return;
  std::vector<RowsAndBytes> merged;
  std::vector<uint32_t> partition_ends;
  for (int64_t first = 0; const int64_t end : ends) {
    merged.push_back(Sum(std::span(sizes).subspan(first, end - first)));
    if (clustering) partition_ends.push_back(clustering->split_ends[end - 1]);
    first = end;
  }
  sizes = std::move(merged);
  if (clustering) clustering->split_ends = std::move(partition_ends);
  stored = nullptr;
  open = [input = std::move(open), ends](int64_t split, const Pipeline& pipeline) {
    const int64_t first = split == 0 ? 0 : ends[split - 1];
    return ChainStreams(ends[split] - first,
                        [&input, first, pipeline](int64_t index) { return input(first + index, pipeline); });
  };
}

void Relation::MergeTasks() {
  if (!task_ends.empty()) MergeSplits(std::exchange(task_ends, {}));
}

SourcePtr Relation::ToSource() const {
  Relation tasks = *this;
  tasks.MergeTasks();
  return std::make_shared<RelationSource>(std::move(tasks));
}

Relation Append(std::vector<Relation> relations) {
  Relation all{relations[0].columns};
  std::vector<int64_t> firsts;
  std::vector<Relation::Open> opens;
  for (Relation& part : relations) {
    const int64_t first = firsts.emplace_back(all.num_splits());
    for (const int64_t end : part.task_ends) all.task_ends.push_back(first + end);
    for (int64_t end = 1; part.task_ends.empty() && end <= part.num_splits(); ++end)
      all.task_ends.push_back(first + end);
    all.sizes.insert(all.sizes.end(), part.sizes.begin(), part.sizes.end());
    all.holders = std::max(all.holders, part.holders);
    all.scans |= part.scans;
    all.fixed_splits |= part.fixed_splits;
    opens.push_back(std::move(part.open));
  }
  all.open = [firsts = std::move(firsts), opens = std::move(opens)](int64_t split, const Pipeline& pipeline) {
    const auto part = std::ranges::upper_bound(firsts, split) - firsts.begin() - 1;
    return opens[part](split - firsts[part], pipeline);
  };
  return all;
}

Relation ReplaceSplits(const Relation& relation, std::vector<std::pair<int64_t, Relation>> replacements) {
  if (replacements.empty()) return relation;
  const auto open = std::make_shared<const Relation::Open>(relation.open);
  std::vector<Relation> parts;
  int64_t next = 0;
  for (auto& [split, replacement] : replacements) {
    if (next < split) parts.push_back(SomeSplits(relation, open, next, split));
    parts.push_back(std::move(replacement));
    next = split + 1;
  }
  if (next < relation.num_splits()) parts.push_back(SomeSplits(relation, open, next, relation.num_splits()));
  Relation replaced = Append(std::move(parts));
  replaced.columns = relation.columns;
  replaced.step = relation.step;
  replaced.fixed_splits = relation.fixed_splits;
  // Where each split is replaced by one, the rows stay where they were.
  if (replaced.num_splits() == relation.num_splits()) replaced.clustering = relation.clustering;
  return replaced;
}

}  // namespace croupier
