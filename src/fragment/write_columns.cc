#include "fragment/write_columns.h"

#include <arrow/util/key_value_metadata.h>

#include <nlohmann/json.hpp>

#include "columns/calendar.h"
#include "columns/engine_types.h"
#include "columns/spark_types.h"
#include "parquet/field_marks.h"

namespace croupier {
namespace {

using arrow::Type;

// One part of a column, as Spark describes it.
struct Part {
  std::string name;
  const Json& spark_type;
  bool nullable;
  const TypePtr& type;
};

class ColumnStorer {
 public:
  explicit ColumnStorer(const WriteRules& rules) : rules_(rules) {}

  bool has_int96() const { return has_int96_; }

  Result<StoredColumn> StoreField(const Json& field, const TypePtr& type) {
    ARROW_ASSIGN_OR_RAISE(StoredColumn stored,
                          Store({field.at("name"), field.at("type"), field.at("nullable"), type}));
    const Json& metadata = field.at("metadata");
    if (const auto id = metadata.find("parquet.field.id"); rules_.field_ids && id != metadata.end()) {
      if (!id->is_number_integer() || *id < 0 || *id > INT32_MAX) {
        return Status::NotImplemented("its field id is not a natural number");
      }
      stored.field =
          stored.field->WithMergedMetadata(arrow::key_value_metadata({"PARQUET:field_id"}, {id->dump()}));
    }
    return stored;
  }

 private:
  Result<StoredColumn> Store(const Part& part) {
    if (part.type->num_fields() == 0) return StoreLeaf(part);
    const Json& spark = part.spark_type;
    std::vector<StoredColumn> children;
    if (part.type->id() == Type::STRUCT) {
      for (const Json& field : spark.at("fields")) {
        const TypePtr& type = part.type->fields().at(children.size())->type();
        ARROW_ASSIGN_OR_RAISE(children.emplace_back(), StoreField(field, type));
      }
    } else if (const TypePtr& element = part.type->field(0)->type(); part.type->id() == Type::LIST) {
      ARROW_ASSIGN_OR_RAISE(children.emplace_back(),
                            Store({"element", spark.at("elementType"), spark.at("containsNull"), element}));
    } else {
      ARROW_ASSIGN_OR_RAISE(const StoredColumn key,
                            Store({"key", spark.at("keyType"), false, element->field(0)->type()}));
      ARROW_ASSIGN_OR_RAISE(
          const StoredColumn value,
          Store({"value", spark.at("valueType"), spark.at("valueContainsNull"), element->field(1)->type()}));
      children.push_back(Nest({"key_value", spark, false, element}, {key, value}));
    }
    return Nest(part, children);
  }

  static StoredColumn Nest(const Part& part, const std::vector<StoredColumn>& children) {
    arrow::FieldVector fields;
    std::vector<ChildMap> maps;
    for (const StoredColumn& child : children) {
      maps.push_back(
          {static_cast<int>(fields.size()), child.field->nullable() ? child.map : NoNulls(child.map)});
      fields.push_back(child.field);
    }
    const TypePtr type = WithChildren(*part.type, fields);
    return {arrow::field(part.name, type, part.nullable), MapChildren(type, std::move(maps))};
  }

  // A required field is still null inside a null struct, where libparquet does not look but refuses it.
  static ColumnMap NoNulls(ColumnMap map) {
    return [map = std::move(map)](const Column& column) -> Result<Column> {
      ARROW_ASSIGN_OR_RAISE(const Column mapped, map(column));
      Column values = mapped->Copy();
      values->buffers[0] = nullptr;
      values->null_count = 0;
      return values;
    };
  }

  Result<StoredColumn> StoreLeaf(const Part& part) {
    if (part.type->id() == Type::NA) return Status::NotImplemented("it has the type VOID");
    auto field = arrow::field(part.name, part.type, part.nullable);
    if (IsInterval(*part.type)) {
      field = field->WithType(part.type->byte_width() == 4 ? arrow::int32() : arrow::int64());
      return StoredColumn{field, MapValues([type = field->type()](const Column& column) {
                            return Reinterpret(column, type);
                          })};
    }
    if (IsInstant(*part.type) && rules_.instants == WriteRules::Instants::kMillis) {
      const TypePtr millis = arrow::timestamp(arrow::TimeUnit::MILLI, "UTC");
      return StoredColumn{field->WithType(millis), MapValues([millis](const Column& column) {
                            PoolArray<int64_t> values = ValuesOrZero<int64_t>(*column);
                            for (int64_t& value : values) value = FloorDiv(value, 1000);
                            return MakeColumn(millis, column->length,
                                              {ValidityBuffer(*column), values.Finish()});
                          })};
    }
    if (IsInstant(*part.type) && rules_.instants == WriteRules::Instants::kInt96) {
      field = AsInt96(field);
      has_int96_ = true;
    }
    return StoredColumn{field, [](const Column& column) { return column; }};
  }

  const WriteRules& rules_;
  bool has_int96_ = false;
};

}  // namespace

Result<StoredColumn> StoreColumn(const Json& spark_field, const TypePtr& type, const WriteRules& rules) {
  ColumnStorer storer(rules);
  Result<StoredColumn> stored = storer.StoreField(spark_field, type);
  if (stored.ok() && storer.has_int96() && !WritesInt96(*stored->field)) {
    stored = Status::NotImplemented("it mixes INT96 timestamps with TIMESTAMP_NTZ");
  }
  return About("column '" + spark_field.at("name").get<std::string>() + "'", std::move(stored));
}

}  // namespace croupier
