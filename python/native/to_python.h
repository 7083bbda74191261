// The engine's values and types as Python's, as PySpark gives them. All of it needs the GIL.
#pragma once

#include "columns/batch.h"
#include "native/module.h"

namespace croupier::python {

// A list of croupier.Row.
nb::list RowsToPython(const Batch& batch, const arrow::Schema& schema);

// Spark's name of a simple type, or a tuple: ("array", element), ("map", key, value) or
// ("struct", [(name, type), ...]).
nb::object DescribeType(const arrow::DataType& type);
nb::object DescribeFields(const arrow::FieldVector& fields);

}  // namespace croupier::python
