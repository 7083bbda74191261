#include "columns/batch.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/util/bitmap_ops.h>

#include "base/memory_pool.h"
#include "base/pool_array.h"

namespace croupier {
namespace {

int64_t DecodedDictionaryBytes(const arrow::ArrayData& column, int64_t offset, int64_t length) {
  const arrow::ArrayData& dictionary = *column.dictionary;
  const Shape shape = ShapeOf(*dictionary.type);
  if (shape == Shape::kFixed || shape == Shape::kBits) return DecodedBytes(dictionary, 0, 1) * length;
  const Code* codes = column.GetValues<Code>(1) + offset;
  const Validity valid(column);
  int64_t bytes = 0;
  if (shape != Shape::kBytes) {
    for (int64_t i = 0; i < length; ++i) bytes += DecodedBytes(dictionary, codes[i], 1);
    return bytes;
  }
  const auto* offsets = dictionary.GetValues<int32_t>(1);
  const auto size_of = [&](int64_t i) { return offsets[codes[i] + 1] - offsets[codes[i]]; };
  if (valid.all_valid()) {
    for (int64_t i = 0; i < length; ++i) bytes += size_of(i);
  } else {
    for (int64_t i = 0; i < length; ++i)
      bytes += size_of(i) * int{GetBit(valid.bits, valid.offset + offset + i)};
  }
  return bytes + 4 * length;
}

int64_t RetainedBytes(const arrow::ArrayData& column) {
  constexpr int64_t kObjectBytes = 256;
  int64_t bytes = kObjectBytes;
  for (const BufferPtr& buffer : column.buffers) {
    const arrow::Buffer* owner = buffer.get();
    while (owner != nullptr && owner->parent() != nullptr) owner = owner->parent().get();
    if (owner != nullptr) bytes += owner->capacity();
  }
  for (const Column& child : column.child_data) bytes += RetainedBytes(*child);
  return bytes;
}

}  // namespace

Batch Batch::Slice(int64_t offset, int64_t length) const {
  if (length == num_rows) return *this;
  Batch slice{length, {}};
  slice.columns.reserve(columns.size());
  for (const Column& column : columns) slice.columns.push_back(column->Slice(offset, length));
  return slice;
}

Batch Batch::Select(std::span<const int> indices) const {
  Batch selection{num_rows, {}};
  selection.columns.reserve(indices.size());
  for (const int index : indices) selection.columns.push_back(columns[index]);
  return selection;
}

Shape ShapeOf(const arrow::DataType& type) {
  switch (type.id()) {
    case arrow::Type::NA:
      return Shape::kNull;
    case arrow::Type::BOOL:
      return Shape::kBits;
    case arrow::Type::STRING:
    case arrow::Type::BINARY:
      return Shape::kBytes;
    case arrow::Type::LIST:
    case arrow::Type::MAP:
      return Shape::kList;
    case arrow::Type::STRUCT:
      return Shape::kStruct;
    case arrow::Type::DICTIONARY:
      return Shape::kDictionary;
    default:
      return Shape::kFixed;
  }
}

Column MakeColumn(TypePtr type, int64_t length, std::vector<BufferPtr> buffers,
                  std::vector<Column> children) {
  int64_t nulls = 0;
  if (type->id() == arrow::Type::NA) {
    nulls = length;
  } else if (buffers[0] != nullptr) {
    nulls = length - arrow::internal::CountSetBits(buffers[0]->data(), 0, length);
    if (nulls == 0) buffers[0] = nullptr;
  }
  return std::make_shared<arrow::ArrayData>(std::move(type), length, std::move(buffers), std::move(children),
                                            nulls);
}

Column MakeEncodedColumn(Column dictionary, int64_t length, BufferPtr validity, BufferPtr codes) {
  Column column = MakeColumn(arrow::dictionary(arrow::uint16(), dictionary->type), length,
                             {std::move(validity), std::move(codes)});
  column->dictionary = std::move(dictionary);
  return column;
}

Column MakeNullColumn(const TypePtr& type, int64_t length) {
  const auto array = arrow::MakeArrayOfNull(type, length, EnginePool());
  if (!array.ok()) throw std::bad_alloc();
  return (*array)->data();
}

BufferPtr ValidityBuffer(const arrow::ArrayData& column) {
  if (!column.MayHaveNulls()) return nullptr;
  if (column.offset == 0) return column.buffers[0];
  PoolArray<uint8_t> bits((column.length + 7) / 8, 0);
  arrow::internal::CopyBitmap(column.buffers[0]->data(), column.offset, column.length, bits.data(), 0);
  return bits.Finish();
}

int64_t DecodedBytes(const arrow::ArrayData& column, int64_t offset, int64_t length) {
  if (length == 0) return 0;
  switch (ShapeOf(*column.type)) {
    case Shape::kNull:
    case Shape::kBits:
      return length;
    case Shape::kFixed:
      return length * column.type->byte_width();
    case Shape::kDictionary:
      return DecodedDictionaryBytes(column, offset, length);
    case Shape::kStruct: {
      int64_t bytes = 0;
      for (const Column& child : column.child_data)
        bytes += DecodedBytes(*child, column.offset + offset, length);
      return bytes;
    }
    case Shape::kBytes:
    case Shape::kList:
      break;
  }
  const int32_t* offsets = column.GetValues<int32_t>(1) + offset;
  const int64_t items = offsets[length] - offsets[0];
  return 4 * length +
         (column.child_data.empty() ? items : DecodedBytes(*column.child_data[0], offsets[0], items));
}

int64_t DecodedBytes(const BatchRange& rows) {
  int64_t bytes = 0;
  for (const Column& column : rows.batch->columns) bytes += DecodedBytes(*column, rows.offset, rows.length);
  return bytes;
}

int64_t DecodedBytes(const Batch& batch) { return DecodedBytes(BatchRange{&batch, 0, batch.num_rows}); }

int64_t RetainedBytes(const Batch& batch) {
  int64_t bytes = 0;
  for (const Column& column : batch.columns) bytes += RetainedBytes(*column);
  return bytes;
}

}  // namespace croupier
