// Rows are radix-sorted on one 64-bit word of one key at a time. Only rows that still tie go on to the next
// word, so most sorts read a single word per row, however long the keys are.
#include "columns/sort_rows.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <vector>

#include "columns/gather.h"
#include "columns/raw_bytes.h"

namespace croupier {
namespace {

constexpr uint32_t kInsertionSortRows = 24;
constexpr int kMostDigitBits = 11;
constexpr int kMostPasses = 4;
constexpr size_t kStringBytesPerWord = 7;

struct Range {
  uint32_t begin;
  uint32_t end;

  uint32_t size() const { return end - begin; }
};

// Sorts by bits [32, 32 + passes * digit_bits). Returns whichever array holds the result.
uint64_t* RadixSort(uint64_t* items, uint64_t* spare, uint32_t count, int passes, int digit_bits) {
  const uint32_t buckets = 1U << digit_bits;
  std::array<uint32_t, kMostPasses << kMostDigitBits> counts;
  std::fill_n(counts.begin(), passes * buckets, 0);
  for (int pass = 0; pass < passes; ++pass) {
    uint32_t* starts = counts.data() + pass * buckets;
    const int shift = 32 + pass * digit_bits;
    for (uint32_t i = 0; i < count; ++i) ++starts[(items[i] >> shift) & (buckets - 1)];
    std::exclusive_scan(starts, starts + buckets, starts, 0U);
    for (uint32_t i = 0; i < count; ++i) spare[starts[(items[i] >> shift) & (buckets - 1)]++] = items[i];
    std::swap(items, spare);
  }
  return items;
}

// Each entry's place among the distinct entries of a string dictionary, by row.
PoolArray<uint64_t> RankWords(const arrow::ArrayData& column, bool descending) {
  const Column& dictionary = column.dictionary;
  const ByteValues entries(*dictionary);
  const PoolArray<uint32_t> order =
      SortRows({dictionary->length, {dictionary}}, std::array{SortKey{0, descending}});
  PoolArray<uint32_t> ranks(order.size());
  for (uint32_t i = 0, rank = 0; i < order.size(); ++i) {
    rank += i > 0 && entries[order[i]] != entries[order[i - 1]] ? 1 : 0;
    ranks[order[i]] = rank;
  }
  PoolArray<uint64_t> words(column.length);
  const Code* codes = column.GetValues<Code>(1);
  for (size_t row = 0; row < words.size(); ++row) words[row] = ranks[codes[row]];
  return words;
}

class RowSorter {
 public:
  explicit RowSorter(uint32_t count) : rows_(count), items_(count), spare_(count) {
    std::iota(rows_.begin(), rows_.end(), 0U);
    if (count > 1) ties_.push_back({0, count});
  }

  // Orders the rows that tie on all earlier keys.
  void Refine(Column column, SortKey key, bool is_last) {
    if (ties_.empty()) return;
    const bool has_words = HasOrderWords(*ValueType(*column));
    const bool is_string = ShapeOf(*ValueType(*column)) == Shape::kBytes;
    if (!has_words && !is_string) {
      key.column = 0;
      column = EncodeKeys({column->length, {column}}, {&key, 1});
      key.descending = false;
    }
    if (!has_words && IsEncoded(*column) && column->dictionary->length > column->length)
      column = Decode(column);

    keep_ties_ = !is_last;
    PoolArray<Range> ranges = std::exchange(ties_, {});
    if (column->GetNullCount() > 0) {
      for (Range& range : ranges) range = SetNullsAside(range, Validity(*column), key.nulls_first);
    }
    if (!has_words && !IsEncoded(*column)) {
      for (const Range range : ranges) SortStrings(range, ByteValues(*column), key.descending);
      return;
    }
    const PoolArray<uint64_t> words =
        has_words ? OrderWords(*column, key.descending) : RankWords(*column, key.descending);
    for (const Range range : ranges) {
      SortWords(
          range, [data = words.data()](uint32_t row) { return data[row]; }, keep_ties_,
          [&](Range tie) { ties_.push_back(tie); });
    }
  }

  PoolArray<uint32_t> TakeRows() { return std::move(rows_); }

 private:
  // Returns the range of the rows that are not null.
  Range SetNullsAside(Range range, const Validity& valid, bool nulls_first) {
    uint32_t front = range.begin;
    uint32_t back = 0;
    for (uint32_t i = range.begin; i < range.end; ++i) {
      const uint32_t row = rows_[i];
      const bool goes_back = valid[row] == nulls_first;
      rows_[front] = row;
      spare_[back] = row;
      front += goes_back ? 0 : 1;
      back += goes_back ? 1 : 0;
    }
    std::copy_n(spare_.data(), back, rows_.data() + front);
    const Range nulls = nulls_first ? Range{range.begin, front} : Range{front, range.end};
    if (keep_ties_ && nulls.size() > 1) ties_.push_back(nulls);
    return nulls_first ? Range{front, range.end} : Range{range.begin, front};
  }

