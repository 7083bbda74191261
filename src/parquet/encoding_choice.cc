#include "parquet/encoding_choice.h"

#include <parquet/schema.h>

#include <cmath>

#include "base/pool_array.h"
#include "columns/dictionary.h"
#include "columns/front_coding.h"
#include "columns/gather.h"
#include "columns/raw_bytes.h"
#include "columns/sort_key.h"

namespace croupier {
namespace {

using parquet::Encoding;

constexpr int64_t kSampleRows = 768;
constexpr int64_t kSampleBytes = 256 << 10;
constexpr double kUsualCompressedShare = 0.6;
constexpr double kLeastFrontCodingSavings = 0.15;

bool IsInteger(const parquet::ColumnDescriptor& column) {
  return column.physical_type() == parquet::Type::INT32 || column.physical_type() == parquet::Type::INT64;
}

// One row from each of `count` equal stretches, at an irregular place, so that no period in the data is met.
PoolArray<uint32_t> SampleRows(int64_t length, int64_t count) {
  PoolArray<uint32_t> rows(std::min(length, count));
  const auto stride = static_cast<uint64_t>(length / std::ssize(rows));
  for (uint32_t i = 0; i < rows.size(); ++i)
    rows[i] = i * stride + ((uint64_t{i * i * 0x9e3779b9U} * stride) >> 32);
  return rows;
}

// Chao's estimate, from the values that the sample has once and twice.
double EstimateDistinct(const arrow::ArrayData& sample) {
  DictionaryBuilder distinct(sample.type, INT32_MAX);
  PoolArray<Code> codes(sample.length);
  distinct.Intern(sample, codes.data());
  PoolArray<uint32_t> counts(distinct.size(), 0);
  for (const Code code : codes) ++counts[code];
  const auto once = static_cast<double>(std::ranges::count(counts, 1));
  const auto twice = static_cast<double>(std::ranges::count(counts, 2));
  return static_cast<double>(distinct.size()) + once * (once - 1) / (2 * (twice + 1));
}

struct Steps {
  double bits = 0;         // what delta packing takes for each value
  double equal_share = 0;  // of neighbours
};

Steps MeasureSteps(const arrow::ArrayData& values) {
  constexpr int64_t kStretch = 128;
  const PoolArray<uint64_t> words =
      OrderWords(*values.Slice(std::max<int64_t>(values.length - kStretch, 0) / 2, kStretch), false);
  int64_t least = INT64_MAX;
  int64_t most = INT64_MIN;
  double equal = 0;
  for (size_t i = 1; i < words.size(); ++i) {
    const auto step = static_cast<int64_t>(words[i] - words[i - 1]);
    least = std::min(least, step);
    most = std::max(most, step);
    equal += step == 0 ? 1 : 0;
  }
  return {static_cast<double>(std::bit_width(static_cast<uint64_t>(most) - static_cast<uint64_t>(least))),
          equal / static_cast<double>(words.size())};
}

}  // namespace

bool DictionaryPays(const Column& values, const parquet::ColumnDescriptor& column, bool allow_deltas) {
  if (!DictionaryBuilder::Supports(*ValueType(*values))) return false;
  const int64_t length = values->length;
  constexpr int64_t kPlentyOfRowsPerEntry = 32;
  if (IsEncoded(*values) && values->dictionary->length * kPlentyOfRowsPerEntry <= length) return true;

  const int64_t value_bytes = DecodedBytes(*values, 0, length) / length;
  const Column sample = Decode(
      Gather(values, SampleRows(length, std::clamp<int64_t>(kSampleBytes / value_bytes, 32, kSampleRows))));
  const double population = EstimateDistinct(*sample);
  // A full batch is seldom a chunk's last.
  const auto rows =
      static_cast<double>(length * (length * 2 > kBatchRows || length * value_bytes > kSampleBytes ? 3 : 1));
  const double entries = population * (1 - std::exp(-rows / population));
  if (entries > kMaxDictionaryEntries) return false;
  const double value_bits = 8 * static_cast<double>(value_bytes) * kUsualCompressedShare;
  const double with_dictionary = std::ceil(std::log2(entries + 1)) + value_bits * entries / rows;
  // It has to win clearly, to repay the hashing.
  return with_dictionary <
         0.8 * (allow_deltas && IsInteger(column) ? MeasureSteps(*values).bits : value_bits);
}

Encoding::type DirectEncoding(const arrow::ArrayData& values, const parquet::ColumnDescriptor& column,
                              bool allow_deltas) {
  if (!allow_deltas) return Encoding::PLAIN;
  if (column.physical_type() == parquet::Type::BYTE_ARRAY) {
    const bool shares = FrontCodingSavings(ByteValues(values), values.length) >= kLeastFrontCodingSavings;
    return shares ? Encoding::DELTA_BYTE_ARRAY : Encoding::DELTA_LENGTH_BYTE_ARRAY;
  }
  if (!IsInteger(column)) return Encoding::PLAIN;
  // Packing makes every value as wide as the largest step, where a codec would remove the repeats.
  const Steps steps = MeasureSteps(values);
  const double plain_bits = 8.0 * values.type->byte_width() * (1 - steps.equal_share) + 8 * steps.equal_share;
  return steps.bits < plain_bits * 0.9 ? Encoding::DELTA_BINARY_PACKED : Encoding::PLAIN;
}

}  // namespace croupier
