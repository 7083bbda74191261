#include "operators/join/probe.h"

#include <algorithm>
#include <unordered_map>

#include "operators/stepped_stream.h"

namespace croupier {
namespace {

// Takes each of the join's output columns from its side.
template <typename FromProbe, typename FromBuild>
Batch JoinOutput(const JoinSpec& spec, std::span<const int> columns, size_t rows, FromProbe from_probe,
                 FromBuild from_build) {
  Batch output{static_cast<int64_t>(rows), {}};
  for (const int column : columns) {
    output.columns.push_back(column < spec.probe_width() ? from_probe(column)
                                                         : from_build(column - spec.probe_width()));
  }
  return output;
}

auto NullsOf(const JoinSide& side, size_t rows) {
  return [&side, rows](int column) {
    return MakeNullColumn(side.schema->field(column)->type(), static_cast<int64_t>(rows));
  };
}

// REQUIRES: `rows` ascend strictly.
auto KeptOf(const Batch& batch, std::span<const uint32_t> rows) {
  return [&batch, rows](int column) {
    return std::ssize(rows) == batch.num_rows ? batch.columns[column] : Gather(batch.columns[column], rows);
  };
}

class Probe final : public SteppedStream {
 public:
  Probe(StreamPtr input, JoinSpecPtr spec, JoinTablePtr table, TaskContext& task, ProbePasses* passes)
      : input_(std::move(input)),
        owned_spec_(std::move(spec)),
        spec_(*owned_spec_),
        table_(std::move(table)),
        task_(task),
        passes_(passes) {}

  Status PrepareConditions() {
    if (spec_.conditions.empty()) return Status::OK();
    condition_columns_ = ReferencedColumns(spec_.conditions);
    std::vector<ExprPtr> conditions;
    conditions.reserve(spec_.conditions.size());
    for (const ExprPtr& condition : spec_.conditions) {
      conditions.push_back(RemapColumns(condition, [&](int column) {
        return static_cast<int>(std::ranges::find(condition_columns_, column) - condition_columns_.begin());
      }));
    }
    EvalContext context = spec_.context;
    context.partition_id = static_cast<int32_t>(task_.index);
    return Evaluator::Make(std::move(conditions), context).Value(&conditions_);
  }

 private:
  Result<StreamPtr> Step() override {
    ARROW_RETURN_NOT_OK(task_.job.CheckCancelled());
    if (next_waiting_ < waiting_.size() || StartNextRound()) return NextPairs();
    if (batch_.num_rows > 0) return Rows(TakeLoneRows());
    if (table_->num_keys() == 0 && spec_.probe.lone != LoneRows::kUnmatched && passes_ == nullptr)
      return nullptr;
    ARROW_ASSIGN_OR_RAISE(std::optional<Batch> batch, input_->Next());
    if (!batch) return nullptr;
    return Start(std::move(*batch));
  }

  StreamPtr Start(Batch batch) {
    ids_ = table_->Find(batch.Select(spec_.probe.keys));
    const uint32_t* ids = ids_.data();
    const bool one_to_one =
        table_->is_unique() && table_->widths().most() * batch.num_rows <= 2 * task_.batch_bytes();
    if (one_to_one && conditions_ == nullptr && spec_.outputs_pairs &&
        spec_.probe.lone == LoneRows::kUnmatched && passes_ == nullptr) {
      MarkKeys();
      table_->IdsToRows(ids_);
      return Rows(JoinOutput(
          spec_, spec_.output, ids_.size(), [&](int column) { return batch.columns[column]; },
          [&](int column) { return GatherOrNull(table_->rows().columns[column], ids_); }));
    }
    batch_ = std::move(batch);
    widths_.reset();
    if (spec_.probe.lone != LoneRows::kNone) {
      matched_.resize(ids_.size());
      for (size_t row = 0; row < ids_.size(); ++row)
        matched_[row] = conditions_ == nullptr && ids[row] != kNullRow;
    }
    if (conditions_ == nullptr) MarkKeys();
    if (conditions_ == nullptr && !spec_.outputs_pairs) return NoRows();
    waiting_ = RowsWhere(batch_.num_rows, [&](uint32_t row) { return ids[row] != kNullRow; });
    next_waiting_ = 0;
    one_to_one_ = one_to_one;
    // Where one match settles a row, most rows are settled by their first few candidates.
    round_begin_ = next_candidate_ = 0;
    round_end_ = stops_at_first_match() ? 2 : UINT32_MAX;
    return NoRows();
  }

