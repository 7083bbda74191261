// A set of rows of one batch.
#pragma once

#include <cstdint>
#include <span>

#include "base/pool_array.h"
#include "columns/batch.h"

namespace croupier {

class Bits {
 public:
  Bits() = default;
  Bits(int64_t size, bool value);

  // These take a column of `rows` rows, or of one row that stands for all.
  static Bits Valid(const arrow::ArrayData& column, int64_t rows);
  // The rows that are not null and hold `value`. REQUIRES: a boolean column that is not encoded.
  static Bits Holding(bool value, const arrow::ArrayData& column, int64_t rows);

  Bits Copy() const;

  int64_t size() const { return size_; }
  int64_t Count() const;
  PoolArray<uint32_t> Rows() const;
  // Bit i moves to rows[i] of a set of `size` rows.
  Bits Spread(std::span<const uint32_t> rows, int64_t size) const;

  bool operator[](int64_t row) const { return ((words_[row >> 6] >> (row & 63)) & 1) != 0; }
  void Set(int64_t row, bool value = true) { words_[row >> 6] |= uint64_t{value} << (row & 63); }
  void Clear(int64_t row) { words_[row >> 6] &= ~(uint64_t{1} << (row & 63)); }
  // Sets `count` rows from bytes that are 0 or 1. REQUIRES: `first` is a multiple of 8, and `flags` can be
  // read up to the next multiple of 8.
  void Pack(int64_t first, const uint8_t* flags, int64_t count);

  Bits& operator&=(const Bits& other);
  Bits& operator|=(const Bits& other);
  Bits& operator-=(const Bits& other);
  void Invert();

  // These leave the set empty. A validity bitmap is null if every row is in the set.
  BufferPtr Finish() { return words_.Finish(); }
  BufferPtr FinishValidity() { return Count() == size_ ? nullptr : Finish(); }

 private:
  static Bits FromBitmap(const uint8_t* bitmap, const arrow::ArrayData& column, int64_t rows);
  void ClearPadding();

  PoolArray<uint64_t> words_;
  int64_t size_ = 0;
};

Column BoolColumn(Bits values, BufferPtr validity = nullptr);

// The column with nulls in exactly the rows that are not in `valid`. REQUIRES: those include its own nulls.
Column WithValidity(const Column& column, Bits valid);

}  // namespace croupier
