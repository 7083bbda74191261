#include "report/inspect/inspection.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/storage_path.h"
#include "columns/engine_types.h"
#include "report/inspect/value_survey.h"
#include "table/read/listing.h"

namespace croupier {
namespace {

// A load this many times the usual one makes a stage wait for one task.
constexpr int64_t kSkewFactor = 2;
// Among fewer rows, chance alone makes such differences, and they cost nothing.
constexpr int64_t kLeastSkewedRows = 100;

FilesHealth InspectFiles(const Table& table, int64_t target_size) {
  FilesHealth health{.count = std::ssize(table.files()), .target_size = target_size};
  for (const int64_t from :
       {int64_t{0}, 256 * kKiB, kMiB, 8 * kMiB, 32 * kMiB, 64 * kMiB, 256 * kMiB, kGiB}) {
    if (!health.histogram.empty()) health.histogram.back().below = from;
    health.histogram.push_back({from});
  }
  const bool may_have_buckets = std::ranges::all_of(table.files(), [](const TableFile& file) {
    return LastName(file.entry.path).starts_with("part-") && BucketIdOf(file.entry.path);
  });
  std::vector<int64_t> sizes;
  std::map<std::pair<std::string, uint32_t>, int64_t> small_by_place;
  for (const TableFile& file : table.files()) {
    const int64_t size = sizes.emplace_back(file.entry.size);
    health.bytes += size;
    ++(std::ranges::upper_bound(health.histogram, size, {}, &SizeClass::from) - 1)->files;
    if (size > 2 * target_size) ++health.oversized;
    if (size >= target_size / 4) continue;
    ++health.small;
    ++small_by_place[{ParentPath(file.entry.path), may_have_buckets ? *BucketIdOf(file.entry.path) : 0}];
  }
  for (const auto& [place, files] : small_by_place) health.small_with_neighbours += files > 1 ? files : 0;
  if (!sizes.empty()) health.sizes = SpreadOf(std::move(sizes));
  return health;
}

Result<PartitionsHealth> InspectPartitions(const Job& job, const Table& table) {
  PartitionsHealth health;
  const Batch& values = table.partition_values();
  std::vector<std::string> names(values.num_rows);
  for (size_t level = 0; level < values.columns.size(); ++level) {
    const std::string& column =
        health.columns.emplace_back(table.schema()->field(table.num_file_columns() + level)->name());
    for (int64_t row = 0; row < values.num_rows; ++row) {
      ARROW_ASSIGN_OR_RAISE(const auto value, ValueText(values.columns[level], row, job));
      names[row] += (level > 0 ? "/" : "") + column + "=" + value.value_or("NULL");
    }
  }
  std::map<std::string, DirectoryLoad> loads;
  for (const TableFile& file : table.files()) {
    DirectoryLoad& load = loads[names[file.partition]];
    load = {names[file.partition], load.files + 1, load.rows + file.rows, load.bytes + file.entry.size};
  }
  std::vector<int64_t> rows;
  rows.reserve(loads.size());
  for (auto& [name, load] : loads) rows.push_back(health.directories.emplace_back(std::move(load)).rows);
  std::ranges::stable_sort(health.directories, std::greater(), &DirectoryLoad::rows);
  health.rows = SpreadOf(std::move(rows));
  return health;
}

void JudgeLayout(const Inspection& table, std::vector<std::string>& findings) {
  const FilesHealth& files = table.files;
  if (files.small_with_neighbours > 0) {
    findings.push_back(fmt::format("{} of {} are small (under {}) and could be merged: run croupier compact",
                                   FormatCount(files.small_with_neighbours), FormatCount(files.count, "file"),
                                   FormatSize(files.target_size / 4)));
  }
  if (files.oversized > 0) {
    findings.push_back(fmt::format("{} larger than {}: croupier compact splits them",
                                   FormatCount(files.oversized, "file is", "files are"),
                                   FormatSize(2 * files.target_size)));
  }
  if (!table.partitions) return;
  const PartitionsHealth& partitions = *table.partitions;
  const int64_t directories = std::ssize(partitions.directories);
  constexpr int64_t kManyDirectories = 100;
  if (directories >= kManyDirectories && files.bytes / directories < files.target_size / 16) {
    findings.push_back(fmt::format("{} hold only {} each on average: partition by a coarser column",
                                   FormatCount(directories, "partition"),
                                   FormatSize(files.bytes / directories)));
  }
  const DirectoryLoad& largest = partitions.directories[0];
  if (largest.rows >= kLeastSkewedRows && largest.rows > 2 * kSkewFactor * partitions.rows.median) {
    findings.push_back(
        fmt::format("the partitions are skewed: {} holds {:.1f}% of the rows, {} against a median of {}",
                    largest.name, 100 * ShareOf(largest.rows, table.size.rows), FormatCount(largest.rows),
                    FormatCount(partitions.rows.median)));
  }
}

void JudgeKey(const KeyHealth& key, int64_t rows, std::vector<std::string>& findings) {
  const int64_t partitions = std::ssize(key.partition_rows);
  if (rows > 0 && key.distinct < partitions) {
    findings.push_back(fmt::format("the key has only {}, so some of {} stay empty: add a column to it",
                                   FormatCount(key.distinct, "value"), FormatCount(partitions, "partition")));
  }
  for (const KeyShare& hot : key.hottest) {
    // A key is hot if it outweighs its partition's fair share by enough, or if it is most of one of few.
    const bool outweighs = hot.rows * partitions > kSkewFactor * rows;
    const bool dominates = partitions > 1 && hot.rows * 5 > rows && hot.rows * key.distinct > 5 * rows;
    if (hot.rows < kLeastSkewedRows || !(outweighs || dominates)) break;
    findings.push_back(
        fmt::format("the key is skewed: {} holds {:.1f}% of the rows, and no partition count can split one "
                    "key; salt it, or "
                    "handle it apart",
                    FormatKey(hot), 100 * ShareOf(hot.rows, rows)));
  }
}

}  // namespace

Spread SpreadOf(std::vector<int64_t> values) {
  std::ranges::sort(values);
  return {values.front(), values[(values.size() - 1) / 2], values.back()};
}

std::string FormatKey(const KeyShare& key) {
  std::string text;
  for (const auto& value : key.values)
    text += (&value == key.values.data() ? "" : ", ") + value.value_or("NULL");
  return key.values.size() == 1 ? text : "(" + text + ")";
}

Result<Inspection> InspectTable(Job& job, const Table& table, const InspectRequest& request) {
  std::vector<int> key;
  for (const std::string& name : request.key) {
    ARROW_ASSIGN_OR_RAISE(key.emplace_back(), About("--key", FindColumn(*table.schema(), name)));
  }
  std::set<std::string> formats;
  for (const TableFile& file : table.files()) formats.insert(NameOf(file.format));
  Inspection inspection{.formats = {formats.begin(), formats.end()},
                        .size = table.size(),
                        .files = InspectFiles(table, job.settings().target_file_size),
                        .advice = AdvisePartitions(table.size().bytes, request.cores, request.memory)};
  if (!table.partition_values().columns.empty())
    ARROW_ASSIGN_OR_RAISE(inspection.partitions, InspectPartitions(job, table));
  JudgeLayout(inspection, inspection.findings);
  if (!key.empty()) {
    ARROW_ASSIGN_OR_RAISE(
        inspection.key,
        InspectKey(job, table, key, request.partitions.value_or(inspection.advice.partitions)));
    JudgeKey(*inspection.key, inspection.size.rows, inspection.findings);
  }
  ARROW_ASSIGN_OR_RAISE(inspection.columns, InspectColumns(job, table));
  return inspection;
}

}  // namespace croupier
