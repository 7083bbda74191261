// Decodes the values of one data page, leaving levels and dictionaries to the page decoder.
// Throws DamagedData.
#pragma once

#include <parquet/types.h>

#include <cstdint>
#include <span>
#include <string>

#include "base/pool_array.h"
#include "columns/batch.h"
#include "columns/byte_codec.h"
#include "parquet/hybrid_runs.h"

namespace croupier {

// Values are collected from any number of pages, then taken as one column.
class ValueDecoder {
 public:
  static bool Supports(parquet::Encoding::type encoding, parquet::Type::type physical);

  explicit ValueDecoder(const parquet::ColumnDescriptor& column);

  // The bytes must stay valid until the next page starts.
  void StartPage(parquet::Encoding::type encoding, std::span<const uint8_t> bytes, size_t most_values);
  // The decoded size of the page's values.
  int64_t page_bytes() const { return page_bytes_; }

  // `expected` is a guess at how many values will be collected in all.
  void Read(size_t count, size_t expected);
  int64_t collected_bytes() const { return std::ssize(bytes_) + 4 * std::ssize(offsets_); }
  // In the stored form of stored_values.h.
  Column Take();

  int64_t memory_bytes() const;

 private:
  void ReadBooleans(size_t count);
  void ReadPlainStrings(size_t count);
  void ReadDeltaStrings(size_t count);

  const parquet::Type::type physical_;
  const int width_;
  const TypePtr stored_type_;

  parquet::Encoding::type encoding_ = parquet::Encoding::PLAIN;
  ByteReader in_;
  int64_t page_bytes_ = 0;
  size_t page_values_ = 0;
  size_t position_ = 0;
  HybridReader boolean_runs_;
  PoolArray<uint32_t> words32_;  // delta-coded values, or string lengths
  PoolArray<uint64_t> words64_;
  PoolArray<uint32_t> prefix_lengths_;
  std::string previous_;

  size_t count_ = 0;
  PoolArray<char> bytes_;
  PoolArray<int32_t> offsets_;
};

}  // namespace croupier
