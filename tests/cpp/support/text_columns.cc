#include "support/text_columns.h"

#include <arrow/array/array_base.h>
#include <arrow/json/from_string.h>

#include "columns/spark_text.h"

namespace croupier::testing {

Column ColumnFromJson(const TypePtr& type, std::string_view json) {
  return arrow::json::ArrayFromJSONString(type, json).ValueOrDie()->data();
}

std::string RowsAsText(const Column& column, const std::string& time_zone) {
  const Column text = ToSparkText(column, time_zone).ValueOrDie();
  std::string rows;
  for (int64_t row = 0; row < text->length; ++row) {
    rows.append(row > 0 ? "|" : "").append(Validity(*text)[row] ? ByteValues(*text)[row] : "null");
  }
  return rows;
}

}  // namespace croupier::testing
