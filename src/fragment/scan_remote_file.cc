#include "fragment/scan_remote_file.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace croupier {
namespace {

// Reading through a gap of this size costs less than another request.
constexpr int64_t kLargestGap = 64 * kKiB;

}  // namespace

void RemoteFile::Expect(std::vector<arrow::io::ReadRange> ranges, int64_t memory) {
  std::erase_if(ranges, [&](const arrow::io::ReadRange& range) {
    return range.offset < 0 || range.length <= 0 || range.length > size_ - range.offset;
  });
  std::ranges::sort(ranges, {}, &arrow::io::ReadRange::offset);
  int64_t total = 0;
  for (const arrow::io::ReadRange& range : ranges) total += range.length;
  windows_.clear();
  int64_t spare = memory - total;
  for (const arrow::io::ReadRange& range : ranges) {
    const int64_t end = range.offset + range.length;
    const int64_t gap = windows_.empty() ? INT64_MAX : range.offset - windows_.back().end;
    if (gap >= 0 && gap <= std::min(kLargestGap, spare)) {
      spare -= gap;
      windows_.back().end = end;
      windows_.back().most_bytes = end - windows_.back().start;
    } else {
      const double share = static_cast<double>(range.length) / static_cast<double>(total);
      windows_.push_back({range.offset, end, static_cast<int64_t>(share * static_cast<double>(memory)) + 1});
    }
  }
}

Result<int64_t> RemoteFile::ReadAt(int64_t position, int64_t size, bool allow_short_read, void* out) {
  if (position < 0 || size < 0 || position > size_ || (size > size_ - position && !allow_short_read)) {
    return Status::IOError("a part of the file lies outside it");
  }
  size = std::min(size, size_ - position);
  position_ = position + size;
  std::span<uint8_t> rest(static_cast<uint8_t*>(out), size);
  const auto window = std::ranges::upper_bound(windows_, position, {}, &Window::end);
  if (window == windows_.end() || position < window->start || position + size > window->end) {
    ARROW_RETURN_NOT_OK(Fetch(position, rest));
    return size;
  }
  while (!rest.empty()) {
    if (position < window->held_start || position >= window->held_start + std::ssize(window->held)) {
      if (std::ssize(rest) >= window->most_bytes) break;
      // A window that fits is fetched whole, since its ranges may be read in any order.
      window->held_start = window->end - window->start <= window->most_bytes ? window->start : position;
      window->held.resize(std::min(window->most_bytes, window->end - window->held_start));
      ARROW_RETURN_NOT_OK(Fetch(window->held_start, window->held));
    }
    const auto held = std::span(window->held).subspan(position - window->held_start);
    const size_t count = std::min(held.size(), rest.size());
    std::ranges::copy(held.first(count), rest.begin());
    rest = rest.subspan(count);
    position += static_cast<int64_t>(count);
  }
  ARROW_RETURN_NOT_OK(Fetch(position, rest));
  return size;
}

Result<BufferPtr> RemoteFile::ReadAt(int64_t position, int64_t size, bool allow_short_read) {
  PoolArray<uint8_t> bytes(std::clamp<int64_t>(size, 0, size_));
  ARROW_ASSIGN_OR_RAISE(const int64_t count, ReadAt(position, size, allow_short_read, bytes.data()));
  bytes.resize(count);
  return bytes.Finish();
}

Status RemoteFile::Fetch(int64_t position, std::span<uint8_t> bytes) {
  constexpr size_t kLargestRequest = kGiB;
  for (size_t done = 0; done < bytes.size(); done += kLargestRequest) {
    const auto part = bytes.subspan(done, std::min(bytes.size() - done, kLargestRequest));
    ARROW_ASSIGN_OR_RAISE(const Json failure, service_.Call({{"do", "read"}, {"at", position + done}}, part));
    if (failure.is_string()) return Status::IOError(failure.get<std::string>());
  }
  return Status::OK();
}

}  // namespace croupier
