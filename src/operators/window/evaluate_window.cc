// The ranking functions, lag and lead.
#include <algorithm>

#include "columns/concatenate.h"
#include "columns/row_numbers.h"
#include "operators/aggregate/accumulator_kinds.h"
#include "operators/window/window_rows.h"

namespace croupier {
namespace {

// The first size % buckets buckets have one row more than the others.
int64_t BucketOfRow(int64_t row, int64_t size, int64_t buckets) {
  const int64_t small = size / buckets;
  const int64_t in_large = (small + 1) * (size % buckets);
  return row < in_large ? row / (small + 1) : size % buckets + (row - in_large) / small;
}

Result<Column> Rank(const WindowFunction& function, WindowRows& rows) {
  const int64_t* begin = rows.partitions().begin.data();
  const int64_t* end = rows.partitions().end.data();
  const bool gives_fraction =
      function.kind == WindowKind::kPercentRank || function.kind == WindowKind::kCumeDist;
  if (!gives_fraction && end[0] - begin[0] > INT32_MAX) {
    return Status::Invalid("[ARITHMETIC_OVERFLOW] ", NameOf(function), " cannot number more than ", INT32_MAX,
                           " rows; add a column to PARTITION BY");
  }
  const auto numbers = [&](auto number_of) {
    return ColumnOf(arrow::int32(), rows.size(), nullptr,
                    [&](int64_t row) { return static_cast<int32_t>(number_of(row)); });
  };
  if (function.kind == WindowKind::kRowNumber)
    return numbers([&](int64_t row) { return row - begin[row] + 1; });
  if (function.kind == WindowKind::kNtile) {
    return numbers([&](int64_t row) {
      return BucketOfRow(row - begin[row], end[row] - begin[row], function.parameter) + 1;
    });
  }

  const RowSpans& peers = rows.peers();
  if (function.kind == WindowKind::kRank)
    return numbers([&](int64_t row) { return peers.begin[row] - begin[row] + 1; });
  if (function.kind == WindowKind::kDenseRank) {
    int64_t rank = rows.surroundings().peer_groups_before;
    return numbers([&](int64_t row) {
      rank = (begin[row] == row ? 0 : rank) + (row == 0 || peers.begin[row] == row ? 1 : 0);
      return rank;
    });
  }
  const bool cumulative = function.kind == WindowKind::kCumeDist;
  return ColumnOf(arrow::float64(), rows.size(), nullptr, [&](int64_t row) {
    const int64_t size = end[row] - begin[row];
    const int64_t before = (cumulative ? peers.end[row] : peers.begin[row]) - begin[row];
    return static_cast<double>(before) /
           static_cast<double>(cumulative ? size : std::max<int64_t>(size - 1, 1));
  });
}

Result<Column> Shift(const WindowSpec::Call& call, WindowRows& rows) {
  const int64_t offset =
      call.function.kind == WindowKind::kLead ? call.function.parameter : -call.function.parameter;
  const RowSpans& partitions = rows.partitions();
  const int64_t first = std::max(offset, partitions.begin[0]);
  const int64_t end = std::min(offset + rows.size(), partitions.end.back());

  // The values at [first, end), followed by the defaults.
  std::vector<Batch> parts;
  for (const WindowRows::Stretch& stretch : rows.StretchesOver(first, end)) {
    ARROW_ASSIGN_OR_RAISE(const Batch chunk, rows.Load(stretch));
    const int64_t from = std::max(first, stretch.begin);
    parts.push_back(chunk.Select(std::span(call.arguments).first(1))
                        .Slice(from - stretch.begin, std::min(end, stretch.end) - from));
  }
  const bool has_default = call.arguments.size() > 1;
  if (has_default || parts.empty()) parts.push_back(rows.batch().Select(std::span(call.arguments).last(1)));

  RowNumbers picks(rows.size());
  const int64_t first_default = std::max<int64_t>(end - first, 0);
  for (int64_t row = 0; row < rows.size(); ++row) {
    const bool inside = (row + offset >= partitions.begin[row]) & (row + offset < partitions.end[row]);
    picks[row] = inside ? row + offset - first : has_default ? first_default + row : kNullRow;
  }
  return GatherOrNull(Concatenate(parts).columns[0], picks);
}

Result<Column> Evaluate(const WindowSpec& spec, size_t index, WindowRows& rows) {
  const WindowSpec::Call& call = spec.calls[index];
  switch (call.function.kind) {
    case WindowKind::kAggregate:
      return AggregateOverFrames(spec, index, rows);
    case WindowKind::kLag:
    case WindowKind::kLead:
      return Shift(call, rows);
    default:
      return Rank(call.function, rows);
  }
}

}  // namespace

Result<Batch> EvaluateWindow(const WindowSpec& spec, WindowRows& rows) {
  Batch output = rows.batch().Select(spec.kept);
  for (size_t call = 0; call < spec.calls.size(); ++call) {
    ARROW_ASSIGN_OR_RAISE(output.columns.emplace_back(), Evaluate(spec, call, rows));
  }
  return output;
}

}  // namespace croupier
