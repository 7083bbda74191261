#include "columns/scatter.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/type_traits.h>

#include <algorithm>
#include <atomic>
#include <map>

#include "columns/concatenate.h"
#include "columns/engine_types.h"
#include "columns/gather.h"
#include "columns/raw_bytes.h"
#include "columns/value_range.h"

namespace croupier {
namespace {

using arrow::ArrayData;
using View = arrow::BinaryViewType::c_type;

// Turns the size of each window's runs into where they start, and returns where each partition does.
std::vector<int64_t> PlaceRuns(std::span<const Routes> routes, uint32_t partitions,
                               std::vector<std::vector<int64_t>>& places) {
  std::vector<int64_t> starts(partitions + 1, 0);
  for (size_t window = 0; window < routes.size(); ++window) {
    for (size_t run = 0; run < places[window].size(); ++run) {
      int64_t& total = starts[routes[window].runs[run].partition + 1];
      total += std::exchange(places[window][run], total);
    }
  }
  for (uint32_t partition = 0; partition < partitions; ++partition)
    starts[partition + 1] += starts[partition];
  for (size_t window = 0; window < routes.size(); ++window) {
    for (size_t run = 0; run < places[window].size(); ++run)
      places[window][run] += starts[routes[window].runs[run].partition];
  }
  return starts;
}

// One window's routes, with the first output row of each run.
struct Moves {
  const Routes& routes;
  const std::vector<int64_t>& places;

  // Calls visit(run, its rows, their count, the first output row).
  template <typename Visit>
  void ForEachRun(Visit visit) const {
    const uint16_t* rows = routes.order.data();
    for (size_t run = 0; run < places.size(); rows += routes.runs[run++].rows)
      visit(run, rows, size_t{routes.runs[run].rows}, places[run]);
  }
};

// Memory is read far faster in order than in a partition's strides.
void Preload(const void* start, size_t bytes) {
  if (bytes > 4 * kMiB) return;
  for (size_t offset = 0; offset < bytes; offset += 64)
    __builtin_prefetch(static_cast<const char*>(start) + offset, 0, 2);
}

// With many partitions a run ends before the processor has noticed it, so each asks for a later run's place.
void PreloadLaterRun(std::span<const int64_t> places, size_t run, const void* out, size_t width,
                     size_t bytes) {
  constexpr size_t kRunsAhead = 2;
  constexpr size_t kMostBytes = 2 * kKiB;
  if (run + kRunsAhead >= places.size()) return;
  const char* start = static_cast<const char*>(out) + places[run + kRunsAhead] * width;
  for (size_t offset = 0; offset < std::min(bytes, kMostBytes) + 64; offset += 64)
    __builtin_prefetch(start + offset, 1, 2);
}

template <typename Width>
void MoveFixed(const Moves& moves, const uint8_t* in, Width width, uint8_t* out) {
  Preload(in, moves.routes.order.size() * width);
  moves.ForEachRun([=](size_t run, const uint16_t* __restrict rows, size_t count, int64_t place) {
    PreloadLaterRun(moves.places, run, out, width, count * width);
    uint8_t* __restrict to = out + place * width;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; ++i) std::memcpy(to + i * width, in + rows[i] * size_t{width}, width);
  });
}

// `out` starts as zeros. Runs of other threads may share its words. Null `bits` are all set.
void MoveBits(const Moves& moves, const uint8_t* bits, int64_t offset, uint64_t* out) {
  const size_t length = moves.routes.order.size();
  PoolArray<uint8_t> flags(length + 8, 1);
  for (size_t row = 0; bits != nullptr && row < length; row += 8) {
    const int64_t first = offset + static_cast<int64_t>(row);
    const unsigned shift = first % 8;
    const bool spans_two = shift + std::min<size_t>(8, length - row) > 8;
    const uint64_t byte = (bits[first / 8] | (spans_two ? bits[first / 8 + 1] << 8 : 0)) >> shift & 0xff;
    // A byte for each bit.
    Store(&flags[row],
          ((byte * 0x0101010101010101 & 0x8040201008040201) + 0x7f7f7f7f7f7f7f7f) >> 7 & 0x0101010101010101);
  }
  moves.ForEachRun([&, flag = flags.data()](size_t, const uint16_t* rows, size_t count, int64_t place) {
    while (count > 0) {
      const size_t shift = place % 64;
      const size_t taken = std::min(count, 64 - shift);
      uint64_t word = 0;
#pragma GCC unroll 4
      for (size_t i = taken; i-- > 0;) word = 2 * word + flag[rows[i]];
      if (taken == 64) {
        out[place / 64] = word;
      } else {
        std::atomic_ref(out[place / 64]).fetch_or(word << shift, std::memory_order_relaxed);
      }
      rows += taken;
      count -= taken;
      place += static_cast<int64_t>(taken);
    }
  });
}

template <typename Offset>
std::vector<int64_t> MeasureStrings(const Moves& moves, const ArrayData& in) {
  const Offset* offsets = in.GetValues<Offset>(1);
  Preload(offsets, in.length * sizeof(Offset));
  std::vector<int64_t> sizes(moves.places.size());
  moves.ForEachRun([&](size_t run, const uint16_t* rows, size_t count, int64_t) {
    int64_t size = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; ++i) size += offsets[rows[i] + 1] - offsets[rows[i]];
    sizes[run] = size;
  });
  return sizes;
}

