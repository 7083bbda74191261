#include "runtime/auto_compact.h"

namespace croupier {

Result<std::optional<Compaction>> AutoCompact(Job& job, const WriteRequest& request,
                                              const std::vector<WrittenFile>& files, bool requested) {
  Settings& settings = job.mutable_settings();
  const bool by_setting = settings.auto_compact && CheckCompactable(request.layout.format).ok();
  if (request.mode != WriteMode::kAppend || !(requested || by_setting) || files.empty()) return std::nullopt;
  const int64_t usual_size = settings.target_file_size;
  settings.target_file_size = settings.auto_compact_file_size.value_or(usual_size);
  Result<Compaction> compaction =
      CompactTable(job, {.table = request.output, .directories = DirectoriesOf(files)});
  settings.target_file_size = usual_size;
  // Repeating the command would add the rows again, so the message must not suggest that it failed whole.
  return About("the rows were appended, but compaction failed", std::move(compaction));
}

}  // namespace croupier
