// Streams a join's probe side past a table. Every join strategy comes down to this.
#pragma once

#include <memory>
#include <vector>

#include "columns/batch_stream.h"
#include "operators/join/join_table.h"

namespace croupier {

using JoinTablePtr = std::shared_ptr<const JoinTable>;

// For a build side that is taken in several tables, each probed with the same rows in the same order.
struct ProbePasses {
  std::vector<bool> matched;  // for each probe row, in any pass so far
  bool is_last = false;
};

// Gives the pairs and the probe side's lone rows, and marks the build rows that match. With `passes`, which
// it borrows, only the last pass gives lone rows.
Result<StreamPtr> ProbeStream(StreamPtr input, JoinSpecPtr spec, JoinTablePtr table, TaskContext& task,
                              ProbePasses* passes = nullptr);

// The build side's lone rows. It must not be read until all probing of the table has ended.
StreamPtr LoneBuildRows(JoinSpecPtr spec, JoinTablePtr table, const TaskContext& task);

}  // namespace croupier
