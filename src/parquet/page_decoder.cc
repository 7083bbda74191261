#include "parquet/page_decoder.h"

#include <arrow/util/bitmap_ops.h>
#include <parquet/schema.h>

#include <numeric>
#include <ranges>

#include "columns/bit_packing.h"
#include "columns/concatenate.h"
#include "columns/gather.h"
#include "columns/value_range.h"
#include "parquet/stored_values.h"

namespace croupier {
namespace {

using parquet::Encoding;

// A dictionary whose entries occur less often than this costs more to carry than it saves.
constexpr int64_t kLeastRowsPerEntry = 4;

bool IsDictionaryEncoding(Encoding::type encoding) {
  return encoding == Encoding::PLAIN_DICTIONARY || encoding == Encoding::RLE_DICTIONARY;
}

// Gives each row the next of the `dense` values, moving on after rows that are not null.
// REQUIRES: one more value can be read than there are such rows
template <typename To, typename From>
PoolArray<To> Spread(const From* dense, const uint8_t* valid, int64_t rows) {
  PoolArray<To> spread(rows);
  To* __restrict out = spread.data();
  if (valid == nullptr) {
    std::copy_n(dense, rows, out);
    return spread;
  }
  for (int64_t first = 0; first < rows; first += 8) {
    unsigned bits = valid[first / 8] & (rows - first < 8 ? (1U << (rows - first)) - 1 : 0xff);
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i, bits >>= 1) {
      out[first + i] = static_cast<To>(*dense);
      dense += bits & 1;
    }
  }
  return spread;
}

// `dense` was built here, so its buffers have slack.
Column InsertNulls(const Column& dense, int64_t rows, BufferPtr validity) {
  if (validity == nullptr) return dense;
  const uint8_t* valid = validity->data();
  const int width = dense->type->byte_width();
  if (ShapeOf(*dense->type) == Shape::kBytes) {
    const auto* offsets = dense->GetValues<int32_t>(1);
    PoolArray<int32_t> spread = Spread<int32_t>(offsets, valid, rows);
    spread.push_back(offsets[dense->length]);
    return MakeColumn(dense->type, rows, {std::move(validity), spread.Finish(), dense->buffers[2]});
  }
  if (IsWordWidth(width)) {
    return WithUnsigned(width, [&]<typename T>(T) {
      T* values = dense->GetMutableValues<T>(1);
      values[dense->length] = values[dense->length - 1];
      return MakeColumn(dense->type, rows, {validity, Spread<T>(values, valid, rows).Finish()});
    });
  }
  PoolArray<uint32_t> places(dense->length + 1, 0);
  std::iota(places.begin(), places.end() - 1, 0U);
  return MakeColumn(dense->type, rows,
                    {validity, Gather(dense, Spread<uint32_t>(places.data(), valid, rows))->buffers[1]});
}

}  // namespace

bool PageDecoder::Supports(Encoding::type encoding, const parquet::ColumnDescriptor& column) {
  // Old writers list BIT_PACKED for the levels that a flat column does not have.
  return IsDictionaryEncoding(encoding) || encoding == Encoding::RLE || encoding == Encoding::BIT_PACKED ||
         ValueDecoder::Supports(encoding, column.physical_type());
}

PageDecoder::PageDecoder(const parquet::ColumnDescriptor& column, TypePtr type,
                         std::unique_ptr<parquet::PageReader> pages, int64_t chunk_rows)
    : column_(column),
      type_(std::move(type)),
      pages_(std::move(pages)),
      chunk_rows_(chunk_rows),
      rows_after_page_(chunk_rows),
      values_(column) {}

void PageDecoder::Skip(int64_t rows) {
  if (rows == 0) return;
  pages_->set_data_page_filter([&](const parquet::DataPageStats& page) {
    if (page.num_values > rows) return false;
    rows -= page.num_values;
    rows_after_page_ -= page.num_values;
    return true;
  });
  if (page_rows_left_ == 0) NextDataPage();
  pages_->set_data_page_filter(nullptr);
  constexpr int64_t kDiscardedBytes = 1 << 20;
  while (rows > 0) rows -= NextAlike(std::min(rows, kBatchRows), kDiscardedBytes)->length;
}

