#include "expression/kernels/nested.h"

#include <numeric>

#include "columns/concatenate.h"
#include "columns/gather.h"
#include "columns/sort_key.h"

namespace croupier {

Column FieldOf(const Column& structs, int index) {
  Column field = structs->child_data[index]->Slice(structs->offset, structs->length);
  if (!structs->MayHaveNulls()) return field;
  Bits valid = Bits::Valid(*structs, structs->length);
  valid &= Bits::Valid(*field, structs->length);
  return WithValidity(field, std::move(valid));
}

Column MakeStructs(const TypePtr& type, int64_t rows, BufferPtr validity, std::vector<Column> fields) {
  for (Column& field : fields) field = Decode(Broadcast(field, rows));
  return MakeColumn(type, rows, {std::move(validity)}, std::move(fields));
}

Lists::Lists(const arrow::ArrayData& column)
    : offsets_(column.GetValues<int32_t>(1)),
      mask_(column),
      items_(column.child_data[0]->Slice(offsets_[0], offsets_[column.length] - offsets_[0])) {}

Result<Column> BuildLists(const KernelCall& call, const Column& items, const PickItems& pick) {
  ResultRows valid(call);
  PoolArray<int32_t> offsets(call.rows + 1, 0);
  PoolArray<uint32_t> picked(0);
  for (int64_t row = 0; row < call.rows; ++row) {
    Fault fault = valid[row] ? pick(row, picked) : Fault::kNone;
    if (static_cast<int64_t>(picked.size()) > std::max(items->length, call.max_bytes / 4))
      fault = Fault::kTooLarge;
    if (fault != Fault::kNone) {
      ARROW_RETURN_NOT_OK(valid.Reject(row, fault));
      picked.resize(offsets[row]);
    }
    offsets[row + 1] = static_cast<int32_t>(picked.size());
  }
  return MakeColumn(call.type, call.rows, {valid.Finish(), offsets.Finish()}, {Gather(items, picked)});
}

Result<Column> CompactLists(const Column& lists) {
  const Lists ranges(*lists);
  if (!lists->MayHaveNulls() && lists->offset == 0 &&
      ranges.items()->length == lists->child_data[0]->length) {
    return lists;
  }
  return BuildLists(KernelCall().Of(lists, lists->type), ranges.items(),
                    [&](int64_t row, PoolArray<uint32_t>& picked) {
                      for (uint32_t i = ranges.begin(row); i < ranges.end(row); ++i) picked.push_back(i);
                      return Fault::kNone;
                    });
}

Column WithItems(const Column& lists, const TypePtr& type, Column items) {
  Column result = Retype(lists, type);
  result->child_data = {std::move(items)};
  return result;
}

Stacked::Stacked(std::span<const Column> parts) {
  std::vector<Batch> batches;
  uint32_t rows = 0;
  for (const Column& part : parts) {
    first.push_back(rows);
    rows += part->length;
    if (part->length > 0) batches.push_back({part->length, {part}});
  }
  values = batches.empty() ? parts[0] : Concatenate(batches).columns[0];
}

Column Assemble(const TypePtr& type, int64_t rows, std::span<const RowValues> pieces) {
  if (pieces.empty() || type->id() == arrow::Type::NA) return MakeNullColumn(type, rows);
  if (static_cast<int64_t>(pieces.back().rows.size()) == rows) return pieces.back().values;

  std::vector<Column> parts;
  for (const RowValues& piece : pieces) parts.push_back(piece.values);
  const Stacked stacked(parts);
  PoolArray<uint32_t> source(rows, kNullRow);
  for (size_t i = 0; i < pieces.size(); ++i) {
    const RowValues& piece = pieces[i];
    uint32_t next = stacked.first[i];
    if (piece.values->length == rows) {
      for (const uint32_t row : piece.rows) source[row] = next + row;
    } else {
      const uint32_t step = piece.values->length == 1 ? 0 : 1;
      for (const uint32_t row : piece.rows) source[row] = std::exchange(next, next + step);
    }
  }
  const Column& values = stacked.values;
  const bool worth_encoding = ShapeOf(*values->type) > Shape::kFixed && !IsEncoded(*values) &&
                              values->GetNullCount() == 0 &&
                              values->length <= std::min(rows / 4, kMaxDictionaryEntries);
  if (!worth_encoding) return GatherOrNull(values, source);
  PoolArray<Code> codes(values->length);
  std::iota(codes.begin(), codes.end(), 0);
  return GatherOrNull(MakeEncodedColumn(values, values->length, nullptr, codes.Finish()), source);
}

Column ComparableBytes(const Column& column) {
  if (ShapeOf(*column->type) == Shape::kBytes) return column;
  const SortKey key;
  return EncodeKeys({column->length, {column}}, {&key, 1});
}

}  // namespace croupier
