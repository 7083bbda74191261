// What this process may use of the machine, containers' limits included.
#pragma once

#include <cstdint>

namespace croupier {

int UsableCores();
int64_t UsableMemory();
int64_t PeakResidentBytes();

}  // namespace croupier
