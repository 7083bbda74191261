#include "base/status.h"

#include <new>

namespace croupier {
namespace {

class UsageDetail final : public arrow::StatusDetail {
 public:
  const char* type_id() const override { return "croupier.usage"; }
  std::string ToString() const override { return "wrong usage"; }
};

}  // namespace

Status UsageError(std::string message) {
  return {arrow::StatusCode::Invalid, std::move(message), std::make_shared<UsageDetail>()};
}

bool IsUsageError(const Status& status) {
  return !status.ok() && dynamic_cast<const UsageDetail*>(status.detail().get()) != nullptr;
}

Status About(std::string_view subject, const Status& status) {
  if (status.ok() || status.IsCancelled() || status.message().starts_with(std::string(subject) + ": ")) {
    return status;
  }
  return status.WithMessage(subject, ": ", status.message());
}

Status CatchExceptions(const std::function<Status()>& work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    return Status::OutOfMemory("the system has no more memory to give; pass a smaller --memory");
  } catch (const std::exception& error) {
    return Status::Invalid(error.what());
  }
}

}  // namespace croupier
