// The names of columns that have no alias.
#pragma once

#include <string>

#include "sql/parser/syntax.h"

namespace croupier {

// Spark's name for columns, fields, literals, operators, CAST, CASE and plain calls: "count(1)", "(a + 1)".
// Anything else is named by its text.
std::string DefaultColumnName(const Syntax& expression);

// The name that an expression has by being a column or a field. Empty for others.
std::string OwnName(const Syntax& expression);

// The same in a DataFrame, whose text the user has not seen: tests, windows and fields are spelled too.
std::string DataFrameColumnName(const Syntax& expression);

}  // namespace croupier
