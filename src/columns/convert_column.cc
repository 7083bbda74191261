// The conversions of engine_types.h that move values.
#include <arrow/array/array_nested.h>
#include <arrow/array/array_run_end.h>
#include <arrow/array/util.h>
#include <arrow/compare.h>
#include <arrow/compute/cast.h>
#include <arrow/compute/exec.h>
#include <arrow/extension_type.h>
#include <arrow/record_batch.h>

#include "base/memory_pool.h"
#include "base/pool_array.h"
#include "columns/engine_types.h"
#include "columns/gather.h"
#include "columns/match_fields.h"

namespace croupier {
namespace {

using arrow::Type;

// Unlike ConvertColumn, this gives exactly `type`.
Result<Column> Convert(const Column& column, const TypePtr& type);

Column Retyped(const Column& column, TypePtr type) {
  Column copy = column->Copy();
  copy->type = std::move(type);
  return copy;
}

Result<Column> LibraryCast(const Column& column, const TypePtr& type) {
  if (column->type->Equals(*type)) return column;
  arrow::compute::ExecContext context(EnginePool());
  ARROW_ASSIGN_OR_RAISE(const arrow::Datum cast,
                        arrow::compute::Cast(column, type, arrow::compute::CastOptions::Safe(), &context));
  return cast.array();
}

Result<TypePtr> EngineTypeOf(const TypePtr& type) {
  ARROW_ASSIGN_OR_RAISE(const SchemaPtr schema, EngineSchema(arrow::Schema({arrow::field("", type)})));
  return schema->field(0)->type();
}

// The position of each row's value in the dictionary, or kNullRow.
Result<PoolArray<uint32_t>> DictionaryRows(const Column& column) {
  const Column indices =
      Retyped(column, static_cast<const arrow::DictionaryType&>(*column->type).index_type());
  indices->dictionary = nullptr;
  ARROW_ASSIGN_OR_RAISE(const Column wide, LibraryCast(indices, arrow::uint32()));
  const Validity valid(*wide);
  const auto* values = wide->GetValues<uint32_t>(1);
  PoolArray<uint32_t> rows(column->length);
  for (int64_t i = 0; i < column->length; ++i) rows[i] = valid[i] ? values[i] : kNullRow;
  return rows;
}

Result<Column> Expand(const Column& values, std::span<const uint32_t> rows, const TypePtr& type) {
  ARROW_ASSIGN_OR_RAISE(const TypePtr engine_type, EngineTypeOf(values->type));
  ARROW_ASSIGN_OR_RAISE(const Column entries, Convert(values, engine_type));
  return Convert(GatherOrNull(entries, rows), type);
}

Result<Column> ExpandRuns(const Column& column, const TypePtr& type) {
  const arrow::RunEndEncodedArray runs(column);
  ARROW_ASSIGN_OR_RAISE(const auto logical_ends, runs.LogicalRunEnds(EnginePool()));
  ARROW_ASSIGN_OR_RAISE(const Column ends, LibraryCast(logical_ends->data(), arrow::int64()));
  PoolArray<uint32_t> rows(column->length);
  for (int64_t run = 0, row = 0; run < ends->length; ++run) {
    for (; row < ends->GetValues<int64_t>(1)[run]; ++row) rows[row] = run;
  }
  return Expand(runs.LogicalValues()->data(), rows, type);
}

Result<Column> EncodeDictionary(const Column& column, const TypePtr& type) {
  ARROW_ASSIGN_OR_RAISE(const Column values,
                        Convert(column, static_cast<const arrow::DictionaryType&>(*type).value_type()));
  arrow::compute::ExecContext context(EnginePool());
  ARROW_ASSIGN_OR_RAISE(const arrow::Datum encoded,
                        arrow::compute::CallFunction("dictionary_encode", {values}, &context));
  return LibraryCast(encoded.array(), type);
}

Result<Column> ConvertStruct(const arrow::ArrayData& column, const TypePtr& type) {
  const std::vector<int> sources = MatchFields(type->fields(), column.type->fields());
  std::vector<Column> children;
  for (int i = 0; i < type->num_fields(); ++i) {
    const Column child = sources[i] < 0 ? MakeNullColumn(arrow::null(), column.length)
                                        : column.child_data[sources[i]]->Slice(column.offset, column.length);
    ARROW_ASSIGN_OR_RAISE(children.emplace_back(), Convert(child, type->field(i)->type()));
  }
  return MakeColumn(type, column.length, {ValidityBuffer(column)}, std::move(children));
}

// Any spelling of a list, with 32-bit offsets.
Result<Column> PlainList(const Column& column) {
  switch (column->type->id()) {
    case Type::LIST:
    case Type::MAP:
      return column;
    case Type::LIST_VIEW: {
      ARROW_ASSIGN_OR_RAISE(const auto list,
                            arrow::ListArray::FromListView(arrow::ListViewArray(column), EnginePool()));
      return list->data();
    }
    case Type::LARGE_LIST_VIEW: {
      ARROW_ASSIGN_OR_RAISE(const auto list, arrow::LargeListArray::FromListView(
                                                 arrow::LargeListViewArray(column), EnginePool()));
      return PlainList(list->data());
    }
    default:
      return LibraryCast(column, arrow::list(column->type->field(0)));
  }
}

// The inverse of PlainList.
Result<Column> SpellList(const Column& list, const TypePtr& type) {
  switch (type->id()) {
    case Type::LIST:
    case Type::MAP:
      return Retyped(list, type);
    case Type::LIST_VIEW: {
      ARROW_ASSIGN_OR_RAISE(const auto view,
                            arrow::ListViewArray::FromList(arrow::ListArray(list), EnginePool()));
      return Retyped(view->data(), type);
    }
    case Type::LARGE_LIST_VIEW: {
      ARROW_ASSIGN_OR_RAISE(const Column large, LibraryCast(list, arrow::large_list(type->field(0))));
      ARROW_ASSIGN_OR_RAISE(const auto view,
                            arrow::LargeListViewArray::FromList(arrow::LargeListArray(large), EnginePool()));
      return Retyped(view->data(), type);
    }
    default:
      return LibraryCast(list, type);
  }
}

Result<Column> ConvertList(const Column& column, const TypePtr& type) {
  ARROW_ASSIGN_OR_RAISE(const Column list, PlainList(column));
  const auto* from = list->GetValues<int32_t>(1);
  PoolArray<int32_t> offsets(list->length + 1);
  for (int64_t i = 0; i <= list->length; ++i) offsets[i] = from[i] - from[0];
  Column elements = list->child_data[0]->Slice(from[0], offsets.back());
  const TypePtr& element_type = type->field(0)->type();
  if (type->id() == Type::MAP && list->type->id() == Type::MAP) {
    // Writers name a map's key and value as they like, so those two match by position.
    const auto& entry = *elements->type;
    elements->type = arrow::struct_({entry.field(0)->WithName(element_type->field(0)->name()),
                                     entry.field(1)->WithName(element_type->field(1)->name())});
  }
  ARROW_ASSIGN_OR_RAISE(elements, Convert(elements, element_type));
  return SpellList(MakeColumn(arrow::list(type->field(0)), list->length,
                              {ValidityBuffer(*list), offsets.Finish()}, {elements}),
                   type);
}

bool IsSameDecimal(const arrow::DataType& from, const arrow::DataType& to) {
  const auto& a = static_cast<const arrow::DecimalType&>(from);
  const auto& b = static_cast<const arrow::DecimalType&>(to);
  return a.precision() == b.precision() && a.scale() == b.scale();
}

// Every decimal column that Arrow reads comes through here, and its general cast is several times slower.
Result<Column> NarrowDecimals(const arrow::ArrayData& column, const TypePtr& type) {
  const auto* words = reinterpret_cast<const int64_t*>(FixedValues(column));
  const Validity valid(column);
  PoolArray<int64_t> values(column.length);
  for (int64_t i = 0; i < column.length; ++i) {
    values[i] = words[2 * i];
    if (words[2 * i + 1] != words[2 * i] >> 63 && valid[i]) [[unlikely]] {
      return Status::Invalid("a value has more digits than its type, ", column.type->ToString(), ", allows");
    }
  }
  return MakeColumn(type, column.length, {ValidityBuffer(column), values.Finish()});
}

Result<Column> ConvertLeaf(const Column& column, const TypePtr& type) {
  const Type::type from = column->type->id();
  if (from == Type::DECIMAL128 && type->id() == Type::DECIMAL64 && IsSameDecimal(*column->type, *type)) {
    return NarrowDecimals(*column, type);
  }
  if (arrow::is_integer(from) && arrow::is_decimal(type->id()) && type->id() != Type::DECIMAL256) {
    // Arrow wants room for every integer of the type, not only for those at hand.
    ARROW_ASSIGN_OR_RAISE(const Column wide, LibraryCast(column, arrow::decimal128(38, 0)));
    return LibraryCast(wide, type);
  }
  ARROW_ASSIGN_OR_RAISE(Column cast, LibraryCast(column, type));
  // Arrow counts these casts as safe even where they round.
  const bool may_round = (arrow::is_floating(from) && !arrow::is_floating(type->id())) ||
                         (arrow::is_floating(from) && type->byte_width() < column->type->byte_width()) ||
                         (arrow::is_decimal(from) && arrow::is_floating(type->id())) ||
                         (from == Type::TIMESTAMP && type->id() != from) || type->id() == Type::BOOL;
  if (may_round && !arrow::is_base_binary_like(from) && !arrow::is_base_binary_like(type->id())) {
    const Result<Column> back = LibraryCast(cast, column->type);
    if (!back.ok() || !arrow::MakeArray(*back)->Equals(arrow::MakeArray(column),
                                                       arrow::EqualOptions::Defaults().nans_equal(true))) {
      return Status::Invalid("a ", column->type->ToString(), " value does not fit ", type->ToString());
    }
  }
  return cast;
}

Result<Column> Convert(const Column& column, const TypePtr& type) {
  if (column->type == type || column->type->Equals(*type)) return column;
  const Type::type from = column->type->id();
  if (from == Type::NA || column->length == 0) {
    ARROW_ASSIGN_OR_RAISE(const auto nulls, arrow::MakeArrayOfNull(type, column->length, EnginePool()));
    return nulls->data();
  }
  if (from == Type::EXTENSION) {
    return Convert(Retyped(column, static_cast<const arrow::ExtensionType&>(*column->type).storage_type()),
                   type);
  }
  if (from == Type::RUN_END_ENCODED) return ExpandRuns(column, type);
  if (from == Type::DICTIONARY) {
    ARROW_ASSIGN_OR_RAISE(const PoolArray<uint32_t> rows, DictionaryRows(column));
    return Expand(column->dictionary, rows, type);
  }
  if (type->id() == Type::EXTENSION) {
    ARROW_ASSIGN_OR_RAISE(const Column storage,
                          Convert(column, static_cast<const arrow::ExtensionType&>(*type).storage_type()));
    return Retyped(storage, type);
  }
  if (type->id() == Type::DICTIONARY) return EncodeDictionary(column, type);
  if (from == Type::STRUCT && type->id() == Type::STRUCT) return ConvertStruct(*column, type);
  const auto is_list = [](Type::type id) { return arrow::is_list_like(id) || arrow::is_list_view(id); };
  if (is_list(from) && is_list(type->id())) return ConvertList(column, type);
  return ConvertLeaf(column, type);
}

// Null if the dictionary breaks the rules of batch.h, or has an entry, perhaps unused, that does not convert.
Result<Column> KeepEncoded(const Column& column, const TypePtr& type) {
  const Column& entries = column->dictionary;
  if (entries->length == 0 || entries->length > kMaxDictionaryEntries || arrow::is_nested(type->id()) ||
      entries->GetNullCount() > 0 || !EngineTypeOf(type).ValueOr(arrow::null())->Equals(*type)) {
    return nullptr;
  }
  const Result<Column> dictionary = Convert(entries, type);
  if (!dictionary.ok()) return nullptr;
  ARROW_ASSIGN_OR_RAISE(const PoolArray<uint32_t> rows, DictionaryRows(column));
  PoolArray<Code> codes(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) codes[i] = rows[i] == kNullRow ? 0 : rows[i];
  return MakeEncodedColumn(*dictionary, column->length, ValidityBuffer(*column), codes.Finish());
}

}  // namespace

Result<Column> ConvertColumn(const Column& column, const TypePtr& type) {
  if (column->type->id() == Type::DICTIONARY) {
    ARROW_ASSIGN_OR_RAISE(Column encoded, KeepEncoded(column, type));
    if (encoded != nullptr) return encoded;
  }
  return Convert(column, type);
}

Result<Batch> FromRecordBatch(const arrow::RecordBatch& batch, const arrow::Schema& engine_schema) {
  Batch converted{batch.num_rows()};
  for (int i = 0; i < engine_schema.num_fields(); ++i) {
    const arrow::Field& field = *engine_schema.field(i);
    Result<Column> column = ConvertColumn(batch.column_data(i), field.type());
    if (!column.ok()) return About("column " + field.name(), column.status());
    converted.columns.push_back(column.MoveValueUnsafe());
  }
  return converted;
}

Result<std::shared_ptr<arrow::RecordBatch>> ToRecordBatch(const Batch& batch, const SchemaPtr& schema) {
  std::vector<Column> columns;
  for (int i = 0; i < schema->num_fields(); ++i) {
    const arrow::Field& field = *schema->field(i);
    Result<Column> column = Convert(Decode(batch.columns[i]), field.type());
    if (!column.ok()) return About("column " + field.name(), column.status());
    columns.push_back(column.MoveValueUnsafe());
  }
  return arrow::RecordBatch::Make(schema, batch.num_rows, std::move(columns));
}

}  // namespace croupier
