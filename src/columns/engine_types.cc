#include "columns/engine_types.h"

#include <arrow/extension_type.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/util/key_value_metadata.h>

#include "base/memory_pool.h"
#include "base/units.h"
#include "columns/match_fields.h"

namespace croupier {
namespace {

using arrow::Type;
using FieldPtr = std::shared_ptr<arrow::Field>;

constexpr std::string_view kDeclaredTypeKey = "croupier.declared_type";

// Counts the leaves it passes.
Result<TypePtr> EngineType(const TypePtr& type, int depth, int64_t& leaves) {
  if (depth > kMaxNestingDepth) {
    return Status::Invalid("types are nested more than ", kMaxNestingDepth,
                           " levels deep; flatten the column");
  }
  switch (type->id()) {
    case Type::DICTIONARY:
      return EngineType(static_cast<const arrow::DictionaryType&>(*type).value_type(), depth, leaves);
    case Type::RUN_END_ENCODED:
      return EngineType(static_cast<const arrow::RunEndEncodedType&>(*type).value_type(), depth, leaves);
    case Type::EXTENSION:
      return EngineType(static_cast<const arrow::ExtensionType&>(*type).storage_type(), depth, leaves);
    case Type::SPARSE_UNION:
    case Type::DENSE_UNION:
      return Status::TypeError("union types are not supported, as in Spark; store a struct instead");
    default:
      break;
  }
  if (arrow::is_nested(type->id())) {
    arrow::FieldVector children;
    for (const FieldPtr& child : type->fields()) {
      ARROW_ASSIGN_OR_RAISE(const TypePtr child_type, EngineType(child->type(), depth + 1, leaves));
      children.push_back(child->WithType(child_type));
    }
    return WithChildren(*type, children);
  }
  ++leaves;
  if (type->id() == Type::LARGE_STRING || type->id() == Type::STRING_VIEW) return arrow::utf8();
  if (type->id() == Type::LARGE_BINARY || type->id() == Type::BINARY_VIEW) return arrow::binary();
  if (!arrow::is_decimal(type->id())) return type;
  const auto& decimal = static_cast<const arrow::DecimalType&>(*type);
  return DecimalType(decimal.precision(), decimal.scale());
}

TypePtr DefaultSpelling(const TypePtr& type) {
  if (type->id() == Type::DECIMAL64) {
    const auto& decimal = static_cast<const arrow::DecimalType&>(*type);
    return arrow::decimal128(decimal.precision(), decimal.scale());
  }
  if (type->num_fields() == 0) return type;
  arrow::FieldVector children;
  for (const FieldPtr& child : type->fields())
    children.push_back(child->WithType(DefaultSpelling(child->type())));
  return WithChildren(*type, children);
}

Result<FieldPtr> EngineField(const FieldPtr& declared, int64_t& leaves) {
  ARROW_ASSIGN_OR_RAISE(const TypePtr type, EngineType(declared->type(), 0, leaves));
  FieldPtr field = declared->WithType(type);
  if (type->Equals(*declared->type()) || DefaultSpelling(type)->Equals(*declared->type())) return field;
  ARROW_ASSIGN_OR_RAISE(
      const BufferPtr spelling,
      arrow::ipc::SerializeSchema(arrow::Schema({arrow::field("", declared->type())}), EnginePool()));
  return field->WithMergedMetadata(
      arrow::key_value_metadata({std::string(kDeclaredTypeKey)}, {spelling->ToString()}));
}

// Fails if the field has no original spelling, or no longer has that type.
Result<TypePtr> OriginalSpelling(const arrow::Field& field) {
  if (!field.HasMetadata()) return Status::KeyError("no metadata");
  ARROW_ASSIGN_OR_RAISE(std::string bytes, field.metadata()->Get(kDeclaredTypeKey));
  arrow::io::BufferReader reader(arrow::Buffer::FromString(std::move(bytes)));
  arrow::ipc::DictionaryMemo dictionaries;
  ARROW_ASSIGN_OR_RAISE(const SchemaPtr holder, arrow::ipc::ReadSchema(&reader, &dictionaries));
  if (holder->num_fields() != 1) return Status::Invalid("not a type");
  int64_t leaves = 0;
  ARROW_ASSIGN_OR_RAISE(const TypePtr type, EngineType(holder->field(0)->type(), 0, leaves));
  if (!type->Equals(*field.type())) return Status::TypeError("the type has changed");
  // Runs rarely survive a shuffle, and few readers know the type.
  if (holder->field(0)->type()->ToString().find("run_end_encoded<") != std::string::npos)
    return DefaultSpelling(type);
  return holder->field(0)->type();
}

}  // namespace

TypePtr WithChildren(const arrow::DataType& type, const arrow::FieldVector& children) {
  if (type.id() == Type::STRUCT) return arrow::struct_(children);
  if (type.id() != Type::MAP) return arrow::list(children[0]);
  return std::make_shared<arrow::MapType>(children[0],
                                          static_cast<const arrow::MapType&>(type).keys_sorted());
}

TypePtr DecimalType(int precision, int scale) {
  if (precision <= 18) return arrow::decimal64(precision, scale);
  return precision <= 38 ? arrow::decimal128(precision, scale) : arrow::decimal256(precision, scale);
}

Result<SchemaPtr> EngineSchema(const arrow::Schema& declared) {
  arrow::FieldVector fields;
  int64_t leaves = 0;
  for (const FieldPtr& field : declared.fields()) {
    ARROW_ASSIGN_OR_RAISE(fields.emplace_back(),
                          About("column " + field->name(), EngineField(field, leaves)));
    if (leaves > kMaxColumns) {
      return Status::Invalid("column ", field->name(), " is past the limit of ", FormatCount(kMaxColumns),
                             " columns, counting nested ones; split the table");
    }
  }
  return arrow::schema(std::move(fields), declared.metadata());
}

SchemaPtr DeclaredSchema(const arrow::Schema& schema) {
  arrow::FieldVector fields;
  for (const FieldPtr& field : schema.fields()) {
    FieldPtr declared = field->WithType(OriginalSpelling(*field).ValueOr(DefaultSpelling(field->type())));
    if (field->HasMetadata() && field->metadata()->Contains(kDeclaredTypeKey)) {
      const auto metadata = field->metadata()->Copy();
      ARROW_UNUSED(metadata->Delete(kDeclaredTypeKey));
      declared = metadata->size() > 0 ? declared->WithMetadata(metadata) : declared->RemoveMetadata();
    }
    fields.push_back(std::move(declared));
  }
  return arrow::schema(std::move(fields), schema.metadata());
}

Result<int> FindColumn(const arrow::Schema& schema, std::string_view name) {
  std::vector<int> matches = schema.GetAllFieldIndices(name);
  if (matches.empty()) {
    const std::string folded = FoldCase(name);
    for (int i = 0; i < schema.num_fields(); ++i) {
      if (FoldCase(schema.field(i)->name()) == folded) matches.push_back(i);
    }
  }
  if (matches.size() == 1) return matches[0];
  if (!matches.empty()) {
    return Status::Invalid("column '", name, "' is ambiguous: ", matches.size(), " columns have that name");
  }
  constexpr int kMostListed = 40;
  std::string names;
  for (int i = 0; i < std::min(schema.num_fields(), kMostListed); ++i) {
    names += (i > 0 ? ", " : "") + schema.field(i)->name();
  }
  if (schema.num_fields() > kMostListed)
    names += " and " + FormatCount(schema.num_fields() - kMostListed) + " more";
  return Status::Invalid("there is no column '", name, "'; the columns are ", names);
}

}  // namespace croupier
