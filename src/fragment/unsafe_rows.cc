#include "fragment/unsafe_rows.h"

#include <array>
#include <stdexcept>

#include "columns/bytes_builder.h"
#include "columns/raw_bytes.h"
#include "expression/kernels/bits.h"

namespace croupier {
namespace {

constexpr int kWideDecimalBytes = 16;

// A field of a row or an element of an array. `slot` is null for a null.
struct Cell {
  const char* slot = nullptr;
  std::string_view owner;
};
using Cells = std::vector<Cell>;

void Require(bool holds) {
  if (!holds) [[unlikely]]
    throw std::invalid_argument("a row from Spark is cut short");
}

size_t BitmapBytes(size_t bits) { return (bits + 63) / 64 * 8; }

bool IsSet(const char* bitmap, size_t bit) {
  return GetBit(reinterpret_cast<const uint8_t*>(bitmap), static_cast<int64_t>(bit));
}

// Without data for a null.
std::string_view BytesOf(const Cell& cell) {
  if (cell.slot == nullptr) return {};
  const auto place = Load<uint64_t>(cell.slot);
  const size_t offset = place >> 32;
  const size_t size = static_cast<uint32_t>(place);
  Require(offset + size <= cell.owner.size());
  return {cell.owner.data() + offset, size};
}

size_t ElementBytes(const arrow::DataType& type) {
  const Shape shape = ShapeOf(type);
  if (shape == Shape::kBits || shape == Shape::kNull) return 1;
  return shape == Shape::kFixed ? std::min(type.byte_width(), 8) : 8;
}

// An array is its length, a null bitmap, and elements of their natural width.
void AddElements(std::string_view array, const arrow::DataType& type, Cells& elements) {
  if (array.data() == nullptr) return;
  Require(array.size() >= 8);
  const auto count = Load<uint64_t>(array.data());
  const size_t width = ElementBytes(type);
  Require(count <= array.size() && 8 + BitmapBytes(count) + count * width <= array.size());
  const char* first = array.data() + 8 + BitmapBytes(count);
  for (size_t i = 0; i < count; ++i)
    elements.push_back({IsSet(array.data() + 8, i) ? nullptr : first + i * width, array});
}

Column DecodeCells(const Cells& cells, const TypePtr& type);

std::vector<Column> DecodeFields(std::span<const std::string_view> rows, const arrow::FieldVector& fields) {
  const size_t bitmap_bytes = BitmapBytes(fields.size());
  for (const std::string_view row : rows)
    Require(row.data() == nullptr || row.size() >= bitmap_bytes + 8 * fields.size());
  std::vector<Column> columns;
  Cells cells(rows.size());
  for (size_t field = 0; field < fields.size(); ++field) {
    for (size_t i = 0; i < rows.size(); ++i) {
      const char* row = rows[i].data();
      cells[i] = {row == nullptr || IsSet(row, field) ? nullptr : row + bitmap_bytes + 8 * field, rows[i]};
    }
    columns.push_back(DecodeCells(cells, fields[field]->type()));
  }
  return columns;
}

// Spark stores the shortest big-endian two's complement.
BufferPtr WideDecimals(const Cells& cells) {
  PoolArray<char> values(cells.size() * kWideDecimalBytes);
  char* out = values.data();
  for (const Cell& cell : cells) {
    const std::string_view bytes = BytesOf(cell);
    Require(bytes.size() <= kWideDecimalBytes);
    const bool negative = !bytes.empty() && static_cast<int8_t>(bytes[0]) < 0;
    std::memset(out, negative ? -1 : 0, kWideDecimalBytes);
    std::ranges::reverse_copy(bytes, out);
    out += kWideDecimalBytes;
  }
  return values.Finish();
}

BufferPtr FixedWidthValues(const Cells& cells, int width) {
  if (width == kWideDecimalBytes) return WideDecimals(cells);
  return WithUnsigned(width, [&]<typename T>(T) {
    PoolArray<T> values(cells.size());
    for (size_t i = 0; i < cells.size(); ++i)
      values[i] = cells[i].slot != nullptr ? Load<T>(cells[i].slot) : 0;
    return values.Finish();
  });
}

// A map is the size of its array of keys, that array, and the array of values.
Column DecodeCollections(const Cells& cells, const TypePtr& type, BufferPtr validity) {
  const bool is_map = type->id() == arrow::Type::MAP;
  const TypePtr& item_type = type->field(0)->type();
  Cells items;
  Cells values;
  PoolArray<int32_t> offsets(1, 0);
  for (const Cell& cell : cells) {
    const std::string_view bytes = BytesOf(cell);
    if (!is_map) {
      AddElements(bytes, *item_type, items);
    } else if (cell.slot != nullptr) {
      Require(bytes.size() >= 8 && Load<uint64_t>(bytes.data()) <= bytes.size() - 8);
      const auto key_bytes = Load<uint64_t>(bytes.data());
      AddElements(bytes.substr(8, key_bytes), *item_type->field(0)->type(), items);
      AddElements(bytes.substr(8 + key_bytes), *item_type->field(1)->type(), values);
      Require(items.size() == values.size());
    }
    CheckFitsOffsets(std::ssize(items));
    offsets.push_back(static_cast<int32_t>(items.size()));
  }
  Column child = DecodeCells(items, is_map ? item_type->field(0)->type() : item_type);
  if (is_map) {
    if (child->GetNullCount() > 0) throw std::invalid_argument("a map from Spark has a null key");
    child = MakeColumn(item_type, std::ssize(items), {nullptr},
                       {std::move(child), DecodeCells(values, item_type->field(1)->type())});
  }
  return MakeColumn(type, std::ssize(cells), {std::move(validity), offsets.Finish()}, {std::move(child)});
}

Column DecodeCells(const Cells& cells, const TypePtr& type) {
  const int64_t count = std::ssize(cells);
  const auto bits_where = [&](auto holds) {
    Bits bits(count, false);
    for (int64_t i = 0; i < count; ++i) bits.Set(i, holds(cells[i].slot));
    return bits;
  };
  BufferPtr validity = bits_where([](const char* slot) { return slot != nullptr; }).FinishValidity();
  switch (ShapeOf(*type)) {
    case Shape::kBits:
      return BoolColumn(bits_where([](const char* slot) { return slot != nullptr && *slot != 0; }),
                        std::move(validity));
    case Shape::kFixed:
      return MakeColumn(type, count, {std::move(validity), FixedWidthValues(cells, type->byte_width())});
    case Shape::kBytes: {
      BytesBuilder values(count);
      for (const Cell& cell : cells) {
        values.Append(BytesOf(cell));
        values.EndRow();
      }
      return values.Finish(type, std::move(validity));
    }
    case Shape::kList:
      return DecodeCollections(cells, type, std::move(validity));
    case Shape::kStruct: {
      std::vector<std::string_view> rows(cells.size());
      std::ranges::transform(cells, rows.begin(), BytesOf);
      return MakeColumn(type, count, {std::move(validity)}, DecodeFields(rows, type->fields()));
    }
    default:
      return MakeNullColumn(type, count);
  }
}

// Lays values out byte for byte as Spark does, which compares rows by their bytes.
class RowWriter {
 public:
  std::string_view Row(const Column& column, int64_t row) {
    bytes_.clear();
    AddStruct({&column, 1}, row);
    return bytes_;
  }

