#include "columns/sort_key.h"

#include <arrow/type_traits.h>

#include <algorithm>

#include "columns/gather.h"
#include "columns/raw_bytes.h"

namespace croupier {
namespace {

// Each encoded value starts with a marker. All are above the byte that ends a list.
constexpr char kListEnd = 0;
constexpr char kNullFirst = 1;
constexpr char kNullLast = 3;

bool HoldsMap(const arrow::DataType& type) {
  return type.id() == arrow::Type::MAP ||
         std::ranges::any_of(type.fields(), [](const auto& field) { return HoldsMap(*field->type()); });
}

template <typename Bits>
uint64_t FloatWord(Bits bits) {
  constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
  constexpr uint64_t kInfinity = sizeof(Bits) == 8   ? 0x7ff0000000000000U
                                 : sizeof(Bits) == 4 ? 0x7f800000U
                                                     : 0x7c00U;
  const uint64_t magnitude = bits & static_cast<Bits>(~kSign);
  if (magnitude > kInfinity) return UINT64_MAX;
  return (bits & kSign) != 0 ? kSign - magnitude : kSign + magnitude;
}

// Builds a binary column. `size_of(row)` and `write(row, out)` handle the value after the marker.
template <typename Size, typename Write>
Column BuildKeys(const arrow::ArrayData& column, const SortKey& key, Size size_of, Write write) {
  const Validity valid(column);
  const int64_t length = column.length;
  PoolArray<int32_t> offsets(length + 1);
  int64_t total = 0;
  for (int64_t row = 0; row < length; ++row) {
    offsets[row] = static_cast<int32_t>(total);
    total += 1 + (valid[row] ? static_cast<int64_t>(size_of(row)) : 0);
  }
  CheckFitsOffsets(total);
  offsets[length] = static_cast<int32_t>(total);
  PoolArray<char> bytes(total);
  for (int64_t row = 0; row < length; ++row) {
    char* out = bytes.data() + offsets[row];
    if (!valid[row]) {
      *out = key.nulls_first ? kNullFirst : kNullLast;
      continue;
    }
    *out++ = kKeyValueMarker;
    write(row, out);
    if (key.descending)
      std::transform(out, bytes.data() + offsets[row + 1], out, [](char byte) { return ~byte; });
  }
  return MakeColumn(arrow::binary(), length, {nullptr, offsets.Finish(), bytes.Finish()});
}

// Bytes 0 and 1 become two bytes, so that a final 0 sorts a prefix first.
Column EncodeStrings(const arrow::ArrayData& column, const SortKey& key) {
  const ByteValues values(column);
  const auto needs_escape = [](char byte) { return static_cast<uint8_t>(byte) <= 1; };
  uint8_t least = UINT8_MAX;
  for (int64_t i = values.offsets[0], end = values.offsets[column.length]; i < end; ++i) {
    least = std::min(least, static_cast<uint8_t>(values.chars[i]));
  }
  const bool escapes = least <= 1;
  return BuildKeys(
      column, key,
      [&](int64_t row) {
        return values[row].size() + 1 + (escapes ? std::ranges::count_if(values[row], needs_escape) : 0);
      },
      [&](int64_t row, char* out) {
        if (!escapes) {
          *std::ranges::copy(values[row], out).out = 0;
          return;
        }
        for (const char byte : values[row]) {
          if (needs_escape(byte)) *out++ = 1;
          *out++ = needs_escape(byte) ? static_cast<char>(byte + 1) : byte;
        }
        *out = 0;
      });
}

Column EncodeWide(const arrow::ArrayData& column, const SortKey& key) {
  const int width = column.type->byte_width();
  const uint8_t* values = FixedValues(column);
  const bool decimal = arrow::is_decimal(column.type->id());
  return BuildKeys(
      column, key, [&](int64_t) { return width; },
      [&](int64_t row, char* out) {
        std::copy_n(values + row * width, width, out);
        if (!decimal) return;
        std::reverse(out, out + width);
        out[0] ^= static_cast<char>(0x80);
      });
}

Column EncodeColumn(const Column& encoded, const SortKey& key);

// Puts the rows of several binary columns side by side.
Column Zip(const std::vector<Column>& columns, int64_t length) {
  if (columns.size() == 1) return columns[0];
  std::vector<ByteValues> parts;
  int64_t total = 0;
  for (const Column& column : columns) total += parts.emplace_back(*column).offsets[length];
  CheckFitsOffsets(total);
  PoolArray<int32_t> offsets(length + 1);
  PoolArray<char> bytes(total);
  int32_t at = 0;
  for (int64_t row = 0; row < length; ++row) {
    offsets[row] = at;
    for (const ByteValues& part : parts) {
      const std::string_view value = part[row];
      CopyWithSlack(bytes.data() + at, value.data(), value.size(),
                    part.chars + part.offsets[length] + kSlackBytes);
      at += static_cast<int32_t>(value.size());
    }
  }
  offsets[length] = at;
  return MakeColumn(arrow::binary(), length, {nullptr, offsets.Finish(), bytes.Finish()});
}

Column EncodeList(const arrow::ArrayData& column, const SortKey& key) {
  const auto* offsets = column.GetValues<int32_t>(1);
  const int32_t first = offsets[0];
  const Column encoded = EncodeColumn(column.child_data[0]->Slice(first, offsets[column.length] - first), {});
  const ByteValues items(*encoded);
  const auto start_of = [&](int64_t row) { return items.chars + items.offsets[offsets[row] - first]; };
  return BuildKeys(
      column, key, [&](int64_t row) { return start_of(row + 1) - start_of(row) + 1; },
      [&](int64_t row, char* out) { *std::copy(start_of(row), start_of(row + 1), out) = kListEnd; });
}

Column EncodeStruct(const arrow::ArrayData& column, const SortKey& key) {
  std::vector<Column> fields;
  fields.reserve(column.child_data.size());
  for (const Column& child : column.child_data) {
    fields.push_back(EncodeColumn(child->Slice(column.offset, column.length), {}));
  }
  const Column zipped = Zip(fields, column.length);
  const ByteValues values(*zipped);
  return BuildKeys(
      column, key, [&](int64_t row) { return values[row].size(); },
      [&](int64_t row, char* out) { std::ranges::copy(values[row], out); });
}

Column EncodeColumn(const Column& encoded, const SortKey& key) {
  if (encoded->length == 0) return Zip({}, 0);
  if (HasOrderWords(*ValueType(*encoded))) {
    const PoolArray<uint64_t> words = OrderWords(*encoded, key.descending);
    return BuildKeys(
        *encoded, {0, false, key.nulls_first}, [](int64_t) { return sizeof(uint64_t); },
        [&](int64_t row, char* out) { Store(out, __builtin_bswap64(words[row])); });
  }
  const Column column = Decode(encoded);
  switch (ShapeOf(*column->type)) {
    case Shape::kNull:
      return EncodeColumn(MakeNullColumn(arrow::boolean(), column->length), key);
    case Shape::kBytes:
      return EncodeStrings(*column, key);
    case Shape::kList:
      return EncodeList(*column, key);
    case Shape::kStruct:
      return EncodeStruct(*column, key);
    default:
      return EncodeWide(*column, key);
  }
}

}  // namespace

std::vector<SortKey> AscendingKeys(std::span<const int> columns) {
  std::vector<SortKey> keys;
  keys.reserve(columns.size());
  for (const int column : columns) keys.push_back({column});
  return keys;
}

Status CheckOrderable(const arrow::Schema& schema, std::span<const SortKey> keys) {
  for (const SortKey& key : keys) {
    const arrow::Field& field = *schema.field(key.column);
    if (HoldsMap(*field.type())) {
      return Status::TypeError("column '", field.name(),
                               "' holds a map, which has no order; use another column");
    }
  }
  return Status::OK();
}

Column EncodeKeys(const Batch& batch, std::span<const SortKey> keys) {
  std::vector<Column> parts;
  parts.reserve(keys.size());
  for (const SortKey& key : keys) parts.push_back(EncodeColumn(batch.columns[key.column], key));
  return Zip(parts, batch.num_rows);
}

bool HasOrderWords(const arrow::DataType& type) {
  return type.id() == arrow::Type::BOOL ||
         (ShapeOf(type) == Shape::kFixed && IsWordWidth(type.byte_width()) &&
          type.id() != arrow::Type::FIXED_SIZE_BINARY);
}

PoolArray<uint64_t> OrderWords(const arrow::ArrayData& column, bool descending) {
  const int64_t length = column.length;
  PoolArray<uint64_t> words(length);
  const auto fill = [out = words.data(), length, flip = descending ? UINT64_MAX : 0](auto word_of) {
    for (int64_t row = 0; row < length; ++row) out[row] = word_of(row) ^ flip;
  };
  const arrow::Type::type id = column.type->id();
  if (IsEncoded(column)) {
    const PoolArray<uint64_t> entries = OrderWords(*column.dictionary, false);
    fill([&, codes = column.GetValues<Code>(1)](int64_t row) { return entries[codes[row]]; });
  } else if (id == arrow::Type::BOOL) {
    fill([&](int64_t row) { return uint64_t{GetBit(column.buffers[1]->data(), column.offset + row)}; });
  } else {
    WithUnsigned(column.type->byte_width(), [&]<typename Bits>(Bits) {
      const auto* values = column.GetValues<Bits>(1);
      const uint64_t sign = arrow::is_unsigned_integer(id) ? 0 : uint64_t{1} << (8 * sizeof(Bits) - 1);
      if (arrow::is_floating(id)) {
        fill([=](int64_t row) { return FloatWord(values[row]); });
      } else {
        fill([=](int64_t row) { return values[row] ^ sign; });
      }
    });
  }
  return words;
}

}  // namespace croupier
