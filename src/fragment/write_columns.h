// The Parquet columns in which Spark stores its types.
#pragma once

#include <string_view>
#include <vector>

#include "fragment/column_map.h"
#include "fragment/step.h"

namespace croupier {

struct WriteRules {
  enum class Instants { kInt96, kMicros, kMillis };

  Instants instants = Instants::kInt96;
  bool field_ids = true;
};

struct StoredColumn {
  std::shared_ptr<arrow::Field> field;
  ColumnMap map;  // gives exactly the field's type
};

// `spark_field` is a StructField in Spark's JSON form, which has the names and the nullability.
Result<StoredColumn> StoreColumn(const Json& spark_field, const TypePtr& type, const WriteRules& rules);

}  // namespace croupier