  bool stops_at_first_match() const { return !spec_.outputs_pairs && spec_.build.lone == LoneRows::kNone; }

  // Without conditions, the rows of a key match all together.
  void MarkKeys() const {
    if (spec_.build.lone != LoneRows::kNone) table_->MarkKeys(ids_);
  }

  bool StartNextRound() {
    const auto is_settled = [&](uint32_t row) {
      return matched_[row] || table_->RowsOf(ids_[row]).size() <= round_end_;
    };
    waiting_.resize(stops_at_first_match()
                        ? std::remove_if(waiting_.begin(), waiting_.end(), is_settled) - waiting_.begin()
                        : 0);
    next_waiting_ = 0;
    round_begin_ = next_candidate_ = round_end_;
    round_end_ *= 4;
    return !waiting_.empty();
  }

  Result<StreamPtr> NextPairs() {
    one_to_one_ ? ListOnlyCandidates() : ListCandidates();
    if (conditions_ != nullptr && !probe_rows_.empty()) {
      ARROW_ASSIGN_OR_RAISE(const RowNumbers passed, conditions_->Select(Pairs(condition_columns_)));
      for (size_t i = 0; i < passed.size(); ++i) {
        probe_rows_[i] = probe_rows_[passed[i]];
        build_rows_[i] = build_rows_[passed[i]];
        if (spec_.probe.lone != LoneRows::kNone) matched_[probe_rows_[i]] = true;
        if (spec_.build.lone != LoneRows::kNone) table_->Mark(build_rows_[i]);
      }
      probe_rows_.resize(passed.size());
      build_rows_.resize(passed.size());
    }
    return spec_.outputs_pairs && !probe_rows_.empty() ? Rows(Pairs(spec_.output)) : NoRows();
  }

  void ListOnlyCandidates() {
    probe_rows_ = std::exchange(waiting_, {});
    build_rows_.resize(probe_rows_.size());
    for (size_t i = 0; i < probe_rows_.size(); ++i) build_rows_[i] = ids_[probe_rows_[i]];
    table_->IdsToRows(build_rows_);
  }

  // Goes on from the last pair listed, until there are enough for a batch.
  void ListCandidates() {
    if (!widths_) widths_.emplace(batch_);
    const RowWidths& build_widths = table_->widths();
    const bool skips_marked = !spec_.outputs_pairs && spec_.probe.lone == LoneRows::kNone;
    probe_rows_.resize(kBatchRows);
    build_rows_.resize(kBatchRows);
    uint32_t* __restrict probe_rows = probe_rows_.data();
    uint32_t* __restrict build_rows = build_rows_.data();
    size_t count = 0;
    int64_t room = task_.batch_bytes();
    while (next_waiting_ < waiting_.size() && count < kBatchRows && room >= 0) {
      const uint32_t row = waiting_[next_waiting_];
      const std::span<const uint32_t> candidates =
          skips_marked ? UnmarkedRowsOf(ids_[row]) : table_->RowsOf(ids_[row]);
      const size_t end = std::min<size_t>(candidates.size(), round_end_);
      const int64_t width = (*widths_)[row];
      size_t next = next_candidate_;
      for (; next < end && count < kBatchRows && room >= 0; ++next) {
        if (skips_marked && table_->IsMarked(candidates[next])) continue;
        probe_rows[count] = row;
        build_rows[count++] = candidates[next];
        room -= width + build_widths[candidates[next]];
      }
      next_candidate_ = next < end ? next : round_begin_;
      next_waiting_ += next < end ? 0 : 1;
    }
    probe_rows_.resize(count);
    build_rows_.resize(count);
  }

  // May include marked rows. A long list is thinned between probe rows, or a key that is hot on both sides
  // would take quadratic time even after all its rows have matched.
  std::span<const uint32_t> UnmarkedRowsOf(uint32_t id) {
    constexpr size_t kLongList = 256;
    const std::span<const uint32_t> all = table_->RowsOf(id);
    if (all.size() < kLongList) return all;
    const auto [entry, is_new] = unmarked_.try_emplace(id);
    RowNumbers& rows = entry->second;
    if (is_new) rows.Append(all.data(), all.size());
    if (next_candidate_ == 0) {
      rows.resize(
          std::remove_if(rows.begin(), rows.end(), [&](uint32_t row) { return table_->IsMarked(row); }) -
          rows.begin());
    }
    return rows;
  }

