#include "table/write/layout.h"

#include <arrow/util/string.h>
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/units.h"
#include "columns/spark_text.h"

namespace croupier {
namespace {

using arrow::internal::AsciiEqualsCaseInsensitive;
using arrow::internal::TrimString;

constexpr int kLayoutVersion = 1;

// Splits at the commas outside backquotes.
Result<std::vector<std::string>> SplitItems(std::string_view text) {
  std::vector<std::string> items(1);
  bool quoted = false;
  for (const char character : text) {
    quoted ^= character == '`';
    if (character == ',' && !quoted) {
      items.emplace_back();
    } else {
      items.back() += character;
    }
  }
  for (std::string& item : items) {
    item = TrimString(item);
    if (item.empty()) return UsageError(fmt::format("a column name is missing in '{}'", text));
  }
  if (quoted) return UsageError(fmt::format("a backquote is not closed in '{}'", text));
  return items;
}

std::string Unquote(const std::string& name) {
  if (name.size() < 2 || name.front() != '`' || name.back() != '`') return name;
  std::string plain;
  for (size_t at = 1; at + 1 < name.size(); at += name[at] == '`' ? 2 : 1) plain += name[at];
  return plain;
}

// Removes `word` from the end of `text` if it stands there after other text.
bool TakeLastWord(std::string& text, std::string_view word) {
  const size_t space = text.find_last_of(" \t\n");
  if (space == std::string::npos || !AsciiEqualsCaseInsensitive(text.substr(space + 1), word)) return false;
  text = TrimString(text.substr(0, space));
  return true;
}

}  // namespace

Status CheckLayout(const Layout& layout) {
  if (!layout.by.empty() && !layout.range_by.empty())
    return UsageError("--by and --range-by exclude each other; keep one");
  if (layout.partitioner != nullptr &&
      (!layout.by.empty() || !layout.range_by.empty() || layout.partitions)) {
    return UsageError("a custom partitioner excludes hash keys, range keys and a partition count");
  }
  if (layout.bucket_by.empty() != (layout.buckets == 0))
    return UsageError("--bucket-by and --buckets need each other");
  const uint32_t partitions =
      layout.partitioner != nullptr ? layout.partitioner->num_partitions() : layout.partitions.value_or(1);
  if (partitions < 1 || partitions > kMaxPartitions || layout.buckets > kMaxPartitions) {
    return UsageError("partitions and buckets must number from 1 to " + FormatCount(kMaxPartitions));
  }
  return Status::OK();
}

Result<std::vector<std::string>> ParseColumnNames(std::string_view text) {
  ARROW_ASSIGN_OR_RAISE(std::vector<std::string> names, SplitItems(text));
  for (std::string& name : names) name = Unquote(name);
  return names;
}

Result<std::vector<SortColumn>> ParseSortColumns(std::string_view text) {
  ARROW_ASSIGN_OR_RAISE(std::vector<std::string> items, SplitItems(text));
  std::vector<SortColumn> columns;
  for (std::string& item : items) {
    std::optional<bool> nulls_first;
    for (const bool first : {true, false}) {
      if (std::string rest = item;
          !nulls_first && TakeLastWord(rest, first ? "FIRST" : "LAST") && TakeLastWord(rest, "NULLS")) {
        item = rest;
        nulls_first = first;
      }
    }
    const bool descending = !TakeLastWord(item, "ASC") && TakeLastWord(item, "DESC");
    columns.push_back({Unquote(item), descending, nulls_first.value_or(!descending)});
  }
  return columns;
}

std::string FormatColumnNames(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "" : ", ") + QuoteIdentifier(name);
  return text;
}

std::string FormatSortColumns(const std::vector<SortColumn>& columns) {
  std::string text;
  for (const SortColumn& column : columns) {
    text += (text.empty() ? "" : ", ") + QuoteIdentifier(column.name) + (column.descending ? " DESC" : "");
    if (column.nulls_first == column.descending) text += column.nulls_first ? " NULLS FIRST" : " NULLS LAST";
  }
  return text;
}

std::string ToJson(const DeclaredLayout& layout) {
  using Json = nlohmann::ordered_json;
  Json sort_by = Json::array();
  for (const SortColumn& column : layout.sort_by) {
    sort_by.push_back(
        {{"column", column.name}, {"descending", column.descending}, {"nulls_first", column.nulls_first}});
  }
  return Json{{"version", kLayoutVersion},
              {"bucket_by", layout.bucket_by},
              {"buckets", layout.buckets},
              {"sort_by", sort_by}}
      .dump(-1, ' ', false, Json::error_handler_t::replace);
}

Result<DeclaredLayout> ParseDeclaredLayout(std::string_view json) {
  DeclaredLayout layout;
  ARROW_RETURN_NOT_OK(About(kLayoutMetadataKey, CatchExceptions([&] {
                              const auto entry = nlohmann::json::parse(json);
                              if (entry.at("version") != kLayoutVersion)
                                return Status::NotImplemented("it was written by a newer Croupier");
                              entry.at("bucket_by").get_to(layout.bucket_by);
                              entry.at("buckets").get_to(layout.buckets);
                              for (const auto& column : entry.at("sort_by")) {
                                layout.sort_by.push_back(
                                    {column.at("column"), column.at("descending"), column.at("nulls_first")});
                              }
                              return Status::OK();
                            })));
  return layout;
}

}  // namespace croupier
