// What is known of a column's values in some rows, and what follows from that.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "table/read/table.h"

namespace croupier {

struct ColumnBounds {
  std::optional<int64_t> nulls;
  // One row each. Both or neither are set. Those from footers leave out NaN.
  Column min;
  Column max;
};

// Values as keys that compare bytewise in Spark's order. Nulls are left out.
std::vector<std::string> KeysOf(const Column& values);

// A ColumnPredicate, ready to be tried against many bounds. It borrows the predicate.
class BoundsTest {
 public:
  BoundsTest(const ColumnPredicate& predicate, const TypePtr& type);

  // False only if none of the rows can pass.
  bool MayPass(const ColumnBounds& bounds, int64_t rows) const;

 private:
  bool Overlaps(const std::string& low, const std::string& high) const;

  const ColumnPredicate& predicate_;
  const bool may_hide_nan_;
  const std::optional<std::string> min_;
  const std::optional<std::string> max_;
  std::optional<std::string> nan_;
  std::vector<std::string> one_of_;
};

// Folds the bounds of some rows after others into those of them all.
class BoundsUnion {
 public:
  void Add(const ColumnBounds& bounds, int64_t rows);
  ColumnBounds bounds() const { return unbounded_ ? ColumnBounds{bounds_.nulls} : bounds_; }

 private:
  ColumnBounds bounds_{0};
  bool unbounded_ = false;
  std::string min_key_;
  std::string max_key_;
};

}  // namespace croupier
