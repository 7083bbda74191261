// Aggregates over frames of any shape, in time linear in the rows.
//
// The frames' ends cut the rows into intervals. Each interval is aggregated once, and a whole chunk within
// one interval is taken from its summary without being read. A frame is then a run of intervals. Since frames
// only move forward, each is the combination of a suffix of earlier intervals and a prefix of later ones.
#include <algorithm>

#include "columns/row_numbers.h"
#include "operators/aggregate/accumulator.h"
#include "operators/window/range_bounds.h"

namespace croupier {
namespace {

// The distinct frames, in order, and each row's.
struct Frames {
  RowSpans spans;
  RowNumbers of_row;
};

// `peers` bounds a RANGE frame.
Frames ListFrames(const WindowFrame& frame, WindowRows& rows, const RowSpans* peers) {
  const RowSpans& partitions = rows.partitions();
  // Offsets beyond any partition are all alike, and must not overflow.
  const auto offset_of = [](std::optional<int64_t> bound) {
    return std::clamp(bound.value_or(0), INT64_MIN / 2, INT64_MAX / 2);
  };
  const int64_t start_offset = offset_of(frame.start);
  const int64_t end_offset = offset_of(frame.end) + 1;
  Frames frames{{PoolArray<int64_t>(rows.size()), PoolArray<int64_t>(rows.size())}, RowNumbers(rows.size())};
  int64_t* __restrict begins = frames.spans.begin.data();
  int64_t* __restrict ends = frames.spans.end.data();
  uint32_t last = 0;
  for (int64_t row = 0; row < rows.size(); ++row) {
    const int64_t least = partitions.begin[row];
    const int64_t most = partitions.end[row];
    const int64_t begin = !frame.start       ? least
                          : peers != nullptr ? peers->begin[row]
                                             : std::clamp(row + start_offset, least, most);
    const int64_t end = !frame.end         ? most
                        : peers != nullptr ? peers->end[row]
                                           : std::clamp(row + end_offset, begin, most);
    if (row > 0) last += static_cast<uint32_t>((begin != begins[last]) | (end != ends[last]));
    begins[last] = begin;
    ends[last] = end;
    frames.of_row[row] = last;
  }
  frames.spans.begin.resize(last + 1);
  frames.spans.end.resize(last + 1);
  return frames;
}

// Returns the positions at which intervals start, and turns the frames' positions into interval numbers.
PoolArray<int64_t> CutIntervals(RowSpans& frames) {
  const size_t count = frames.begin.size();
  PoolArray<int64_t> cuts(2 * count + 1);
  int64_t* __restrict out = cuts.data();
  int64_t last = 0;
  out[0] = frames.begin[0];
  const auto cut_at = [&](int64_t& position) {
    last += position != out[last] ? 1 : 0;
    out[last] = std::exchange(position, last);
  };
  size_t next_begin = 0;
  for (int64_t& end : frames.end) {
    while (next_begin < count && frames.begin[next_begin] <= end) cut_at(frames.begin[next_begin++]);
    cut_at(end);
  }
  cuts.resize(last + 1);
  return cuts;
}

// Interval i becomes group i.
Status AggregateIntervals(const WindowSpec& spec, size_t call, WindowRows& rows,
                          std::span<const int64_t> cuts, Accumulator& accumulator) {
  const Batch* summaries = rows.ChunkStates(call);
  uint32_t interval = 0;
  RowNumbers groups;  // of the summaries that wait to be merged, or of a chunk's rows
  const auto merge_summaries_before = [&](size_t chunk) {
    if (!groups.empty())
      accumulator.Merge(summaries->Slice(chunk - groups.size(), std::ssize(groups)).columns, groups);
    groups.clear();
  };
  const std::vector<WindowRows::Stretch> stretches = rows.StretchesOver(cuts.front(), cuts.back());
  for (const WindowRows::Stretch& stretch : stretches) {
    const int64_t begin = std::max(stretch.begin, cuts.front());
    const int64_t end = std::min(stretch.end, cuts.back());
    while (cuts[interval + 1] <= begin) ++interval;
    if (summaries != nullptr && cuts[interval] <= stretch.begin && stretch.end <= cuts[interval + 1]) {
      groups.push_back(interval);
      continue;
    }
    merge_summaries_before(stretch.chunk);
    ARROW_ASSIGN_OR_RAISE(const Batch chunk, rows.Load(stretch));
    uint32_t* group = groups.Extend(end - begin);
    for (int64_t position = begin; position < end; ++position) {
      interval += cuts[interval + 1] == position ? 1 : 0;
      *group++ = interval;
    }
    accumulator.Add(
        chunk.Select(spec.calls[call].arguments).Slice(begin - stretch.begin, end - begin).columns, groups);
    groups.clear();
  }
  if (!stretches.empty()) merge_summaries_before(stretches.back().chunk + 1);
  return Status::OK();
}

// Makes group first_result + i the aggregate of frame i. The two groups before first_result are empty.
PoolArray<Combination> CombineIntervals(const RowSpans& frames, uint32_t first_result) {
  const uint32_t empty = first_result - 2;
  const uint32_t prefix = first_result - 1;
  PoolArray<Combination> steps;
  steps.reserve(2 * frames.begin.size());
  // The intervals before `middle` have become suffixes that end there, and `prefix` holds [middle,
  // prefix_end).
  uint32_t middle = 0;
  uint32_t prefix_end = 0;
  for (uint32_t frame = 0; frame < frames.begin.size(); ++frame) {
    const auto begin = static_cast<uint32_t>(frames.begin[frame]);
    const auto end = static_cast<uint32_t>(frames.end[frame]);
    const uint32_t result = first_result + frame;
    if (begin == end) continue;
    if (frame > 0 && begin == frames.begin[frame - 1] && begin < middle) {
      // A growing frame adds to the last one, which also rounds a running sum as Spark does.
      for (uint32_t next = frames.end[frame - 1], so_far = result - 1; next < end; so_far = result) {
        steps.push_back({result, so_far, next++});
      }
      continue;
    }
    if (begin >= middle) {
      for (uint32_t interval = end - 1; interval > begin; --interval)
        steps.push_back({interval - 1, interval - 1, interval});
      middle = prefix_end = end;
    }
    for (; prefix_end < end; ++prefix_end)
      steps.push_back({prefix, prefix_end == middle ? empty : prefix, prefix_end});
    steps.push_back({result, begin, prefix_end == middle ? empty : prefix});
  }
  return steps;
}

}  // namespace

Result<Column> AggregateOverFrames(const WindowSpec& spec, size_t call, WindowRows& rows) {
  const WindowFunction& function = spec.calls[call].function;
  const WindowFrame& frame = function.frame;
  RowSpans by_value;
  const RowSpans* peers = nullptr;
  if (HasRangeOffset(frame)) {
    ARROW_ASSIGN_OR_RAISE(by_value, FindRangeBounds(frame, spec.order_by[0], rows));
    peers = &by_value;
  } else if (!frame.rows && (frame.start || frame.end)) {
    peers = &rows.peers();
  }
  Frames frames = ListFrames(frame, rows, peers);
  by_value = {};
  const PoolArray<int64_t> cuts = CutIntervals(frames.spans);
  const auto num_frames = static_cast<uint32_t>(frames.spans.begin.size());
  const auto first_result = static_cast<uint32_t>(cuts.size()) + 1;

  const AccumulatorPtr accumulator =
      MakeAccumulator(function.aggregate, spec.ArgumentTypes(spec.calls[call]));
  accumulator->Grow(first_result + num_frames);
  ARROW_RETURN_NOT_OK(AggregateIntervals(spec, call, rows, cuts, *accumulator));
  accumulator->Combine(CombineIntervals(frames.spans, first_result));
  ARROW_ASSIGN_OR_RAISE(const Column results, accumulator->Results(first_result, num_frames));
  return num_frames == rows.size() ? results : Gather(results, frames.of_row);
}

}  // namespace croupier
