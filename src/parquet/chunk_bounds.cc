#include "parquet/chunk_bounds.h"

#include <arrow/util/bitmap_ops.h>
#include <parquet/schema.h>

#include <array>
#include <cmath>

#include "columns/raw_bytes.h"
#include "columns/value_range.h"

namespace croupier {
namespace {

using Physical = parquet::Type;

constexpr size_t kLongestBound = 1024;

struct FixedBytes {
  const char* values;
  size_t width;

  std::string_view operator[](int64_t row) const { return {values + row * width, width}; }
};

template <typename T>
std::string BytesOf(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

}  // namespace

template <typename T>
void ChunkBounds::UpdateNumbers(const arrow::ArrayData& values) {
  const auto* numbers = reinterpret_cast<const T*>(FixedValues(values));
  ValueRange<T> range{numbers[0], numbers[0]};
  if constexpr (std::is_floating_point_v<T>) {
    bool nan = false;
    for (int64_t row = 0; row < values.length; ++row) {
      range = {std::min(range.least, numbers[row]), std::max(range.most, numbers[row])};
      nan |= std::isnan(numbers[row]);
    }
    has_nan_ |= nan;
    if (range.least == 0) range.least = -T{0};
    if (range.most == 0) range.most = T{0};
  } else {
    range = RangeOf(numbers, values.length);
  }
  if (!has_values_ || range.least < Load<T>(least_.data())) least_ = BytesOf(range.least);
  if (!has_values_ || range.most > Load<T>(most_.data())) most_ = BytesOf(range.most);
}

// `flip` is applied to a value's leading word, which lets signed numbers compare as bytes.
template <typename Values>
void ChunkBounds::UpdateBytes(const Values& values, int64_t count, size_t shared, uint64_t flip) {
  const auto less = [flip](std::string_view a, std::string_view b) {
    return std::pair(LeadingWord(a) ^ flip, a) < std::pair(LeadingWord(b) ^ flip, b);
  };
  std::string_view least = values[0];
  std::string_view most = least;
  const auto word_of = [=](std::string_view value) {
    return LeadingWord({value.data() + shared, value.size() - shared}) ^ flip;
  };
  uint64_t least_word = word_of(least);
  uint64_t most_word = least_word;
  for (int64_t row = 1; row < count; ++row) {
    const std::string_view value = values[row];
    const uint64_t word = word_of(value);
    if (word < least_word || (word == least_word && value < least)) [[unlikely]] {
      least = value;
      least_word = word;
    }
    if (word > most_word || (word == most_word && value > most)) [[unlikely]] {
      most = value;
      most_word = word;
    }
  }
  // One byte more than can be written is enough to compare by.
  if (!has_values_ || less(least, least_)) least_ = least.substr(0, kLongestBound + 1);
  if (!has_values_ || less(most_, most)) most_ = most.substr(0, kLongestBound + 1);
}

void ChunkBounds::Update(const arrow::ArrayData& values, size_t shared) {
  if (values.length == 0 || column_->sort_order() == parquet::SortOrder::UNKNOWN) return;
  const bool is_signed = column_->sort_order() == parquet::SortOrder::SIGNED;
  switch (column_->physical_type()) {
    case Physical::BOOLEAN: {
      const int64_t trues =
          arrow::internal::CountSetBits(values.buffers[1]->data(), values.offset, values.length);
      const std::array<char, 2> range = {static_cast<char>(trues == values.length),
                                         static_cast<char>(trues > 0)};
      UpdateBytes(FixedBytes{range.data(), 1}, 2, 0, 0);
      break;
    }
    case Physical::INT32:
      is_signed ? UpdateNumbers<int32_t>(values) : UpdateNumbers<uint32_t>(values);
      break;
    case Physical::INT64:
      is_signed ? UpdateNumbers<int64_t>(values) : UpdateNumbers<uint64_t>(values);
      break;
    case Physical::FLOAT:
      UpdateNumbers<float>(values);
      break;
    case Physical::DOUBLE:
      UpdateNumbers<double>(values);
      break;
    case Physical::BYTE_ARRAY:
      UpdateBytes(ByteValues(values), values.length, shared, 0);
      break;
    case Physical::FIXED_LEN_BYTE_ARRAY:
      UpdateBytes(FixedBytes{reinterpret_cast<const char*>(FixedValues(values)),
                             static_cast<size_t>(column_->type_length())},
                  values.length, 0, is_signed ? uint64_t{1} << 63 : 0);
      break;
    default:
      return;
  }
  has_values_ = true;
}

void ChunkBounds::WriteTo(parquet::EncodedStatistics& statistics) const {
  if (!has_values_ || has_nan_ || least_.size() > kLongestBound || most_.size() > kLongestBound) return;
  statistics.set_min(least_).set_max(most_);
  statistics.is_min_value_exact = statistics.is_max_value_exact = true;
}

}  // namespace croupier
