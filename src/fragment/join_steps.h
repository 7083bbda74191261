// Broadcast tables, which all tasks of a process share until their scheduler lets go of them.
#pragma once

#include <cstdint>

namespace croupier {

void ForgetBroadcastTable(int64_t id);

}  // namespace croupier
