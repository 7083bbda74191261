#include "columns/front_coding.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <array>

#include "columns/byte_codec.h"
#include "columns/raw_bytes.h"

namespace croupier {
namespace {

// The equal leading bytes among the first 32, without a branch. It uses the baseline instruction set,
// because a dispatch for each string would cost more than the comparison.
size_t CommonPrefixOf32(const char* a, const char* b) {
#ifdef __SSE2__
  const auto equal = [&](int at) {
    return static_cast<uint32_t>(
        _mm_movemask_epi8(_mm_cmpeq_epi8(Load<__m128i>(a + at), Load<__m128i>(b + at))));
  };
  return std::countr_one(equal(0) | equal(16) << 16);
#else
  return CommonPrefix({a, 32}, {b, 32});
#endif
}

}  // namespace

double FrontCodingSavings(const ByteValues& values, int64_t count) {
  constexpr int64_t kSamples = 64;
  size_t shared = 0;
  size_t total = 1;
  for (int64_t row = 1; row < count; row += count / kSamples + 1) {
    shared += CommonPrefix(values[row - 1], values[row]);
    total += values[row].size();
  }
  return static_cast<double>(shared) / static_cast<double>(total);
}

void FrontEncode(const ByteValues& values, int64_t count, FrontCoded& out) {
  out.prefix_lengths.resize(count);
  out.suffix_lengths.resize(count);
  out.suffixes.clear();
  out.suffixes.reserve(values.offsets[count] - values.offsets[0]);
  uint32_t* __restrict prefix_lengths = out.prefix_lengths.data();
  uint32_t* __restrict suffix_lengths = out.suffix_lengths.data();
  char* to = out.suffixes.data();
  const char* end = values.chars + values.offsets[count];
  const char* previous = values.chars + values.offsets[0];
  size_t previous_size = 0;
  for (int64_t row = 0; row < count; ++row) {
    const char* value = values.chars + values.offsets[row];
    const size_t size = values.offsets[row + 1] - values.offsets[row];
    size_t same = end - value >= 32 ? CommonPrefixOf32(previous, value) : 32;
    same = same < 32 ? std::min({same, previous_size, size})
                     : CommonPrefix({previous, previous_size}, {value, size});
    prefix_lengths[row] = static_cast<uint32_t>(same);
    suffix_lengths[row] = static_cast<uint32_t>(size - same);
    CopyWithSlack(to, value + same, size - same, end);
    to += size - same;
    previous = value;
    previous_size = size;
  }
  out.suffixes.resize(to - out.suffixes.data());
}

void FrontDecode(const uint32_t* prefix_lengths, const uint32_t* suffix_lengths, size_t count,
                 std::span<const uint8_t>& suffixes, std::string_view previous, PoolArray<int32_t>& offsets,
                 PoolArray<char>& chars) {
  uint64_t total = 0;
  uint64_t suffix_bytes = 0;
  uint64_t length = previous.size();
  bool fits = true;
  for (size_t i = 0; i < count; ++i) {
    fits &= prefix_lengths[i] <= length;
    length = uint64_t{prefix_lengths[i]} + suffix_lengths[i];
    total += length;
    suffix_bytes += suffix_lengths[i];
  }
  Require(fits && suffix_bytes <= suffixes.size() && chars.size() + total <= INT32_MAX,
          "string lengths do not fit");

  char* to = chars.Extend(total);
  int32_t* ends = offsets.Extend(count);
  const char* base = chars.data();
  const char* suffix = reinterpret_cast<const char*>(suffixes.data());
  const char* suffixes_end = suffix + suffixes.size();
  // Reading a prefix from the string just written would wait for its stores. An older string that has the
  // same prefix serves as well, so the source moves only when the prefix outgrows what the two share.
  const char* source = previous.data();
  size_t source_valid = previous.size();
  const char* last = source;
  for (size_t i = 0; i < count; ++i) {
    const size_t prefix = prefix_lengths[i];
    if (prefix > source_valid) source = last;
    source_valid = prefix;
    if (prefix <= 32 && source != previous.data()) [[likely]] {
      Store(to, Load<std::array<char, 32>>(source));
    } else if (prefix > 0) {
      std::memcpy(to, source, prefix);
    }
    CopyWithSlack(to + prefix, suffix, suffix_lengths[i], suffixes_end);
    suffix += suffix_lengths[i];
    last = to;
    to += prefix + suffix_lengths[i];
    ends[i] = static_cast<int32_t>(to - base);
  }
  suffixes = suffixes.subspan(suffix_bytes);
}

}  // namespace croupier
