// Reads the one-line descriptions of plan nodes, which Spark, its plugins and EXPLAIN write alike.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace croupier::report {

// Expressions in SQL, without Spark's column numbers or sort directions.
using Keys = std::vector<std::string>;

struct Operator {
  enum class Kind {
    kOther,
    kScan,
    kShuffledJoin,
    kBroadcastJoin,
    kPartialAggregate,
    kAggregate,
    kWindow,
    kSort,
    kCoalesce,
    kLimit,
    kWrite
  };

  Kind kind = Kind::kOther;
  std::string name;
  Keys keys;  // a join's left keys; a write's directory columns
};

// `name` is the node's own, such as "SortMergeJoin(skew=true)" or "CroupierHashAggregate".
Operator ParseOperator(std::string_view name, std::string_view text);

// What lies inside each outermost pair of square brackets.
std::vector<std::string_view> BracketedParts(std::string_view text);
// What lies inside the parenthesis that `text` starts with.
std::string_view Parenthesized(std::string_view text);
// From "a#1L, lower(b#2) ASC NULLS FIRST".
Keys ParseKeys(std::string_view list);

// "a, b"
std::string Listed(const Keys& keys);

inline bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace croupier::report
