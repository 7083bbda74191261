#include "expression/kernels/bits.h"

#include <arrow/util/bitmap_ops.h>

#include <bit>

namespace croupier {

Bits::Bits(int64_t size, bool value) : words_((size + 63) / 64, value ? UINT64_MAX : 0), size_(size) {
  ClearPadding();
}

void Bits::ClearPadding() {
  if (size_ % 64 != 0) words_.back() &= (uint64_t{1} << (size_ % 64)) - 1;
}

Bits Bits::FromBitmap(const uint8_t* bitmap, const arrow::ArrayData& column, int64_t rows) {
  if (column.length == 1) return {rows, GetBit(bitmap, column.offset)};
  Bits bits(rows, false);
  arrow::internal::CopyBitmap(bitmap, column.offset, rows, reinterpret_cast<uint8_t*>(bits.words_.data()), 0);
  return bits;
}

Bits Bits::Valid(const arrow::ArrayData& column, int64_t rows) {
  if (column.type->id() == arrow::Type::NA) return {rows, false};
  const Validity valid(column);
  return valid.all_valid() ? Bits(rows, true) : FromBitmap(valid.bits, column, rows);
}

Bits Bits::Holding(bool value, const arrow::ArrayData& column, int64_t rows) {
  Bits bits = FromBitmap(column.buffers[1]->data(), column, rows);
  if (!value) bits.Invert();
  if (column.MayHaveNulls()) bits &= Valid(column, rows);
  return bits;
}

Bits Bits::Copy() const {
  Bits copy(size_, false);
  copy |= *this;
  return copy;
}

int64_t Bits::Count() const {
  return arrow::internal::CountSetBits(reinterpret_cast<const uint8_t*>(words_.data()), 0, size_);
}

PoolArray<uint32_t> Bits::Rows() const {
  PoolArray<uint32_t> rows(Count());
  uint32_t* out = rows.data();
  for (size_t i = 0; i < words_.size(); ++i) {
    const auto first = static_cast<uint32_t>(i * 64);
    if (words_[i] == UINT64_MAX) {
      for (uint32_t bit = 0; bit < 64; ++bit) *out++ = first + bit;
    } else {
      for (uint64_t word = words_[i]; word != 0; word &= word - 1) *out++ = first + std::countr_zero(word);
    }
  }
  return rows;
}

Bits Bits::Spread(std::span<const uint32_t> rows, int64_t size) const {
  Bits spread(size, false);
  for (const uint32_t i : Rows()) spread.Set(rows[i]);
  return spread;
}

void Bits::Pack(int64_t first, const uint8_t* flags, int64_t count) {
  uint8_t* out = reinterpret_cast<uint8_t*>(words_.data()) + first / 8;
  for (int64_t i = 0; i < count; i += 8) {
    uint64_t eight = 0;
    std::memcpy(&eight, flags + i, 8);
    // The product collects the low bit of each byte in its top byte.
    *out++ = ((eight & 0x0101010101010101) * 0x0102040810204080) >> 56;
  }
  ClearPadding();
}

Bits& Bits::operator&=(const Bits& other) {
  std::transform(words_.begin(), words_.end(), other.words_.begin(), words_.begin(), std::bit_and<>());
  return *this;
}

Bits& Bits::operator|=(const Bits& other) {
  std::transform(words_.begin(), words_.end(), other.words_.begin(), words_.begin(), std::bit_or<>());
  return *this;
}

Bits& Bits::operator-=(const Bits& other) {
  std::transform(words_.begin(), words_.end(), other.words_.begin(), words_.begin(),
                 [](uint64_t mine, uint64_t theirs) { return mine & ~theirs; });
  return *this;
}

void Bits::Invert() {
  for (uint64_t& word : words_) word = ~word;
  ClearPadding();
}

Column BoolColumn(Bits values, BufferPtr validity) {
  const int64_t rows = values.size();
  return MakeColumn(arrow::boolean(), rows, {std::move(validity), values.Finish()});
}

Column WithValidity(const Column& column, Bits valid) {
  if (column->type->id() == arrow::Type::NA) return column;
  Column result = column->Copy();
  result->null_count = column->length - valid.Count();
  result->buffers[0] = valid.FinishValidity();
  if (column->offset != 0 && result->buffers[0] != nullptr) {
    PoolArray<uint8_t> shifted((column->offset + column->length + 7) / 8, 0);
    arrow::internal::CopyBitmap(result->buffers[0]->data(), 0, column->length, shifted.data(),
                                column->offset);
    result->buffers[0] = shifted.Finish();
  }
  return result;
}

}  // namespace croupier
