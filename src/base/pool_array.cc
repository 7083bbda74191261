#include "base/pool_array.h"

#include <arrow/buffer.h>

#include <new>

#include "base/memory_pool.h"

namespace croupier {
namespace {

// Enough for any value type, and much cheaper to get from malloc than a cache line.
constexpr int64_t kAlignment = 16;

class BlockBuffer final : public arrow::MutableBuffer {
 public:
  BlockBuffer(PoolBlock block, int64_t size) : MutableBuffer(block.data(), size), block_(std::move(block)) {
    capacity_ = static_cast<int64_t>(block_.capacity() + kSlackBytes);
  }

 private:
  PoolBlock block_;
};

}  // namespace

PoolBlock::~PoolBlock() {
  if (data_ != nullptr) EnginePool()->Free(data_, static_cast<int64_t>(capacity_ + kSlackBytes), kAlignment);
}

void PoolBlock::Grow(size_t capacity, size_t bytes_to_keep) {
  PoolBlock larger;
  if (!EnginePool()->Allocate(static_cast<int64_t>(capacity + kSlackBytes), kAlignment, &larger.data_).ok()) {
    throw std::bad_alloc();
  }
  larger.capacity_ = capacity;
  if (bytes_to_keep > 0) std::memcpy(larger.data_, data_, bytes_to_keep);
  *this = std::move(larger);
}

std::shared_ptr<arrow::Buffer> PoolBlock::ToBuffer(size_t size) {
  if (data_ == nullptr) Grow(0, 0);
  return std::make_shared<BlockBuffer>(std::move(*this), static_cast<int64_t>(size));
}

}  // namespace croupier
