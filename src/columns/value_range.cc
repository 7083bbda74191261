#include "columns/value_range.h"

#include <algorithm>
#include <array>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "columns/value_range.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace croupier::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Compares values[i] ^ flip as signed, which serves unsigned types too.
template <typename T>
void FlippedRange(const void* data, size_t count, int64_t flip_bits, int64_t* range) {
  const auto* values = static_cast<const T*>(data);
  const auto flip = static_cast<T>(flip_bits);
  const hn::CappedTag<T, 64 / sizeof(T)> tag;
  const size_t lanes = hn::Lanes(tag);
  T least = static_cast<T>(values[0] ^ flip);
  T most = least;
  size_t i = 0;
  if (count >= lanes) {
    auto low = hn::Set(tag, least);
    auto high = low;
    for (; i + lanes <= count; i += lanes) {
      const auto next = hn::Xor(hn::LoadU(tag, values + i), hn::Set(tag, flip));
      low = hn::Min(low, next);
      high = hn::Max(high, next);
    }
    std::array<T, 64 / sizeof(T)> each;
    hn::StoreU(low, tag, each.data());
    for (size_t lane = 0; lane < lanes; ++lane) least = std::min(least, each[lane]);
    hn::StoreU(high, tag, each.data());
    for (size_t lane = 0; lane < lanes; ++lane) most = std::max(most, each[lane]);
  }
  for (; i < count; ++i) {
    least = std::min(least, static_cast<T>(values[i] ^ flip));
    most = std::max(most, static_cast<T>(values[i] ^ flip));
  }
  range[0] = int64_t{least} ^ flip_bits;
  range[1] = int64_t{most} ^ flip_bits;
}

void RangeOfWidth(const void* values, size_t count, size_t width, int64_t flip, int64_t* range) {
  if (width == 1) FlippedRange<int8_t>(values, count, flip, range);
  if (width == 2) FlippedRange<int16_t>(values, count, flip, range);
  if (width == 4) FlippedRange<int32_t>(values, count, flip, range);
  if (width == 8) FlippedRange<int64_t>(values, count, flip, range);
}

}  // namespace croupier::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace croupier {

HWY_EXPORT(RangeOfWidth);

template <typename T>
ValueRange<T> RangeOf(const T* values, size_t count) {
  const auto flip = static_cast<int64_t>(std::is_signed_v<T> ? 0 : uint64_t{1} << (8 * sizeof(T) - 1));
  std::array<int64_t, 2> range;
  HWY_DYNAMIC_DISPATCH(RangeOfWidth)(values, count, sizeof(T), flip, range.data());
  return {static_cast<T>(range[0]), static_cast<T>(range[1])};
}

template ValueRange<int8_t> RangeOf(const int8_t*, size_t);
template ValueRange<int16_t> RangeOf(const int16_t*, size_t);
template ValueRange<int32_t> RangeOf(const int32_t*, size_t);
template ValueRange<int64_t> RangeOf(const int64_t*, size_t);
template ValueRange<uint8_t> RangeOf(const uint8_t*, size_t);
template ValueRange<uint16_t> RangeOf(const uint16_t*, size_t);
template ValueRange<uint32_t> RangeOf(const uint32_t*, size_t);
template ValueRange<uint64_t> RangeOf(const uint64_t*, size_t);

}  // namespace croupier
#endif
