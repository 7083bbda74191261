#include "base/memory_pool.h"

#include <arrow/status.h>
#include <sys/mman.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <unordered_set>

#include "base/units.h"

namespace croupier {
namespace {

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || \
    defined(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
constexpr int64_t kLeastArenaBytes = INT64_MAX;  // sanitizers see only what malloc hands out
#else
constexpr int64_t kLeastArenaBytes = 32 * kKiB;
#endif
constexpr uintptr_t kGranule = 256;
constexpr uintptr_t kHugePage = 2 * kMiB;
constexpr uintptr_t kRegion = 256 * kMiB;

constexpr uintptr_t RoundUp(uintptr_t value, uintptr_t unit) { return (value + unit - 1) / unit * unit; }
void* PointerTo(uintptr_t address) { return reinterpret_cast<void*>(address); }  // NOLINT(*-int-to-ptr)

// Best fit with merging of neighbours, over regions that are never unmapped.
class Arena {
 public:
  void* Allocate(uintptr_t size, int64_t resident_limit) {
    size = RoundUp(size, kGranule);
    const std::scoped_lock lock(mutex_);
    auto fit = by_size_.lower_bound({size, 0});
    if (fit == by_size_.end()) {
      if (!MapRegion(size)) return nullptr;
      fit = by_size_.lower_bound({size, 0});
    }
    const auto [extent, address] = *fit;
    Erase(by_address_.find(address));
    if (extent > size) Insert(address + size, extent - size);

    const size_t resident_before = resident_.size();
    for (uintptr_t page = address / kHugePage; page * kHugePage < address + size; ++page)
      resident_.insert(page);
    if (resident_.size() > resident_before) ReleaseDownTo(resident_limit);
    return PointerTo(address);
  }

  void Free(void* block, uintptr_t size) {
    const std::scoped_lock lock(mutex_);
    Merge(reinterpret_cast<uintptr_t>(block), RoundUp(size, kGranule));
  }

  void Trim(int64_t limit) {
    const std::scoped_lock lock(mutex_);
    ReleaseDownTo(limit);
  }

 private:
  using Extents = std::map<uintptr_t, uintptr_t>;

  bool MapRegion(uintptr_t least) {
    const uintptr_t size = RoundUp(least, kRegion);
    void* region =
        mmap(nullptr, size + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (region == MAP_FAILED) return false;
    const uintptr_t start = RoundUp(reinterpret_cast<uintptr_t>(region), kHugePage);
    madvise(PointerTo(start), size, MADV_HUGEPAGE);
    Merge(start, size);
    return true;
  }

  void Insert(uintptr_t address, uintptr_t size) {
    by_address_.emplace(address, size);
    by_size_.emplace(size, address);
  }

  void Erase(Extents::iterator extent) {
    by_size_.erase({extent->second, extent->first});
    by_address_.erase(extent);
  }

  void Merge(uintptr_t address, uintptr_t size) {
    const auto next = by_address_.lower_bound(address);
    if (next != by_address_.begin()) {
      if (const auto previous = std::prev(next); previous->first + previous->second == address) {
        address = previous->first;
        size += previous->second;
        Erase(previous);
      }
    }
    if (next != by_address_.end() && next->first == address + size) {
      size += next->second;
      Erase(next);
    }
    Insert(address, size);
  }

  // Starts with the ends of the largest extents, which best fit reaches last.
  void ReleaseDownTo(int64_t limit) {
    const auto over = [&] { return static_cast<int64_t>(resident_.size() * kHugePage) > limit; };
    for (auto extent = by_size_.rbegin(); extent != by_size_.rend() && extent->first >= kHugePage && over();
         ++extent) {
      const auto [size, address] = *extent;
      const uintptr_t first = RoundUp(address, kHugePage) / kHugePage;
      for (uintptr_t page = (address + size) / kHugePage; page > first && over(); --page) {
        if (resident_.erase(page - 1) > 0)
          madvise(PointerTo((page - 1) * kHugePage), kHugePage, MADV_DONTNEED);
      }
    }
  }

  std::mutex mutex_;
  Extents by_address_;
  std::set<std::pair<uintptr_t, uintptr_t>> by_size_;
  std::unordered_set<uintptr_t> resident_;  // huge page numbers
};

class Pool final : public arrow::MemoryPool {
 public:
  arrow::Status Allocate(int64_t size, int64_t alignment, uint8_t** out) override {
    void* block = nullptr;
    if (InArena(size, alignment)) {
      block = arena_.Allocate(size, resident_limit_.load() - heap_bytes_.load());
    } else if (size >= 0 &&
               posix_memalign(&block, std::max<size_t>(alignment, 16), std::max<size_t>(size, 1)) == 0) {
      heap_bytes_ += size;
    }
    if (block == nullptr)
      return arrow::Status::OutOfMemory("the system refused ", FormatSize(size), " of memory");
    stats_.DidAllocateBytes(size);
    *out = static_cast<uint8_t*>(block);
    return arrow::Status::OK();
  }

  arrow::Status Reallocate(int64_t old_size, int64_t new_size, int64_t alignment, uint8_t** block) override {
    uint8_t* moved = nullptr;
    ARROW_RETURN_NOT_OK(Allocate(new_size, alignment, &moved));
    std::memcpy(moved, *block, std::min(old_size, new_size));
    Free(*block, old_size, alignment);
    *block = moved;
    return arrow::Status::OK();
  }

  void Free(uint8_t* block, int64_t size, int64_t alignment) override {
    stats_.DidFreeBytes(size);
    if (InArena(size, alignment)) {
      arena_.Free(block, size);
    } else {
      heap_bytes_ -= size;
      std::free(block);
    }
  }

  void ReleaseUnused() override { arena_.Trim(0); }
  int64_t bytes_allocated() const override { return stats_.bytes_allocated(); }
  int64_t max_memory() const override { return stats_.max_memory(); }
  int64_t total_bytes_allocated() const override { return stats_.total_bytes_allocated(); }
  int64_t num_allocations() const override { return stats_.num_allocations(); }
  std::string backend_name() const override { return "croupier"; }

  void set_resident_limit(int64_t bytes) {
    resident_limit_ = bytes;
    arena_.Trim(bytes - heap_bytes_.load());
  }

 private:
  static bool InArena(int64_t size, int64_t alignment) {
    return size >= kLeastArenaBytes && alignment <= static_cast<int64_t>(kGranule);
  }

  Arena arena_;
  arrow::internal::MemoryPoolStats stats_;
  std::atomic<int64_t> heap_bytes_ = 0;
  std::atomic<int64_t> resident_limit_ = INT64_MAX;
};

// Never destroyed: buffers may be freed during static destruction.
Pool& ThePool() {
  static Pool* const pool = new Pool();
  return *pool;
}

}  // namespace

arrow::MemoryPool* EnginePool() { return &ThePool(); }

void LimitResidentPoolBytes(int64_t bytes) { ThePool().set_resident_limit(bytes); }

}  // namespace croupier
