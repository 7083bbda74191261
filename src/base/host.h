// What a program that runs the engine's tasks on its own threads, such as a Spark executor, does for a job.
#pragma once

#include <cstdint>
#include <span>

#include "base/status.h"

namespace croupier {

class Host {
 public:
  virtual ~Host() = default;

  // Fails once the host wants the job to stop.
  virtual Status CheckCancelled() = 0;

  virtual bool encrypts_spills() const = 0;
  // Encrypts or decrypts, in place, the bytes at `offset` of the spill file numbered `file`.
  virtual Status Crypt(int64_t file, int64_t offset, std::span<uint8_t> bytes) = 0;
};

}  // namespace croupier
