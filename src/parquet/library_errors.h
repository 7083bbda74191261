// libparquet reports errors by throwing, and so do our page coders. This folder's public functions catch.
#pragma once

#include <optional>
#include <type_traits>

#include "base/status.h"

namespace croupier {

// `work` returns a Status or a Result.
template <typename Work>
auto Guarded(Work work) -> std::invoke_result_t<Work> {
  std::optional<std::invoke_result_t<Work>> result;
  ARROW_RETURN_NOT_OK(CatchExceptions([&] {
    result.emplace(work());
    return Status::OK();
  }));
  return std::move(*result);
}

}  // namespace croupier
