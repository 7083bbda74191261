// Joins of two streams of any size.
#pragma once

#include <cstdint>

#include "columns/batch_stream.h"
#include "operators/join/join_spec.h"
#include "operators/join/join_table.h"

namespace croupier {

// Holds the build side in a table; without keys it is a nested-loop join. If the table would pass `memory`,
// both sides are divided on disk by hash, and a key that is too large even then is joined a block at a time.
StreamPtr HashJoinStream(StreamPtr probe, StreamPtr build, JoinSpecPtr spec, int64_t memory,
                         TaskContext& task);

// Holds one batch of the build side and the rest of its last key, which may be of any size.
// REQUIRES: there are keys, and both sides ascend by them with nulls first.
StreamPtr MergeJoinStream(StreamPtr probe, StreamPtr build, JoinSpecPtr spec, int64_t memory,
                          TaskContext& task);

}  // namespace croupier