void PageDecoder::ReadDictionary(const parquet::DictionaryPage& page) {
  Require(dictionary_ == nullptr && page.num_values() >= 0, "a dictionary page is not valid");
  const auto count = static_cast<size_t>(page.num_values());
  Require(count <= 8 * static_cast<size_t>(page.size()), "a dictionary page has too few values");
  ValueDecoder entries(column_);
  entries.StartPage(Encoding::PLAIN, {page.data(), static_cast<size_t>(page.size())}, count);
  entries.Read(count, count);
  dictionary_ = FromStored(entries.Take(), column_, type_);
  if (ShapeOf(*type_) != Shape::kBytes || dictionary_->length <= kMaxDictionaryEntries) return;
  const ByteValues strings(*dictionary_);
  for (int64_t i = 0; i < dictionary_->length; ++i)
    longest_entry_ = std::max(longest_entry_, std::ssize(strings[i]));
}

// Returns the rest of the page.
std::span<const uint8_t> PageDecoder::ReadLevels(const parquet::DataPage& page) {
  ByteReader in({page.data(), static_cast<size_t>(page.size())});
  if (page.type() == parquet::PageType::DATA_PAGE_V2) {
    const auto& v2 = static_cast<const parquet::DataPageV2&>(page);
    in.Take(v2.repetition_levels_byte_length());
    levels_ = HybridReader(in.Take(v2.definition_levels_byte_length()), 1);
  } else if (column_.max_definition_level() > 0) {
    Require(
        static_cast<const parquet::DataPageV1&>(page).definition_level_encoding() == Encoding::RLE,
        "its levels have an obsolete encoding; read it with --conf spark.croupier.parquet.nativePages=false");
    levels_ = HybridReader(in.Take(in.Read<uint32_t>()), 1);
  }
  return in.rest();
}

void PageDecoder::NextDataPage() {
  while (page_rows_left_ == 0) {
    page_ = pages_->NextPage();
    Require(page_ != nullptr, "it has fewer values than its row group has rows");
    largest_page_bytes_ = std::max<int64_t>(largest_page_bytes_, page_->size());
    if (page_->type() == parquet::PageType::DICTIONARY_PAGE) {
      ReadDictionary(static_cast<const parquet::DictionaryPage&>(*page_));
    }
    if (page_->type() != parquet::PageType::DATA_PAGE && page_->type() != parquet::PageType::DATA_PAGE_V2)
      continue;
    const auto& page = static_cast<const parquet::DataPage&>(*page_);
    Require(page.num_values() >= 0 && page.num_values() <= rows_after_page_,
            "it has more values than its row group has rows");
    if (page.num_values() == 0) continue;
    page_rows_ = page_rows_left_ = page.num_values();
    rows_after_page_ -= page_rows_;
    const std::span<const uint8_t> body = ReadLevels(page);
    page_has_codes_ = IsDictionaryEncoding(page.encoding());
    if (page_has_codes_) {
      Require(dictionary_ != nullptr, "it has dictionary codes but no dictionary");
      codes_ = body.empty() ? HybridReader() : HybridReader(body.subspan(1), body[0]);
    } else {
      values_.StartPage(page.encoding(), body, page_rows_);
    }
  }
}

