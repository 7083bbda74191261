// A window that slides over a stream of bytes.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "base/pool_array.h"
#include "base/status.h"

namespace croupier::report {

// Stores some bytes, at most `size`, and returns their count, which is 0 only at the end. Data that is
// damaged or cut short gives Status::Invalid, after all that came before it.
using ReadBytes = std::function<Result<int64_t>(char* out, int64_t size)>;

// kSlackBytes past the end of its bytes may be read, whatever they hold.
class ByteWindow {
 public:
  // Memory is touched only as far as the window really grows.
  ByteWindow(ReadBytes read, size_t capacity) : read_(std::move(read)), buffer_(capacity) {}

  std::string_view bytes() const { return {buffer_.data() + begin_, end_ - begin_}; }
  void Drop(size_t count) { begin_ += count; }

  // Reads on, and may move the bytes. False at the end, or if the window is full.
  Result<bool> Grow();
  // False if it cannot be made to hold `count` bytes.
  Result<bool> Hold(size_t count);
  bool is_full() const { return end_ - begin_ == buffer_.size(); }

 private:
  const ReadBytes read_;
  PoolArray<char> buffer_;
  size_t begin_ = 0;
  size_t end_ = 0;
};

// Gives each line without its line feed, and kSlackBytes after it may be read. Of a line that reaches
// `most_bytes` it gives only the start, with `is_whole` false. What is left at damage is the last line.
Status ForEachLine(ReadBytes read, size_t most_bytes,
                   const std::function<Status(std::string_view line, bool is_whole)>& visit);

}  // namespace croupier::report
