// ReadOptions, checked and typed.
#pragma once

#include <optional>
#include <string>

#include "table/read/table.h"
#include "table/text/evidence.h"

namespace croupier {

struct TextOptions {
  std::optional<char> delimiter;
  std::optional<bool> has_header;
  int header_line = 0;  // from 1; 0 to find it
  bool skip_empty_rows = false;
  std::string encoding;
  DateOrder date_order = DateOrder::kUnknown;
  SchemaPtr schema;       // may be null
  bool all_text = false;  // no type of a CSV column is inferred

  // Mistakes are usage errors that name the option.
  static Result<TextOptions> Parse(const ReadOptions& options);
};

}  // namespace croupier
