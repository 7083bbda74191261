#include "operators/window/range_bounds.h"

#include <algorithm>

#include "columns/raw_bytes.h"

namespace croupier {
namespace {

// A key as a number that grows in the window's order, and to which any offset can be added.
using Rank = __int128;
constexpr Rank kNullRank = Rank{1} << 100;

Rank RankOf(const arrow::ArrayData& column, int64_t row, const SortKey& key) {
  if (!Validity(column)[row]) return key.nulls_first ? -kNullRank : kNullRank;
  const arrow::ArrayData& values = IsEncoded(column) ? *column.dictionary : column;
  if (IsEncoded(column)) row = column.GetValues<Code>(1)[row];
  const Rank value = WithUnsigned(values.type->byte_width(), [&]<typename Word>(Word) -> int64_t {
    return values.GetValues<std::make_signed_t<Word>>(1)[row];
  });
  return key.descending ? -value : value;
}

// Searches the keys of the rows and of the chunks around them.
class KeySearch {
 public:
  KeySearch(const SortKey& key, WindowRows& rows)
      : key_(key),
        rows_(rows),
        stretches_(rows.StretchesOver(rows.partitions().begin[0], rows.partitions().end.back())) {}

  // The first position of [least, most] whose rank is at least `rank`, where that of `most` is. Steps double
  // from `near`, so that few chunks are loaded.
  Result<int64_t> FirstFrom(Rank rank, int64_t least, int64_t most, int64_t near) {
    for (int64_t step = 1; least < most; step *= 2) {
      const int64_t probe = near >= least && near < most ? near : least + (most - least) / 2;
      ARROW_ASSIGN_OR_RAISE(const Rank found, RankAt(probe));
      if (found >= rank) {
        most = probe;
      } else {
        least = probe + 1;
      }
      // Once the answer is between two probes, `near` stays out of range and the rest is bisection.
      near = probe != near ? INT64_MIN : found >= rank ? probe - step : probe + step;
      if (near == INT64_MIN) step = 0;
    }
    return least;
  }

 private:
  Result<Rank> RankAt(int64_t position) {
    if (keys_ == nullptr || position < loaded_.begin || position >= loaded_.end) {
      loaded_ = *std::ranges::upper_bound(stretches_, position, {}, &WindowRows::Stretch::end);
      ARROW_ASSIGN_OR_RAISE(const Batch batch, rows_.Load(loaded_));
      keys_ = batch.columns[key_.column];
    }
    return RankOf(*keys_, position - loaded_.begin, key_);
  }

  const SortKey key_;
  WindowRows& rows_;
  const std::vector<WindowRows::Stretch> stretches_;
  WindowRows::Stretch loaded_{};
  Column keys_;
};

Result<PoolArray<int64_t>> FindBounds(int64_t offset, bool is_end, const SortKey& key, WindowRows& rows) {
  const RowSpans& partitions = rows.partitions();
  KeySearch search(key, rows);
  PoolArray<int64_t> bounds(rows.size());
  for (int64_t row = 0; row < rows.size(); ++row) {
    const Rank own = RankOf(*rows.batch().columns[key.column], row, key);
    const Rank rank = own + (own == kNullRank || own == -kNullRank ? 0 : offset) + (is_end ? 1 : 0);
    const bool is_first = row == 0 || partitions.begin[row] == row;
    const int64_t least = is_first ? partitions.begin[row] : bounds[row - 1];
    ARROW_ASSIGN_OR_RAISE(bounds[row],
                          search.FirstFrom(rank, least, partitions.end[row], is_first ? row : least));
  }
  return bounds;
}

}  // namespace

Result<RowSpans> FindRangeBounds(const WindowFrame& frame, const SortKey& key, WindowRows& rows) {
  RowSpans spans;
  ARROW_ASSIGN_OR_RAISE(spans.begin, FindBounds(frame.start.value_or(0), false, key, rows));
  ARROW_ASSIGN_OR_RAISE(spans.end, FindBounds(frame.end.value_or(0), true, key, rows));
  return spans;
}

}  // namespace croupier
