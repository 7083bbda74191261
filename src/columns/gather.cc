#include "columns/gather.h"

#include <numeric>

#include "base/pool_array.h"
#include "columns/raw_bytes.h"

namespace croupier {
namespace {

constexpr size_t kPrefetchRows = 16;
constexpr size_t kFarAheadRows = 48;  // for loops that do little with each row
// Smaller sources stay in cache, where prefetching only costs.
constexpr int64_t kPrefetchFromBytes = 1 << 20;

template <typename Function>
BufferPtr MakeBits(size_t count, Function bit_of) {
  PoolArray<uint8_t> bits((count + 7) / 8);
  uint8_t* out = bits.data();
  size_t i = 0;
  for (; i + 8 <= count; i += 8) {
    unsigned byte = 0;
#pragma GCC unroll 8
    for (unsigned j = 0; j < 8; ++j) byte |= unsigned{bit_of(i + j)} << j;
    out[i / 8] = static_cast<uint8_t>(byte);
  }
  if (i < count) out[i / 8] = 0;
  for (; i < count; ++i) out[i / 8] |= unsigned{bit_of(i)} << (i % 8);
  return bits.Finish();
}

template <typename Row>
BufferPtr GatherBits(const uint8_t* bits, int64_t offset, std::span<const Row> rows) {
  return MakeBits(rows.size(), [=](size_t i) { return GetBit(bits, offset + rows[i]); });
}

template <typename Row>
BufferPtr GatherFixed(const uint8_t* values, int width, std::span<const Row> rows) {
  PoolArray<uint8_t> result(rows.size() * width);
  uint8_t* __restrict out = result.data();
  const auto copy = [&](auto size) {
    const Row* from = rows.data();
    const uint8_t* in = values;
    uint8_t* to = out;
    const size_t count = rows.size();
#pragma GCC unroll 4
    for (size_t i = 0; i < count; ++i) std::memcpy(to + i * size, in + size_t{from[i]} * size, size);
  };
  if (IsWordWidth(width)) {
    WithUnsigned(width, [&](auto word) { copy(std::integral_constant<size_t, sizeof(word)>()); });
  } else if (width == 16) {
    copy(std::integral_constant<size_t, 16>());
  } else if (width > 0) {
    copy(static_cast<size_t>(width));
  }
  return result.Finish();
}

// Where each picked string or list begins in the input, and the result's offsets.
struct Extents {
  PoolArray<int32_t> starts;
  PoolArray<int32_t> offsets;
};

template <typename Row>
Extents GatherExtents(const arrow::ArrayData& column, std::span<const Row> rows, const uint8_t* valid) {
  const auto* source = column.GetValues<int32_t>(1);
  const size_t prefetch_end =
      column.length * 4 > kPrefetchFromBytes ? std::max(rows.size(), kFarAheadRows) - kFarAheadRows : 0;
  Extents extents{PoolArray<int32_t>(rows.size() + kPrefetchRows), PoolArray<int32_t>(rows.size() + 1)};
  int32_t* __restrict starts = extents.starts.data();
  int32_t* __restrict offsets = extents.offsets.data();
  int64_t total = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (i < prefetch_end) __builtin_prefetch(source + rows[i + kFarAheadRows]);
    const int32_t* bounds = source + rows[i];
    starts[i] = bounds[0];
    offsets[i] = static_cast<int32_t>(total);
    total += (bounds[1] - bounds[0]) * int{valid == nullptr || GetBit(valid, static_cast<int64_t>(i))};
  }
  CheckFitsOffsets(total);
  offsets[rows.size()] = static_cast<int32_t>(total);
  std::fill_n(starts + rows.size(), kPrefetchRows, 0);
  return extents;
}

BufferPtr GatherChars(const BufferPtr& source, const Extents& extents) {
  const size_t count = extents.offsets.size() - 1;
  const int32_t* starts = extents.starts.data();
  const int32_t* offsets = extents.offsets.data();
  PoolArray<char> result(offsets[count]);
  if (result.empty()) return result.Finish();
  char* out = result.data();
  const char* chars = source->data_as<char>();
  const char* end = chars + source->capacity();
  const bool prefetch = source->size() > kPrefetchFromBytes;
  for (size_t i = 0; i < count; ++i) {
    if (prefetch) {
      __builtin_prefetch(chars + starts[i + kPrefetchRows]);
      __builtin_prefetch(chars + starts[i + kPrefetchRows] + 63);
    }
    CopyWithSlack(out + offsets[i], chars + starts[i], offsets[i + 1] - offsets[i], end);
  }
  return result.Finish();
}

Column GatherItems(const Column& items, const Extents& extents) {
  PoolArray<uint32_t> rows(extents.offsets.back());
  for (size_t i = 0; i + 1 < extents.offsets.size(); ++i) {
    std::iota(rows.data() + extents.offsets[i], rows.data() + extents.offsets[i + 1], extents.starts[i]);
  }
  return Gather(items, rows);
}

// `validity` is the result's.
template <typename Row>
Column GatherValues(const arrow::ArrayData& column, std::span<const Row> rows, BufferPtr validity) {
  const auto count = static_cast<int64_t>(rows.size());
  const uint8_t* valid = validity != nullptr ? validity->data() : nullptr;
  std::vector<BufferPtr> buffers = {std::move(validity)};
  std::vector<Column> children;
  switch (ShapeOf(*column.type)) {
    case Shape::kNull:
      buffers[0] = nullptr;
      break;
    case Shape::kBits:
      buffers.push_back(GatherBits(column.GetValues<uint8_t>(1, 0), column.offset, rows));
      break;
    case Shape::kFixed:
    case Shape::kDictionary:
      buffers.push_back(GatherFixed(FixedValues(column), column.type->byte_width(), rows));
      break;
    case Shape::kBytes: {
      Extents extents = GatherExtents(column, rows, valid);
      BufferPtr chars = GatherChars(column.buffers[2], extents);
      buffers.insert(buffers.end(), {extents.offsets.Finish(), std::move(chars)});
      break;
    }
    case Shape::kList: {
      Extents extents = GatherExtents(column, rows, valid);
      children.push_back(GatherItems(column.child_data[0], extents));
      buffers.push_back(extents.offsets.Finish());
      break;
    }
    case Shape::kStruct:
      for (const Column& whole : column.child_data) {
        const Column child = whole->Slice(column.offset, column.length);
        const Validity child_valid(*child);
        children.push_back(GatherValues(
            *child, rows,
            child_valid.all_valid() ? nullptr : GatherBits(child_valid.bits, child->offset, rows)));
      }
      break;
  }
  Column result = MakeColumn(column.type, count, std::move(buffers), std::move(children));
  result->dictionary = column.dictionary;
  return result;
}

}  // namespace

