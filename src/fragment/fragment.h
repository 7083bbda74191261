// Runs the part of an outside scheduler's plan that falls to one task. docs/formats.md describes a request.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/host.h"
#include "fragment/step.h"

namespace croupier {

class Scheduler : public Host {
 public:
  // Grants at most `bytes`, until the fragment is destroyed.
  virtual Result<int64_t> ReserveMemory(int64_t bytes) = 0;
  // Calls the service of the operator with this id. The request and the answer are JSON.
  virtual Result<std::string> Call(int64_t id, std::string_view request, std::span<uint8_t> bytes) = 0;
};

// What one operator did, without its inputs.
struct OperatorCounters {
  int64_t id = 0;
  int64_t rows = 0;
  int64_t nanos = 0;
  int64_t spill_bytes = 0;
};

// Used by one thread at a time. It borrows the scheduler.
class Fragment : public BatchStream {
 public:
  static Result<std::unique_ptr<Fragment>> Open(std::string_view request, Scheduler& scheduler);

  virtual const SchemaPtr& schema() const = 0;
  virtual const std::deque<OperatorCounters>& counters() const = 0;
};

}  // namespace croupier