  void SortStrings(Range whole, const ByteValues& values, bool descending) {
    const uint64_t flip = descending ? UINT64_MAX : 0;
    if (whole.size() > 1) pending_strings_.emplace_back(whole, 0);
    while (!pending_strings_.empty()) {
      const Range range = pending_strings_.back().first;
      size_t depth = pending_strings_.back().second;
      pending_strings_.pop_back();
      std::string_view shared = values[rows_[range.begin]].substr(depth);
      for (uint32_t i = range.begin + 1; i < range.end && !shared.empty(); ++i) {
        shared = shared.substr(0, CommonPrefix(shared, values[rows_[i]].substr(depth)));
      }
      depth += shared.size();
      // The last byte is the remaining length, so that a string sorts before its extensions.
      const auto word_of = [&](uint32_t row) {
        const std::string_view rest = values[row].substr(depth);
        return ((LeadingWord(rest) & ~uint64_t{0xff}) | std::min(rest.size(), kStringBytesPerWord + 1)) ^
               flip;
      };
      SortWords(range, word_of, true, [&](Range tie) {
        if (values[rows_[tie.begin]].size() > depth + kStringBytesPerWord) {
          pending_strings_.emplace_back(tie, depth + kStringBytesPerWord);
        } else if (keep_ties_) {
          ties_.push_back(tie);
        }
      });
    }
  }

  // Calls `on_run` for each run of two or more neighbours with equal items[i] >> shift.
  template <typename OnRun>
  static void ForEachRun(Range range, const uint64_t* items, int shift, const OnRun& on_run) {
    for (uint32_t i = 1; i < range.size(); ++i) {
      if ((items[i] ^ items[i - 1]) >> shift != 0) continue;
      const uint32_t first = i - 1;
      while (i + 1 < range.size() && (items[i + 1] ^ items[i]) >> shift == 0) ++i;
      on_run(Range{range.begin + first, range.begin + i + 1});
    }
  }

  // A range uses only its own part of the scratch arrays, and a run is sorted again only after the search
  // for runs has passed it, so the recursion disturbs nothing.
  template <typename WordOf, typename OnTie>
  void SortWords(Range range, const WordOf& word_of, bool report_ties, const OnTie& on_tie) {
    const uint32_t count = range.size();
    if (count < 2) return;
    uint32_t* rows = rows_.data() + range.begin;
    uint64_t* items = items_.data() + range.begin;
    for (uint32_t i = 0; i < count; ++i) items[i] = word_of(rows[i]);

    if (count <= kInsertionSortRows) InsertionSort(items, rows, count);
    if (count <= kInsertionSortRows || std::is_sorted(items, items + count)) {
      if (report_ties) ForEachRun(range, items, 0, on_tie);
      return;
    }

    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    for (uint32_t i = 0; i < count; ++i) {
      least = std::min(least, items[i]);
      most = std::max(most, items[i]);
    }
    // A few more bits than the rows need leave few ties, and those are cheaper to settle one by one.
    const int bits = static_cast<int>(std::bit_width(most - least));
    const int count_bits = static_cast<int>(std::bit_width(count));
    const int widest_digit = std::min(count_bits, kMostDigitBits);
    const int passes =
        std::min((std::min(bits, count_bits + 3) + widest_digit - 1) / widest_digit, kMostPasses);
    const int sorted_bits = std::min({bits, passes * widest_digit, 32});
    const int dropped_bits = bits - sorted_bits;
    for (uint32_t i = 0; i < count; ++i) items[i] = ((items[i] - least) >> dropped_bits << 32) | rows[i];
    items = RadixSort(items, spare_.data() + range.begin, count, passes, (sorted_bits + passes - 1) / passes);
    for (uint32_t i = 0; i < count; ++i) rows[i] = static_cast<uint32_t>(items[i]);

    if (dropped_bits > 0) {
      ForEachRun(range, items, 32, [&](Range run) { SortWords(run, word_of, report_ties, on_tie); });
    } else if (report_ties) {
      ForEachRun(range, items, 32, on_tie);
    }
  }

  static void InsertionSort(uint64_t* words, uint32_t* rows, uint32_t count) {
    for (uint32_t i = 1; i < count; ++i) {
      const uint64_t word = words[i];
      const uint32_t row = rows[i];
      uint32_t at = i;
      for (; at > 0 && words[at - 1] > word; --at) {
        words[at] = words[at - 1];
        rows[at] = rows[at - 1];
      }
      words[at] = word;
      rows[at] = row;
    }
  }

  PoolArray<uint32_t> rows_;
  PoolArray<uint64_t> items_;
  PoolArray<uint64_t> spare_;
  PoolArray<Range> ties_;
  std::vector<std::pair<Range, size_t>> pending_strings_;  // with the bytes they are known to share
  bool keep_ties_ = false;
};

}  // namespace

PoolArray<uint32_t> SortRows(const Batch& batch, std::span<const SortKey> keys) {
  RowSorter sorter(static_cast<uint32_t>(batch.num_rows));
  for (const SortKey& key : keys) sorter.Refine(batch.columns[key.column], key, &key == &keys.back());
  return sorter.TakeRows();
}

}  // namespace croupier
