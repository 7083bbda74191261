// The error model: functions return arrow::Status or arrow::Result. Only allocation failure and library
// exceptions are thrown, and CatchExceptions turns those into a Status at task and API boundaries.
#pragma once

#include <arrow/result.h>
#include <arrow/status.h>

#include <functional>
#include <string>
#include <string_view>

namespace croupier {

using arrow::Result;
using arrow::Status;

// A mistake in options, found without looking at data. The command exits with status 2 for it.
Status UsageError(std::string message);
bool IsUsageError(const Status& status);

// Puts "subject: " before the message of a failure, unless it is a cancellation or already starts so.
Status About(std::string_view subject, const Status& status);

template <typename T>
Result<T> About(std::string_view subject, Result<T> result) {
  if (result.ok()) return result;
  return About(subject, result.status());
}

Status CatchExceptions(const std::function<Status()>& work);

}  // namespace croupier
