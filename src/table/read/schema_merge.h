// One schema for files whose schemas have drifted apart.
#pragma once

#include <span>
#include <string>

#include "base/status.h"
#include "columns/batch.h"

namespace croupier {

struct FileSchema {
  SchemaPtr schema;
  std::string file;  // the first that has it, for errors
};

// The union by name, also inside structs, in order of appearance. Types widen only where every value of both
// survives; otherwise the error names the column and both files. A column of one type keeps the metadata of
// the first field. The result has no metadata of its own.
Result<SchemaPtr> MergeSchemas(std::span<const FileSchema> schemas);

}  // namespace croupier
