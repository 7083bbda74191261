#include "parquet/stored_values.h"

#include <arrow/type_traits.h>
#include <parquet/schema.h>

#include "base/pool_array.h"
#include "columns/byte_codec.h"

namespace croupier {
namespace {

using arrow::Type;
using Physical = parquet::Type;

constexpr int64_t kJulianDayOfEpoch = 2'440'588;
constexpr int64_t kNanosPerDay = int64_t{86'400} * 1'000'000'000;

struct Int96 {
  uint32_t nanos_low;
  uint32_t nanos_high;
  int32_t julian_day;
};

int64_t NanosPerTick(const arrow::DataType& type) {
  return static_cast<const arrow::TimestampType&>(type).unit() == arrow::TimeUnit::NANO ? 1 : 1000;
}

bool UnitsAgree(const parquet::LogicalType& stored, arrow::TimeUnit::type unit) {
  using Unit = parquet::LogicalType::TimeUnit;
  Unit::unit stored_unit = Unit::UNKNOWN;
  if (stored.is_timestamp())
    stored_unit = static_cast<const parquet::TimestampLogicalType&>(stored).time_unit();
  if (stored.is_time()) stored_unit = static_cast<const parquet::TimeLogicalType&>(stored).time_unit();
  return (stored_unit == Unit::MILLIS && unit == arrow::TimeUnit::MILLI) ||
         (stored_unit == Unit::MICROS && unit == arrow::TimeUnit::MICRO) ||
         (stored_unit == Unit::NANOS && unit == arrow::TimeUnit::NANO);
}

template <typename From, typename Convert>
BufferPtr Transform(const arrow::ArrayData& column, Convert convert) {
  const From* values = reinterpret_cast<const From*>(FixedValues(column));
  PoolArray<std::invoke_result_t<Convert, From>> result(column.length);
  std::transform(values, values + column.length, result.begin(), convert);
  return result.Finish();
}

template <typename From, typename To>
BufferPtr Cast(const arrow::ArrayData& column) {
  return Transform<From>(column, [](From value) { return static_cast<To>(value); });
}

// Decimals are stored as big-endian two's complement of any length.
template <typename Number>
BufferPtr ReadDecimals(const arrow::ArrayData& stored) {
  PoolArray<Number> numbers(stored.length);
  const int width = stored.type->byte_width();
  for (int64_t row = 0; row < stored.length; ++row) {
    const std::string_view bytes =
        width < 0 ? ByteValues(stored)[row]
                  : std::string_view(reinterpret_cast<const char*>(FixedValues(stored)) + row * width, width);
    Require(!bytes.empty() && bytes.size() <= 16, "a decimal has an impossible length");
    __int128_t value =
        static_cast<int64_t>(LeadingWord(bytes)) >> (64 - 8 * std::min<size_t>(bytes.size(), 8));
    for (size_t i = 8; i < bytes.size(); ++i) value = value * 256 + static_cast<uint8_t>(bytes[i]);
    numbers[row] = static_cast<Number>(value);
    Require(numbers[row] == value, "a decimal has more digits than its type allows");
  }
  return numbers.Finish();
}

BufferPtr WriteDecimals(const arrow::ArrayData& values, int width) {
  PoolArray<uint8_t> stored(values.length * width);
  const uint8_t* from = FixedValues(values);
  for (int64_t row = 0; row < values.length; ++row, from += 16) {
    const __uint128_t value = Load<__uint128_t>(from) << (128 - 8 * width);
    Store(stored.data() + row * width, __builtin_bswap64(static_cast<uint64_t>(value >> 64)));
    Store(stored.data() + row * width + 8, __builtin_bswap64(static_cast<uint64_t>(value)));
  }
  return stored.Finish();
}

Column WithType(const Column& column, TypePtr type) {
  Column retyped = column->Copy();
  retyped->type = std::move(type);
  return retyped;
}

}  // namespace

bool HasNativePages(const parquet::ColumnDescriptor& column, const arrow::DataType& type) {
  if (column.max_repetition_level() > 0 || column.max_definition_level() > 1) return false;
  const Physical::type physical = column.physical_type();
  switch (type.id()) {
    case Type::BOOL:
      return physical == Physical::BOOLEAN;
    case Type::INT8:
    case Type::UINT8:
    case Type::INT16:
    case Type::UINT16:
    case Type::INT32:
    case Type::UINT32:
    case Type::DATE32:
      return physical == Physical::INT32;
    case Type::INT64:
    case Type::UINT64:
    case Type::DURATION:
      return physical == Physical::INT64;
    case Type::FLOAT:
      return physical == Physical::FLOAT;
    case Type::DOUBLE:
      return physical == Physical::DOUBLE;
    case Type::STRING:
    case Type::BINARY:
      return physical == Physical::BYTE_ARRAY;
    case Type::FIXED_SIZE_BINARY:
      return physical == Physical::FIXED_LEN_BYTE_ARRAY && column.type_length() == type.byte_width() &&
             type.byte_width() > 0;
    case Type::DECIMAL64:
    case Type::DECIMAL128:
      if (physical == Physical::INT32 || physical == Physical::INT64) return type.id() == Type::DECIMAL64;
      return physical == Physical::BYTE_ARRAY ||
             (physical == Physical::FIXED_LEN_BYTE_ARRAY && column.type_length() <= 16);
    case Type::TIME32:
    case Type::TIME64:
      return UnitsAgree(*column.logical_type(), static_cast<const arrow::TimeType&>(type).unit());
    case Type::TIMESTAMP: {
      const arrow::TimeUnit::type unit = static_cast<const arrow::TimestampType&>(type).unit();
      if (physical == Physical::INT96) return unit >= arrow::TimeUnit::MICRO;
      return physical == Physical::INT64 && UnitsAgree(*column.logical_type(), unit);
    }
    default:
      return false;
  }
}

int StoredWidth(const parquet::ColumnDescriptor& column) {
  switch (column.physical_type()) {
    case Physical::BOOLEAN:
    case Physical::BYTE_ARRAY:
      return 0;
    case Physical::FIXED_LEN_BYTE_ARRAY:
      return column.type_length();
    default:
      return parquet::GetTypeByteSize(column.physical_type());
  }
}

Column FromStored(const Column& stored, const parquet::ColumnDescriptor& column, const TypePtr& type) {
  const Physical::type physical = column.physical_type();
  BufferPtr values;
  if (physical == Physical::INT96) {
    values = Transform<Int96>(*stored, [tick = NanosPerTick(*type)](Int96 value) {
      // Spark's own arithmetic wraps around, and it writes such values for extreme years.
      const auto nanos = static_cast<int64_t>(uint64_t{value.nanos_high} << 32 | value.nanos_low);
      return static_cast<uint64_t>(value.julian_day - kJulianDayOfEpoch) * (kNanosPerDay / tick) +
             static_cast<uint64_t>(tick == 1 ? nanos : nanos / 1000);
    });
  } else if (physical == Physical::INT32 && type->byte_width() != 4) {
    values = WithUnsigned(type->byte_width(), [&]<typename T>(T) { return Cast<int32_t, T>(*stored); });
  } else if (arrow::is_decimal(type->id()) && physical != Physical::INT64) {
    values =
        type->id() == Type::DECIMAL64 ? ReadDecimals<int64_t>(*stored) : ReadDecimals<__int128_t>(*stored);
  } else {
    return WithType(stored, type);
  }
  return MakeColumn(type, stored->length, {nullptr, std::move(values)});
}

Column ToStored(const Column& values, const parquet::ColumnDescriptor& column) {
  const int width = StoredWidth(column);
  if (width == 0) return values;
  const arrow::DataType& type = *values->type;
  BufferPtr stored;
  if (column.physical_type() == Physical::INT96) {
    stored = Transform<int64_t>(*values, [tick = NanosPerTick(type)](int64_t ticks) {
      const int64_t per_day = kNanosPerDay / tick;
      const int64_t before_epoch = ticks % per_day < 0 ? 1 : 0;
      const auto nanos = static_cast<uint64_t>((ticks % per_day + before_epoch * per_day) * tick);
      return Int96{static_cast<uint32_t>(nanos), static_cast<uint32_t>(nanos >> 32),
                   static_cast<int32_t>(ticks / per_day - before_epoch + kJulianDayOfEpoch)};
    });
  } else if (type.id() == Type::DECIMAL128) {
    stored = WriteDecimals(*values, width);
  } else if (type.byte_width() != width) {
    stored = WithUnsigned(type.byte_width(), [&]<typename T>(T) {
      return arrow::is_unsigned_integer(type.id()) ? Cast<T, int32_t>(*values)
                                                   : Cast<std::make_signed_t<T>, int32_t>(*values);
    });
  } else {
    return values;
  }
  return MakeColumn(arrow::fixed_size_binary(width), values->length, {nullptr, std::move(stored)});
}

}  // namespace croupier
