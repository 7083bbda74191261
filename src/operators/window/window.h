// Window functions over a stream of any size.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "columns/batch_stream.h"
#include "operators/window/chunked_partition.h"
#include "operators/window/window_spec.h"
#include "shuffle/spill_file.h"

namespace croupier {

// Sorts by partition and order, then evaluates. A partition larger than `memory` is parked on disk.
StreamPtr WindowStream(StreamPtr input, WindowSpecPtr spec, int64_t memory, TaskContext& task);

// The rest is for spreading one long partition over several tasks.

// The most rows of this average size that a chunk may have.
int64_t RowsPerChunk(int64_t row_bytes, int64_t memory);

// Sorts some rows of one partition into summarized chunks in `file`, which they keep alive.
Result<std::vector<WindowChunk>> ParkChunks(StreamPtr input, const WindowSpec& spec,
                                            const std::shared_ptr<SpillFile>& file, int64_t memory,
                                            TaskContext& task);

// Puts rows of one partition, which fit a chunk, in window order.
Batch SortChunk(const Batch& rows, const WindowSpec& spec);

// The window's output for the chunks [first, end).
StreamPtr EvaluateChunks(std::shared_ptr<const ChunkedPartition> partition, size_t first, size_t end,
                         WindowSpecPtr spec, TaskContext& task);

}  // namespace croupier
