#include "plan/logical_plan.h"

#include <algorithm>
#include <atomic>

namespace croupier {

Attribute Attribute::New(std::string name, TypePtr type) {
  static std::atomic<uint32_t> next_id = 0;
  return {static_cast<ColumnId>(next_id++ & INT32_MAX), std::move(name), std::move(type)};
}

int PositionOf(const Attributes& columns, ColumnId id) {
  const auto found = std::ranges::find(columns, id, &Attribute::id);
  return found == columns.end() ? -1 : static_cast<int>(found - columns.begin());
}

std::vector<int> PositionsOf(const Attributes& columns, std::span<const ColumnId> ids) {
  std::vector<int> positions;
  for (const ColumnId id : ids) positions.push_back(PositionOf(columns, id));
  return positions;
}

ExprPtr BindColumns(const ExprPtr& expr, const Attributes& columns) {
  return RemapColumns(expr, [&](ColumnId id) { return PositionOf(columns, id); });
}

std::vector<ColumnId> IdsOf(const Attributes& columns) {
  std::vector<ColumnId> ids;
  for (const Attribute& column : columns) ids.push_back(column.id);
  return ids;
}

Attributes Concatenated(Attributes first, const Attributes& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

SchemaPtr SchemaOf(const Attributes& columns) {
  arrow::FieldVector fields;
  for (const Attribute& column : columns) fields.push_back(arrow::field(column.name, column.type));
  return arrow::schema(std::move(fields));
}

}  // namespace croupier
