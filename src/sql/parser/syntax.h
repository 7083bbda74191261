// SQL text as a tree. grammar.h shows which children each kind of node has.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace croupier {

// clang-format off
enum class Tag : uint8_t {
  // Leaves and lists of them.
  kName, kNames, kPath, kAlias, kKeyword, kOperator, kType, kNumber, kString, kStringPart, kRawText,
  kNegated, kDistinct, kAll, kIgnoreNulls, kDescending, kNullsFirst, kNullsLast, kOuter, kNatural,
  kReplace, kTemporary, kIfExists, kIfNotExists, kOverwrite, kLazy, kVerbose,
  // Expressions.
  kOr, kAnd, kNot, kChain, kUnary, kPredicate, kBetween, kIn, kLike, kIs, kIsDistinct, kPostfix, kIndex,
  kColumn, kStar, kConstant, kTypedLiteral, kInterval, kCase, kWhen, kElse, kCast, kTrim, kRow, kItem,
  kCall, kArguments, kFilter, kOver, kPartitionBy, kFrame, kBound, kSubquery, kExists,
  // Queries.
  kQuery, kWith, kCte, kSetChain, kSetOperator, kSelect, kHint, kItems, kFrom, kWhere, kGroupBy, kRollup,
  kCube, kGroupingSets, kHaving, kWindow, kOrderBy, kSortBy, kDistributeBy, kClusterBy, kSortItem, kLimit,
  kOffset, kValues, kTable, kTableFunction, kDerivedTable, kJoinChain, kJoin, kOn, kUsing, kLateralView,
  // Statements.
  kScript, kExplain, kCreateView, kCreateTable, kColumns, kColumnDefinition, kFormat, kOptions, kOption,
  kLocation, kBuckets, kInsert, kInsertDirectory, kPartition, kByName, kDrop, kSet, kSetTimeZone, kReset,
  kCache, kUncache, kClearCache, kAnalyze, kRefresh, kDescribe, kShowTables,
};
// clang-format on

// It borrows from its script.
struct Syntax {
  Tag tag = Tag::kScript;
  std::string_view text;
  const char* script_start = nullptr;
  std::vector<Syntax> children;

  const Syntax& operator[](size_t index) const { return children[index]; }
  // The first child with this tag, or null.
  const Syntax* Find(Tag child) const;
  bool Has(Tag child) const { return Find(child) != nullptr; }
  std::vector<const Syntax*> FindAll(Tag child) const;
};

struct Script {
  std::string text;
  Syntax root;
};
using ScriptPtr = std::shared_ptr<const Script>;

// "line 2, column 14: message"
Status ErrorAt(const char* script_start, const char* position, std::string_view message);
Status ErrorAt(const Syntax& node, std::string_view message);
// "line 2, column 14: PIVOT is not supported"
Status Unsupported(const Syntax& node, std::string_view construct);

// Gives a failure the node's position, unless it has one.
Status At(const Syntax& node, const Status& status);
template <typename T>
Result<T> At(const Syntax& node, Result<T> result) {
  if (result.ok()) return result;
  return At(node, result.status());
}

// The failure without its position, for text that the user did not write.
Status WithoutPosition(const Status& status);

// A kName without its backquotes.
std::string NameIn(const Syntax& name);
// Those of a node's kName children.
std::vector<std::string> NamesIn(const Syntax& list);
// A kString without its quotes and escapes.
std::string StringIn(const Syntax& string);

std::string Lower(std::string_view text);
std::string Upper(std::string_view text);
// As Spark compares names and keywords.
bool SameName(std::string_view a, std::string_view b);

}  // namespace croupier
