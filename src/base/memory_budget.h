// Accounting for memory that outlives a task: shuffle output, broadcast tables, cached tables. Whoever is
// refused a reservation spills instead. Thread-safe.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <utility>

namespace croupier {

class MemoryBudget;

// Returns its bytes when destroyed. It must not outlive its budget.
class Reservation {
 public:
  Reservation() = default;
  Reservation(Reservation&& other) noexcept { *this = std::move(other); }
  Reservation& operator=(Reservation&& other) noexcept {
    std::swap(budget_, other.budget_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Reservation();

  int64_t bytes() const { return bytes_; }

 private:
  friend class MemoryBudget;
  Reservation(MemoryBudget* budget, int64_t bytes) : budget_(budget), bytes_(bytes) {}

  MemoryBudget* budget_ = nullptr;
  int64_t bytes_ = 0;
};

class MemoryBudget {
 public:
  explicit MemoryBudget(int64_t limit) : limit_(limit) {}

  // Succeeds only if `keep_free` bytes remain for others afterwards.
  std::optional<Reservation> TryReserve(int64_t bytes, int64_t keep_free = 0);

  int64_t limit() const { return limit_; }
  int64_t bytes_in_use() const { return in_use_.load(); }

 private:
  friend class Reservation;

  const int64_t limit_;
  std::atomic<int64_t> in_use_ = 0;
};

}  // namespace croupier
