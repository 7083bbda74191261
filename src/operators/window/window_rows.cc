#include "operators/window/window_rows.h"

#include <algorithm>

namespace croupier {
namespace {

// A chunk and both its neighbours.
constexpr size_t kRecentChunks = 3;

// The runs that `starts` divides the rows into. The first and the last reach this far beyond the rows.
RowSpans SpansOf(std::span<const bool> starts, int64_t before, int64_t after) {
  const auto count = static_cast<int64_t>(starts.size());
  RowSpans spans{PoolArray<int64_t>(count), PoolArray<int64_t>(count)};
  int64_t* __restrict begins = spans.begin.data();
  int64_t* __restrict ends = spans.end.data();
  // Masks, because runs are short and a branch for each would be mispredicted.
  const auto pick = [](bool first, int64_t a, int64_t b) { return b ^ ((a ^ b) & -int64_t{first}); };
  for (int64_t row = 0, begin = -before; row < count; ++row)
    begins[row] = begin = pick(starts[row], row, begin);
  for (int64_t row = count, end = count + after; row-- > 0;) {
    ends[row] = end;
    end = pick(starts[row], row, end);
  }
  return spans;
}

}  // namespace

Result<Batch> ChunkReader::Load(size_t chunk) {
  const auto found = std::ranges::find(recent_, chunk, &std::pair<size_t, Batch>::first);
  if (found != recent_.end()) return found->second;
  ARROW_RETURN_NOT_OK(task_.job.CheckCancelled());
  if (recent_.size() == kRecentChunks)
    recent_.erase(std::ranges::min_element(recent_, {}, &std::pair<size_t, Batch>::first));
  ARROW_ASSIGN_OR_RAISE(Batch rows, partition_.chunk(chunk).load(task_));
  return recent_.emplace_back(chunk, std::move(rows)).second;
}

WindowRows::WindowRows(const WindowSpec& spec, Batch rows, std::span<const bool> partition_starts)
    : spec_(spec), rows_(std::move(rows)) {
  partition_starts_.Append(partition_starts.data(), partition_starts.size());
}

WindowRows::WindowRows(const WindowSpec& spec, Batch rows, ChunkReader& reader, size_t chunk)
    : spec_(spec),
      rows_(std::move(rows)),
      partition_starts_(rows_.num_rows, false),
      reader_(&reader),
      chunk_(chunk),
      around_(reader.partition().surroundings(chunk)) {}

const RowSpans& WindowRows::partitions() {
  if (partitions_.begin.empty())
    partitions_ = SpansOf(partition_starts_, around_.rows_before, around_.rows_after);
  return partitions_;
}

const RowSpans& WindowRows::peers() {
  if (peers_.begin.empty()) {
    PoolArray<bool> starts;
    starts.Append(partition_starts_.data(), partition_starts_.size());
    FlagChanges(rows_, spec_.OrderColumns(), starts);
    peers_ = SpansOf(starts, around_.peers_before, around_.peers_after);
  }
  return peers_;
}

std::vector<WindowRows::Stretch> WindowRows::StretchesOver(int64_t begin, int64_t end) const {
  if (begin >= end) return {};
  if (reader_ == nullptr) return {{0, size(), 0}};
  const ChunkedPartition& partition = reader_->partition();
  std::vector<Stretch> stretches;
  const size_t last = partition.ChunkOf(around_.rows_before + end - 1);
  for (size_t chunk = partition.ChunkOf(around_.rows_before + begin); chunk <= last; ++chunk) {
    const int64_t first = partition.surroundings(chunk).rows_before - around_.rows_before;
    stretches.push_back({first, first + partition.chunk(chunk).rows, chunk});
  }
  return stretches;
}

Result<Batch> WindowRows::Load(const Stretch& stretch) const {
  return stretch.chunk == chunk_ ? rows_ : reader_->Load(stretch.chunk);
}

const Batch* WindowRows::ChunkStates(size_t call) const {
  if (reader_ == nullptr || !reader_->partition().has_states()) return nullptr;
  const Batch& states = reader_->partition().states(call);
  return states.num_rows > 0 ? &states : nullptr;
}

}  // namespace croupier
