#include <arrow/type_traits.h>
#include <arrow/util/bitmap_ops.h>

#include "base/units.h"
#include "columns/bit_packing.h"
#include "columns/byte_codec.h"
#include "columns/dictionary.h"
#include "columns/front_coding.h"
#include "columns/gather.h"
#include "columns/value_range.h"
#include "shuffle/block.h"
#include "shuffle/block_layout.h"

namespace croupier {
namespace {

constexpr size_t kLeastCompressedBytes = 128;
constexpr size_t kProbeBytes = 16 * kKiB;
constexpr int kBlocksBetweenProbes = 32;
constexpr int64_t kMostEntriesPerRow = 32;
constexpr double kLeastFrontCodingSavings = 0.2;

}  // namespace

class BlockWriter::Impl {
 public:
  Impl(BlockCodec codec, BlockDictionaries dictionaries, double least_savings)
      : codec_(codec), dictionaries_(dictionaries), least_savings_(least_savings) {}

  Status Write(const Batch& batch, PoolArray<uint8_t>& out) {
    out_ = &out;
    const size_t start = out.size();
    out.Append(block::kMagic.data(), block::kMagic.size());
    out.push_back(block::kVersion);
    out.resize(start + block::kHeaderBytes);
    WriteVarint(batch.num_rows, out);
    WriteVarint(batch.columns.size(), out);
    blocks_until_probe_.resize(batch.columns.size());
    for (column_ = 0; column_ < batch.columns.size(); ++column_) {
      ARROW_RETURN_NOT_OK(WriteColumn(batch.columns[column_]));
    }
    const auto body = std::span<const uint8_t>(out).subspan(start + block::kHeaderBytes);
    Store<uint64_t>(out.data() + start + block::kLengthOffset, body.size());
    Store<uint64_t>(out.data() + start + block::kChecksumOffset, block::Checksum(body));
    return Status::OK();
  }

 private:
  Status WriteColumn(Column column) {
    const int64_t length = column->length;
    if (length == 0 || column->type->id() == arrow::Type::NA) return Status::OK();
    uint8_t flags = column->GetNullCount() > 0 ? block::kHasNulls : 0;
    if (IsEncoded(*column) && dictionaries_ == BlockDictionaries::kShared) {
      flags |= block::kSharedDictionary;
    } else if (IsEncoded(*column)) {
      // Trimming costs by the entry, so it does not repay for a few rows of a large dictionary.
      if (column->dictionary->length < kMostEntriesPerRow * length) column = TrimDictionary(*column);
      if (column->dictionary->length < length) {
        flags |= block::kOwnDictionary;
      } else {
        column = Decode(column);
      }
    }
    const Shape shape = ShapeOf(*column->type);
    if (shape == Shape::kBytes &&
        FrontCodingSavings(ByteValues(*column), length) >= kLeastFrontCodingSavings) {
      flags |= block::kFrontCoded;
    }
    out_->push_back(flags);
    if ((flags & block::kHasNulls) != 0) WriteBits(*column, 0);

    switch (shape) {
      case Shape::kBits:
        WriteBits(*column, 1);
        return Status::OK();
      case Shape::kDictionary:
        ARROW_RETURN_NOT_OK(WriteWords(column->GetValues<Code>(1), length));
        if ((flags & block::kSharedDictionary) != 0) return Status::OK();
        WriteVarint(column->dictionary->length, *out_);
        return WriteColumn(column->dictionary);
      case Shape::kBytes:
        return WriteStrings(*column, (flags & block::kFrontCoded) != 0);
      case Shape::kList: {
        const auto* offsets = column->GetValues<int32_t>(1);
        ARROW_RETURN_NOT_OK(WriteLengths(offsets, length));
        return WriteColumn(column->child_data[0]->Slice(offsets[0], offsets[length] - offsets[0]));
      }
      case Shape::kStruct:
        for (const Column& child : column->child_data) {
          ARROW_RETURN_NOT_OK(WriteColumn(child->Slice(column->offset, length)));
        }
        return Status::OK();
      default:
        return WriteFixed(*column);
    }
  }

  Status WriteFixed(const arrow::ArrayData& column) {
    const int width = column.type->byte_width();
    if (!IsWordWidth(width)) return WriteBytes(FixedValues(column), column.length * width);
    return WithUnsigned(width,
                        [&]<typename T>(T) { return WriteWords(column.GetValues<T>(1), column.length); });
  }

