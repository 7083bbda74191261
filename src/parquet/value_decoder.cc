#include "parquet/value_decoder.h"

#include <arrow/util/bitmap_ops.h>
#include <parquet/schema.h>

#include <numeric>

#include "columns/bit_packing.h"
#include "columns/front_coding.h"
#include "parquet/delta_packing.h"
#include "parquet/stored_values.h"

namespace croupier {
namespace {

using parquet::Encoding;
using Physical = parquet::Type;

constexpr size_t kMostReservedBytes = 16 << 20;

template <typename T>
ByteReader BytesOf(const PoolArray<T>& words) {
  return ByteReader({reinterpret_cast<const uint8_t*>(words.data()), words.size() * sizeof(T)});
}

int64_t Sum(const PoolArray<uint32_t>& lengths) {
  return std::accumulate(lengths.begin(), lengths.end(), int64_t{0});
}

}  // namespace

bool ValueDecoder::Supports(Encoding::type encoding, Physical::type physical) {
  switch (encoding) {
    case Encoding::PLAIN:
      return true;
    case Encoding::RLE:
      return physical == Physical::BOOLEAN;
    case Encoding::DELTA_BINARY_PACKED:
      return physical == Physical::INT32 || physical == Physical::INT64;
    case Encoding::DELTA_LENGTH_BYTE_ARRAY:
    case Encoding::DELTA_BYTE_ARRAY:
      return physical == Physical::BYTE_ARRAY;
    default:
      return false;
  }
}

ValueDecoder::ValueDecoder(const parquet::ColumnDescriptor& column)
    : physical_(column.physical_type()),
      width_(StoredWidth(column)),
      stored_type_(width_ > 0                       ? arrow::fixed_size_binary(width_)
                   : physical_ == Physical::BOOLEAN ? arrow::boolean()
                                                    : arrow::binary()) {}

void ValueDecoder::StartPage(Encoding::type encoding, std::span<const uint8_t> bytes, size_t most_values) {
  Require(Supports(encoding, physical_), "a page has an encoding that its column's metadata does not list");
  // A page of only nulls may have no values section at all.
  encoding_ = bytes.empty() ? Encoding::PLAIN : encoding;
  in_ = ByteReader(bytes);
  page_values_ = most_values;
  page_bytes_ = std::ssize(bytes);
  position_ = 0;
  if (encoding_ == Encoding::RLE) {
    boolean_runs_ = HybridReader(in_.Take(in_.Read<uint32_t>()), 1);
  } else if (encoding_ == Encoding::DELTA_BINARY_PACKED && width_ == 4) {
    ReadDeltas(in_, most_values, words32_);
    in_ = BytesOf(words32_);
  } else if (encoding_ == Encoding::DELTA_BINARY_PACKED) {
    ReadDeltas(in_, most_values, words64_);
    in_ = BytesOf(words64_);
  } else if (encoding_ != Encoding::PLAIN) {
    prefix_lengths_.clear();
    if (encoding_ == Encoding::DELTA_BYTE_ARRAY) ReadDeltas(in_, most_values, prefix_lengths_);
    ReadDeltas(in_, most_values, words32_);
    page_bytes_ = Sum(prefix_lengths_) + std::ssize(in_.rest());
  }
}

void ValueDecoder::Read(size_t count, size_t expected) {
  if (count == 0) return;
  if (count_ == 0) {
    const double per_value =
        width_ > 0 ? width_ : static_cast<double>(page_bytes_) / static_cast<double>(page_values_) * 1.03;
    bytes_.reserve(
        static_cast<size_t>(std::min<double>(per_value * static_cast<double>(expected), kMostReservedBytes)));
    if (physical_ == Physical::BYTE_ARRAY) {
      offsets_.reserve(expected + 1);
      offsets_.push_back(0);
    }
  }
  if (width_ > 0) {
    bytes_.Append(in_.Take(count * width_).data(), count * width_);
  } else if (physical_ == Physical::BOOLEAN) {
    ReadBooleans(count);
  } else if (encoding_ == Encoding::PLAIN) {
    ReadPlainStrings(count);
  } else {
    ReadDeltaStrings(count);
  }
  position_ += count;
  count_ += count;
}

void ValueDecoder::ReadBooleans(size_t count) {
  bytes_.resize(PackedBytes(count_ + count, 1));
  auto* bits = reinterpret_cast<uint8_t*>(bytes_.data());
  if (encoding_ == Encoding::RLE) {
    boolean_runs_.ReadBits(bits, static_cast<int64_t>(count_), count);
    return;
  }
  Require(PackedBytes(position_ + count, 1) <= in_.rest().size(), "a page has too few values");
  arrow::internal::CopyBitmap(in_.rest().data(), static_cast<int64_t>(position_), static_cast<int64_t>(count),
                              bits, static_cast<int64_t>(count_));
}

void ValueDecoder::ReadPlainStrings(size_t count) {
  const auto* from = reinterpret_cast<const char*>(in_.rest().data());
  const char* const start = from;
  const char* const end = from + in_.rest().size();
  int32_t* ends = offsets_.Extend(count);
  size_t size = bytes_.size();
  char* chars = bytes_.data();
  size_t capacity = bytes_.capacity_bytes();
  for (size_t i = 0; i < count; ++i) {
    Require(end - from >= 4, "a page has too few values");
    const size_t length = Load<uint32_t>(from);
    from += 4;
    Require(length <= static_cast<size_t>(end - from), "a string runs past its page");
    if (size + length > capacity) [[unlikely]] {
      bytes_.resize(size);
      bytes_.reserve(size + length);
      chars = bytes_.data();
      capacity = bytes_.capacity_bytes();
    }
    CopyWithSlack(chars + size, from, length, end);
    from += length;
    size += length;
    ends[i] = static_cast<int32_t>(size);
  }
  CheckFitsOffsets(static_cast<int64_t>(size));
  bytes_.resize(size);
  in_.Take(from - start);
}

void ValueDecoder::ReadDeltaStrings(size_t count) {
  Require(position_ + count <= words32_.size(), "a page has too few values");
  const uint32_t* lengths = words32_.data() + position_;
  if (encoding_ == Encoding::DELTA_BYTE_ARRAY) {
    Require(position_ + count <= prefix_lengths_.size(), "a page has too few values");
    std::span<const uint8_t> suffixes = in_.rest();
    FrontDecode(prefix_lengths_.data() + position_, lengths, count, suffixes, previous_, offsets_, bytes_);
    in_ = ByteReader(suffixes);
    previous_.assign(bytes_.data() + offsets_[offsets_.size() - 2], bytes_.end());
    return;
  }
  int32_t* ends = offsets_.Extend(count);
  uint64_t size = bytes_.size();
  for (size_t i = 0; i < count; ++i) ends[i] = static_cast<int32_t>(size += lengths[i]);
  const auto chars = in_.Take(size - bytes_.size());
  CheckFitsOffsets(static_cast<int64_t>(size));
  bytes_.Append(chars.data(), chars.size());
}

Column ValueDecoder::Take() {
  const auto count = static_cast<int64_t>(std::exchange(count_, 0));
  if (physical_ != Physical::BYTE_ARRAY) return MakeColumn(stored_type_, count, {nullptr, bytes_.Finish()});
  if (count == 0) offsets_.push_back(0);
  return MakeColumn(stored_type_, count, {nullptr, offsets_.Finish(), bytes_.Finish()});
}

int64_t ValueDecoder::memory_bytes() const {
  return static_cast<int64_t>(words32_.capacity_bytes() + words64_.capacity_bytes() +
                              prefix_lengths_.capacity_bytes());
}

}  // namespace croupier
