#include "table/read/schema_merge.h"

#include <arrow/type_traits.h>

#include "columns/engine_types.h"
#include "columns/match_fields.h"

namespace croupier {
namespace {

using arrow::Type;
using FieldPtr = std::shared_ptr<arrow::Field>;

// Null, in all of these, means that nothing holds both.
FieldPtr MergeField(const FieldPtr& a, const FieldPtr& b);

struct Digits {
  int whole = 0;
  int scale = 0;
};

Digits RoomOf(const arrow::DataType& type) {
  if (arrow::is_integer(type.id())) {
    const int bytes = type.byte_width();
    return {bytes == 8 ? 19 + (type.id() == Type::UINT64 ? 1 : 0) : bytes == 4 ? 10 : 1 + 2 * bytes};
  }
  const auto& decimal = static_cast<const arrow::DecimalType&>(type);
  return {decimal.precision() - decimal.scale(), decimal.scale()};
}

TypePtr WiderExactNumber(const TypePtr& a, const TypePtr& b) {
  if (arrow::is_integer(a->id()) && arrow::is_integer(b->id())) {
    if (arrow::is_signed_integer(a->id()) == arrow::is_signed_integer(b->id())) {
      return a->byte_width() > b->byte_width() ? a : b;
    }
    const auto signed_bytes = [](const TypePtr& type) {
      return type->byte_width() * (arrow::is_signed_integer(type->id()) ? 1 : 2);
    };
    const int bytes = std::max(signed_bytes(a), signed_bytes(b));
    if (bytes <= 8) return bytes == 2 ? arrow::int16() : bytes == 4 ? arrow::int32() : arrow::int64();
  }
  const int scale = std::max(RoomOf(*a).scale, RoomOf(*b).scale);
  const int precision = std::max(RoomOf(*a).whole, RoomOf(*b).whole) + scale;
  const bool was_huge = a->id() == Type::DECIMAL256 || b->id() == Type::DECIMAL256;
  return precision <= (was_huge ? 76 : 38) ? DecimalType(precision, scale) : nullptr;
}

TypePtr FinerTimestamp(const arrow::TimestampType& a, const arrow::TimestampType& b) {
  if (a.timezone().empty() != b.timezone().empty()) return nullptr;
  return arrow::timestamp(std::max(a.unit(), b.unit()), a.timezone() == b.timezone() ? a.timezone() : "UTC");
}

// Tries the rules with `b` as the wider type.
TypePtr WidenTo(const TypePtr& a, const TypePtr& b) {
  const auto is_exact = [](const TypePtr& type) {
    return arrow::is_integer(type->id()) || arrow::is_decimal(type->id());
  };
  const auto unit_of = [](const TypePtr& type) {
    return type->id() == Type::DURATION ? static_cast<const arrow::DurationType&>(*type).unit()
                                        : static_cast<const arrow::TimeType&>(*type).unit();
  };
  if (a->id() == Type::NA) return b;
  if (is_exact(a) && is_exact(b)) return WiderExactNumber(a, b);
  if (arrow::is_floating(b->id())) {
    if (arrow::is_floating(a->id()) && a->byte_width() < b->byte_width()) return b;
    if (arrow::is_integer(a->id()) && a->byte_width() <= 4) return arrow::float64();
  }
  if (b->id() == Type::BINARY && (a->id() == Type::STRING || a->id() == Type::FIXED_SIZE_BINARY)) return b;
  if (a->id() == Type::FIXED_SIZE_BINARY && b->id() == a->id()) return arrow::binary();
  if (b->id() == Type::TIMESTAMP) {
    const auto& timestamp = static_cast<const arrow::TimestampType&>(*b);
    if (a->id() == b->id()) return FinerTimestamp(static_cast<const arrow::TimestampType&>(*a), timestamp);
    if (a->id() == Type::DATE32 && timestamp.timezone().empty()) return b;
  }
  if (a->id() == Type::DATE32 && b->id() == Type::DATE64) return b;
  const bool same_kind = (arrow::is_time(a->id()) && arrow::is_time(b->id())) ||
                         (a->id() == Type::DURATION && b->id() == Type::DURATION);
  return same_kind && unit_of(a) < unit_of(b) ? b : nullptr;
}

// Leaves null the fields that cannot be merged.
arrow::FieldVector MergeFields(const arrow::FieldVector& a, const arrow::FieldVector& b) {
  const std::vector<int> partners = MatchFields(a, b);
  std::vector<bool> merged_in(b.size());
  arrow::FieldVector merged;
  for (size_t i = 0; i < a.size(); ++i) {
    if (partners[i] >= 0) merged_in[partners[i]] = true;
    merged.push_back(partners[i] < 0 ? a[i]->WithNullable(true) : MergeField(a[i], b[partners[i]]));
  }
  for (size_t i = 0; i < b.size(); ++i) {
    if (!merged_in[i]) merged.push_back(b[i]->WithNullable(true));
  }
  return merged;
}

TypePtr MergeType(const TypePtr& a, const TypePtr& b) {
  if (a->Equals(*b)) return a;
  if (a->id() != b->id() || !arrow::is_nested(a->id())) {
    const TypePtr wider = WidenTo(a, b);
    return wider != nullptr ? wider : WidenTo(b, a);
  }
  if (a->id() == Type::STRUCT) {
    const arrow::FieldVector fields = MergeFields(a->fields(), b->fields());
    return std::ranges::count(fields, nullptr) > 0 ? nullptr : arrow::struct_(fields);
  }
  if (a->id() == Type::LIST) {
    const FieldPtr element = MergeField(a->field(0), b->field(0));
    return element == nullptr ? nullptr : arrow::list(element);
  }
  const FieldPtr key = MergeField(a->field(0)->type()->field(0), b->field(0)->type()->field(0));
  const FieldPtr value = MergeField(a->field(0)->type()->field(1), b->field(0)->type()->field(1));
  return key == nullptr || value == nullptr ? nullptr : std::make_shared<arrow::MapType>(key, value);
}

FieldPtr MergeField(const FieldPtr& a, const FieldPtr& b) {
  const TypePtr type = MergeType(a->type(), b->type());
  if (type == nullptr) return nullptr;
  // Metadata describes a type, so it comes from a field that has the merged one.
  const auto metadata = type->Equals(*a->type())   ? a->metadata()
                        : type->Equals(*b->type()) ? b->metadata()
                                                   : nullptr;
  return arrow::field(a->name(), type, a->nullable() || b->nullable(), metadata);
}

// `column` has absorbed all but the last of `schemas`, whose field does not fit it.
Status Conflict(std::span<const FileSchema> schemas, const FieldPtr& column) {
  const auto field_in = [&](const FileSchema& file) {
    const int index = MatchFields({column}, file.schema->fields())[0];
    return index < 0 ? nullptr : file.schema->field(index);
  };
  const FieldPtr late = field_in(schemas.back());
  const FileSchema* other = nullptr;
  for (const FileSchema& file : schemas.first(schemas.size() - 1)) {
    const FieldPtr field = field_in(file);
    if (field == nullptr) continue;
    other = &file;
    if (MergeField(field, late) == nullptr) break;
  }
  return Status::TypeError("column ", column->name(), " is ", field_in(*other)->type()->ToString(), " in ",
                           other->file, " but ", late->type()->ToString(), " in ", schemas.back().file,
                           ", and no type holds both without loss; give its type with --schema");
}

}  // namespace

Result<SchemaPtr> MergeSchemas(std::span<const FileSchema> schemas) {
  arrow::FieldVector fields = schemas[0].schema->fields();
  for (size_t i = 1; i < schemas.size(); ++i) {
    arrow::FieldVector merged = MergeFields(fields, schemas[i].schema->fields());
    const auto failed = std::ranges::find(merged, nullptr);
    if (failed != merged.end()) return Conflict(schemas.first(i + 1), fields[failed - merged.begin()]);
    fields = std::move(merged);
    if (std::ssize(fields) > kMaxColumns) break;
  }
  // Checks the limits, which a union can pass though no file does.
  return EngineSchema(arrow::Schema(std::move(fields)));
}

}  // namespace croupier
