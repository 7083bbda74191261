#include "parquet/page_encoder.h"

#include <arrow/util/bitmap_ops.h>
#include <parquet/schema.h>

#include "base/units.h"
#include "columns/batch_stream.h"
#include "columns/bit_packing.h"
#include "columns/dictionary.h"
#include "columns/front_coding.h"
#include "columns/gather.h"
#include "columns/value_range.h"
#include "parquet/chunk_bounds.h"
#include "parquet/delta_packing.h"
#include "parquet/encoding_choice.h"
#include "parquet/hybrid_runs.h"
#include "parquet/stored_values.h"

namespace croupier {
namespace {

using parquet::Encoding;

// The sizes that other writers use, and so that readers are tuned to.
constexpr int64_t kPageBytes = kMiB;
constexpr int64_t kDictionaryBytes = kMiB;

Column WithoutNulls(const Column& column) {
  if (column->GetNullCount() == 0) return column;
  PoolArray<uint32_t> rows(column->length);
  uint32_t* __restrict out = rows.data();
  const Validity valid(*column);
  for (int64_t row = 0, length = column->length; row < length; ++row) {
    *out = static_cast<uint32_t>(row);
    out += GetBit(valid.bits, valid.offset + row) ? 1 : 0;
  }
  const Column values = column->Copy();
  values->buffers[0] = nullptr;
  values->null_count = 0;
  return Gather(values, std::span(rows.data(), out));
}

void WritePlain(const arrow::ArrayData& stored, PoolArray<uint8_t>& out) {
  const int64_t count = stored.length;
  if (count == 0) return;
  if (ShapeOf(*stored.type) == Shape::kFixed) {
    out.Append(FixedValues(stored), count * stored.type->byte_width());
  } else if (ShapeOf(*stored.type) == Shape::kBits) {
    uint8_t* bits = out.Extend(PackedBytes(count, 1));
    out.back() = 0;
    arrow::internal::CopyBitmap(stored.buffers[1]->data(), stored.offset, count, bits, 0);
  } else {
    const ByteValues values(stored);
    const char* end = values.chars + values.offsets[count];
    uint8_t* to = out.Extend(DecodedBytes(stored, 0, count));
    for (int64_t row = 0; row < count; ++row) {
      const std::string_view value = values[row];
      Store(to, static_cast<uint32_t>(value.size()));
      CopyWithSlack(to + 4, value.data(), value.size(), end);
      to += 4 + value.size();
    }
  }
}

// Returns how many leading bytes all the strings share, if that turned up on the way.
size_t WriteValues(const arrow::ArrayData& stored, Encoding::type encoding, PoolArray<uint8_t>& out) {
  const auto count = static_cast<size_t>(stored.length);
  if (encoding == Encoding::PLAIN) {
    WritePlain(stored, out);
  } else if (encoding == Encoding::DELTA_BINARY_PACKED && stored.type->byte_width() == 4) {
    WriteDeltas<uint32_t>({stored.GetValues<uint32_t>(1), count}, out);
  } else if (encoding == Encoding::DELTA_BINARY_PACKED) {
    WriteDeltas<uint64_t>({stored.GetValues<uint64_t>(1), count}, out);
  } else if (const ByteValues values(stored); encoding == Encoding::DELTA_LENGTH_BYTE_ARRAY) {
    PoolArray<uint32_t> lengths(count);
    for (size_t row = 0; row < count; ++row) lengths[row] = values.offsets[row + 1] - values.offsets[row];
    WriteDeltas<uint32_t>(lengths, out);
    out.Append(values.chars + values.offsets[0], values.offsets[count] - values.offsets[0]);
  } else {
    FrontCoded coded;
    FrontEncode(values, stored.length, coded);
    WriteDeltas<uint32_t>(coded.prefix_lengths, out);
    WriteDeltas<uint32_t>(coded.suffix_lengths, out);
    out.Append(coded.suffixes.data(), coded.suffixes.size());
    if (count > 1) return RangeOf(coded.prefix_lengths.data() + 1, count - 1).least;
  }
  return 0;
}

// A chunk's dictionary. Rows that come encoded are translated entry by entry, with no hashing per row.
class ChunkDictionary {
 public:
  explicit ChunkDictionary(TypePtr type) : builder_(std::move(type), kDictionaryBytes) {}

