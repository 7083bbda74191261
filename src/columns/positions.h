// Lists of column positions.
#pragma once

#include <cstddef>
#include <numeric>
#include <vector>

namespace croupier {

// 0, 1, ... count - 1
inline std::vector<int> FirstColumns(size_t count) {
  std::vector<int> columns(count);
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

}  // namespace croupier
