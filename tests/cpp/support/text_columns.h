// Small columns from JSON, and back to text, for tests that spell out their values.
#pragma once

#include <string>
#include <string_view>

#include "columns/batch.h"

namespace croupier::testing {

Column ColumnFromJson(const TypePtr& type, std::string_view json);

// Spark's text of each row, or "null", with "|" between them.
std::string RowsAsText(const Column& column, const std::string& time_zone = "UTC");

}  // namespace croupier::testing
