// A lock for object stores, which have none. A job writes an object of its own and then lists the others;
// since listings are consistent, two jobs cannot both find themselves alone. The holder rewrites its object
// every few seconds. One that has not been rewritten for a minute, or whose process is known to have ended,
// is deleted by the next job.
#pragma once

#include <memory>
#include <string>

#include "base/storage.h"

namespace croupier {

// As Storage::TryLock. The storage must outlive the lease.
Result<std::unique_ptr<StorageLock>> TryLease(Storage& storage, const std::string& directory);

}  // namespace croupier