  // False if the dictionary is full. `values` has no nulls.
  bool Encode(Column values, Code* codes) {
    if (IsEncoded(*values) && values->dictionary != source_ &&
        values->dictionary->length > 2 * values->length) {
      values = Decode(values);
    }
    if (!(IsEncoded(*values) ? Translate(*values, codes) : builder_.Intern(*values, codes))) return false;
    size_ = builder_.size();
    return true;
  }

  // Without what a failed Encode added.
  int64_t size() const { return size_; }
  Column Entries() const { return builder_.Entries(size_); }
  int64_t value_bytes() const { return builder_.value_bytes(); }
  int64_t memory_bytes() const { return builder_.memory_bytes() + 3 * std::ssize(mapped_); }

 private:
  bool Translate(const arrow::ArrayData& values, Code* codes) {
    if (values.dictionary != source_) {
      source_ = values.dictionary;
      mapped_ = PoolArray<uint8_t>(source_->length, 0);
      mapping_.resize(source_->length);
      unmapped_ = source_->length;
    }
    const std::span source_codes(values.GetValues<Code>(1), values.length);
    if (unmapped_ > 0) {
      PoolArray<uint8_t> used(mapped_.size(), 0);
      uint8_t* __restrict marks = used.data();
      for (const Code code : source_codes) marks[code] = 1;
      PoolArray<uint32_t> fresh;
      for (uint32_t code = 0; code < used.size(); ++code) {
        if (used[code] > mapped_[code]) fresh.push_back(code);
      }
      PoolArray<Code> assigned(fresh.size());
      if (!builder_.Intern(*Gather(source_, fresh), assigned.data())) return false;
      for (size_t i = 0; i < fresh.size(); ++i) {
        mapping_[fresh[i]] = assigned[i];
        mapped_[fresh[i]] = 1;
      }
      unmapped_ -= std::ssize(fresh);
    }
    MapCodes(source_codes.data(), values.length, mapping_.data(), codes);
    return true;
  }

  DictionaryBuilder builder_;
  int64_t size_ = 0;
  Column source_;
  PoolArray<uint8_t> mapped_;  // 1 for the entries of source_ that mapping_ has
  PoolArray<Code> mapping_;
  int64_t unmapped_ = 0;
};

class PageEncoder final : public ColumnEncoder {
 public:
  PageEncoder(const parquet::ColumnDescriptor& column, TypePtr type, PagePacker& packer, bool allow_deltas)
      : column_(column),
        type_(std::move(type)),
        allow_deltas_(allow_deltas),
        packer_(packer),
        chunk_(column) {}

  Status Add(const Column& column) override {
    if (column->GetNullCount() > 0 && column_.max_definition_level() == 0) {
      return Status::Invalid("it is declared as not null, but has a null");
    }
    chunk_.nulls += column->GetNullCount();
    if (column->GetNullCount() == column->length) {
      packer_.AddDataPage(StartPage(*column), column->length, Encoding::PLAIN, chunk_.pages);
      return Status::OK();
    }
    if (!chunk_.direct_encoding && AddCodes(column)) return Status::OK();
    const Batch rows{column->length, {Decode(column)}};
    for (int64_t offset = 0, length = 0; offset < rows.num_rows; offset += length) {
      length = RowsWithin({&rows, offset, rows.num_rows - offset}, kPageBytes);
      AddValues(rows.Slice(offset, length).columns[0]);
    }
    return Status::OK();
  }

