#include "partition/spark_hash.h"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/pool_array.h"
#include "columns/calendar.h"
#include "columns/gather.h"
#include "partition/murmur3.h"

namespace croupier {
namespace {

using arrow::Type;

// The width of the seed chooses between Murmur3 and XXH64.
uint32_t HashBytes(std::string_view bytes, uint32_t seed) { return murmur3::HashBytes(bytes, seed); }
uint32_t HashInt(int32_t value, uint32_t seed) { return murmur3::HashInt(value, seed); }
uint32_t HashLong(int64_t value, uint32_t seed) { return murmur3::HashLong(value, seed); }
uint64_t HashBytes(std::string_view bytes, uint64_t seed) { return XXH64(bytes.data(), bytes.size(), seed); }
uint64_t HashInt(int32_t value, uint64_t seed) { return XXH64(&value, sizeof(value), seed); }
uint64_t HashLong(int64_t value, uint64_t seed) { return XXH64(&value, sizeof(value), seed); }

const arrow::DataType* FindUnhashable(const arrow::DataType& type) {
  switch (type.id()) {
    case Type::HALF_FLOAT:
    case Type::DECIMAL256:
    case Type::INTERVAL_DAY_TIME:
    case Type::INTERVAL_MONTH_DAY_NANO:
      return &type;
    default:
      for (const auto& field : type.fields()) {
        if (const arrow::DataType* found = FindUnhashable(*field->type())) return found;
      }
      return nullptr;
  }
}

// Rescales a count of `unit` to a count of 10^-digits seconds.
int64_t ToDigits(int64_t value, arrow::TimeUnit::type unit, int digits) {
  constexpr std::array<int64_t, 4> kScales = {1, 1000, 1'000'000, 1'000'000'000};
  const int steps = digits / 3 - static_cast<int>(unit);
  if (steps < 0) return FloorDiv(value, kScales[-steps]);
  return static_cast<int64_t>(static_cast<uint64_t>(value) * kScales[steps]);
}

// Wide decimals hash as the bytes of Java's BigInteger: the shortest big-endian two's complement.
template <typename Seed>
Seed HashBigInteger(__int128_t value, Seed seed) {
  std::array<char, 16> bytes;
  Store(bytes.data(), value);
  std::ranges::reverse(bytes);
  size_t skip = 0;
  while (skip < 15 && static_cast<int8_t>(bytes[skip]) == static_cast<int8_t>(bytes[skip + 1]) >> 7) ++skip;
  return HashBytes({bytes.data() + skip, bytes.size() - skip}, seed);
}

template <typename Bits, typename Float>
Bits CanonicalBits(Float value) {
  if (std::isnan(value)) return std::bit_cast<Bits>(std::numeric_limits<Float>::quiet_NaN());
  return value == 0 ? 0 : std::bit_cast<Bits>(value);
}

template <typename Seed>
Seed HashValue(const arrow::ArrayData& column, int64_t row, Seed seed) {
  if (!Validity(column)[row]) return seed;
  const auto value = [&]<typename T>(T) {
    return Load<T>(column.GetValues<uint8_t>(1, (column.offset + row) * sizeof(T)));
  };
  const arrow::DataType& type = *column.type;
  switch (type.id()) {
    case Type::NA:
      return seed;
    case Type::BOOL:
      return HashInt(GetBit(column.buffers[1]->data(), column.offset + row) ? 1 : 0, seed);
    case Type::INT8:
      return HashInt(value(int8_t{}), seed);
    case Type::UINT8:
      return HashInt(value(uint8_t{}), seed);
    case Type::INT16:
      return HashInt(value(int16_t{}), seed);
    case Type::UINT16:
      return HashInt(value(uint16_t{}), seed);
    case Type::UINT32:
      return HashLong(value(uint32_t{}), seed);
    case Type::UINT64:
      return HashBigInteger(value(uint64_t{}), seed);
    case Type::FLOAT:
      return HashInt(CanonicalBits<int32_t>(value(float{})), seed);
    case Type::DOUBLE:
      return HashLong(CanonicalBits<int64_t>(value(double{})), seed);
    case Type::DECIMAL128:
      return HashBigInteger(value(__int128_t{}), seed);
    case Type::DATE64:
      return HashInt(static_cast<int32_t>(FloorDiv(value(int64_t{}), 86'400'000)), seed);
    case Type::TIMESTAMP:
      return HashLong(ToDigits(value(int64_t{}), static_cast<const arrow::TimestampType&>(type).unit(), 6),
                      seed);
    case Type::TIME32:
      return HashLong(ToDigits(value(int32_t{}), static_cast<const arrow::TimeType&>(type).unit(), 9), seed);
    case Type::TIME64:
      return HashLong(ToDigits(value(int64_t{}), static_cast<const arrow::TimeType&>(type).unit(), 9), seed);
    case Type::STRING:
    case Type::BINARY:
      return HashBytes(ByteValues(column)[row], seed);
    case Type::FIXED_SIZE_BINARY: {
      const size_t width = type.byte_width();
      return HashBytes({reinterpret_cast<const char*>(FixedValues(column)) + row * width, width}, seed);
    }
    case Type::LIST:
    case Type::MAP: {
      const auto* offsets = column.GetValues<int32_t>(1);
      for (int32_t item = offsets[row]; item < offsets[row + 1]; ++item) {
        seed = HashValue(*column.child_data[0], item, seed);
      }
      return seed;
    }
    case Type::STRUCT:
      for (const Column& child : column.child_data) seed = HashValue(*child, column.offset + row, seed);
      return seed;
    default:
      return type.byte_width() == 4 ? HashInt(value(int32_t{}), seed) : HashLong(value(int64_t{}), seed);
  }
}

// Hashes null rows too. Returns false for a type that has no loop of its own.
bool HashAllRows(const arrow::ArrayData& column, std::span<uint32_t> hashes) {
  switch (column.type->id()) {
    case Type::INT32:
    case Type::DATE32:
      murmur3::HashInts(column.GetValues<int32_t>(1), hashes);
      return true;
    case Type::TIMESTAMP:
      if (static_cast<const arrow::TimestampType&>(*column.type).unit() != arrow::TimeUnit::MICRO)
        return false;
      [[fallthrough]];
    case Type::INT64:
    case Type::DECIMAL64:
      murmur3::HashLongs(column.GetValues<int64_t>(1), hashes);
      return true;
    case Type::DOUBLE: {
      PoolArray<int64_t> bits(hashes.size());
      std::transform(column.GetValues<double>(1), column.GetValues<double>(1) + hashes.size(), bits.begin(),
                     CanonicalBits<int64_t, double>);
      murmur3::HashLongs(bits.data(), hashes);
      return true;
    }
    case Type::STRING:
    case Type::BINARY: {
      const ByteValues values(column);
      for (size_t row = 0; row < hashes.size(); ++row) hashes[row] = HashBytes(values[row], hashes[row]);
      return true;
    }
    case Type::DICTIONARY: {
      // With one seed for all rows, as for a first key, each entry is hashed once.
      if (column.dictionary->length > column.length ||
          std::ranges::adjacent_find(hashes, std::not_equal_to()) != hashes.end()) {
        UpdateSparkHash(*Decode(column.Copy()), hashes);
        return true;
      }
      PoolArray<uint32_t> entries(column.dictionary->length, hashes[0]);
      UpdateSparkHash(*column.dictionary, entries);
      const Code* codes = column.GetValues<Code>(1);
      for (size_t row = 0; row < hashes.size(); ++row) hashes[row] = entries[codes[row]];
      return true;
    }
    default:
      return false;
  }
}

}  // namespace

Status CheckHashable(const arrow::Field& field) {
  const arrow::DataType* type = FindUnhashable(*field.type());
  if (type == nullptr) return Status::OK();
  return Status::TypeError("column '", field.name(), "' holds ", type->ToString(),
                           ", which Spark cannot hash; use another column");
}

void UpdateSparkHash(const arrow::ArrayData& column, std::span<uint32_t> hashes) {
  if (hashes.empty()) return;
  const Validity valid(column);
  PoolArray<uint32_t> seeds;
  if (!valid.all_valid()) seeds.Append(hashes.data(), hashes.size());
  if (!HashAllRows(column, hashes)) {
    for (size_t row = 0; row < hashes.size(); ++row) hashes[row] = HashValue(column, row, hashes[row]);
    return;
  }
  for (size_t row = 0; row < seeds.size(); ++row) hashes[row] = valid[row] ? hashes[row] : seeds[row];
}

void UpdateSparkXxHash(const arrow::ArrayData& column, std::span<uint64_t> hashes) {
  for (size_t row = 0; row < hashes.size(); ++row) hashes[row] = HashValue(column, row, hashes[row]);
}

}  // namespace croupier
