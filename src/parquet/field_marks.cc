#include "parquet/field_marks.h"

#include <arrow/ipc/writer.h>
#include <arrow/type_traits.h>
#include <arrow/util/base64.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/schema.h>

#include <array>
#include <functional>
#include <nlohmann/json.hpp>

#include "columns/engine_types.h"
#include "parquet/parquet_input.h"

namespace croupier {
namespace {

using arrow::Type;
using parquet::LogicalType;
using parquet::schema::GroupNode;
using parquet::schema::NodePtr;
using parquet::schema::PrimitiveNode;
using FieldPtr = std::shared_ptr<arrow::Field>;
using Json = nlohmann::ordered_json;

constexpr const char* kStoredAsKey = "croupier.parquet.stored_as";
constexpr const char* kSparkFieldKey = "croupier.spark.field";
constexpr const char* kSparkFieldTypeKey = "croupier.spark.engine_type";
constexpr const char* kSparkSchemaKey = "org.apache.spark.sql.parquet.row.metadata";
constexpr const char* kInt96 = "INT96";

// The annotations that Arrow reads but does not write.
struct Annotation {
  const char* mark;
  Type::type engine_type;
  std::shared_ptr<const LogicalType> stored;
};

const std::array<Annotation, 6>& Annotations() {
  static const std::array<Annotation, 6> annotations = {{
      {"ENUM", Type::STRING, LogicalType::Enum()},
      {"BSON", Type::BINARY, LogicalType::BSON()},
      {"INTERVAL", Type::FIXED_SIZE_BINARY, LogicalType::Interval()},
      {"TIME_MILLIS_UTC", Type::TIME32, LogicalType::Time(true, LogicalType::TimeUnit::MILLIS)},
      {"TIME_MICROS_UTC", Type::TIME64, LogicalType::Time(true, LogicalType::TimeUnit::MICROS)},
      {"TIME_NANOS_UTC", Type::TIME64, LogicalType::Time(true, LogicalType::TimeUnit::NANOS)},
  }};
  return annotations;
}

std::string MarkOf(const arrow::Field& field, const char* key) {
  return field.metadata() != nullptr ? field.metadata()->Get(key).ValueOr("") : "";
}

FieldPtr WithMark(const FieldPtr& field, const char* key, std::string value) {
  return field->WithMergedMetadata(arrow::key_value_metadata({key}, {std::move(value)}));
}

// Visits leaves in the order of Parquet's columns.
FieldPtr MapLeaves(const FieldPtr& field, const std::function<FieldPtr(const FieldPtr&)>& map) {
  const arrow::DataType& type = *field->type();
  if (!arrow::is_nested(type.id())) return map(field);
  arrow::FieldVector children;
  for (const FieldPtr& child : type.fields()) children.push_back(MapLeaves(child, map));
  if (children == type.fields()) return field;
  if (type.id() == Type::STRUCT) return field->WithType(arrow::struct_(children));
  if (type.id() == Type::LIST) return field->WithType(arrow::list(children[0]));
  return field->WithType(
      std::make_shared<arrow::MapType>(children[0], static_cast<const arrow::MapType&>(type).keys_sorted()));
}

arrow::FieldVector LeavesOf(const FieldPtr& field) {
  arrow::FieldVector leaves;
  MapLeaves(field, [&](const FieldPtr& leaf) { return leaves.emplace_back(leaf); });
  return leaves;
}

FieldPtr MarkLeaf(const FieldPtr& leaf, const parquet::ColumnDescriptor& column) {
  if (column.physical_type() == parquet::Type::INT96 && leaf->type()->id() == Type::TIMESTAMP) {
    const auto unit = static_cast<const arrow::TimestampType&>(*leaf->type()).unit();
    return AsInt96(leaf->WithType(arrow::timestamp(unit, "UTC")));
  }
  for (const Annotation& annotation : Annotations()) {
    if (!annotation.stored->Equals(*column.logical_type())) continue;
    const bool is_text = annotation.engine_type == Type::STRING;
    return WithMark(is_text ? leaf->WithType(arrow::utf8()) : leaf, kStoredAsKey, annotation.mark);
  }
  return leaf;
}

// `leaves` advances past the node's.
NodePtr Annotate(const NodePtr& node, std::span<const FieldPtr>& leaves) {
  if (node->is_group()) {
    const auto& group = static_cast<const GroupNode&>(*node);
    parquet::schema::NodeVector children;
    for (int i = 0; i < group.field_count(); ++i) children.push_back(Annotate(group.field(i), leaves));
    const auto annotation = node->logical_type()->is_none() ? nullptr : node->logical_type();
    return GroupNode::Make(node->name(), node->repetition(), children, annotation, node->field_id());
  }
  const arrow::Field& leaf = *leaves.front();
  leaves = leaves.subspan(1);
  const auto& primitive = static_cast<const PrimitiveNode&>(*node);
  for (const Annotation& annotation : Annotations()) {
    if (MarkOf(leaf, kStoredAsKey) == annotation.mark && leaf.type()->id() == annotation.engine_type &&
        annotation.stored->is_applicable(primitive.physical_type(), primitive.type_length())) {
      return PrimitiveNode::Make(node->name(), node->repetition(), annotation.stored,
                                 primitive.physical_type(), primitive.type_length(), node->field_id());
    }
  }
  return node;
}

bool HasMarkedLeaf(const FieldPtr& field) {
  return std::ranges::any_of(LeavesOf(field),
                             [](const FieldPtr& leaf) { return !MarkOf(*leaf, kStoredAsKey).empty(); });
}

FieldPtr WithoutMarks(const FieldPtr& field) {
  if (field->metadata() == nullptr) return field;
  const auto kept = std::make_shared<arrow::KeyValueMetadata>();
  for (const auto& [key, value] : field->metadata()->sorted_pairs()) {
    if (!key.starts_with(kEngineMetadataPrefix)) kept->Append(key, value);
  }
  return kept->size() > 0 ? field->WithMetadata(kept) : field->RemoveMetadata();
}

// Empty if Arrow's readers find the declared types without it.
Result<std::string> ArrowSchemaEntry(const arrow::Schema& schema, const arrow::Schema& declared,
                                     const parquet::SchemaDescriptor& stored) {
  parquet::ArrowReaderProperties properties;
  properties.set_arrow_extensions_enabled(true);
  SchemaPtr inferred;
  ARROW_RETURN_NOT_OK(parquet::arrow::FromParquetSchema(&stored, properties, &inferred));
  arrow::FieldVector fields;
  bool needed = false;
  for (int index = 0; index < schema.num_fields(); ++index) {
    const FieldPtr& found = inferred->field(index);
    const FieldPtr& field =
        fields.emplace_back(HasMarkedLeaf(schema.field(index)) ? found : WithoutMarks(declared.field(index)));
    needed |=
        !field->type()->Equals(*found->type()) || (field->HasMetadata() && !field->Equals(*found, true));
  }
  if (!needed) return "";
  ARROW_ASSIGN_OR_RAISE(const BufferPtr message,
                        arrow::ipc::SerializeSchema(arrow::Schema(std::move(fields))));
  return arrow::util::base64_encode(std::string_view(*message));
}

// Spark's schema holds what Parquet's cannot, such as interval and vector types and comments. Spark trusts
// it blindly, so it is written only if every column still is as Spark wrote it.
std::string SparkSchemaEntry(const arrow::Schema& schema) {
  Json fields = Json::array();
  for (const FieldPtr& field : schema.fields()) {
    Json entry = Json::parse(MarkOf(*field, kSparkFieldKey), nullptr, false);
    if (!entry.is_object() || MarkOf(*field, kSparkFieldTypeKey) != field->type()->ToString()) return "";
    entry["name"] = field->name();
    entry["nullable"] = field->nullable();
    fields.push_back(std::move(entry));
  }
  return Json{{"type", "struct"}, {"fields", std::move(fields)}}.dump(-1, ' ', false,
                                                                      Json::error_handler_t::replace);
}

}  // namespace

SchemaPtr MarkFields(const arrow::Schema& schema, const parquet::SchemaDescriptor& stored,
                     const arrow::KeyValueMetadata* footer_metadata) {
  Json spark = Json::parse(
      footer_metadata != nullptr ? footer_metadata->Get(kSparkSchemaKey).ValueOr("") : "", nullptr, false);
  const bool has_spark_schema =
      spark.is_object() && spark["fields"].is_array() && spark["fields"].size() == schema.fields().size();
  arrow::FieldVector fields;
  int next_column = 0;
  for (const FieldPtr& original : schema.fields()) {
    FieldPtr field = MapLeaves(
        original, [&](const FieldPtr& leaf) { return MarkLeaf(leaf, *stored.Column(next_column++)); });
    if (has_spark_schema) {
      field = WithMark(field, kSparkFieldKey, spark["fields"][fields.size()].dump());
      field = WithMark(field, kSparkFieldTypeKey, field->type()->ToString());
    }
    fields.push_back(std::move(field));
  }
  return arrow::schema(std::move(fields));
}

FieldPtr AsInt96(const FieldPtr& field) { return WithMark(field, kStoredAsKey, kInt96); }

int CountLeaves(const arrow::DataType& type) {
  int leaves = arrow::is_nested(type.id()) ? 0 : 1;
  for (const FieldPtr& field : type.fields()) leaves += CountLeaves(*field->type());
  return leaves;
}

bool IsInt96(const arrow::Field& field) {
  if (field.type()->id() != Type::TIMESTAMP || MarkOf(field, kStoredAsKey) != kInt96) return false;
  const auto& type = static_cast<const arrow::TimestampType&>(*field.type());
  return !type.timezone().empty() && type.unit() >= arrow::TimeUnit::MICRO;
}

bool WritesInt96(const arrow::Field& field) {
  arrow::FieldVector timestamps = LeavesOf(field.Copy());
  std::erase_if(timestamps, [](const FieldPtr& leaf) { return leaf->type()->id() != Type::TIMESTAMP; });
  return !timestamps.empty() &&
         std::ranges::all_of(timestamps, [](const FieldPtr& leaf) { return IsInt96(*leaf); });
}

std::shared_ptr<parquet::ArrowWriterProperties> ArrowPropertiesFor(const arrow::Field& field) {
  parquet::ArrowWriterProperties::Builder builder;
  if (WritesInt96(field)) builder.enable_deprecated_int96_timestamps();
  return builder.build();
}

Result<StoredSchema> ToStoredSchema(const arrow::Schema& schema, const std::string& root_name,
                                    const parquet::WriterProperties& properties) {
  const SchemaPtr declared = DeclaredSchema(schema);
  parquet::schema::NodeVector nodes;
  for (int index = 0; index < schema.num_fields(); ++index) {
    const FieldPtr& field = schema.field(index);
    NodePtr node;
    ARROW_RETURN_NOT_OK(About(
        "column '" + field->name() + "'",
        parquet::arrow::FieldToNode(declared->field(index), properties, *ArrowPropertiesFor(*field), &node)));
    if (HasMarkedLeaf(field)) {
      const arrow::FieldVector leaves = LeavesOf(field);
      std::span<const FieldPtr> rest = leaves;
      node = Annotate(node, rest);
    }
    nodes.push_back(std::move(node));
  }
  StoredSchema stored{std::make_shared<parquet::SchemaDescriptor>(),
                      std::make_shared<arrow::KeyValueMetadata>()};
  stored.descriptor->Init(GroupNode::Make(root_name, parquet::Repetition::REQUIRED, nodes));
  ARROW_ASSIGN_OR_RAISE(std::string arrow_schema, ArrowSchemaEntry(schema, *declared, *stored.descriptor));
  if (!arrow_schema.empty()) stored.footer_metadata->Append("ARROW:schema", std::move(arrow_schema));
  if (std::string spark = SparkSchemaEntry(schema); !spark.empty())
    stored.footer_metadata->Append(kSparkSchemaKey, std::move(spark));
  return stored;
}

}  // namespace croupier
