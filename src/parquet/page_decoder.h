// Turns the pages of one flat column chunk into columns, keeping the dictionary where it is worth keeping.
// Used by one thread. Damaged pages throw DamagedData or libparquet's exception.
#pragma once

#include <parquet/column_page.h>
#include <parquet/column_reader.h>

#include <cstdint>
#include <memory>

#include "columns/batch.h"
#include "parquet/hybrid_runs.h"
#include "parquet/value_decoder.h"

namespace croupier {

class PageDecoder {
 public:
  // Whether a chunk that lists this encoding can be decoded.
  static bool Supports(parquet::Encoding::type encoding, const parquet::ColumnDescriptor& column);

  // `column` must outlive the decoder. REQUIRES: HasNativePages(column, *type)
  PageDecoder(const parquet::ColumnDescriptor& column, TypePtr type,
              std::unique_ptr<parquet::PageReader> pages, int64_t chunk_rows);

  // Passes over rows, without decompressing the pages that hold only such rows.
  void Skip(int64_t rows);

  // The next `rows` rows, or fewer if their strings pass `most_bytes`. At least one.
  Column Next(int64_t rows, int64_t most_bytes);

  // What it holds between calls.
  int64_t memory_bytes() const;

 private:
  void NextDataPage();
  void ReadDictionary(const parquet::DictionaryPage& page);
  std::span<const uint8_t> ReadLevels(const parquet::DataPage& page);
  // Stops early where pages change between dictionary codes and values.
  Column NextAlike(int64_t rows, int64_t most_bytes);
  Column FinishCodes(PoolArray<uint32_t> codes, int64_t rows, BufferPtr validity) const;

  const parquet::ColumnDescriptor& column_;
  const TypePtr type_;
  const std::unique_ptr<parquet::PageReader> pages_;
  const int64_t chunk_rows_;
  int64_t rows_after_page_;

  Column dictionary_;
  int64_t longest_entry_ = 0;
  Column held_;  // decoded, but left for the next call

  std::shared_ptr<parquet::Page> page_;
  int64_t page_rows_ = 0;
  int64_t page_rows_left_ = 0;
  int64_t largest_page_bytes_ = 0;
  bool page_has_codes_ = false;
  HybridReader levels_;
  HybridReader codes_;
  ValueDecoder values_;
};

}  // namespace croupier
