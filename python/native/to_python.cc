#include "native/to_python.h"

#include <arrow/type_traits.h>

#include "columns/engine_types.h"
#include "columns/gather.h"
#include "columns/raw_bytes.h"
#include "columns/spark_text.h"
#include "columns/spark_types.h"

namespace croupier::python {
namespace {

using arrow::Type;

nb::list ToList(const Column& column);

nb::object Values(const char* name) { return nb::module_::import_("croupier._values").attr(name); }

// `make` gives a new reference for a row that is not null.
template <typename Make>
nb::list MakeList(const arrow::ArrayData& column, Make make) {
  const Validity valid(column);
  auto list = nb::steal<nb::list>(PyList_New(column.length));
  if (!list.is_valid()) throw nb::python_error();
  for (int64_t row = 0; row < column.length; ++row) {
    PyObject* value = valid[row] ? make(row) : Py_NewRef(Py_None);
    if (value == nullptr) throw nb::python_error();
    PyList_SET_ITEM(list.ptr(), row, value);
  }
  return list;
}

PyObject* ItemOf(const nb::list& list, int64_t index) {
  return Py_NewRef(PyList_GET_ITEM(list.ptr(), index));
}

nb::list MakeRows(const arrow::FieldVector& fields, const std::vector<Column>& columns, int64_t count) {
  nb::list names;
  nb::list lists;
  for (const auto& field : fields) names.append(FromText(field->name()));
  for (const Column& column : columns) lists.append(ToList(column));
  return nb::cast<nb::list>(Values("make_rows")(nb::tuple(names), lists, count));
}

// The numbers that a fixed-width column stores. Wide ones are left as bytes.
nb::list StoredValues(const arrow::ArrayData& column) {
  const int width = column.type->byte_width();
  const uint8_t* values = FixedValues(column);
  if (!IsWordWidth(width) || column.type->id() == Type::FIXED_SIZE_BINARY) {
    return MakeList(column, [&](int64_t row) {
      return PyBytes_FromStringAndSize(reinterpret_cast<const char*>(values) + row * width, width);
    });
  }
  const bool is_unsigned = arrow::is_unsigned_integer(column.type->id());
  return WithUnsigned(width, [&]<typename Word>(Word) {
    return MakeList(column, [&](int64_t row) {
      const auto word = Load<Word>(values + row * width);
      return is_unsigned ? PyLong_FromUnsignedLongLong(word)
                         : PyLong_FromLongLong(static_cast<std::make_signed_t<Word>>(word));
    });
  });
}

// The digits that a stored number has after the point, if it counts seconds or is a decimal.
int ScaleOf(const arrow::DataType& type) {
  if (const auto* decimal = dynamic_cast<const arrow::DecimalType*>(&type)) return decimal->scale();
  if (const auto* timestamp = dynamic_cast<const arrow::TimestampType*>(&type)) return 3 * timestamp->unit();
  if (const auto* duration = dynamic_cast<const arrow::DurationType*>(&type)) return 3 * duration->unit();
  if (const auto* time = dynamic_cast<const arrow::TimeType*>(&type)) return 3 * time->unit();
  return 0;
}

nb::list FixedToList(const Column& column) {
  const arrow::DataType& type = *column->type;
  if (arrow::is_floating(type.id())) {
    const Column doubles = Check(ConvertColumn(column, arrow::float64()));
    return MakeList(*doubles,
                    [&](int64_t row) { return PyFloat_FromDouble(doubles->GetValues<double>(1)[row]); });
  }
  nb::list stored = StoredValues(*column);
  if (arrow::is_integer(type.id()) || type.id() == Type::FIXED_SIZE_BINARY) return stored;
  const std::string kind = IsInstant(type)                ? "instant"
                           : arrow::is_decimal(type.id()) ? "decimal"
                                                          : type.name();
  return nb::cast<nb::list>(Values("from_stored")(kind.c_str(), ScaleOf(type), stored));
}

nb::list ListsToList(const arrow::ArrayData& column) {
  const auto* offsets = column.GetValues<int32_t>(1);
  const nb::list items = ToList(column.child_data[0]->Slice(offsets[0], offsets[column.length] - offsets[0]));
  return MakeList(column, [&](int64_t row) {
    PyObject* some = PyList_GetSlice(items.ptr(), offsets[row] - offsets[0], offsets[row + 1] - offsets[0]);
    if (some == nullptr || column.type->id() != Type::MAP) return some;
    return PyObject_CallOneArg(reinterpret_cast<PyObject*>(&PyDict_Type), nb::steal(some).ptr());
  });
}

nb::list ToList(const Column& column) {
  if (column->length == 0) return {};
  if (IsEncoded(*column) &&
      (column->dictionary->length > column->length || ShapeOf(*ValueType(*column)) != Shape::kBytes)) {
    return ToList(Decode(column));
  }
  switch (ShapeOf(*column->type)) {
    case Shape::kNull:
      return MakeList(*column, [](int64_t) { return Py_NewRef(Py_None); });
    case Shape::kBits:
      return MakeList(*column, [&](int64_t row) {
        return PyBool_FromLong(GetBit(column->GetValues<uint8_t>(1, 0), column->offset + row) ? 1 : 0);
      });
    case Shape::kFixed:
      return FixedToList(column);
    case Shape::kBytes:
      return MakeList(
          *column, [values = ByteValues(*column), is_text = column->type->id() == Type::STRING](int64_t row) {
            const std::string_view bytes = values[row];
            return is_text ? PyUnicode_DecodeUTF8(bytes.data(), bytes.size(), "replace")
                           : PyBytes_FromStringAndSize(bytes.data(), bytes.size());
          });
    case Shape::kList:
      return ListsToList(*column);
    case Shape::kStruct: {
      std::vector<Column> children;
      for (const Column& child : column->child_data)
        children.push_back(child->Slice(column->offset, column->length));
      const nb::list rows = MakeRows(column->type->fields(), children, column->length);
      return MakeList(*column, [&](int64_t row) { return ItemOf(rows, row); });
    }
    case Shape::kDictionary:
      break;
  }
  const nb::list entries = ToList(column->dictionary);
  return MakeList(*column, [&](int64_t row) { return ItemOf(entries, column->GetValues<Code>(1)[row]); });
}

}  // namespace

nb::list RowsToPython(const Batch& batch, const arrow::Schema& schema) {
  return MakeRows(schema.fields(), batch.columns, batch.num_rows);
}

nb::object DescribeType(const arrow::DataType& type) {
  if (type.id() == Type::STRUCT) return DescribeFields(type.fields());
  if (type.id() == Type::LIST) return nb::make_tuple("array", DescribeType(*type.field(0)->type()));
  if (type.id() != Type::MAP) return FromText(SparkTypeName(type));
  const auto& map = static_cast<const arrow::MapType&>(type);
  return nb::make_tuple("map", DescribeType(*map.key_type()), DescribeType(*map.item_type()));
}

nb::object DescribeFields(const arrow::FieldVector& fields) {
  nb::list described;
  for (const auto& field : fields)
    described.append(nb::make_tuple(FromText(field->name()), DescribeType(*field->type())));
  return nb::make_tuple("struct", described);
}

}  // namespace croupier::python