Column Gather(const Column& column, std::span<const uint32_t> rows) {
  const Validity valid(*column);
  return GatherValues(*column, rows,
                      valid.all_valid() ? nullptr : GatherBits(valid.bits, valid.offset, rows));
}

Batch Gather(const Batch& batch, std::span<const uint32_t> rows) {
  Batch result{static_cast<int64_t>(rows.size()), {}};
  result.columns.reserve(batch.columns.size());
  for (const Column& column : batch.columns) result.columns.push_back(Gather(column, rows));
  return result;
}

Column GatherOrNull(const Column& column, std::span<const uint32_t> rows) {
  if (column->length == 0) return MakeNullColumn(ValueType(*column), static_cast<int64_t>(rows.size()));
  PoolArray<uint32_t> present(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) present[i] = rows[i] == kNullRow ? 0 : rows[i];
  const Validity valid(*column);
  const auto is_valid = [&](size_t i) { return (int{rows[i] != kNullRow} & int{valid[present[i]]}) != 0; };
  return GatherValues<uint32_t>(*column, present, MakeBits(rows.size(), is_valid));
}

Column Decode(const Column& column) {
  if (!IsEncoded(*column)) return column;
  const std::span codes(column->GetValues<Code>(1), column->length);
  return GatherValues(*column->dictionary, codes, ValidityBuffer(*column));
}

Batch Decode(const Batch& batch) {
  Batch result = batch;
  for (Column& column : result.columns) column = Decode(column);
  return result;
}

}  // namespace croupier
