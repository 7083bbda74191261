// The --where and --select of `repartition`.
#pragma once

#include <memory>
#include <string>

#include "columns/batch_stream.h"
#include "table/read/table.h"

namespace croupier {

// SELECT select FROM table WHERE where; an empty text is left out. Rows keep their order, and a column that
// is passed on unchanged keeps its field's metadata.
Result<SourcePtr> SelectRows(Job& job, const std::shared_ptr<const Table>& table, const std::string& where,
                             const std::string& select);

}  // namespace croupier