// What lies after a run's characters is another thread's, so only the copies well before its end overshoot.
template <typename Offset>
void MoveStrings(const Moves& moves, const ArrayData& in, std::span<const int64_t> starts,
                 std::span<const int64_t> sizes, Offset* out_offsets, char* out) {
  const Offset* offsets = in.GetValues<Offset>(1);
  const char* chars = in.GetValues<char>(2, 0);
  const char* readable_end = chars + offsets[in.length];
  Preload(offsets, in.length * sizeof(Offset));
  Preload(chars + offsets[0], offsets[in.length] - offsets[0]);
  moves.ForEachRun([=](size_t run, const uint16_t* __restrict rows, size_t count, int64_t place) {
    PreloadLaterRun(moves.places, run, out_offsets, sizeof(Offset), count * sizeof(Offset));
    PreloadLaterRun(starts, run, out, 1, sizes[run]);
    Offset* __restrict to = out_offsets + place;
    int64_t next = starts[run];
    const int64_t roomy_end = next + sizes[run] - static_cast<int64_t>(kSlackBytes);
    for (size_t i = 0; i < count; ++i) {
      const Offset begin = offsets[rows[i]];
      const Offset size = offsets[rows[i] + 1] - begin;
      to[i] = static_cast<Offset>(next);
      CopyWithSlack(out + next, chars + begin, size, next <= roomy_end ? readable_end : chars);
      next += size;
    }
  });
}

void MoveViews(const Moves& moves, const ArrayData& in, std::span<const int32_t> buffer_numbers, View* out) {
  const View* views = in.GetValues<View>(1);
  const Validity valid(in);
  PoolArray<View> renumbered;
  if (!buffer_numbers.empty()) {
    renumbered.Append(views, in.length);
    for (int64_t row = 0; row < in.length; ++row) {
      View& view = renumbered[row];
      if (!view.is_inline() && valid[row]) view.ref.buffer_index = buffer_numbers[view.ref.buffer_index];
    }
    views = renumbered.data();
  }
  MoveFixed(moves, reinterpret_cast<const uint8_t*>(views), std::integral_constant<size_t, sizeof(View)>(),
            reinterpret_cast<uint8_t*>(out));
}

// Calls `function` with the width as a constant, if it is a common one.
template <typename Function>
void WithWidth(int width, Function function) {
  if (IsWordWidth(width)) {
    WithUnsigned(width, [&](auto word) { function(std::integral_constant<size_t, sizeof(word)>()); });
  } else if (width == 16) {
    function(std::integral_constant<size_t, 16>());
  } else {
    function(static_cast<size_t>(width));
  }
}

// One column of all windows.
class ColumnMover {
 public:
  enum class Kind { kBits, kFixed, kStrings, kLargeStrings, kViews, kOther };

  ColumnMover(std::vector<Column> inputs, int64_t rows)
      : inputs_(std::move(inputs)), rows_(rows), kind_(KindOf(inputs_)) {}

  // In this order: Measure each window, Allocate, Move each window, and Finish.
  void Measure(size_t window, const Moves& moves) {
    if (kind_ == Kind::kStrings) sizes_[window] = MeasureStrings<int32_t>(moves, *inputs_[window]);
    if (kind_ == Kind::kLargeStrings) sizes_[window] = MeasureStrings<int64_t>(moves, *inputs_[window]);
  }

