// Brings each partition's rows together in one pass over memory, for arrays of any Arrow type.
//
// Rows come in windows. A window's column is small enough to stay in a core's cache while it is read once for
// each partition, and the writes go straight to their final place.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/job.h"
#include "base/pool_array.h"
#include "columns/batch.h"

namespace croupier {

inline constexpr int64_t kScatterWindowRows = 32768;

// Where the rows of one window go.
struct Routes {
  struct Run {
    uint32_t partition = 0;
    uint32_t rows = 0;
  };

  std::vector<Run> runs;      // at most one for each partition, in any order
  PoolArray<uint16_t> order;  // the rows of one run after another
};

// Used by one thread. Its time does not grow with the number of partitions.
class Router {
 public:
  // REQUIRES: from 1 to kScatterWindowRows ids
  Routes Route(std::span<const uint32_t> ids);

 private:
  std::vector<uint32_t> counts_;  // all zero between calls
};

struct Scattered {
  std::vector<Column> columns;
  std::vector<int64_t> starts;  // the first row of each partition, and then the end
};

// Views keep pointing into their input's buffers. REQUIRES: at least one window, and no result past 2 GiB
// where offsets have 32 bits.
Result<Scattered> Scatter(Job& job, std::span<const std::vector<Column>> windows,
                          std::span<const Routes> routes, uint32_t partitions);

// Whether two dictionary arrays' codes mean the same.
bool HaveSameDictionary(const arrow::ArrayData& a, const arrow::ArrayData& b);

}  // namespace croupier
