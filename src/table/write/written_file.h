#pragma once

#include <cstdint>
#include <string>

namespace croupier {

struct WrittenFile {
  std::string path;  // relative to the table
  int64_t rows = 0;
  int64_t bytes = 0;
};

}  // namespace croupier
