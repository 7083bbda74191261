#include "parquet/hybrid_runs.h"

#include <arrow/util/bit_util.h>
#include <arrow/util/bitmap_ops.h>

#include <array>

#include "columns/bit_packing.h"

namespace croupier {
namespace {

constexpr size_t kGroup = 8;
// Repeats are looked for a stretch at a time, which costs almost nothing where there are none.
constexpr size_t kStretch = 32;

void WriteRepeated(uint32_t value, size_t count, int width, PoolArray<uint8_t>& out) {
  WriteVarint(count << 1, out);
  out.Append(&value, PackedBytes(1, width));
}

// Returns where the packed groups go.
uint8_t* StartPacked(size_t count, int width, PoolArray<uint8_t>& out) {
  const size_t groups = (count + kGroup - 1) / kGroup;
  WriteVarint(groups << 1 | 1, out);
  return out.Extend(groups * width);
}

}  // namespace

HybridReader::HybridReader(std::span<const uint8_t> bytes, int width) : in_(bytes), width_(width) {
  Require(width <= 32, "a bit width is out of range");
}

size_t HybridReader::Available(size_t wanted) {
  while (position_ == run_length_) {
    const uint64_t header = in_.Varint();
    Require(header <= UINT32_MAX, "a run is too long");
    position_ = 0;
    repeats_ = (header & 1) == 0;
    run_length_ = header >> 1;
    if (repeats_) {
      repeated_ = 0;
      std::ranges::copy(in_.Take(PackedBytes(1, width_)), reinterpret_cast<uint8_t*>(&repeated_));
      continue;
    }
    // Some writers leave out the padding of the last group.
    packed_ = in_.rest();
    const size_t stored = in_.Take(std::min<uint64_t>(run_length_ * width_, packed_.size())).size();
    run_length_ = width_ == 0 ? run_length_ * kGroup : stored * 8 / width_;
  }
  return std::min<uint64_t>(wanted, run_length_ - position_);
}

void HybridReader::Read(uint32_t* out, size_t count) {
  while (count > 0) {
    size_t taken = Available(count);
    if (repeats_) {
      std::fill_n(out, taken, repeated_);
    } else if (const size_t skip = position_ % kGroup; skip == 0) {
      UnpackBits(packed_.subspan(position_ / kGroup * width_), taken, 0U, width_, out);
    } else {
      std::array<uint32_t, kGroup> group;
      UnpackBits(packed_.subspan(position_ / kGroup * width_), kGroup, 0U, width_, group.data());
      taken = std::min(taken, kGroup - skip);
      std::copy_n(group.begin() + skip, taken, out);
    }
    position_ += taken;
    out += taken;
    count -= taken;
  }
}

void HybridReader::ReadBits(uint8_t* bits, int64_t offset, size_t count) {
  for (const int64_t end = offset + static_cast<int64_t>(count); offset < end;) {
    const auto taken = static_cast<int64_t>(Available(end - offset));
    if (repeats_) {
      Require(repeated_ <= 1, "a level is out of range");
      arrow::bit_util::SetBitsTo(bits, offset, taken, repeated_ == 1);
    } else {
      arrow::internal::CopyBitmap(packed_.data(), static_cast<int64_t>(position_), taken, bits, offset);
    }
    position_ += taken;
    offset += taken;
  }
}

void WriteHybridCodes(std::span<const Code> codes, int width, PoolArray<uint8_t>& out) {
  size_t written = 0;
  const auto pack_up_to = [&](size_t end) {
    if (end > written)
      PackBits(&codes[written], end - written, Code{0}, width, StartPacked(end - written, width, out));
  };
  for (size_t at = 0; at + kStretch <= codes.size();) {
    if (std::memcmp(&codes[at], &codes[at + 1], (kStretch - 1) * sizeof(Code)) != 0) {
      at += kStretch;
      continue;
    }
    const Code value = codes[at];
    while (at > written && std::ranges::count(codes.subspan(at - kGroup, kGroup), value) == kGroup)
      at -= kGroup;
    pack_up_to(at);
    written = std::find_if(codes.begin() + at, codes.end(), [&](Code code) { return code != value; }) -
              codes.begin();
    WriteRepeated(value, written - at, width, out);
    at = written;
  }
  pack_up_to(codes.size());
}

void WriteDefinitionLevels(const arrow::ArrayData& column, PoolArray<uint8_t>& out) {
  const size_t start = out.size();
  out.Extend(sizeof(uint32_t));
  const int64_t nulls = column.GetNullCount();
  if (nulls == 0 || nulls == column.length) {
    WriteRepeated(nulls == 0 ? 1 : 0, column.length, 1, out);
  } else {
    uint8_t* bits = StartPacked(column.length, 1, out);
    out.back() = 0;
    arrow::internal::CopyBitmap(column.buffers[0]->data(), column.offset, column.length, bits, 0);
  }
  Store(out.data() + start, static_cast<uint32_t>(out.size() - start - sizeof(uint32_t)));
}

}  // namespace croupier
