// S3 and its look-alikes, through Arrow's file system. Its library is loaded on first use, because that
// takes longer than a small job does.
#pragma once

#include <memory>
#include <string>

#include "base/storage.h"

namespace croupier {

// Credentials, region and endpoint come from the usual AWS settings. Paths start with the bucket's name.
Result<std::shared_ptr<Storage>> OpenS3Bucket(Job& job, const std::string& bucket);

}  // namespace croupier
