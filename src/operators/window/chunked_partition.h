// One window partition that is too long to hold, as a row of chunks in window order.
//
// A chunk is described by a few numbers and by its aggregates' states. With those, the window functions of
// any chunk need the rows of its nearest neighbours at most, so chunks can be evaluated in any order, on any
// thread.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/job.h"
#include "base/pool_array.h"
#include "operators/window/window_spec.h"

namespace croupier {

// Sets the flag of each row that differs from the row before it in any of these columns. Row 0 is left alone.
void FlagChanges(const Batch& batch, std::span<const int> columns, std::span<bool> flags);
// The row's values in these columns, as a string that is equal exactly when they are.
std::string KeyOfRow(const Batch& batch, std::span<const int> columns, int64_t row);

// The defaults describe a chunk whose rows are peers of no other chunk's, to calls that need no summary.
struct WindowChunk {
  int64_t rows = 0;
  // Gives the same rows in the same order each time.
  std::function<Result<Batch>(TaskContext&)> load;

  std::string first_order_key;
  std::string last_order_key;
  int64_t peer_groups = 0;
  int64_t leading_peers = 0;  // the rows of its first group of peers
  int64_t trailing_peers = 0;
  std::vector<Batch> states;  // for each call, one row, or none if the call is no aggregate
};

// Whether evaluating the calls needs chunks to be summarized, even if no peers lie in two chunks.
bool NeedsSummaries(const WindowSpec& spec);
// Whether those summaries are right only if made from rows in window order.
bool SummariesNeedOrder(const WindowSpec& spec);
// Fills in everything but `load`. Unless the rows are `in_order`, it takes no notice of peers.
Result<WindowChunk> Summarize(const WindowSpec& spec, const Batch& rows, bool in_order = true);

// Immutable, so threads may share one.
class ChunkedPartition {
 public:
  // What lies beyond a chunk.
  struct Surroundings {
    int64_t rows_before = 0;
    int64_t rows_after = 0;
    int64_t peers_before = 0;  // earlier rows that are peers of its first row
    int64_t peers_after = 0;
    int64_t peer_groups_before = 0;  // those that end before its first row
  };

  // REQUIRES: each chunk has rows.
  explicit ChunkedPartition(std::vector<WindowChunk> chunks);

  size_t num_chunks() const { return chunks_.size(); }
  const WindowChunk& chunk(size_t index) const { return chunks_[index]; }
  const Surroundings& surroundings(size_t index) const { return surroundings_[index]; }
  // The chunk that holds this row, or the last one.
  size_t ChunkOf(int64_t row) const;
  // A row of states for each chunk; no rows if the chunks have no summaries.
  const Batch& states(size_t call) const { return states_[call]; }
  bool has_states() const { return !states_.empty(); }

 private:
  std::vector<WindowChunk> chunks_;
  std::vector<Surroundings> surroundings_;
  std::vector<Batch> states_;
};

}  // namespace croupier
