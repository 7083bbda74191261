#include "columns/concatenate.h"

#include <arrow/util/bit_util.h>
#include <arrow/util/bitmap_ops.h>

#include <algorithm>

#include "base/pool_array.h"
#include "base/units.h"
#include "columns/dictionary.h"
#include "columns/gather.h"
#include "columns/raw_bytes.h"

namespace croupier {
namespace {

// A shuffle's parts are many, short and far apart, so each copy would start with a cache miss.
constexpr size_t kPrefetchParts = 4;
constexpr size_t kPrefetchBytes = 512;
constexpr int64_t kMostMergedDictionaryBytes = 4 * kMiB;

struct Part {
  const arrow::ArrayData* column;
  int64_t offset;
  int64_t length;
};
using Parts = std::vector<Part>;

struct Bytes {
  const uint8_t* data;
  size_t size;
};

void Prefetch(const std::vector<Bytes>& pieces, size_t index) {
  if (index >= pieces.size()) return;
  const size_t size = std::min(pieces[index].size, kPrefetchBytes);
  for (size_t at = 0; at < size; at += 64) __builtin_prefetch(pieces[index].data + at);
}

BufferPtr JoinBytes(const std::vector<Bytes>& pieces) {
  size_t total = 0;
  for (const Bytes& piece : pieces) total += piece.size;
  PoolArray<uint8_t> result;
  result.reserve(total);
  for (size_t i = 0; i < pieces.size(); ++i) {
    Prefetch(pieces, i + kPrefetchParts);
    result.Append(pieces[i].data, pieces[i].size);
  }
  return result.Finish();
}

// Buffer 0 counts as all ones where a part has no nulls.
BufferPtr JoinBits(const Parts& parts, int64_t total, int buffer) {
  PoolArray<uint8_t> bits((total + 7) / 8, 0xff);
  int64_t at = 0;
  for (const auto& [column, offset, length] : parts) {
    if (length > 0 && (buffer != 0 || column->MayHaveNulls())) {
      arrow::internal::CopyBitmap(column->buffers[buffer]->data(), column->offset + offset, length,
                                  bits.data(), at);
    }
    at += length;
  }
  return bits.Finish();
}

BufferPtr JoinValidity(const Parts& parts, int64_t total) {
  const bool nulls = std::ranges::any_of(parts, [](const Part& part) { return part.column->MayHaveNulls(); });
  return nulls ? JoinBits(parts, total, 0) : nullptr;
}

std::vector<Bytes> FixedPieces(const Parts& parts, int64_t width, int64_t extra_values = 0) {
  std::vector<Bytes> pieces;
  pieces.reserve(parts.size());
  for (const auto& [column, offset, length] : parts) {
    pieces.push_back({column->GetValues<uint8_t>(1, (column->offset + offset) * width),
                      static_cast<size_t>(length > 0 ? (length + extra_values) * width : 0)});
  }
  return pieces;
}

// Also narrows each part to the items that its offsets span.
BufferPtr JoinOffsets(Parts& parts, int64_t total) {
  const std::vector<Bytes> pieces = FixedPieces(parts, sizeof(int32_t), 1);
  PoolArray<int32_t> result(total + 1);
  int32_t* __restrict out = result.data();
  int64_t items = 0;
  for (size_t i = 0; i < parts.size(); ++i) {
    Prefetch(pieces, i + kPrefetchParts);
    const int64_t length = parts[i].length;
    if (length == 0) {
      parts[i].offset = 0;
      continue;
    }
    const auto* offsets = reinterpret_cast<const int32_t*>(pieces[i].data);
    parts[i].offset = offsets[0];
    parts[i].length = offsets[length] - offsets[0];
    CheckFitsOffsets(items + parts[i].length);
    const auto shift = static_cast<int32_t>(items - offsets[0]);
    for (int64_t row = 0; row < length; ++row) out[row] = offsets[row] + shift;
    out += length;
    items += parts[i].length;
  }
  *out = static_cast<int32_t>(items);
  return result.Finish();
}

// Null if the entries are too many, or more than the rows: then merging costs more than it saves.
Column MergeDictionaries(const Parts& parts, int64_t total) {
  const TypePtr& type = ValueType(*parts[0].column);
  if (!DictionaryBuilder::Supports(*type)) return nullptr;
  DictionaryBuilder merged(type, kMostMergedDictionaryBytes);
  PoolArray<Code> codes(total);
  PoolArray<Code> mapping;
  const arrow::ArrayData* mapped = nullptr;
  int64_t entries_seen = 0;
  Code* out = codes.data();
  for (const auto& [column, offset, length] : parts) {
    if (column->dictionary.get() != mapped) {
      mapped = column->dictionary.get();
      entries_seen += mapped->length;
      mapping.resize(mapped->length);
      if (entries_seen > total || !merged.Intern(*mapped, mapping.data())) return nullptr;
    }
    MapCodes(column->GetValues<Code>(1) + offset, length, mapping.data(), out);
    out += length;
  }
  return MakeEncodedColumn(merged.Entries(merged.size()), total, JoinValidity(parts, total), codes.Finish());
}

Column Join(Parts parts) {
  int64_t total = 0;
  bool same_dictionary = true;
  bool all_encoded = true;
  for (const Part& part : parts) {
    total += part.length;
    same_dictionary &= part.column->dictionary == parts[0].column->dictionary;
    all_encoded &= IsEncoded(*part.column);
  }
  std::vector<Column> decoded;
  if (!same_dictionary) {
    if (Column merged = all_encoded ? MergeDictionaries(parts, total) : nullptr) return merged;
    for (Part& part : parts) {
      if (!IsEncoded(*part.column)) continue;
      decoded.push_back(Decode(part.column->Slice(part.offset, part.length)));
      part = {decoded.back().get(), 0, part.length};
    }
  }

  const arrow::ArrayData& first = *parts[0].column;
  std::vector<BufferPtr> buffers = {JoinValidity(parts, total)};
  std::vector<Column> children;
  switch (ShapeOf(*first.type)) {
    case Shape::kNull:
      break;
    case Shape::kBits:
      buffers.push_back(JoinBits(parts, total, 1));
      break;
    case Shape::kFixed:
    case Shape::kDictionary:
      buffers.push_back(JoinBytes(FixedPieces(parts, first.type->byte_width())));
      break;
    case Shape::kBytes: {
      buffers.push_back(JoinOffsets(parts, total));
      std::vector<Bytes> pieces;
      pieces.reserve(parts.size());
      for (const auto& [column, offset, length] : parts) {
        pieces.push_back({column->GetValues<uint8_t>(2, offset), static_cast<size_t>(length)});
      }
      buffers.push_back(JoinBytes(pieces));
      break;
    }
    case Shape::kList:
      buffers.push_back(JoinOffsets(parts, total));
      for (Part& part : parts) part.column = part.column->child_data[0].get();
      children.push_back(Join(std::move(parts)));
      break;
    case Shape::kStruct:
      for (size_t field = 0; field < first.child_data.size(); ++field) {
        Parts child_parts;
        child_parts.reserve(parts.size());
        for (const auto& [column, offset, length] : parts) {
          child_parts.push_back({column->child_data[field].get(), column->offset + offset, length});
        }
        children.push_back(Join(std::move(child_parts)));
      }
      break;
  }
  Column result = MakeColumn(first.type, total, std::move(buffers), std::move(children));
  result->dictionary = first.dictionary;
  return result;
}

}  // namespace

Batch Concatenate(std::span<const BatchRange> parts) {
  if (parts.size() == 1) return parts[0].batch->Slice(parts[0].offset, parts[0].length);
  Batch result;
  for (const BatchRange& part : parts) result.num_rows += part.length;
  const size_t num_columns = parts[0].batch->columns.size();
  result.columns.reserve(num_columns);
  for (size_t index = 0; index < num_columns; ++index) {
    Parts column_parts;
    column_parts.reserve(parts.size());
    for (const auto& [batch, offset, length] : parts) {
      column_parts.push_back({batch->columns[index].get(), offset, length});
    }
    result.columns.push_back(Join(std::move(column_parts)));
  }
  return result;
}

Batch Concatenate(std::span<const Batch> batches) {
  std::vector<BatchRange> parts;
  parts.reserve(batches.size());
  for (const Batch& batch : batches) parts.push_back({&batch, 0, batch.num_rows});
  return Concatenate(parts);
}

}  // namespace croupier
