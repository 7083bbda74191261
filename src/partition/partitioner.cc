#include "partition/partitioner.h"

#include "columns/value_range.h"

namespace croupier {

Status AssignChecked(const Partitioner& partitioner, const Batch& batch, int64_t first_row,
                     std::span<uint32_t> ids) {
  ARROW_RETURN_NOT_OK(partitioner.Assign(batch, first_row, ids));
  const uint32_t highest = ids.empty() ? 0 : RangeOf(ids.data(), ids.size()).most;
  if (highest < partitioner.num_partitions()) return Status::OK();
  return Status::Invalid("the partitioner chose partition ", highest, ", but it has only ",
                         partitioner.num_partitions());
}

}  // namespace croupier
