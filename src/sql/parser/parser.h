// Reads Spark SQL. An error gives the line and column, and names a construct that is known but refused.
#pragma once

#include <string>

#include "sql/parser/syntax.h"

namespace croupier {

// How deep parentheses, calls and subqueries may nest.
inline constexpr int kMaxSyntaxDepth = 200;

// The root's children are the statements, which semicolons separate.
Result<ScriptPtr> ParseStatements(std::string text);
// The root's one child is the expression.
Result<ScriptPtr> ParseExpression(std::string text);
// What stands between SELECT and FROM. The root's one child is a kItems.
Result<ScriptPtr> ParseSelectList(std::string text);

}  // namespace croupier
