#include "native/options.h"

#include "native/arrow_data.h"

namespace croupier::python {

std::string TextIn(const nb::dict& options, const char* key) {
  return options.contains(key) ? ToText(options[key]) : "";
}

std::vector<std::string> TextsOf(nb::handle texts) {
  std::vector<std::string> converted;
  for (const nb::handle text : texts) converted.push_back(ToText(text));
  return converted;
}

JobOptions JobOptionsIn(const nb::dict& options) {
  const auto text = [&](const char* key) { return TextIn(options, key); };
  return {.memory = text("memory"),
          .threads = text("threads"),
          .temp_dir = text("temp_dir"),
          .time_zone = text("time_zone"),
          .settings = TextsOf(options.get("conf", nb::tuple()))};
}

TableInput TableInputIn(const nb::dict& options) {
  if (options.contains("table")) return {.table = nb::cast<const InputTable&>(options["table"]).table};
  const auto text = [&](const char* key) { return TextIn(options, key); };
  return {TextsOf(options["inputs"]),
          {.format = text("input_format"),
           .delimiter = text("delimiter"),
           .header = text("header"),
           .schema = text("schema"),
           .encoding = text("encoding"),
           .date_order = text("date_order"),
           .empty_rows = text("empty_rows")}};
}

WriteOptions WriteOptionsIn(const nb::dict& options) {
  const auto text = [&](const char* key) { return TextIn(options, key); };
  return {.output = text("output"),
          .by = text("by"),
          .range_by = text("range_by"),
          .partitions = text("partitions"),
          .partition_by = text("partition_by"),
          .bucket_by = text("bucket_by"),
          .buckets = text("buckets"),
          .sort_by = text("sort_by"),
          .target_file_size = text("target_file_size"),
          .max_records_per_file = text("max_records_per_file"),
          .mode = text("mode"),
          .format = text("format"),
          .compression = text("compression"),
          .auto_compact = text("auto_compact") == "true"};
}

}  // namespace croupier::python
