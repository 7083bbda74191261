#include "plan/write_plan.h"

#include <arrow/type_traits.h>
#include <arrow/util/string.h>
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/storage_path.h"
#include "columns/engine_types.h"
#include "columns/spark_text.h"
#include "partition/spark_hash.h"

namespace croupier {
namespace {

bool Contains(const std::vector<int>& columns, int column) {
  return std::ranges::find(columns, column) != columns.end();
}

Result<int> Resolve(const arrow::Schema& schema, std::string_view option, std::string& name) {
  ARROW_ASSIGN_OR_RAISE(const int column, About(option, FindColumn(schema, name)));
  name = schema.field(column)->name();
  return column;
}

Result<std::vector<int>> Resolve(const arrow::Schema& schema, std::string_view option,
                                 std::vector<std::string>& names) {
  std::vector<int> columns;
  for (std::string& name : names) {
    ARROW_ASSIGN_OR_RAISE(const int column, Resolve(schema, option, name));
    if (Contains(columns, column) && option != "--by")
      return UsageError(fmt::format("{} names column '{}' twice", option, name));
    if (option != "--partition-by") ARROW_RETURN_NOT_OK(About(option, CheckHashable(*schema.field(column))));
    columns.push_back(column);
  }
  return columns;
}

Result<std::vector<SortKey>> Resolve(const arrow::Schema& schema, std::string_view option,
                                     std::vector<SortColumn>& columns) {
  std::vector<SortKey> keys;
  for (SortColumn& column : columns) {
    ARROW_ASSIGN_OR_RAISE(const int index, Resolve(schema, option, column.name));
    keys.push_back({index, column.descending, column.nulls_first});
  }
  ARROW_RETURN_NOT_OK(About(option, CheckOrderable(schema, keys)));
  return keys;
}

Status CheckDirectoryColumns(const WritePlan& plan) {
  for (const int column : plan.directory_columns) {
    const arrow::Field& field = *plan.schema->field(column);
    if (arrow::is_nested(field.type()->id())) {
      return Status::TypeError("--partition-by: column '", field.name(),
                               "' is nested, so it cannot name directories");
    }
    if (field.name().empty() || field.name().starts_with('.')) {
      return Status::Invalid("--partition-by: readers would skip directories named after column '",
                             field.name(), "'; rename it");
    }
    if (Contains(plan.bucket_keys, column)) {
      return UsageError(
          fmt::format("column '{}' is in both --partition-by and --bucket-by; keep it in one", field.name()));
    }
  }
  if (std::ssize(plan.directory_columns) < plan.schema->num_fields()) return Status::OK();
  return Status::Invalid(plan.directory_columns.empty()
                             ? "there are no columns to write"
                             : "--partition-by names every column, which leaves none for the files");
}

// The files leave out the directory columns, so their keys are numbered anew.
void DescribeFiles(WritePlan& plan) {
  arrow::FieldVector fields;
  for (int column = 0; column < plan.schema->num_fields(); ++column) {
    if (Contains(plan.directory_columns, column)) continue;
    plan.file_columns.push_back(column);
    fields.push_back(plan.schema->field(column));
  }
  plan.file_schema = arrow::schema(std::move(fields));
  plan.format_options = {plan.layout.format, plan.layout.codec};
  for (SortKey key : plan.sort_keys) {
    key.column =
        static_cast<int>(std::ranges::find(plan.file_columns, key.column) - plan.file_columns.begin());
    plan.format_options.sorted_by.push_back(key);
  }
  const DeclaredLayout declared{plan.layout.bucket_by, plan.layout.buckets, plan.layout.sort_by};
  if (declared != DeclaredLayout{})
    plan.format_options.footer_metadata.emplace_back(kLayoutMetadataKey, ToJson(declared));
}

std::string SqlString(std::string_view text) {
  std::string quoted = "'";
  for (const char character : text) {
    if (character == '\'' || character == '\\') quoted += '\\';
    quoted += character;
  }
  return quoted + "'";
}

}  // namespace

Result<WritePlan> WritePlan::Make(const SchemaPtr& schema, const Layout& layout) {
  ARROW_RETURN_NOT_OK(CheckLayout(layout));
  WritePlan plan{.layout = layout, .schema = schema};
  ARROW_ASSIGN_OR_RAISE(plan.hash_keys, Resolve(*schema, "--by", plan.layout.by));
  ARROW_ASSIGN_OR_RAISE(plan.range_keys, Resolve(*schema, "--range-by", plan.layout.range_by));
  ARROW_ASSIGN_OR_RAISE(plan.directory_columns, Resolve(*schema, "--partition-by", plan.layout.partition_by));
  ARROW_ASSIGN_OR_RAISE(plan.bucket_keys, Resolve(*schema, "--bucket-by", plan.layout.bucket_by));
  ARROW_ASSIGN_OR_RAISE(plan.sort_keys, Resolve(*schema, "--sort-by", plan.layout.sort_by));
  ARROW_RETURN_NOT_OK(CheckDirectoryColumns(plan));
  for (size_t index = plan.sort_keys.size(); index-- > 0;) {
    if (!Contains(plan.directory_columns, plan.sort_keys[index].column)) continue;
    plan.sort_keys.erase(plan.sort_keys.begin() + static_cast<int64_t>(index));
    plan.layout.sort_by.erase(plan.layout.sort_by.begin() + static_cast<int64_t>(index));
  }
  // Ranges in the default order take the direction of the sort, so that the files form one sorted table.
  for (size_t index = 0; index < std::min(plan.range_keys.size(), plan.sort_keys.size()); ++index) {
    if (plan.range_keys[index] != SortKey{plan.sort_keys[index].column}) break;
    plan.range_keys[index] = plan.sort_keys[index];
    plan.layout.range_by[index] = plan.layout.sort_by[index];
  }
  DescribeFiles(plan);
  return plan;
}

bool WritePlan::sort_follows_ranges() const {
  return !range_keys.empty() && range_keys.size() <= sort_keys.size() &&
         std::equal(range_keys.begin(), range_keys.end(), sort_keys.begin());
}

std::vector<std::string> WritePlan::Describe(const Settings& settings) const {
  std::vector<std::string> steps;
  const std::string count = layout.partitions ? FormatCount(*layout.partitions, "partition")
                                              : "as many partitions as the size needs";
  if (!hash_keys.empty()) {
    steps.push_back(
        fmt::format("shuffle by Spark's hash of {} into {}", FormatColumnNames(layout.by), count));
  } else if (!range_keys.empty()) {
    steps.push_back(
        fmt::format("sample {}, and shuffle by range into {}", FormatSortColumns(layout.range_by), count));
  } else if (layout.partitioner != nullptr) {
    steps.push_back("shuffle by the given partitioner into " +
                    FormatCount(layout.partitioner->num_partitions(), "partition"));
  } else if (layout.partitions) {
    steps.push_back("shuffle round-robin into " + count);
  }
  const auto add_shuffle = [&](const std::string& how) {
    steps.push_back((steps.empty() ? "shuffle " : "and, in the same shuffle, ") + how);
  };
  if (!directory_columns.empty())
    add_shuffle("into a directory for each " + FormatColumnNames(layout.partition_by));
  if (!bucket_keys.empty()) {
    add_shuffle(fmt::format("into {} by Spark's hash of {}", FormatCount(layout.buckets, "bucket"),
                            FormatColumnNames(layout.bucket_by)));
  }
  if (!sort_keys.empty()) {
    steps.push_back((steps.empty() ? "sample, shuffle by range and sort all rows by " : "sort each by ") +
                    FormatSortColumns(layout.sort_by));
  }
  if (steps.empty()) steps.emplace_back("keep the order of rows, with no shuffle");
  steps.push_back(fmt::format("write {} files of about {}", NameOf(layout.format),
                              FormatSize(settings.target_file_size)));
  if (settings.max_records_per_file > 0)
    steps.back() += " and at most " + FormatCount(settings.max_records_per_file, "row");
  return steps;
}

std::string WritePlan::CreateTableStatement(const std::string& location) const {
  std::string name = LastName(location);
  std::ranges::replace_if(name, [](unsigned char character) { return std::isalnum(character) == 0; }, '_');
  name = QuoteIdentifier(name);
  std::vector<int> order = file_columns;
  order.insert(order.end(), directory_columns.begin(), directory_columns.end());
  std::vector<std::string> columns;
  for (const int column : order) {
    const arrow::Field& field = *schema->field(column);
    columns.push_back(QuoteIdentifier(field.name()) + " " + SparkTypeName(*field.type()));
  }
  const bool is_text_table = layout.format == Format::kCsv || layout.format == Format::kTsv;
  std::string text = fmt::format("CREATE TABLE {} ({})\nUSING {}\n", name, fmt::join(columns, ", "),
                                 is_text_table ? "csv" : NameOf(layout.format));
  if (is_text_table) {
    text += fmt::format("OPTIONS (header 'true', multiLine 'true', escape '\"', sep '{}')\n",
                        layout.format == Format::kTsv ? "\\t" : ",");
  }
  if (!directory_columns.empty())
    text += fmt::format("PARTITIONED BY ({})\n", FormatColumnNames(layout.partition_by));
  text += fmt::format("CLUSTERED BY ({}) ", FormatColumnNames(layout.bucket_by));
  // Spark's catalog can record only the default order.
  const auto unusual = std::ranges::find_if(
      layout.sort_by, [](const SortColumn& by) { return by.descending || !by.nulls_first; });
  if (unusual != layout.sort_by.begin())
    text += fmt::format("SORTED BY ({}) ", FormatSortColumns({layout.sort_by.begin(), unusual}));
  text += fmt::format("INTO {} BUCKETS\nLOCATION {};\n", layout.buckets, SqlString(location));
  return directory_columns.empty() ? text : text + fmt::format("MSCK REPAIR TABLE {};\n", name);
}

std::vector<size_t> PackRuns(const std::vector<int64_t>& sizes, int64_t target) {
  std::vector<size_t> ends;
  int64_t run = 0;
  for (size_t index = 0; index < sizes.size(); ++index) {
    if (run > 0 && sizes[index] > 0 && run + sizes[index] / 2 >= target) {
      ends.push_back(index);
      run = 0;
    }
    run += sizes[index];
  }
  if (!sizes.empty()) ends.push_back(sizes.size());
  return ends;
}

std::vector<size_t> PackEvenly(const std::vector<int64_t>& sizes, size_t count) {
  std::vector<size_t> ends;
  int64_t left = std::accumulate(sizes.begin(), sizes.end(), int64_t{0});
  int64_t run = 0;
  for (size_t index = 0; index < sizes.size(); ++index) {
    const auto runs_left = static_cast<int64_t>(count - ends.size());
    const bool needs_the_rest = static_cast<int64_t>(sizes.size() - index) < runs_left;
    if (run > 0 && runs_left > 1 && (needs_the_rest || (2 * run + sizes[index]) * runs_left > 2 * left)) {
      ends.push_back(index);
      left -= std::exchange(run, 0);
    }
    run += sizes[index];
  }
  if (!sizes.empty()) ends.push_back(sizes.size());
  return ends;
}

}  // namespace croupier
