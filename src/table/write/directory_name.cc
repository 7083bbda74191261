#include "table/write/directory_name.h"

#include <fmt/format.h>

#include "columns/spark_text.h"

namespace croupier {
namespace {

constexpr std::string_view kNullValue = "__HIVE_DEFAULT_PARTITION__";
// Spark's listing skips names that end so, and would skip the rows with them.
constexpr std::string_view kHiddenSuffix = "._COPYING_";

void AppendEscaped(std::string_view text, std::string& out) {
  constexpr std::string_view kEscaped = "\"#%'*/:=?\\{[]^\x7f";
  const size_t hiding_dot = text.ends_with(kHiddenSuffix) ? text.size() - kHiddenSuffix.size() : text.size();
  for (size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<uint8_t>(text[at]);
    if (byte < 0x20 || kEscaped.find(text[at]) != std::string_view::npos || at == hiding_dot) {
      out += fmt::format("%{:02X}", byte);
    } else {
      out += text[at];
    }
  }
}

}  // namespace

Result<std::vector<std::string>> DirectoryNames(Job& job, const std::vector<std::string>& names,
                                                const Batch& values) {
  std::vector<std::string> directories(values.num_rows);
  for (size_t level = 0; level < names.size(); ++level) {
    std::string prefix = level == 0 ? "" : "/";
    AppendEscaped(names[level], prefix);
    prefix += '=';
    ARROW_ASSIGN_OR_RAISE(const Column text, ToSparkText(values.columns[level], job.settings().time_zone));
    const ByteValues strings(*text);
    const Validity valid(*text);
    for (int64_t row = 0; row < values.num_rows; ++row) {
      const bool as_null = !valid[row] || strings[row].empty() || strings[row] == kNullValue;
      if (as_null && valid[row]) {
        job.Notice(
            fmt::format("column '{}' has the text '{}', which as in Spark names the directory for nulls",
                        names[level], strings[row]));
      }
      directories[row] += prefix;
      AppendEscaped(as_null ? kNullValue : strings[row], directories[row]);
    }
  }
  return directories;
}

}  // namespace croupier
