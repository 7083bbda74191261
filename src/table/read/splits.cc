#include "table/read/splits.h"

#include <algorithm>

namespace croupier {
namespace {

constexpr int64_t kLeastRows = 100'000;
constexpr int64_t kMostRows = 1 << 20;
constexpr int64_t kMostBytes = 64 * kMiB;
constexpr int64_t kSplitsPerThread = 4;

struct Limits {
  int64_t rows = 0;
  int64_t bytes = 0;
  int64_t max_bytes = 0;  // unlike the other two, not to be passed
};

// Each part reads the segment's dictionaries again, so one that is only somewhat too large stays whole.
int64_t CountParts(const FileSegment& segment, const Limits& limits) {
  const int64_t wanted = std::max(segment.rows / limits.rows, segment.stored_bytes / limits.bytes);
  return std::clamp<int64_t>(std::max(wanted, CeilDiv(segment.stored_bytes, limits.max_bytes)), 1,
                             segment.rows);
}

FileSegment PartOf(const FileSegment& whole, int64_t part, int64_t parts) {
  const auto start = [&](int64_t total, int64_t i) { return total / parts * i + std::min(i, total % parts); };
  const auto share = [&](int64_t total) { return start(total, part + 1) - start(total, part); };
  return {whole.index, start(whole.rows, part), share(whole.rows), share(whole.stored_bytes),
          share(whole.decoded_bytes)};
}

}  // namespace

std::vector<Split> PlanSplits(const std::vector<FileShare>& files, int threads, int64_t max_bytes) {
  int64_t total_rows = 0;
  for (const FileShare& file : files) {
    for (const FileSegment& segment : file.segments) total_rows += segment.rows;
  }
  const Limits limits{std::clamp(CeilDiv(total_rows, threads * kSplitsPerThread), kLeastRows, kMostRows),
                      std::min(max_bytes, kMostBytes), max_bytes};

  std::vector<Split> splits(1);
  int64_t rows = 0;
  int64_t bytes = 0;
  int64_t rows_left = total_rows;
  for (const FileShare& file : files) {
    for (const FileSegment& whole : file.segments) {
      const int64_t parts = file.can_split ? CountParts(whole, limits) : 1;
      for (int64_t part = 0; part < parts; ++part) {
        const FileSegment segment = PartOf(whole, part, parts);
        const bool enough_rows =
            rows >= kLeastRows && rows_left >= kLeastRows && rows + segment.rows / 2 > limits.rows;
        if (rows > 0 && (enough_rows || bytes + segment.stored_bytes > limits.bytes)) {
          splits.emplace_back();
          rows = bytes = 0;
        }
        Split& split = splits.back();
        if (split.empty() || split.back().file != file.file) split.push_back({file.file});
        split.back().segments.push_back(segment);
        rows += segment.rows;
        rows_left -= segment.rows;
        bytes += segment.stored_bytes;
      }
    }
  }
  return splits;
}

}  // namespace croupier
