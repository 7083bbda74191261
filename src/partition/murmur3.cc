#include "partition/murmur3.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "partition/murmur3.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace croupier::murmur3::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<uint32_t>;
using Words = hn::Vec<Tag>;

Words Times(Words words, uint32_t factor) { return hn::Mul(words, hn::Set(Tag(), factor)); }

Words MixLanes(Words state, Words words) {
  words = Times(hn::RotateRight<17>(Times(words, kWordFactor1)), kWordFactor2);
  return hn::Add(Times(hn::RotateRight<19>(hn::Xor(state, words)), 5), hn::Set(Tag(), kStateOffset));
}

Words FinishLanes(Words state, uint32_t length) {
  state = hn::Xor(state, hn::Set(Tag(), length));
  state = Times(hn::Xor(state, hn::ShiftRight<16>(state)), kFinishFactor1);
  state = Times(hn::Xor(state, hn::ShiftRight<13>(state)), kFinishFactor2);
  return hn::Xor(state, hn::ShiftRight<16>(state));
}

// Hashes values of one or two words, and returns how many it did: only whole vectors.
size_t HashVectors(const uint32_t* words, size_t words_per_value, uint32_t* hashes, size_t count) {
  const Tag tag;
  size_t i = 0;
  for (; i + hn::Lanes(tag) <= count; i += hn::Lanes(tag)) {
    Words state = hn::LoadU(tag, hashes + i);
    if (words_per_value == 1) {
      state = FinishLanes(MixLanes(state, hn::LoadU(tag, words + i)), 4);
    } else {
      Words low;
      Words high;
      hn::LoadInterleaved2(tag, words + 2 * i, low, high);
      state = FinishLanes(MixLanes(MixLanes(state, low), high), 8);
    }
    hn::StoreU(state, tag, hashes + i);
  }
  return i;
}

}  // namespace croupier::murmur3::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace croupier::murmur3 {

HWY_EXPORT(HashVectors);

void HashInts(const int32_t* values, std::span<uint32_t> hashes) {
  size_t i = HWY_DYNAMIC_DISPATCH(HashVectors)(reinterpret_cast<const uint32_t*>(values), 1, hashes.data(),
                                               hashes.size());
  for (; i < hashes.size(); ++i) hashes[i] = HashInt(values[i], hashes[i]);
}

void HashLongs(const int64_t* values, std::span<uint32_t> hashes) {
  size_t i = HWY_DYNAMIC_DISPATCH(HashVectors)(reinterpret_cast<const uint32_t*>(values), 2, hashes.data(),
                                               hashes.size());
  for (; i < hashes.size(); ++i) hashes[i] = HashLong(values[i], hashes[i]);
}

}  // namespace croupier::murmur3
#endif
