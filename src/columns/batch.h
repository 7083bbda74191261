// The unit of work: equally long Arrow arrays.
//
// A schema names engine types (see engine_types.h), never a dictionary type. Any top-level column of any
// batch may still be dictionary-encoded: uint16 codes into a non-empty dictionary without nulls, in which
// even null rows hold a valid code. Entries may be unused or repeated. Arrays may have an offset.
#pragma once

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/type.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace croupier {

using Column = std::shared_ptr<arrow::ArrayData>;
using TypePtr = std::shared_ptr<arrow::DataType>;
using SchemaPtr = std::shared_ptr<arrow::Schema>;
using BufferPtr = std::shared_ptr<arrow::Buffer>;

using Code = uint16_t;
inline constexpr int64_t kMaxDictionaryEntries = 65536;
// Streams cut their batches at this many rows, or at TaskContext::batch_bytes() if that comes first.
inline constexpr int64_t kBatchRows = 65536;

struct Batch {
  int64_t num_rows = 0;
  std::vector<Column> columns;

  Batch Slice(int64_t offset, int64_t length) const;
  Batch Select(std::span<const int> indices) const;
};

// Borrowed rows of a batch; far cheaper to make than Batch::Slice.
struct BatchRange {
  const Batch* batch = nullptr;
  int64_t offset = 0;
  int64_t length = 0;
};

// How a type's values lie in memory. Maps are lists of key-value structs.
enum class Shape { kNull, kBits, kFixed, kBytes, kList, kStruct, kDictionary };
Shape ShapeOf(const arrow::DataType& type);

inline bool IsEncoded(const arrow::ArrayData& column) { return column.dictionary != nullptr; }
inline const TypePtr& ValueType(const arrow::ArrayData& column) {
  return IsEncoded(column) ? column.dictionary->type : column.type;
}

inline bool GetBit(const uint8_t* bits, int64_t i) { return ((bits[i >> 3] >> (i & 7)) & 1) != 0; }

// Tells nulls from values, for any column that is not of the null type.
struct Validity {
  explicit Validity(const arrow::ArrayData& column)
      : bits(column.MayHaveNulls() ? column.buffers[0]->data() : nullptr), offset(column.offset) {}

  bool all_valid() const { return bits == nullptr; }
  bool operator[](int64_t row) const { return bits == nullptr || GetBit(bits, offset + row); }

  const uint8_t* bits;
  int64_t offset;
};

// The values of a string or binary column that is not encoded.
struct ByteValues {
  explicit ByteValues(const arrow::ArrayData& column)
      : offsets(column.GetValues<int32_t>(1)), chars(column.GetValues<char>(2, 0)) {}

  std::string_view operator[](int64_t row) const {
    return {chars + offsets[row], static_cast<size_t>(offsets[row + 1] - offsets[row])};
  }

  const int32_t* offsets;
  const char* chars;
};

// The first value of a fixed-width column that is not encoded.
inline const uint8_t* FixedValues(const arrow::ArrayData& column) {
  return column.GetValues<uint8_t>(1, column.offset * column.type->byte_width());
}

// `buffers` begins with the validity bitmap, which is null if there are no nulls.
Column MakeColumn(TypePtr type, int64_t length, std::vector<BufferPtr> buffers,
                  std::vector<Column> children = {});
Column MakeEncodedColumn(Column dictionary, int64_t length, BufferPtr validity, BufferPtr codes);
Column MakeNullColumn(const TypePtr& type, int64_t length);

// The column's validity bitmap moved to offset 0, or null if it has no nulls.
BufferPtr ValidityBuffer(const arrow::ArrayData& column);

// The size of rows once dictionaries are decoded. Batches are cut by it, and shuffles are measured in it.
int64_t DecodedBytes(const arrow::ArrayData& column, int64_t offset, int64_t length);
int64_t DecodedBytes(const BatchRange& rows);
int64_t DecodedBytes(const Batch& batch);

// The memory that a batch keeps alive: its buffers at full capacity, without dictionaries.
int64_t RetainedBytes(const Batch& batch);

}  // namespace croupier
