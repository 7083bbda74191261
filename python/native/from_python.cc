// Types from their DDL, and tables from the buffers that croupier._packing fills with Python's values.
#include <arrow/record_batch.h>
#include <arrow/table.h>

#include "api/arrow_input.h"
#include "base/pool_array.h"
#include "columns/engine_types.h"
#include "columns/spark_text.h"
#include "native/arrow_data.h"
#include "native/to_python.h"

namespace croupier::python {
namespace {

// `packed` is (length, buffers, children), and a buffer is bytes or None.
Column Unpack(const TypePtr& type, nb::handle packed) {
  std::vector<BufferPtr> buffers;
  for (const nb::handle buffer : packed[1]) {
    if (buffer.is_none()) {
      buffers.emplace_back();
      continue;
    }
    const auto bytes = nb::cast<nb::bytes>(buffer);
    PoolArray<char> copy(0);
    copy.Append(bytes.c_str(), bytes.size());
    buffers.push_back(copy.Finish());
  }
  std::vector<Column> children;
  for (const auto& field : type->fields())
    children.push_back(Unpack(field->type(), packed[2][children.size()]));
  return arrow::ArrayData::Make(type, nb::cast<int64_t>(packed[0]), std::move(buffers), std::move(children));
}

// `columns` are pairs of a name and a type's DDL. Each batch is packed as a struct of them.
InputTable UnpackTable(nb::handle columns, nb::handle batches, int64_t splits) {
  arrow::FieldVector fields;
  for (const nb::handle column : columns)
    fields.push_back(arrow::field(ToText(column[0]), Check(ParseSparkType(ToText(column[1])))));
  const SchemaPtr schema = DeclaredSchema(arrow::Schema(std::move(fields)));
  arrow::RecordBatchVector unpacked;
  for (const nb::handle batch : batches) {
    const Column rows = Unpack(arrow::struct_(schema->fields()), batch);
    Check(unpacked.emplace_back(arrow::RecordBatch::Make(schema, rows->length, rows->child_data))
              ->ValidateFull());
  }
  return {nullptr, Check(WrapArrowTable(*Check(arrow::Table::FromRecordBatches(schema, unpacked)), splits))};
}

void Bind(nb::module_& module) {
  module.def("unpack_table", UnpackTable);
  module.def("parse_type", [](nb::handle ddl) { return DescribeType(*Check(ParseSparkType(ToText(ddl)))); });
  module.def("parse_schema",
             [](nb::handle ddl) { return DescribeFields(Check(ParseSparkSchema(ToText(ddl)))->fields()); });
}

const bool kRegistered = RegisterBindings(Bind);

}  // namespace
}  // namespace croupier::python
