#include "report/event_log/byte_window.h"

#include <algorithm>
#include <cstring>

namespace croupier::report {

Result<bool> ByteWindow::Grow() {
  // Small enough to be still in the processor's cache when it is parsed.
  constexpr size_t kReadBytes = 256 << 10;
  if (begin_ > 0) std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  if (is_full()) return false;
  ARROW_ASSIGN_OR_RAISE(const int64_t count,
                        read_(buffer_.data() + end_, std::min(kReadBytes, buffer_.size() - end_)));
  end_ += count;
  // A parser that runs off the last line must not meet the remains of an earlier one.
  buffer_.data()[end_] = '\n';
  return count > 0;
}

Result<bool> ByteWindow::Hold(size_t count) {
  while (bytes().size() < count) {
    ARROW_ASSIGN_OR_RAISE(const bool grew, Grow());
    if (!grew) return false;
  }
  return true;
}

Status ForEachLine(ReadBytes read, size_t most_bytes,
                   const std::function<Status(std::string_view line, bool is_whole)>& visit) {
  ByteWindow window(std::move(read), most_bytes);
  size_t searched = 0;
  bool skips = false;
  while (true) {
    const std::string_view bytes = window.bytes();
    const size_t end = bytes.find('\n', searched);
    const bool has_end = end != std::string_view::npos;
    if (has_end || window.is_full()) {
      if (!skips) ARROW_RETURN_NOT_OK(visit(bytes.substr(0, end), has_end));
      skips = !has_end;
      window.Drop(has_end ? end + 1 : bytes.size());
      searched = 0;
      continue;
    }
    searched = bytes.size();
    const Result<bool> grew = window.Grow();
    if (grew.ValueOr(false)) continue;
    if (!skips && searched > 0) ARROW_RETURN_NOT_OK(visit(window.bytes(), true));
    return grew.status();
  }
}

}  // namespace croupier::report
