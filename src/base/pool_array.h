// A growable array in the engine's pool that leaves new elements uninitialized and can become an Arrow
// buffer without a copy. Throws std::bad_alloc when the system refuses memory.
#pragma once

#include <arrow/type_fwd.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace croupier {

// Kernels may read and write this far past the capacity, so that they can move whole vectors.
inline constexpr size_t kSlackBytes = 64;

// The untyped part of PoolArray.
class PoolBlock {
 public:
  PoolBlock() = default;
  PoolBlock(PoolBlock&& other) noexcept { *this = std::move(other); }
  PoolBlock& operator=(PoolBlock&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(capacity_, other.capacity_);
    return *this;
  }
  ~PoolBlock();

  uint8_t* data() const { return data_; }
  size_t capacity() const { return capacity_; }
  void Grow(size_t capacity, size_t bytes_to_keep);
  std::shared_ptr<arrow::Buffer> ToBuffer(size_t size);

 private:
  uint8_t* data_ = nullptr;
  size_t capacity_ = 0;
};

template <typename T>
class PoolArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  PoolArray() = default;
  explicit PoolArray(size_t size) : size_(size) { block_.Grow(size * sizeof(T), 0); }
  PoolArray(size_t size, T value) : PoolArray(size) { std::fill_n(data(), size, value); }
  PoolArray(PoolArray&& other) noexcept { *this = std::move(other); }
  PoolArray& operator=(PoolArray&& other) noexcept {
    block_ = std::move(other.block_);
    std::swap(size_, other.size_);
    return *this;
  }

  T* data() { return reinterpret_cast<T*>(block_.data()); }
  const T* data() const { return reinterpret_cast<const T*>(block_.data()); }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  size_t capacity_bytes() const { return block_.capacity(); }
  T& operator[](size_t i) { return data()[i]; }
  const T& operator[](size_t i) const { return data()[i]; }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  T& back() { return data()[size_ - 1]; }
  const T& back() const { return data()[size_ - 1]; }

  void reserve(size_t size) {
    if (size * sizeof(T) > block_.capacity() || block_.data() == nullptr) [[unlikely]] {
      block_.Grow(std::max(size * sizeof(T), block_.capacity() + block_.capacity() / 2), size_ * sizeof(T));
    }
  }
  void resize(size_t size) {
    reserve(size);
    size_ = size;
  }
  void clear() { size_ = 0; }
  void push_back(T value) { *Extend(1) = value; }

  // Adds `count` uninitialized elements and returns the first.
  T* Extend(size_t count) {
    resize(size_ + count);
    return end() - count;
  }
  void Append(const void* values, size_t count) {
    if (count > 0) std::memcpy(Extend(count), values, count * sizeof(T));
  }

  // Hands the memory to an Arrow buffer and leaves this array empty.
  std::shared_ptr<arrow::Buffer> Finish() { return block_.ToBuffer(std::exchange(size_, 0) * sizeof(T)); }

 private:
  PoolBlock block_;
  size_t size_ = 0;
};

}  // namespace croupier
