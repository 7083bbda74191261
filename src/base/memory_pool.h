// The allocator behind every buffer of the engine. Pass it to each Arrow call that takes a pool.
//
// Large blocks come from one address range on huge pages and are reused, because page faults otherwise cost
// a sixth of a shuffle's time. Unlike a general allocator it knows what is resident, so a limit can hold.
// Thread-safe.
#pragma once

#include <arrow/memory_pool.h>

#include <cstdint>

namespace croupier {

arrow::MemoryPool* EnginePool();

// Free blocks go back to the system whenever keeping them would make the pool hold more than this.
void LimitResidentPoolBytes(int64_t bytes);

}  // namespace croupier
