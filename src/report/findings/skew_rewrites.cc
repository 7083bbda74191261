#include "report/findings/skew_rewrites.h"

#include <fmt/core.h>

#include "report/findings/finding.h"

namespace croupier::report {
namespace {

// One side of the join, as a common table expression.
struct Side {
  std::string alias;
  std::string table;
  std::string computed;  // ", lower(a) AS key1"
  Keys columns;

  Side(const ShuffledJoin& join, int side)
      : alias(side == 0 ? "l" : "r"),
        table(TableInSql(join.sides[side].exchange ? join.sides[side].exchange->source.table : "",
                         side == 0 ? "left_side" : "right_side")) {
    for (const std::string& key : join.sides[side].keys) {
      const bool is_column = key.starts_with('`') || key.find_first_of("( ") == std::string::npos;
      columns.push_back(is_column ? key : fmt::format("key{}", columns.size() + 1));
      if (!is_column) computed += fmt::format(", {} AS {}", key, columns.back());
    }
  }

  std::string With(const std::string& salt) const {
    return fmt::format("{} AS (SELECT *{}{} FROM {})", alias, computed,
                       salt.empty() ? "" : ", " + salt + " AS salt", table);
  }
};

std::string Condition(const Side& side, const std::string& other_alias, const Side& other) {
  std::string text;
  for (size_t key = 0; key < std::min(side.columns.size(), other.columns.size()); ++key)
    text += fmt::format("{}{}.{} = {}.{}", key == 0 ? "" : " AND ", side.alias, side.columns[key],
                        other_alias, other.columns[key]);
  return text;
}

}  // namespace

std::string SaltedJoin(const ShuffledJoin& join, int hot_side, int64_t pieces) {
  const Side hot(join, hot_side);
  const Side other(join, 1 - hot_side);
  const std::string hot_keys = fmt::format("(SELECT DISTINCT {} FROM {}) k", Listed(hot.columns), hot.alias);
  const bool only_filters =
      join.type == "LeftSemi" || join.type == "LeftAnti" || join.type == "ExistenceJoin";
  const char* filter = join.type == "LeftAnti" ? "LEFT ANTI JOIN" : "LEFT SEMI JOIN";
  if (only_filters && hot_side == 1) {
    return fmt::format("WITH {},\n     {}\nSELECT * FROM l {} {} ON {}", other.With(""), hot.With(""), filter,
                       hot_keys, Condition(other, "k", hot));
  }
  const auto keeps_lone_rows = [&](int side) {
    return join.type == "FullOuter" || join.type == (side == 0 ? "LeftOuter" : "RightOuter");
  };
  const std::string columns = only_filters ? "*" : "l.*, r.*";
  std::string sql =
      fmt::format("WITH {},\n     {}\nSELECT {} FROM {} {} {} ON {} AND l.salt = r.salt",
                  hot.With(fmt::format("pmod(hash(*), {})", pieces)),
                  other.With(fmt::format("explode(sequence(0, {}))", pieces - 1)), columns, hot.alias,
                  only_filters                ? filter
                  : keeps_lone_rows(hot_side) ? "LEFT JOIN"
                                              : "JOIN",
                  other.alias, Condition(hot, other.alias, other));
  if (!keeps_lone_rows(1 - hot_side)) return sql;
  // The copied side's lone rows are found apart, since each copy meets only some of the hot side.
  return sql + fmt::format(
                   "\nUNION ALL\nSELECT {} FROM {} LEFT ANTI JOIN {} ON {}\n  LEFT JOIN {} ON false WHERE "
                   "{}.salt = 0",
                   columns, other.alias, hot_keys, Condition(other, "k", hot), hot.alias, other.alias);
}

std::string SaltedAggregate(const Keys& keys, int64_t pieces) {
  return fmt::format(
      "SELECT {0}, flatten(collect_list(part))\n"
      "FROM (SELECT {0}, collect_list(value) AS part\n"
      "      FROM (SELECT *, pmod(hash(*), {1}) AS salt FROM input) GROUP BY {0}, salt)\n"
      "GROUP BY {0}",
      Listed(keys), pieces);
}

std::string WindowAsJoin(const Keys& keys) {
  std::string condition;
  for (const std::string& key : keys)
    condition += fmt::format("{}input.{} <=> totals.{}", condition.empty() ? "" : " AND ", key, key);
  return fmt::format(
      "WITH totals AS (SELECT {0}, sum(value) AS total FROM input GROUP BY {0})\n"
      "SELECT input.*, total FROM input JOIN totals ON {1}",
      Listed(keys), condition);
}

}  // namespace croupier::report