  Batch Pairs(std::span<const int> columns) const {
    const bool all_in_order = one_to_one_ && std::ssize(probe_rows_) == batch_.num_rows;
    return JoinOutput(
        spec_, columns, probe_rows_.size(),
        [&](int column) {
          return all_in_order ? batch_.columns[column] : Gather(batch_.columns[column], probe_rows_);
        },
        [&](int column) { return Gather(table_->rows().columns[column], build_rows_); });
  }

  // Ends the work on a batch.
  Batch TakeLoneRows() {
    const Batch batch = std::exchange(batch_, {});
    if (spec_.probe.lone == LoneRows::kNone) return {};
    if (passes_ != nullptr) {
      std::vector<bool>& ever = passes_->matched;
      ever.resize(std::max(ever.size(), rows_probed_ + matched_.size()));
      for (bool& matched : matched_) {
        matched = ever[rows_probed_] = matched || ever[rows_probed_];
        ++rows_probed_;
      }
      if (!passes_->is_last) return {};
    }
    const bool wanted = spec_.probe.lone == LoneRows::kMatched;
    const RowNumbers rows = RowsWhere(batch.num_rows, [&](uint32_t row) { return matched_[row] == wanted; });
    if (rows.empty()) return {};
    return JoinOutput(spec_, spec_.output, rows.size(), KeptOf(batch, rows),
                      NullsOf(spec_.build, rows.size()));
  }

  const StreamPtr input_;
  const JoinSpecPtr owned_spec_;
  const JoinSpec& spec_;
  const JoinTablePtr table_;
  TaskContext& task_;
  ProbePasses* const passes_;
  size_t rows_probed_ = 0;
  std::unique_ptr<Evaluator> conditions_;
  std::vector<int> condition_columns_;
  std::unordered_map<uint32_t, RowNumbers> unmarked_;  // by key

  // The batch being probed.
  Batch batch_;
  RowNumbers ids_;
  std::optional<RowWidths> widths_;
  PoolArray<bool> matched_;  // only if the probe side has lone rows
  bool one_to_one_ = false;
  // A round tries candidates [round_begin_, round_end_) of each waiting row.
  RowNumbers waiting_;
  size_t next_waiting_ = 0;
  size_t round_begin_ = 0;
  size_t round_end_ = 0;
  size_t next_candidate_ = 0;
  RowNumbers probe_rows_;
  RowNumbers build_rows_;
};

}  // namespace

Result<StreamPtr> ProbeStream(StreamPtr input, JoinSpecPtr spec, JoinTablePtr table, TaskContext& task,
                              ProbePasses* passes) {
  auto probe = std::make_unique<Probe>(std::move(input), std::move(spec), std::move(table), task, passes);
  ARROW_RETURN_NOT_OK(probe->PrepareConditions());
  return probe;
}

StreamPtr LoneBuildRows(JoinSpecPtr spec, JoinTablePtr table, const TaskContext& task) {
  const int64_t total = spec->build.lone == LoneRows::kNone ? 0 : table->rows().num_rows;
  const int64_t step = std::clamp<int64_t>(task.batch_bytes() / table->widths().most(), 1, kBatchRows);
  return ChainStreams(
      CeilDiv(total, step), [=, spec = std::move(spec), table = std::move(table)](int64_t index) {
        const int64_t first = index * step;
        const Batch slice = table->rows().Slice(first, std::min(step, total - first));
        const bool wanted = spec->build.lone == LoneRows::kMatched;
        const RowNumbers rows =
            RowsWhere(slice.num_rows, [&](uint32_t row) { return table->IsMarked(first + row) == wanted; });
        if (rows.empty()) return StreamOf({});
        return StreamOf({JoinOutput(*spec, spec->output, rows.size(), NullsOf(spec->probe, rows.size()),
                                    [&](int column) { return Gather(slice.columns[column], rows); })});
      });
}

}  // namespace croupier
