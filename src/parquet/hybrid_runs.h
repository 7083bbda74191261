// Parquet's mix of repeated and bit-packed runs, which holds dictionary codes and definition levels.
#pragma once

#include <cstdint>
#include <span>

#include "base/pool_array.h"
#include "columns/batch.h"
#include "columns/byte_codec.h"

namespace croupier {

// Throws DamagedData.
class HybridReader {
 public:
  HybridReader() = default;
  HybridReader(std::span<const uint8_t> bytes, int width);

  // May write up to seven values more.
  void Read(uint32_t* out, size_t count);
  // For a width of one: stores the values as bits [offset, offset + count).
  void ReadBits(uint8_t* bits, int64_t offset, size_t count);

 private:
  // Starts the next run if this one is used up, and returns how many of `wanted` it can give.
  size_t Available(size_t wanted);

  ByteReader in_;
  int width_ = 0;
  uint64_t run_length_ = 0;
  uint64_t position_ = 0;  // within the run
  bool repeats_ = false;
  uint32_t repeated_ = 0;
  std::span<const uint8_t> packed_;  // to the end of the input
};

void WriteHybridCodes(std::span<const Code> codes, int width, PoolArray<uint8_t>& out);
// A version 1 page's definition levels for a flat column, with their length in front.
void WriteDefinitionLevels(const arrow::ArrayData& column, PoolArray<uint8_t>& out);

}  // namespace croupier
