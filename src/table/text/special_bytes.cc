#include "table/text/special_bytes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "table/text/special_bytes.cc"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace croupier::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void MarkSpecial(const char* text, size_t words, char delimiter, uint64_t* marks) {
  const hn::CappedTag<uint8_t, 64> tag;
  const auto* bytes = reinterpret_cast<const uint8_t*>(text);
  for (size_t word = 0; word < words; ++word) {
    uint64_t found = 0;
    for (size_t i = 0; i < 64; i += hn::Lanes(tag)) {
      const auto chars = hn::LoadU(tag, bytes + word * 64 + i);
      const auto line_ends = hn::Or(hn::Eq(chars, hn::Set(tag, '\n')), hn::Eq(chars, hn::Set(tag, '\r')));
      const auto others = hn::Or(hn::Eq(chars, hn::Set(tag, delimiter)), hn::Eq(chars, hn::Set(tag, '"')));
      uint64_t bits = 0;
      hn::StoreMaskBits(tag, hn::Or(line_ends, others), reinterpret_cast<uint8_t*>(&bits));
      found |= bits << i;
    }
    marks[word] = found;
  }
}

}  // namespace croupier::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace croupier {

HWY_EXPORT(MarkSpecial);

void MarkSpecialBytes(const char* text, size_t words, char delimiter, uint64_t* marks) {
  HWY_DYNAMIC_DISPATCH(MarkSpecial)(text, words, delimiter, marks);
}

}  // namespace croupier
#endif
