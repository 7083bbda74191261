#include "api/operations.h"

#include <fmt/core.h>

#include "api/job_options.h"
#include "api/job_text.h"
#include "base/machine.h"
#include "plan/write_plan.h"
#include "runtime/auto_compact.h"
#include "sql/select_rows.h"

namespace croupier {
namespace {

Result<std::string> CreateTableStatement(Job& job, const SourcePtr& source, const WriteRequest& request) {
  // Spark does not read Arrow files.
  if (request.layout.bucket_by.empty() || request.layout.format == Format::kArrow) return "";
  ARROW_ASSIGN_OR_RAISE(const WritePlan plan, WritePlan::Make(source->schema(), request.layout));
  ARROW_ASSIGN_OR_RAISE(const Location table, Storage::Resolve(job, request.output));
  return plan.CreateTableStatement(table.storage->Display(table.path));
}

Result<WriteOutcome> PlanWrite(Job& job, const SourcePtr& source, const WriteRequest& request) {
  ARROW_ASSIGN_OR_RAISE(const std::vector<std::string> steps, ExplainWrite(job, source, request));
  WriteOutcome outcome;
  outcome.plan =
      fmt::format("Plan, on {} with {} for each and {} for shuffles:\n", FormatCount(job.threads(), "thread"),
                  FormatSize(job.task_memory()), FormatSize(job.shared_memory().limit()));
  for (size_t index = 0; index < steps.size(); ++index)
    outcome.plan += fmt::format("  {}. {}\n", index + 1, steps[index]);
  return outcome;
}

Result<InspectRequest> ParseRequest(const InspectOptions& options, const Settings& settings) {
  constexpr int64_t kMostCores = 1'000'000;
  InspectRequest request{.cores = settings.threads > 0 ? settings.threads : UsableCores(),
                         .memory = settings.memory > 0 ? settings.memory : UsableMemory()};
  if (!options.key.empty()) ARROW_ASSIGN_OR_RAISE(request.key, About("--key", ParseColumnNames(options.key)));
  if (!options.partitions.empty()) {
    if (options.key.empty()) return UsageError("--partitions needs --key");
    ARROW_ASSIGN_OR_RAISE(request.partitions,
                          About("--partitions", ParseInteger(options.partitions, 1, kMaxPartitions)));
  }
  if (!options.cores.empty())
    ARROW_ASSIGN_OR_RAISE(request.cores, About("--cores", ParseInteger(options.cores, 1, kMostCores)));
  if (!options.cluster_memory.empty())
    ARROW_ASSIGN_OR_RAISE(request.memory, About("--cluster-memory", ParseSize(options.cluster_memory)));
  return request;
}

}  // namespace

Result<std::shared_ptr<const Table>> TableInput::Open(Job& job) const {
  return table ? table : Table::Open(job, paths, read);
}

Result<WriteOutcome> Repartition(Job& job, const RepartitionOptions& options, bool dry_run) {
  ARROW_ASSIGN_OR_RAISE(const WriteRequest request, options.write.Parse(job.mutable_settings()));
  std::unique_ptr<TableCommit> commit;
  if (!dry_run) ARROW_ASSIGN_OR_RAISE(commit, BeginWrite(job, request));
  ARROW_ASSIGN_OR_RAISE(const auto table, options.input.Open(job));
  ARROW_ASSIGN_OR_RAISE(const SourcePtr rows, SelectRows(job, table, options.where, options.select));
  if (dry_run) return PlanWrite(job, rows, request);
  return WriteSource(job, rows, request, options.write.auto_compact, std::move(commit));
}

Result<WriteOutcome> WriteSource(Job& job, const SourcePtr& source, const WriteRequest& request,
                                 bool auto_compact, std::unique_ptr<TableCommit> commit) {
  WriteOutcome outcome;
  ARROW_ASSIGN_OR_RAISE(outcome.files, WriteTable(job, source, request, std::move(commit)));
  outcome.summary = Summarize(job, outcome.files);
  ARROW_ASSIGN_OR_RAISE(outcome.compaction, AutoCompact(job, request, outcome.files, auto_compact));
  if (outcome.compaction) outcome.summary += "\n" + Describe(*outcome.compaction);
  ARROW_ASSIGN_OR_RAISE(outcome.create_table, CreateTableStatement(job, source, request));
  return outcome;
}

Result<WriteOutcome> Compact(Job& job, const CompactOptions& options, bool dry_run) {
  CompactRequest request{.table = options.table, .dry_run = dry_run};
  ARROW_RETURN_NOT_OK(SetFromOption(job.mutable_settings(), "--target-file-size",
                                    "spark.croupier.targetFileSize", options.target_file_size));
  if (!options.sort_by.empty())
    ARROW_ASSIGN_OR_RAISE(request.sort_by, About("--sort-by", ParseSortColumns(options.sort_by)));
  ARROW_ASSIGN_OR_RAISE(const Compaction compaction, CompactTable(job, request));
  WriteOutcome outcome{compaction.written, compaction};
  if (dry_run) {
    for (const std::string& step : compaction.steps) outcome.plan += step + "\n";
    outcome.plan +=
        fmt::format("{} would be replaced and {} left alone\n",
                    FormatCount(compaction.files_replaced, "file"), FormatCount(compaction.files_kept));
    return outcome;
  }
  outcome.summary = Describe(compaction);
  if (!outcome.files.empty()) outcome.summary += "\n" + Summarize(job, outcome.files);
  return outcome;
}

Result<Inspection> Inspect(Job& job, const InspectOptions& options) {
  ARROW_ASSIGN_OR_RAISE(const InspectRequest request, ParseRequest(options, job.settings()));
  ARROW_ASSIGN_OR_RAISE(const auto table, options.input.Open(job));
  return InspectTable(job, *table, request);
}

}  // namespace croupier
