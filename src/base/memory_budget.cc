#include "base/memory_budget.h"

namespace croupier {

Reservation::~Reservation() {
  if (budget_ != nullptr) budget_->in_use_ -= bytes_;
}

std::optional<Reservation> MemoryBudget::TryReserve(int64_t bytes, int64_t keep_free) {
  int64_t used = in_use_.load();
  do {
    if (used + bytes + keep_free > limit_) return std::nullopt;
  } while (!in_use_.compare_exchange_weak(used, used + bytes));
  return Reservation(this, bytes);
}

}  // namespace croupier
