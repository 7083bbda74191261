#include "runtime/compact/plan.h"

#include <algorithm>
#include <map>

#include "table/write/file_sequence.h"

namespace croupier {
namespace {

bool CanShrink(const SizedFile& file, const SizeTarget& target) {
  return file.bytes > target.bytes && *file.rows > 1;
}

bool CanGrow(const SizedFile& file, const SizeTarget& target) {
  const int64_t with_one_more_row = file.bytes + file.bytes / *file.rows;
  return static_cast<double>(with_one_more_row) <= kLargestFileShare * static_cast<double>(target.bytes) &&
         (target.most_rows == 0 || *file.rows < target.most_rows);
}

}  // namespace

DirectoryPlan PlanCompaction(std::span<const SizedFile> files, const SizeTarget& target) {
  DirectoryPlan plan;
  std::map<size_t, std::vector<size_t>> by_kind;
  for (size_t i = 0; i < files.size(); ++i) {
    const SizedFile& file = files[i];
    if (file.rows == 0) {
      plan.dropped.push_back(i);
    } else if (file.rows && !target.IsMetBy(file.bytes) &&
               (CanShrink(file, target) || CanGrow(file, target))) {
      by_kind[file.kind].push_back(i);
    }
  }
  // The last file holds the schema.
  if (!files.empty() && plan.dropped.size() == files.size()) plan.dropped.pop_back();
  for (auto& [kind, group] : by_kind) {
    if (group.size() > 1 || CanShrink(files[group.front()], target)) plan.groups.push_back(std::move(group));
  }
  return plan;
}

}  // namespace croupier
