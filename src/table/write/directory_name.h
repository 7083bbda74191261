// The name=value directories of a partitioned table, byte for byte as Spark names them.
#pragma once

#include <string>
#include <vector>

#include "base/job.h"
#include "columns/batch.h"

namespace croupier {

// The relative directory of each row of `values`, whose columns have these names.
Result<std::vector<std::string>> DirectoryNames(Job& job, const std::vector<std::string>& names,
                                                const Batch& values);

}  // namespace croupier
