#include "fragment/column_map.h"

namespace croupier {
namespace {

Column WithDictionary(const Column& encoded, Column dictionary) {
  Column copy = encoded->Copy();
  copy->type = arrow::dictionary(arrow::uint16(), dictionary->type);
  copy->dictionary = std::move(dictionary);
  return copy;
}

}  // namespace

Column Reinterpret(const Column& column, const TypePtr& type) {
  if (IsEncoded(*column)) return WithDictionary(column, Reinterpret(column->dictionary, type));
  Column copy = column->Copy();
  copy->type = type;
  return copy;
}

ColumnMap MapValues(ColumnMap map) {
  // Later steps know a dictionary by its address, so one input dictionary keeps giving one output.
  return [map = std::move(map), seen = Column(),
          mapped = Column()](const Column& column) mutable -> Result<Column> {
    if (!IsEncoded(*column)) return map(column);
    if (column->dictionary != seen) {
      ARROW_ASSIGN_OR_RAISE(mapped, map(column->dictionary));
      seen = column->dictionary;
    }
    return WithDictionary(column, mapped);
  };
}

ColumnMap MapChildren(TypePtr type, std::vector<ChildMap> children) {
  return MapValues(
      [type = std::move(type), children = std::move(children)](const Column& column) -> Result<Column> {
        Column result = Reinterpret(column, type);
        result->child_data.resize(children.size());
        for (int index = 0; index < std::ssize(children); ++index) {
          const ChildMap& child = children[index];
          if (child.source < 0) {
            result->child_data[index] =
                MakeNullColumn(type->field(index)->type(), column->offset + column->length);
          } else {
            ARROW_ASSIGN_OR_RAISE(result->child_data[index], child.map(column->child_data[child.source]));
          }
        }
        return result;
      });
}

}  // namespace croupier
