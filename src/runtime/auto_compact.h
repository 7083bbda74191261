// Compaction of the directories that an append has just added to.
#pragma once

#include <optional>
#include <vector>

#include "runtime/compact.h"
#include "runtime/write_table.h"

namespace croupier {

// Does nothing unless the write was an append and `requested` or the setting asks for it.
Result<std::optional<Compaction>> AutoCompact(Job& job, const WriteRequest& request,
                                              const std::vector<WrittenFile>& files, bool requested = false);

}  // namespace croupier
