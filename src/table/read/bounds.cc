#include "table/read/bounds.h"

#include <arrow/type_traits.h>

#include <algorithm>
#include <cmath>

#include "columns/engine_types.h"
#include "columns/gather.h"
#include "columns/sort_key.h"

namespace croupier {
namespace {

std::optional<std::string> KeyOf(const Column& value) {
  std::vector<std::string> keys = value == nullptr ? std::vector<std::string>() : KeysOf(value);
  return keys.empty() ? std::nullopt : std::optional(std::move(keys[0]));
}

}  // namespace

std::vector<std::string> KeysOf(const Column& values) {
  std::vector<std::string> keys;
  const Column plain = Decode(values);
  if (plain->GetNullCount() == plain->length) return keys;
  const SortKey key;
  const Column encoded = EncodeKeys({plain->length, {plain}}, {&key, 1});
  for (int64_t i = 0; i < plain->length; ++i) {
    if (Validity(*plain)[i]) keys.emplace_back(ByteValues(*encoded)[i]);
  }
  return keys;
}

BoundsTest::BoundsTest(const ColumnPredicate& predicate, const TypePtr& type)
    : predicate_(predicate),
      may_hide_nan_(arrow::is_floating(type->id())),
      min_(KeyOf(predicate.min)),
      max_(KeyOf(predicate.max)) {
  if (predicate.one_of != nullptr) one_of_ = KeysOf(predicate.one_of);
  std::ranges::sort(one_of_);
  if (may_hide_nan_) {
    const Column nan = MakeColumn(arrow::float64(), 1, {nullptr, arrow::Buffer::FromVector<double>({NAN})});
    nan_ = KeyOf(ConvertColumn(nan, type).ValueOr(nullptr));
  }
}

bool BoundsTest::MayPass(const ColumnBounds& bounds, int64_t rows) const {
  if (predicate_.null_passes && bounds.nulls != 0) return true;
  if (!predicate_.values_pass || bounds.nulls == rows) return false;
  if (bounds.min == nullptr) return true;
  // Bounds leave NaN out, so any row group may hold one.
  if (may_hide_nan_ && (!nan_ || Overlaps(*nan_, *nan_))) return true;
  return Overlaps(*KeyOf(bounds.min), *KeyOf(bounds.max));
}

bool BoundsTest::Overlaps(const std::string& low, const std::string& high) const {
  if (min_ && (predicate_.min_inclusive ? high < *min_ : high <= *min_)) return false;
  if (max_ && (predicate_.max_inclusive ? low > *max_ : low >= *max_)) return false;
  if (predicate_.one_of == nullptr) return true;
  const auto first = std::ranges::lower_bound(one_of_, low);
  return first != one_of_.end() && *first <= high;
}

void BoundsUnion::Add(const ColumnBounds& bounds, int64_t rows) {
  bounds_.nulls =
      bounds_.nulls && bounds.nulls ? std::optional(*bounds_.nulls + *bounds.nulls) : std::nullopt;
  if (bounds.nulls == rows || unbounded_) return;
  unbounded_ = bounds.min == nullptr;
  if (unbounded_) return;
  if (std::string key = *KeyOf(bounds.min); bounds_.min == nullptr || key < min_key_) {
    bounds_.min = bounds.min;
    min_key_ = std::move(key);
  }
  if (std::string key = *KeyOf(bounds.max); bounds_.max == nullptr || key > max_key_) {
    bounds_.max = bounds.max;
    max_key_ = std::move(key);
  }
}

}  // namespace croupier
