// A file for spilled data. It has no name, so nobody else can open it and it cannot outlive the process.
// Thread-safe.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "base/job.h"

namespace croupier {

class TempFile {
 public:
  // In the job's temporary directory.
  static Result<std::unique_ptr<TempFile>> Create(Job& job);

  TempFile(Job& job, std::string directory, int descriptor);
  TempFile(const TempFile&) = delete;
  TempFile& operator=(const TempFile&) = delete;
  ~TempFile();

  // Returns the offset at which the bytes were stored.
  Result<int64_t> Append(std::span<const uint8_t> bytes);
  Status ReadAt(int64_t offset, std::span<uint8_t> bytes) const;

 private:
  Job& job_;
  const std::string directory_;
  const int descriptor_;
  const int64_t number_;
  std::atomic<int64_t> size_ = 0;
};

}  // namespace croupier
