// Unwraps Arrow's results in tests: a failure ends the test with its message.
#pragma once

#include <stdexcept>
#include <utility>

#include "base/status.h"

namespace croupier::testing {

inline void Must(const Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

template <typename T>
T Must(Result<T> result) {
  Must(result.status());
  return std::move(result).ValueUnsafe();
}

}  // namespace croupier::testing