 private:
  size_t AddWords(size_t size) {
    const size_t start = bytes_.size();
    bytes_.resize(start + (size + 7) / 8 * 8);
    return start;
  }

  void AddStruct(std::span<const Column> fields, int64_t row) {
    const size_t start = AddWords(BitmapBytes(fields.size()));
    const size_t slots = AddWords(8 * fields.size());
    for (size_t i = 0; i < fields.size(); ++i) {
      const bool valid = Put(*fields[i], row, start, slots + 8 * i);
      if (!valid) SetBit(start, i);
      // In a row a wide decimal always has 16 bytes, even a null one.
      if (fields[i]->type->id() != arrow::Type::DECIMAL128) continue;
      if (!valid) Store(&bytes_[slots + 8 * i], uint64_t{bytes_.size() - start} << 32);
      bytes_.resize(start + (Load<uint64_t>(&bytes_[slots + 8 * i]) >> 32) + kWideDecimalBytes);
    }
  }

  void AddArray(const arrow::ArrayData& items, int64_t first, size_t count) {
    const size_t start = AddWords(8 + BitmapBytes(count));
    Store(&bytes_[start], uint64_t{count});
    const size_t width = ElementBytes(*items.type);
    const size_t slots = AddWords(count * width);
    for (size_t i = 0; i < count; ++i) {
      if (!Put(items, first + static_cast<int64_t>(i), start, slots + i * width)) SetBit(start + 8, i);
    }
  }