Column PageDecoder::NextAlike(int64_t rows, int64_t most_bytes) {
  NextDataPage();
  const bool has_codes = page_has_codes_;
  const bool nullable = column_.max_definition_level() > 0;
  const bool strings = ShapeOf(*type_) == Shape::kBytes;
  if (has_codes && longest_entry_ > 0) rows = std::clamp<int64_t>(4 * most_bytes / longest_entry_, 1, rows);
  PoolArray<uint8_t> validity(nullable ? PackedBytes(rows, 1) : 0, 0);
  PoolArray<uint32_t> codes;
  if (has_codes) codes.reserve(rows + 1);

  int64_t done = 0;
  int64_t present = 0;
  while (done < rows && (done == 0 || !strings || values_.collected_bytes() < most_bytes)) {
    NextDataPage();
    if (page_has_codes_ != has_codes) break;
    int64_t count = std::min(rows - done, page_rows_left_);
    int64_t expected = rows;
    if (strings && !has_codes) {
      const int64_t fitting =
          (most_bytes - values_.collected_bytes()) / (values_.page_bytes() / page_rows_ + 4) + 1;
      count = std::min(count, std::max<int64_t>(fitting, 1));
      expected = std::clamp(fitting, count, rows);
    }
    int64_t values = count;
    if (nullable) {
      levels_.ReadBits(validity.data(), done, count);
      values = arrow::internal::CountSetBits(validity.data(), done, count);
    }
    if (has_codes) {
      codes_.Read(codes.Extend(values), values);
    } else {
      values_.Read(values, expected);
    }
    present += values;
    done += count;
    page_rows_left_ -= count;
  }

  if (present == 0) return MakeNullColumn(type_, done);
  BufferPtr valid = present < done ? validity.Finish() : nullptr;
  if (has_codes) return FinishCodes(std::move(codes), done, std::move(valid));
  return InsertNulls(FromStored(values_.Take(), column_, type_), done, std::move(valid));
}

Column PageDecoder::FinishCodes(PoolArray<uint32_t> codes, int64_t rows, BufferPtr validity) const {
  Require(RangeOf(codes.data(), codes.size()).most < dictionary_->length, "a code is not in its dictionary");
  // Where no value repeats, as in the many small files that begin with a dictionary, the entries are the
  // rows.
  if (validity == nullptr && rows == dictionary_->length &&
      std::ranges::equal(codes, std::views::iota(0U, static_cast<uint32_t>(rows))))
    return dictionary_;
  const bool keeps =
      dictionary_->length * kLeastRowsPerEntry <= chunk_rows_ || ShapeOf(*type_) == Shape::kBytes;
  if (!keeps || dictionary_->length > kMaxDictionaryEntries) {
    return InsertNulls(Gather(dictionary_, codes), rows, std::move(validity));
  }
  codes.push_back(0);
  PoolArray<Code> spread = Spread<Code>(codes.data(), validity != nullptr ? validity->data() : nullptr, rows);
  return MakeEncodedColumn(dictionary_, rows, std::move(validity), spread.Finish());
}

Column PageDecoder::Next(int64_t rows, int64_t most_bytes) {
  std::vector<Batch> pieces;
  int64_t bytes = 0;
  do {
    Column piece = held_ != nullptr ? std::exchange(held_, nullptr)
                                    : NextAlike(rows, std::max<int64_t>(most_bytes - bytes, 1));
    if (piece->length > rows) {
      held_ = piece->Slice(rows, piece->length - rows);
      piece = piece->Slice(0, rows);
    }
    rows -= piece->length;
    const bool unwanted = IsEncoded(*piece) && dictionary_->length * kLeastRowsPerEntry > chunk_rows_;
    const bool stands_alone = rows <= 0 && pieces.empty() && !unwanted;
    if (ShapeOf(*type_) == Shape::kBytes && !stands_alone) bytes += DecodedBytes(*piece, 0, piece->length);
    // Strings that would decode to too much stay encoded and on their own, for the caller to cut.
    if (IsEncoded(*piece) && bytes > most_bytes && !pieces.empty()) {
      held_ = std::move(piece);
      break;
    }
    if (unwanted && bytes <= most_bytes) piece = Decode(piece);
    pieces.push_back({piece->length, {std::move(piece)}});
  } while (rows > 0 && bytes < most_bytes);
  return Concatenate(pieces).columns[0];
}

int64_t PageDecoder::memory_bytes() const {
  const int64_t dictionary_bytes = dictionary_ != nullptr ? RetainedBytes({0, {dictionary_}}) : 0;
  return largest_page_bytes_ + dictionary_bytes + values_.memory_bytes();
}

}  // namespace croupier
