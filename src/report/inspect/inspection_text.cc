// An inspection as text with bar charts.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/printable.h"
#include "report/inspect/inspection.h"

namespace croupier {
namespace {

constexpr int kBarWidth = 32;
constexpr size_t kMostBars = 16;
constexpr size_t kWidestValue = 36;

using Row = std::vector<std::string>;

std::string Brief(std::string_view text) { return Printable(Shortened(text, kWidestValue)); }

std::string Bar(int64_t value, int64_t largest) {
  constexpr const char* kEighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const auto eighths = static_cast<int>(std::ceil(8 * kBarWidth * ShareOf(value, largest)));
  std::string bar;
  for (int i = 0; i < eighths / 8; ++i) bar += "█";
  return bar + kEighths[eighths % 8];
}

std::string Percent(int64_t part, int64_t whole) {
  return fmt::format("{:.1f}%", 100 * ShareOf(part, whole));
}

// `sides` has an l or an r for each column.
std::string Aligned(const std::vector<Row>& rows, std::string_view sides) {
  std::vector<size_t> widths(sides.size());
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], CountCharacters(row[i]));
  }
  std::string text;
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - CountCharacters(row[i]), ' ');
      text += "  " + (sides[i] == 'l' ? row[i] + padding : padding + row[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string FormatFiles(const FilesHealth& files) {
  const auto used = [](const SizeClass& size) { return size.files > 0; };
  const auto first = std::ranges::find_if(files.histogram, used);
  const auto last = std::find_if(files.histogram.rbegin(), files.histogram.rend(), used).base();
  const int64_t most = std::ranges::max(files.histogram, {}, &SizeClass::files).files;
  std::vector<Row> rows;
  for (const SizeClass& size : std::span(first, last)) {
    rows.push_back({size.below ? "under " + FormatSize(*size.below) : "from " + FormatSize(size.from),
                    FormatCount(size.files), Bar(size.files, most)});
  }
  return fmt::format("\nFile sizes: {} to {}, median {}; {}\n{}", FormatSize(files.sizes.min),
                     FormatSize(files.sizes.max), FormatSize(files.sizes.median),
                     FormatCount(files.small, "small file"), Aligned(rows, "lrl"));
}

std::string FormatPartitions(const PartitionsHealth& partitions, int64_t total_rows) {
  std::vector<Row> rows;
  for (const DirectoryLoad& load :
       std::span(partitions.directories).first(std::min(partitions.directories.size(), kMostBars / 2))) {
    rows.push_back({Printable(load.name), FormatCount(load.files, "file"), FormatSize(load.bytes),
                    Percent(load.rows, total_rows), Bar(load.rows, partitions.rows.max)});
  }
  return fmt::format("\nPartitions: {} of {} to {} rows, median {}; the largest:\n{}",
                     FormatCount(std::ssize(partitions.directories)), FormatCount(partitions.rows.min),
                     FormatCount(partitions.rows.max), FormatCount(partitions.rows.median),
                     Aligned(rows, "lrrrl"));
}

std::string FormatColumns(const std::vector<ColumnHealth>& columns, int64_t total_rows) {
  std::vector<Row> rows = {{"name", "type", "decoded", "nulls", "min", "max"}};
  for (const ColumnHealth& column : columns) {
    rows.push_back({Brief(column.name), Brief(column.type), FormatSize(column.decoded_bytes),
                    Percent(column.nulls, total_rows), Brief(column.min.value_or("")),
                    Brief(column.max.value_or(""))});
  }
  return "\nColumns:\n" + Aligned(rows, "llrrll");
}

std::string FormatLoads(const std::vector<int64_t>& loads, int64_t total_rows) {
  std::vector<size_t> shown(loads.size());
  std::iota(shown.begin(), shown.end(), 0);
  if (shown.size() > kMostBars) {
    std::ranges::stable_sort(shown, std::greater(), [&](size_t id) { return loads[id]; });
    shown.resize(kMostBars / 2);
  }
  const Spread spread = SpreadOf(loads);
  std::vector<Row> rows;
  rows.reserve(shown.size());
  for (const size_t id : shown) {
    rows.push_back({std::to_string(id), FormatCount(loads[id]), Percent(loads[id], total_rows),
                    Bar(loads[id], spread.max)});
  }
  return fmt::format("\nRows in {} under Spark's hash: {} to {}, median {}{}\n{}",
                     FormatCount(std::ssize(loads), "partition"), FormatCount(spread.min),
                     FormatCount(spread.max), FormatCount(spread.median),
                     shown.size() < loads.size() ? "; the largest:" : "", Aligned(rows, "rrrl"));
}

std::string FormatKeyHealth(const KeyHealth& key, int64_t total_rows) {
  std::vector<Row> rows;
  rows.reserve(key.hottest.size());
  for (const KeyShare& hot : key.hottest) {
    rows.push_back({Brief(FormatKey(hot)), FormatCount(hot.rows), Percent(hot.rows, total_rows),
                    Bar(hot.rows, key.hottest[0].rows)});
  }
  return fmt::format("\nKey {}: {}{}, {} null; {}\n{}",
                     Printable(fmt::to_string(fmt::join(key.columns, ", "))),
                     key.hottest_error > 0 ? "about " : "", FormatCount(key.distinct, "distinct value"),
                     Percent(key.null_rows, total_rows),
                     rows.empty() ? "none stands out" : "the hottest:", Aligned(rows, "lrrl")) +
         FormatLoads(key.partition_rows, total_rows);
}

}  // namespace

std::string FormatInspection(const Inspection& inspection) {
  const int64_t rows = inspection.size.rows;
  std::string text =
      fmt::format("{} in {} ({}), {} stored, about {} decoded\n", FormatCount(rows, "row"),
                  FormatCount(inspection.files.count, "file"), fmt::join(inspection.formats, ", "),
                  FormatSize(inspection.files.bytes), FormatSize(inspection.size.bytes));
  if (inspection.files.count > 0) {
    text += FormatFiles(inspection.files);
  } else {
    text = fmt::format("{}, about {} decoded\n", FormatCount(rows, "row"), FormatSize(inspection.size.bytes));
  }
  if (inspection.partitions) text += FormatPartitions(*inspection.partitions, rows);
  text += FormatColumns(inspection.columns, rows);
  if (inspection.key) text += FormatKeyHealth(*inspection.key, rows);
  text += "\nFor a shuffle, use " + FormatCount(inspection.advice.partitions, "partition") + ":\n";
  for (const std::string& step : inspection.advice.arithmetic) text += "  " + step + "\n";
  text += inspection.findings.empty() ? "\nThe table is healthy.\n" : "\nFindings:\n";
  for (const std::string& finding : inspection.findings) text += "  - " + Printable(finding) + "\n";
  return text;
}

}  // namespace croupier
