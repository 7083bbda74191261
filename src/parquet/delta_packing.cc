#include "parquet/delta_packing.h"

#include <array>

#include "columns/bit_packing.h"
#include "columns/value_range.h"

namespace croupier {
namespace {

constexpr size_t kBlockValues = 512;
constexpr size_t kMiniblocks = 4;
constexpr size_t kMiniblockValues = kBlockValues / kMiniblocks;

}  // namespace

template <typename T>
void WriteDeltas(std::span<const T> values, PoolArray<uint8_t>& out) {
  using Signed = std::make_signed_t<T>;
  WriteVarint(kBlockValues, out);
  WriteVarint(kMiniblocks, out);
  WriteVarint(values.size(), out);
  WriteVarint(values.empty() ? 0 : ZigZag(static_cast<Signed>(values[0])), out);
  std::array<T, kBlockValues> deltas;
  for (size_t first = 1; first < values.size(); first += kBlockValues) {
    const size_t count = std::min(kBlockValues, values.size() - first);
    const T* block = values.data() + first;
    for (size_t i = 0; i < count; ++i) deltas[i] = block[i] - (block - 1)[i];
    const Signed least = RangeOf(reinterpret_cast<const Signed*>(deltas.data()), count).least;
    const auto base = static_cast<T>(least);
    std::fill(deltas.begin() + count, deltas.end(), base);
    WriteVarint(ZigZag(least), out);
    const size_t widths = out.size();
    std::fill_n(out.Extend(kMiniblocks), kMiniblocks, 0);
    for (size_t mini = 0; mini * kMiniblockValues < count; ++mini) {
      const T* miniblock = deltas.data() + mini * kMiniblockValues;
      T bits = 0;
      for (size_t i = 0; i < kMiniblockValues; ++i) bits |= miniblock[i] - base;
      const int width = static_cast<int>(std::bit_width(bits));
      out[widths + mini] = static_cast<uint8_t>(width);
      PackBits(miniblock, kMiniblockValues, base, width, out.Extend(PackedBytes(kMiniblockValues, width)));
    }
  }
}

template <typename T>
void ReadDeltas(ByteReader& in, size_t most_values, PoolArray<T>& values) {
  const uint64_t block_values = in.Varint();
  const uint64_t miniblocks = in.Varint();
  const uint64_t count = in.Varint();
  Require(block_values <= UINT32_MAX && miniblocks > 0 && block_values >= miniblocks &&
              block_values % miniblocks == 0 && block_values / miniblocks % 8 == 0 && count <= most_values,
          "a delta header is not valid");
  const size_t miniblock_values = block_values / miniblocks;
  auto value = static_cast<T>(UnZigZag(in.Varint()));
  values.clear();
  values.resize(count);
  values[0] = value;
  for (size_t done = 1; done < count;) {
    const auto base = static_cast<T>(UnZigZag(in.Varint()));
    for (const int width : in.Take(miniblocks)) {
      if (done == count) break;
      Require(width <= 64, "a bit width is out of range");
      const size_t taken = std::min<size_t>(miniblock_values, count - done);
      const auto packed = in.rest();
      // Some writers leave out the padding of the last miniblock.
      in.Take(std::clamp(packed.size(), PackedBytes(taken, width), PackedBytes(miniblock_values, width)));
      T* out = values.data() + done;
      if (width <= static_cast<int>(8 * sizeof(T))) [[likely]] {
        UnpackBits(packed, taken, base, width, out);
      } else {
        // DuckDB takes the differences of 32-bit values in 64 bits.
        PoolArray<uint64_t> wide(taken);
        UnpackBits(packed, taken, uint64_t{base}, width, wide.data());
        std::ranges::copy(wide, out);
      }
      for (size_t i = 0; i < taken; ++i) out[i] = value += out[i];
      done += taken;
    }
  }
}

template void WriteDeltas(std::span<const uint32_t>, PoolArray<uint8_t>&);
template void WriteDeltas(std::span<const uint64_t>, PoolArray<uint8_t>&);
template void ReadDeltas(ByteReader&, size_t, PoolArray<uint32_t>&);
template void ReadDeltas(ByteReader&, size_t, PoolArray<uint64_t>&);

}  // namespace croupier
