#include "fragment/step.h"

#include <arrow/util/string.h>
#include <fmt/format.h>

#include <array>
#include <map>
#include <nlohmann/json.hpp>

#include "columns/engine_types.h"
#include "columns/spark_types.h"
#include "fragment/unsafe_rows.h"

namespace croupier {
namespace {

void Require(const Status& status) {
  if (!status.ok()) throw std::invalid_argument(status.message());
}

std::map<std::string, TypePtr> TypesByName() {
  std::map<std::string, TypePtr> types = {{"void", arrow::null()},
                                          {"boolean", arrow::boolean()},
                                          {"byte", arrow::int8()},
                                          {"short", arrow::int16()},
                                          {"integer", arrow::int32()},
                                          {"long", arrow::int64()},
                                          {"float", arrow::float32()},
                                          {"double", arrow::float64()},
                                          {"string", arrow::utf8()},
                                          {"binary", arrow::binary()},
                                          {"date", arrow::date32()},
                                          {"timestamp", TimestampType()},
                                          {"timestamp_ntz", TimestampNtzType()}};
  constexpr std::array kFields = {"year", "month", "day", "hour", "minute", "second"};
  for (size_t first = 0; first < kFields.size(); ++first) {
    for (size_t last = first; last < (first < 2 ? 2 : kFields.size()); ++last) {
      std::string name = fmt::format("interval {}", kFields[first]);
      if (last > first) name += fmt::format(" to {}", kFields[last]);
      types[name] = IntervalType({static_cast<IntervalField>(first), static_cast<IntervalField>(last)});
    }
  }
  for (int precision = 1; precision <= kMaxDecimalDigits; ++precision) {
    for (int scale = 0; scale <= precision; ++scale)
      types[fmt::format("decimal({},{})", precision, scale)] = DecimalType(precision, scale);
  }
  return types;
}

TypePtr DecodeNestedType(const Json& type, int depth) {
  static const std::map<std::string, TypePtr> named = TypesByName();
  if (depth > kMaxNestingDepth) throw std::invalid_argument("a type is nested too deeply");
  const auto& name = (type.is_string() ? type : type.at("type")).get_ref<const std::string&>();
  const auto part = [&](const Json& owner, const char* key) {
    return DecodeNestedType(owner.at(key), depth + 1);
  };
  if (const auto found = named.find(name); found != named.end()) return found->second;
  if (name == "array") return arrow::list(part(type, "elementType"));
  if (name == "map") return arrow::map(part(type, "keyType"), part(type, "valueType"));
  if (name != "struct") throw std::invalid_argument(fmt::format("the type {} is not supported", name));
  arrow::FieldVector fields;
  for (const Json& field : type.at("fields"))
    fields.push_back(arrow::field(field.at("name").get<std::string>(), part(field, "type")));
  return arrow::struct_(fields);
}

}  // namespace

TypePtr DecodeType(const Json& type) { return DecodeNestedType(type, 0); }

SchemaPtr DecodeSchema(const Json& types) {
  std::vector<TypePtr> decoded;
  for (const Json& type : types) decoded.push_back(DecodeType(type));
  return SchemaOfTypes(decoded);
}

SchemaPtr SchemaOfTypes(const std::vector<TypePtr>& types) {
  arrow::FieldVector fields;
  for (const TypePtr& type : types) fields.push_back(arrow::field(fmt::format("_{}", fields.size()), type));
  return arrow::schema(std::move(fields));
}

SchemaPtr SelectFields(const arrow::Schema& schema, std::span<const int> columns) {
  std::vector<TypePtr> types;
  types.reserve(columns.size());
  for (const int column : columns) types.push_back(schema.field(column)->type());
  return SchemaOfTypes(types);
}

Status CheckSameTypes(const arrow::Schema& found, const arrow::Schema& expected) {
  if (found.num_fields() != expected.num_fields())
    return Status::Invalid("it gives ", found.num_fields(), " columns instead of ", expected.num_fields());
  for (int column = 0; column < found.num_fields(); ++column) {
    const arrow::DataType& type = *found.field(column)->type();
    if (!SameType(type, *expected.field(column)->type()))
      return Status::Invalid("it gives ", type, " instead of ", *expected.field(column)->type());
  }
  return Status::OK();
}

Batch DecodeRows(const Json& rows, const arrow::Schema& schema) {
  std::vector<std::string> bytes;
  for (const Json& row : rows) {
    const auto& hex = row.get_ref<const std::string&>();
    bytes.emplace_back(hex.size() / 2, '\0');
    Require(arrow::ParseHexValues(hex, reinterpret_cast<uint8_t*>(bytes.back().data())));
  }
  return DecodeUnsafeRows(std::vector<std::string_view>(bytes.begin(), bytes.end()), schema);
}

Column DecodeValue(const Json& value, const TypePtr& type) {
  return DecodeRows(Json::array({value}), *SchemaOfTypes({type})).columns[0];
}

int DecodeColumn(const Json& position, const arrow::Schema& schema) {
  const auto column = position.get<int64_t>();
  if (column < 0 || column >= schema.num_fields())
    throw std::invalid_argument(fmt::format("there is no column {}", column));
  return static_cast<int>(column);
}

std::vector<int> DecodeColumns(const Json& positions, const arrow::Schema& schema) {
  std::vector<int> columns;
  for (const Json& position : positions) columns.push_back(DecodeColumn(position, schema));
  return columns;
}

std::vector<SortKey> DecodeSortKeys(const Json& keys, const arrow::Schema& schema) {
  std::vector<SortKey> decoded;
  for (const Json& key : keys) {
    decoded.push_back({DecodeColumn(key.at("column"), schema), key.at("descending").get<bool>(),
                       key.at("nullsFirst").get<bool>()});
  }
  Require(CheckOrderable(schema, decoded));
  return decoded;
}

}  // namespace croupier