  void Allocate(std::span<const Routes> routes, uint32_t partitions) {
    if (kind_ == Kind::kOther) return;
    const size_t words = CeilDiv(rows_, 64);
    if (std::ranges::any_of(inputs_, &ArrayData::MayHaveNulls)) validity_ = PoolArray<uint64_t>(words, 0);
    if (kind_ == Kind::kBits) values_ = PoolArray<uint8_t>(words * 8, 0);
    if (kind_ == Kind::kFixed) values_.resize(rows_ * type()->byte_width());
    if (kind_ == Kind::kViews) AllocateViews();
    if (kind_ != Kind::kStrings && kind_ != Kind::kLargeStrings) return;
    starts_ = sizes_;
    const int64_t total = PlaceRuns(routes, partitions, starts_).back();
    const size_t width = kind_ == Kind::kStrings ? 4 : 8;
    if (width == 4) CheckFitsOffsets(total);
    chars_.resize(total);
    values_.resize((rows_ + 1) * width);
    std::memcpy(&values_[rows_ * width], &total, width);
  }

  void Move(size_t window, const Moves& moves) {
    const ArrayData& in = *inputs_[window];
    if (!validity_.empty()) MoveBits(moves, Validity(in).bits, in.offset, validity_.data());
    if (kind_ == Kind::kBits) {
      MoveBits(moves, in.GetValues<uint8_t>(1, 0), in.offset, values<uint64_t>());
    } else if (kind_ == Kind::kFixed) {
      WithWidth(type()->byte_width(),
                [&](auto width) { MoveFixed(moves, FixedValues(in), width, values_.data()); });
    } else if (kind_ == Kind::kStrings) {
      MoveStrings(moves, in, starts_[window], sizes_[window], values<int32_t>(), chars_.data());
    } else if (kind_ == Kind::kLargeStrings) {
      MoveStrings(moves, in, starts_[window], sizes_[window], values<int64_t>(), chars_.data());
    } else if (kind_ == Kind::kViews) {
      MoveViews(moves, in, buffer_numbers_[window], values<View>());
    }
  }

  // `order` numbers the input's rows across windows. Only kOther needs it.
  Result<Column> Finish(std::span<const uint32_t> order) {
    if (kind_ == Kind::kOther) return GatherOther(order);
    std::vector<BufferPtr> buffers = {validity_.empty() ? nullptr : validity_.Finish(), values_.Finish()};
    if (kind_ == Kind::kStrings || kind_ == Kind::kLargeStrings) buffers.push_back(chars_.Finish());
    buffers.insert(buffers.end(), view_buffers_.begin(), view_buffers_.end());
    Column column = ArrayData::Make(type(), rows_, std::move(buffers));
    column->dictionary = inputs_[0]->dictionary;
    return column;
  }

  Kind kind() const { return kind_; }

 private:
  static Kind KindOf(const std::vector<Column>& inputs) {
    const arrow::Type::type id = inputs[0]->type->id();
    if (id == arrow::Type::DICTIONARY) {
      const auto agrees = [&](const Column& input) { return HaveSameDictionary(*input, *inputs[0]); };
      return std::ranges::all_of(inputs, agrees) ? Kind::kFixed : Kind::kOther;
    }
    if (id == arrow::Type::BOOL) return Kind::kBits;
    if (arrow::is_fixed_width(id) && inputs[0]->type->byte_width() > 0) return Kind::kFixed;
    if (arrow::is_binary_like(id)) return Kind::kStrings;
    if (arrow::is_large_binary_like(id)) return Kind::kLargeStrings;
    return arrow::is_binary_view_like(id) ? Kind::kViews : Kind::kOther;
  }

  const TypePtr& type() const { return inputs_[0]->type; }
  template <typename T>
  T* values() {
    return reinterpret_cast<T*>(values_.data());
  }

  // Lists each buffer of characters once. A window whose numbers stay the same gets none.
  void AllocateViews() {
    values_.resize(rows_ * sizeof(View));
    std::map<std::pair<const uint8_t*, int64_t>, int32_t> known;
    for (const Column& input : inputs_) {
      std::vector<int32_t>& numbers = buffer_numbers_.emplace_back();
      bool changes = false;
      for (const BufferPtr& buffer : std::span(input->buffers).subspan(2)) {
        const auto [entry, is_new] =
            known.try_emplace({buffer->data(), buffer->size()}, view_buffers_.size());
        if (is_new) view_buffers_.push_back(buffer);
        changes |= entry->second != std::ssize(numbers);
        numbers.push_back(entry->second);
      }
      if (!changes) numbers.clear();
    }
  }

  // Nested and rare types go through the engine's own spelling.
  Result<Column> GatherOther(std::span<const uint32_t> order) const {
    ARROW_ASSIGN_OR_RAISE(const SchemaPtr schema, EngineSchema(arrow::Schema({arrow::field("", type())})));
    std::vector<Batch> batches;
    for (const Column& input : inputs_) {
      ARROW_ASSIGN_OR_RAISE(Column column, ConvertColumn(input, schema->field(0)->type()));
      batches.push_back({input->length, {std::move(column)}});
    }
    return ConvertColumn(Decode(Gather(Concatenate(batches).columns[0], order)), type());
  }

