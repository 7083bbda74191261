// An inspection as JSON, for scripts.
#include <nlohmann/json.hpp>

#include "report/inspect/inspection.h"

namespace croupier {
namespace {

using Json = nlohmann::ordered_json;

template <typename T>
Json OrNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json ToJson(const Spread& spread) {
  return {{"min", spread.min}, {"median", spread.median}, {"max", spread.max}};
}

Json ToJson(const FilesHealth& files) {
  Json histogram = Json::array();
  for (const SizeClass& size : files.histogram) {
    histogram.push_back(
        {{"from_bytes", size.from}, {"below_bytes", OrNull(size.below)}, {"files", size.files}});
  }
  return {{"count", files.count},
          {"bytes", files.bytes},
          {"sizes", ToJson(files.sizes)},
          {"histogram", histogram},
          {"small", files.small},
          {"oversized", files.oversized},
          {"target_bytes", files.target_size}};
}

Json ToJson(const PartitionsHealth& partitions) {
  Json directories = Json::array();
  for (const DirectoryLoad& load : partitions.directories) {
    directories.push_back(
        {{"name", load.name}, {"files", load.files}, {"rows", load.rows}, {"bytes", load.bytes}});
  }
  return {{"columns", partitions.columns},
          {"count", partitions.directories.size()},
          {"rows", ToJson(partitions.rows)},
          {"directories", directories}};
}

Json ToJson(const KeyHealth& key, int64_t rows) {
  Json hottest = Json::array();
  for (const KeyShare& hot : key.hottest) {
    Json values = Json::array();
    for (const auto& value : hot.values) values.push_back(OrNull(value));
    hottest.push_back({{"key", values},
                       {"rows", hot.rows},
                       {"share", ShareOf(hot.rows, rows)},
                       {"partition", hot.partition}});
  }
  return {{"columns", key.columns},
          {"distinct", key.distinct},
          {"null_rows", key.null_rows},
          {"null_share", ShareOf(key.null_rows, rows)},
          {"hottest", hottest},
          {"hottest_error_rows", key.hottest_error},
          {"partition_rows", key.partition_rows}};
}

}  // namespace

std::string InspectionToJson(const Inspection& inspection) {
  Json columns = Json::array();
  for (const ColumnHealth& column : inspection.columns) {
    columns.push_back({{"name", column.name},
                       {"type", column.type},
                       {"decoded_bytes", column.decoded_bytes},
                       {"nulls", column.nulls},
                       {"min", OrNull(column.min)},
                       {"max", OrNull(column.max)}});
  }
  const PartitionAdvice& advice = inspection.advice;
  const Json json = {{"formats", inspection.formats},
                     {"rows", inspection.size.rows},
                     {"decoded_bytes", inspection.size.bytes},
                     {"files", ToJson(inspection.files)},
                     {"partitions", inspection.partitions ? ToJson(*inspection.partitions) : Json()},
                     {"columns", columns},
                     {"key", inspection.key ? ToJson(*inspection.key, inspection.size.rows) : Json()},
                     {"advice",
                      {{"partitions", advice.partitions},
                       {"cores", advice.cores},
                       {"memory_bytes", advice.memory},
                       {"partition_bytes", advice.partition_bytes},
                       {"arithmetic", advice.arithmetic}}},
                     {"findings", inspection.findings}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace croupier
