// CSV output that is not as `--format csv` writes it.
#pragma once

#include <memory>

#include "table/formats/format.h"

namespace croupier {

struct CsvDialect {
  char delimiter = ',';
  bool has_header = true;
};

// As OutputFormat::Make for CSV.
Result<std::unique_ptr<OutputFormat>> MakeTextFormat(const SchemaPtr& schema,
                                                     const OutputFormatOptions& options, CsvDialect dialect);

}  // namespace croupier
