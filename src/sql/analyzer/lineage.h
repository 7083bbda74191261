// Which DataFrames a column has come through. It lets `df["a"]` mean that very column, after a join has
// brought in another of the same name.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace croupier {

// `step` is a derivation's id plus the column's position in it. The origin is where the column was made.
struct ColumnMark {
  int64_t step = 0;
  int64_t origin_step = 0;
  int64_t origin_position = 0;

  // In SQL text a mark stands in the place of the column's qualifier.
  std::string ToQualifier() const;
  static std::optional<ColumnMark> FromQualifier(std::string_view qualifier);

  bool HasOriginOf(const ColumnMark& other) const {
    return origin_step == other.origin_step && origin_position == other.origin_position;
  }
};

struct Lineage {
  ColumnMark mark;
  bool through_join = false;
  std::shared_ptr<const Lineage> previous;

  // How surely `wanted`, which has the same origin, means this column and not a copy from another side of a
  // join.
  enum class Match { kRelated, kDescends, kDirect };
  Match MatchFor(const ColumnMark& wanted) const;
};

}  // namespace croupier