  void AddCollection(const arrow::ArrayData& column, int64_t row) {
    const int32_t* offsets = column.GetValues<int32_t>(1) + row;
    const arrow::ArrayData& items = *column.child_data[0];
    const size_t count = offsets[1] - offsets[0];
    if (column.type->id() != arrow::Type::MAP) return AddArray(items, offsets[0], count);
    const size_t start = AddWords(8);
    AddArray(*items.child_data[0], items.offset + offsets[0], count);
    Store(&bytes_[start], uint64_t{bytes_.size() - start - 8});
    AddArray(*items.child_data[1], items.offset + offsets[0], count);
  }

  void AddWideDecimal(const char* value) {
    size_t size = kWideDecimalBytes;
    while (size > 1 && static_cast<int8_t>(value[size - 1]) == static_cast<int8_t>(value[size - 2]) >> 7)
      --size;
    bytes_.append(std::reverse_iterator(value + size), std::reverse_iterator(value));
  }

  // Returns false for a null. `owner` is where the row or array starts.
  bool Put(const arrow::ArrayData& column, int64_t row, size_t owner, size_t slot) {
    const Shape shape = ShapeOf(*column.type);
    if (shape == Shape::kNull || !Validity(column)[row]) return false;
    const size_t start = bytes_.size();
    if (shape == Shape::kBits) {
      bytes_[slot] = GetBit(column.buffers[1]->data(), column.offset + row) ? 1 : 0;
      return true;
    }
    if (shape == Shape::kFixed) {
      const int width = column.type->byte_width();
      const char* value = reinterpret_cast<const char*>(FixedValues(column)) + row * width;
      if (width != kWideDecimalBytes) {
        std::memcpy(&bytes_[slot], value, width);
        return true;
      }
      AddWideDecimal(value);
    }
    if (shape == Shape::kBytes) bytes_ += ByteValues(column)[row];
    if (shape == Shape::kList) AddCollection(column, row);
    if (shape == Shape::kStruct) AddStruct(column.child_data, column.offset + row);
    Store(&bytes_[slot], uint64_t{start - owner} << 32 | (bytes_.size() - start));
    bytes_.resize((bytes_.size() + 7) / 8 * 8);
    return true;
  }

  void SetBit(size_t bitmap, size_t bit) { bytes_[bitmap + bit / 8] |= static_cast<char>(1 << bit % 8); }

  std::string bytes_;
};

}  // namespace

Column EncodeUnsafeRows(const Column& column) {
  BytesBuilder rows(column->length);
  RowWriter writer;
  for (int64_t row = 0; row < column->length; ++row) {
    rows.Append(writer.Row(column, row));
    rows.EndRow();
  }
  return rows.Finish(arrow::binary(), nullptr);
}

Batch DecodeUnsafeRows(std::span<const std::string_view> rows, const arrow::Schema& schema) {
  return {std::ssize(rows), DecodeFields(rows, schema.fields())};
}

int64_t UnsafeRowBytes(const Batch& batch) {
  constexpr int64_t kNestedHeaderBytes = 16;
  const size_t fields = batch.columns.size();
  int64_t bytes = batch.num_rows * static_cast<int64_t>(BitmapBytes(fields) + 8 * fields);
  for (const Column& column : batch.columns) {
    const arrow::DataType& type = *ValueType(*column);
    const Shape shape = ShapeOf(type);
    const bool nested = shape == Shape::kList || shape == Shape::kStruct;
    // A string's offset takes about what Spark's padding does.
    if (nested || shape == Shape::kBytes || type.byte_width() > 8)
      bytes += DecodedBytes(*column, 0, batch.num_rows);
    if (nested) bytes += kNestedHeaderBytes * batch.num_rows;
  }
  return bytes;
}

}  // namespace croupier