  Status WriteStrings(const arrow::ArrayData& column, bool front_coded) {
    const ByteValues values(column);
    if (!front_coded) {
      ARROW_RETURN_NOT_OK(WriteLengths(values.offsets, column.length));
      return WriteBytes(values.chars + values.offsets[0], values.offsets[column.length] - values.offsets[0]);
    }
    FrontEncode(values, column.length, front_coded_);
    ARROW_RETURN_NOT_OK(WriteWords(front_coded_.prefix_lengths.data(), column.length));
    ARROW_RETURN_NOT_OK(WriteWords(front_coded_.suffix_lengths.data(), column.length));
    return WriteBytes(front_coded_.suffixes.data(), front_coded_.suffixes.size());
  }

  void WriteBits(const arrow::ArrayData& column, int buffer) {
    uint8_t* bits = out_->Extend(PackedBytes(column.length, 1));
    out_->back() = 0;
    arrow::internal::CopyBitmap(column.buffers[buffer]->data(), column.offset, column.length, bits, 0);
  }

  Status WriteLengths(const int32_t* offsets, int64_t count) {
    PoolArray<uint32_t> lengths(count);
    for (int64_t i = 0; i < count; ++i) lengths[i] = offsets[i + 1] - offsets[i];
    return WriteWords(lengths.data(), count);
  }

  // Packs the distances from the least value, taken as signed so that small negative numbers stay near.
  template <typename T>
  Status WriteWords(const T* words, size_t count) {
    const auto [least, most] = RangeOf(reinterpret_cast<const std::make_signed_t<T>*>(words), count);
    const auto base = static_cast<T>(least);
    const int width = static_cast<int>(std::bit_width(static_cast<T>(static_cast<T>(most) - base)));
    if (sizeof(T) >= 4 && width > static_cast<int>(7 * sizeof(T))) {
      out_->push_back(block::kWordsAsBytes);
      return WriteBytes(words, count * sizeof(T));
    }
    out_->push_back(static_cast<uint8_t>(width));
    WriteVarint(ZigZag(least), *out_);
    out_->reserve(out_->size() + PackedBytes(count + 8, width));
    PackBits(words, count, base, width, out_->Extend(PackedBytes(count, width)));
    return Status::OK();
  }

  Status WriteBytes(const void* data, size_t size) {
    const std::span bytes(static_cast<const uint8_t*>(data), size);
    int& until_probe = blocks_until_probe_[column_];
    const bool eligible = codec_ != BlockCodec::kNone && size >= kLeastCompressedBytes;
    if (eligible && until_probe > 0) --until_probe;
    if (eligible && until_probe == 0) {
      ARROW_ASSIGN_OR_RAISE(bool repays, Compress(bytes.first(size > 8 * kProbeBytes ? kProbeBytes : size)));
      if (repays && size > 8 * kProbeBytes) {
        ARROW_ASSIGN_OR_RAISE(repays, Compress(bytes));
      }
      if (repays) {
        out_->push_back(static_cast<uint8_t>(codec_));
        WriteVarint(compressed_.size(), *out_);
        out_->Append(compressed_.data(), compressed_.size());
        return Status::OK();
      }
      until_probe = kBlocksBetweenProbes;
    }
    out_->push_back(static_cast<uint8_t>(BlockCodec::kNone));
    out_->Append(data, size);
    return Status::OK();
  }

  // Returns whether it saved enough.
  Result<bool> Compress(std::span<const uint8_t> bytes) {
    ARROW_ASSIGN_OR_RAISE(arrow::util::Codec * codec, block::CodecFor(codec_));
    const auto size = static_cast<int64_t>(bytes.size());
    compressed_.clear();
    compressed_.resize(codec->MaxCompressedLen(size, bytes.data()));
    ARROW_ASSIGN_OR_RAISE(const int64_t stored,
                          codec->Compress(size, bytes.data(), std::ssize(compressed_), compressed_.data()));
    compressed_.resize(stored);
    return static_cast<double>(stored) <= static_cast<double>(size) * (1 - least_savings_);
  }

  const BlockCodec codec_;
  const BlockDictionaries dictionaries_;
  const double least_savings_;
  PoolArray<uint8_t>* out_ = nullptr;
  size_t column_ = 0;
  std::vector<int> blocks_until_probe_;  // by column; 0 while the codec repays
  FrontCoded front_coded_;
  PoolArray<uint8_t> compressed_;
};

BlockWriter::BlockWriter(BlockCodec codec, BlockDictionaries dictionaries, double least_savings)
    : impl_(std::make_unique<Impl>(codec, dictionaries, least_savings)) {}

BlockWriter::~BlockWriter() = default;

Status BlockWriter::Write(const Batch& batch, PoolArray<uint8_t>& out) { return impl_->Write(batch, out); }

}  // namespace croupier