  const std::vector<Column> inputs_;
  const int64_t rows_;
  const Kind kind_;
  PoolArray<uint64_t> validity_;
  PoolArray<uint8_t> values_;
  PoolArray<char> chars_;
  // Of each run's characters, by window.
  std::vector<std::vector<int64_t>> sizes_{inputs_.size()};
  std::vector<std::vector<int64_t>> starts_;
  std::vector<BufferPtr> view_buffers_;
  std::vector<std::vector<int32_t>> buffer_numbers_;
};

}  // namespace

bool HaveSameDictionary(const ArrayData& a, const ArrayData& b) {
  return a.dictionary == b.dictionary ||
         arrow::MakeArray(a.dictionary)->Equals(arrow::MakeArray(b.dictionary));
}

Routes Router::Route(std::span<const uint32_t> ids) {
  const auto [lowest, highest] = RangeOf(ids.data(), ids.size());
  if (highest >= counts_.size()) counts_.resize(highest + 1, 0);
  uint32_t* __restrict counts = counts_.data();
  for (const uint32_t id : ids) ++counts[id];

  Routes routes{.order = PoolArray<uint16_t>(ids.size())};
  const auto take = [&](uint32_t id) {
    if (counts[id] > 0) routes.runs.push_back({id, std::exchange(counts[id], 0)});
  };
  if (highest - lowest < ids.size()) {
    for (uint32_t id = lowest; id <= highest; ++id) take(id);
  } else {
    std::ranges::for_each(ids, take);
  }
  uint32_t start = 0;
  for (const Routes::Run& run : routes.runs) counts[run.partition] = std::exchange(start, start + run.rows);
  uint16_t* __restrict order = routes.order.data();
  uint16_t row = 0;
  for (const uint32_t id : ids) order[counts[id]++] = row++;
  for (const Routes::Run& run : routes.runs) counts[run.partition] = 0;
  return routes;
}

Result<Scattered> Scatter(Job& job, std::span<const std::vector<Column>> windows,
                          std::span<const Routes> routes, uint32_t partitions) {
  std::vector<std::vector<int64_t>> places(routes.size());
  std::vector<uint32_t> first_rows = {0};
  for (size_t window = 0; window < routes.size(); ++window) {
    for (const Routes::Run& run : routes[window].runs) places[window].push_back(run.rows);
    first_rows.push_back(first_rows.back() + routes[window].order.size());
  }
  Scattered result{std::vector<Column>(windows[0].size()), PlaceRuns(routes, partitions, places)};
  std::vector<ColumnMover> movers;
  movers.reserve(result.columns.size());
  PoolArray<uint32_t> order;
  for (size_t column = 0; column < result.columns.size(); ++column) {
    std::vector<Column> inputs;
    for (const std::vector<Column>& window : windows) inputs.push_back(window[column]);
    if (movers.emplace_back(std::move(inputs), result.starts.back()).kind() == ColumnMover::Kind::kOther)
      order.resize(result.starts.back());
  }

  // A task takes neighbouring windows, so that two threads rarely write to one cache line.
  const int64_t tasks = std::min<int64_t>(std::ssize(routes), 8 * int64_t{job.threads()});
  const auto for_each_window = [&](const std::function<void(size_t, const Moves&)>& visit) {
    return job.ParallelFor(tasks, [&](int64_t task) {
      for (size_t window = routes.size() * task / tasks; window < routes.size() * (task + 1) / tasks;
           ++window)
        visit(window, {routes[window], places[window]});
      return Status::OK();
    });
  };
  ARROW_RETURN_NOT_OK(for_each_window([&](size_t window, const Moves& moves) {
    for (ColumnMover& mover : movers) mover.Measure(window, moves);
  }));
  for (ColumnMover& mover : movers) mover.Allocate(routes, partitions);
  ARROW_RETURN_NOT_OK(for_each_window([&](size_t window, const Moves& moves) {
    for (ColumnMover& mover : movers) mover.Move(window, moves);
    if (order.empty()) return;
    moves.ForEachRun([&](size_t, const uint16_t* rows, size_t count, int64_t place) {
      for (size_t i = 0; i < count; ++i) order[place + i] = first_rows[window] + rows[i];
    });
  }));
  ARROW_RETURN_NOT_OK(job.ParallelFor(std::ssize(movers), [&](int64_t column) {
    return movers[column].Finish(order).Value(&result.columns[column]);
  }));
  return result;
}

}  // namespace croupier
