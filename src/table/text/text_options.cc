#include "table/text/text_options.h"

#include "columns/match_fields.h"
#include "columns/spark_text.h"

namespace croupier {
namespace {

constexpr int64_t kLastHeaderLine = 1000;

Result<char> ParseDelimiter(const std::string& text) {
  if (text == "\\t" || FoldCase(text) == "tab") return '\t';
  if (text == "\\001" || text == "\\x01" || text == "\\u0001") return '\x01';
  if (text.size() == 1 && static_cast<unsigned char>(text[0]) < 0x80 && text.find_first_of("\"\r\n") != 0)
    return text[0];
  return UsageError("--delimiter must be one ASCII character other than a quote or a line end, or 'tab'");
}

}  // namespace

Result<TextOptions> TextOptions::Parse(const ReadOptions& options) {
  TextOptions parsed{.encoding = options.encoding};
  if (!options.delimiter.empty()) ARROW_ASSIGN_OR_RAISE(parsed.delimiter, ParseDelimiter(options.delimiter));

  const std::string header = FoldCase(options.header);
  if (header == "true" || header == "yes") {
    parsed.has_header = true;
  } else if (header == "false" || header == "no" || header == "none" || header == "0") {
    parsed.has_header = false;
  } else if (!header.empty() && header != "auto") {
    const Result<int64_t> line = ParseInteger(header, 1, kLastHeaderLine);
    if (!line.ok())
      return UsageError("--header must be true, false, or the number of the line with the column names");
    parsed.has_header = true;
    parsed.header_line = static_cast<int>(*line);
  }

  const std::string order = FoldCase(options.date_order);
  if (!order.empty() && order != "dmy" && order != "mdy")
    return UsageError("--date-order must be dmy or mdy");
  if (!order.empty()) parsed.date_order = order == "dmy" ? DateOrder::kDayFirst : DateOrder::kMonthFirst;

  const std::string empty_rows = FoldCase(options.empty_rows);
  parsed.skip_empty_rows = empty_rows == "skip";
  if (!parsed.skip_empty_rows && !empty_rows.empty() && empty_rows != "keep") {
    return UsageError("--empty-rows must be keep or skip");
  }

  parsed.all_text = FoldCase(options.schema) == "string";
  if (!options.schema.empty() && !parsed.all_text) {
    const Result<SchemaPtr> schema = ParseSparkSchema(options.schema);
    if (!schema.ok()) return UsageError("--schema: " + schema.status().message());
    parsed.schema = *schema;
  }
  return parsed;
}

}  // namespace croupier