  int64_t encoded_bytes() const override {
    return chunk_.pages.compressed_bytes + (chunk_.dictionary ? chunk_.dictionary->value_bytes() : 0);
  }
  int64_t memory_bytes() const override {
    return chunk_.pages.compressed_bytes + (chunk_.dictionary ? chunk_.dictionary->memory_bytes() : 0);
  }

  Status Finish(EncodedChunks& chunks) override {
    CloseDictionary();
    const auto chunk = std::make_shared<EncodedChunk>(std::move(chunk_.pages));
    chunk->statistics.set_null_count(chunk_.nulls);
    chunk_.bounds.WriteTo(chunk->statistics);
    chunks.push_back(chunk);
    chunk_ = Chunk(column_);
    return Status::OK();
  }

 private:
  struct Chunk {
    explicit Chunk(const parquet::ColumnDescriptor& column) : bounds(column) {}

    EncodedChunk pages;
    ChunkBounds bounds;
    int64_t nulls = 0;
    std::unique_ptr<ChunkDictionary> dictionary;
    std::optional<Encoding::type> direct_encoding;  // set once the chunk goes on without a dictionary
  };

  PoolArray<uint8_t> StartPage(const arrow::ArrayData& rows, int64_t expected_bytes = 0) const {
    PoolArray<uint8_t> body;
    body.reserve(expected_bytes + rows.length / 8 + 64);
    if (column_.max_definition_level() > 0) WriteDefinitionLevels(rows, body);
    return body;
  }

  bool AddCodes(const Column& column) {
    const Column values = WithoutNulls(column);
    if (chunk_.dictionary == nullptr) {
      if (!DictionaryPays(values, column_, allow_deltas_)) return false;
      chunk_.dictionary = std::make_unique<ChunkDictionary>(type_);
    }
    PoolArray<Code> codes(values->length);
    if (!chunk_.dictionary->Encode(values, codes.data())) {
      CloseDictionary();
      return false;
    }
    const int width =
        std::max(1, static_cast<int>(std::bit_width(static_cast<uint32_t>(chunk_.dictionary->size() - 1))));
    PoolArray<uint8_t> body = StartPage(*column, 2 * values->length);
    body.push_back(static_cast<uint8_t>(width));
    WriteHybridCodes(codes, width, body);
    packer_.AddDataPage(body, column->length, Encoding::RLE_DICTIONARY, chunk_.pages);
    return true;
  }

  void AddValues(const Column& column) {
    const Column values = WithoutNulls(column);
    PoolArray<uint8_t> body = StartPage(*column, DecodedBytes(*values, 0, values->length));
    Encoding::type encoding = Encoding::PLAIN;
    if (values->length > 0) {
      if (!chunk_.direct_encoding) chunk_.direct_encoding = DirectEncoding(*values, column_, allow_deltas_);
      encoding = *chunk_.direct_encoding;
      const Column stored = ToStored(values, column_);
      chunk_.bounds.Update(*stored, WriteValues(*stored, encoding, body));
    }
    packer_.AddDataPage(body, column->length, encoding, chunk_.pages);
  }

  void CloseDictionary() {
    const std::unique_ptr<ChunkDictionary> dictionary = std::move(chunk_.dictionary);
    if (dictionary == nullptr || dictionary->size() == 0) return;
    const Column stored = ToStored(dictionary->Entries(), column_);
    chunk_.bounds.Update(*stored);
    PoolArray<uint8_t> body;
    WritePlain(*stored, body);
    packer_.AddDictionaryPage(body, stored->length, chunk_.pages);
  }

  const parquet::ColumnDescriptor& column_;
  const TypePtr type_;
  const bool allow_deltas_;
  PagePacker& packer_;
  Chunk chunk_;
};

}  // namespace

std::unique_ptr<ColumnEncoder> MakePageEncoder(const parquet::ColumnDescriptor& column, TypePtr type,
                                               PagePacker& packer, bool allow_deltas) {
  return std::make_unique<PageEncoder>(column, std::move(type), packer, allow_deltas);
}

}  // namespace croupier
