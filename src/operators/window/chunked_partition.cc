#include "operators/window/chunked_partition.h"

#include <algorithm>

#include "columns/concatenate.h"
#include "columns/key_hash.h"
#include "columns/row_numbers.h"
#include "operators/aggregate/accumulator.h"
#include "operators/window/range_bounds.h"

namespace croupier {
namespace {

template <typename Values>
void FlagDifferences(const arrow::ArrayData& column, const Values& values, std::span<bool> flags) {
  const Validity valid(column);
  if (valid.all_valid()) {
    for (size_t row = 1; row < flags.size(); ++row) flags[row] |= values[row] != values[row - 1];
    return;
  }
  for (size_t row = 1; row < flags.size(); ++row) {
    flags[row] |= valid[row] != valid[row - 1] || (valid[row] && values[row] != values[row - 1]);
  }
}

// Frames that are short reach only into a chunk's neighbours, which are then read.
bool ReachesFar(const WindowFunction& function) {
  constexpr int64_t kNearRows = 10'000;
  const WindowFrame& frame = function.frame;
  return function.kind == WindowKind::kAggregate && (HasRangeOffset(frame) || !frame.start || !frame.end ||
                                                     *frame.start < -kNearRows || *frame.end > kNearRows);
}

}  // namespace

void FlagChanges(const Batch& batch, std::span<const int> columns, std::span<bool> flags) {
  for (const int index : columns) {
    const Column& column = batch.columns[index];
    if (HasOrderWords(*ValueType(*column))) {
      FlagDifferences(*column, OrderWords(*column, false).data(), flags);
    } else {
      const Column bytes = KeyBytes(column);
      FlagDifferences(*bytes, ByteValues(*bytes), flags);
    }
  }
}

std::string KeyOfRow(const Batch& batch, std::span<const int> columns, int64_t row) {
  std::string key;
  const SortKey first_column;
  for (const int column : columns) {
    key +=
        ByteValues(*EncodeKeys({1, {Decode(batch.columns[column]->Slice(row, 1))}}, {&first_column, 1}))[0];
  }
  return key;
}

bool NeedsSummaries(const WindowSpec& spec) {
  return spec.order_by.empty() || std::ranges::any_of(spec.calls, [](const WindowSpec::Call& call) {
           return call.function.kind == WindowKind::kDenseRank || ReachesFar(call.function);
         });
}

bool SummariesNeedOrder(const WindowSpec& spec) {
  return spec.order_by.empty() || std::ranges::any_of(spec.calls, [](const WindowSpec::Call& call) {
           const WindowFunction& function = call.function;
           return function.kind == WindowKind::kDenseRank ||
                  (function.kind == WindowKind::kAggregate && DependsOnOrder(function.aggregate.kind));
         });
}

Result<WindowChunk> Summarize(const WindowSpec& spec, const Batch& rows, bool in_order) {
  WindowChunk chunk{.rows = rows.num_rows};
  if (in_order) {
    const std::vector<int> order = spec.OrderColumns();
    PoolArray<bool> starts(rows.num_rows, false);
    FlagChanges(rows, order, starts);
    chunk.first_order_key = "=" + KeyOfRow(rows, order, 0);
    chunk.last_order_key = "=" + KeyOfRow(rows, order, rows.num_rows - 1);
    chunk.peer_groups = 1 + std::ranges::count(starts, true);
    chunk.leading_peers = std::ranges::find(starts, true) - starts.begin();
    starts[0] = true;
    for (chunk.trailing_peers = 1; !starts[rows.num_rows - chunk.trailing_peers];) ++chunk.trailing_peers;
  }
  const RowNumbers one_group(rows.num_rows, 0);
  for (const WindowSpec::Call& call : spec.calls) {
    Batch& states = chunk.states.emplace_back();
    if (!ReachesFar(call.function)) continue;
    const AccumulatorPtr accumulator = MakeAccumulator(call.function.aggregate, spec.ArgumentTypes(call));
    accumulator->Grow(1);
    accumulator->Add(rows.Select(call.arguments).columns, one_group);
    ARROW_ASSIGN_OR_RAISE(states.columns, accumulator->States(0, 1));
    states.num_rows = 1;
  }
  return chunk;
}

ChunkedPartition::ChunkedPartition(std::vector<WindowChunk> chunks)
    : chunks_(std::move(chunks)), surroundings_(chunks_.size()) {
  const auto continues = [&](size_t index) {
    return !chunks_[index].first_order_key.empty() &&
           chunks_[index].first_order_key == chunks_[index - 1].last_order_key;
  };
  for (size_t index = 1; index < chunks_.size(); ++index) {
    const WindowChunk& previous = chunks_[index - 1];
    const Surroundings& before = surroundings_[index - 1];
    Surroundings& around = surroundings_[index];
    around.rows_before = before.rows_before + previous.rows;
    around.peer_groups_before = before.peer_groups_before + previous.peer_groups - (continues(index) ? 1 : 0);
    if (continues(index))
      around.peers_before = previous.trailing_peers + (previous.peer_groups == 1 ? before.peers_before : 0);
  }
  for (size_t index = chunks_.size(); index-- > 1;) {
    const WindowChunk& next = chunks_[index];
    const Surroundings& after = surroundings_[index];
    Surroundings& around = surroundings_[index - 1];
    around.rows_after = after.rows_after + next.rows;
    if (continues(index))
      around.peers_after = next.leading_peers + (next.peer_groups == 1 ? after.peers_after : 0);
  }
  const size_t calls = chunks_.empty() ? 0 : chunks_[0].states.size();
  if (std::ranges::any_of(chunks_, [](const WindowChunk& chunk) { return chunk.states.empty(); })) return;
  for (size_t call = 0; call < calls; ++call) {
    std::vector<Batch> rows;
    rows.reserve(chunks_.size());
    for (WindowChunk& chunk : chunks_) rows.push_back(std::move(chunk.states[call]));
    states_.push_back(Concatenate(rows));
  }
}

size_t ChunkedPartition::ChunkOf(int64_t row) const {
  return std::ranges::upper_bound(surroundings_, row, {}, &Surroundings::rows_before) -
         surroundings_.begin() - 1;
}

}  // namespace croupier
