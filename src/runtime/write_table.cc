#include "runtime/write_table.h"

#include <fmt/format.h>

#include "base/storage_path.h"
#include "plan/write_plan.h"
#include "runtime/compact.h"
#include "runtime/layout_writer.h"
#include "table/read/listing.h"

namespace croupier {
namespace {

CommitOptions CommitOptionsOf(const WriteRequest& request) {
  return {request.output, request.mode, request.layout.partition_by};
}

Result<bool> KeepsOldFiles(Job& job, const WriteRequest& request) {
  if (request.mode == WriteMode::kError || request.mode == WriteMode::kOverwrite) return false;
  ARROW_ASSIGN_OR_RAISE(const Location table, Storage::Resolve(job, request.output));
  ARROW_ASSIGN_OR_RAISE(const auto entry, table.storage->Stat(table.path));
  if (!entry) return false;
  ARROW_ASSIGN_OR_RAISE(const auto entries, table.storage->List(table.path));
  return std::ranges::any_of(entries,
                             [](const FileEntry& child) { return !IsHiddenName(LastName(child.path)); });
}

Result<std::unique_ptr<OutputFormat>> MakeFormat(Job& job, const SchemaPtr& schema, const WritePlan& plan,
                                                 const WriteRequest& request) {
  if (request.csv) return MakeTextFormat(schema, plan.format_options, *request.csv);
  return OutputFormat::Make(job, schema, plan.format_options);
}

// A table without rows still needs a file for its schema. With no directories to name them, the partition
// columns go in the file too; the commit of the first rows removes it.
Result<std::vector<WrittenFile>> WriteSchemaFile(Job& job, const WritePlan& plan, const WriteRequest& request,
                                                 const Location& staging) {
  arrow::FieldVector fields = plan.file_schema->fields();
  for (const int column : plan.directory_columns) fields.push_back(plan.schema->field(column));
  ARROW_ASSIGN_OR_RAISE(auto format, MakeFormat(job, arrow::schema(std::move(fields)), plan, request));
  OutputFiles output(job, staging, std::move(format));
  const auto bucket = plan.bucket_keys.empty() ? std::nullopt : std::optional<uint32_t>(0);
  ARROW_RETURN_NOT_OK(FileSequence(output, {.bucket = bucket}, 1).WriteEmptyFile());
  return output.TakeFiles();
}

}  // namespace

Result<std::unique_ptr<TableCommit>> BeginWrite(Job& job, const WriteRequest& request) {
  return TableCommit::Begin(job, CommitOptionsOf(request));
}

Result<std::vector<WrittenFile>> WriteTable(Job& job, const SourcePtr& source, const WriteRequest& request,
                                            std::unique_ptr<TableCommit> commit) {
  ARROW_ASSIGN_OR_RAISE(const WritePlan plan, WritePlan::Make(source->schema(), request.layout));
  ARROW_ASSIGN_OR_RAISE(auto format, MakeFormat(job, plan.file_schema, plan, request));
  if (commit == nullptr) {
    ARROW_ASSIGN_OR_RAISE(commit, BeginWrite(job, request));
  }
  OutputFiles output(job, commit->staging(), std::move(format));
  ARROW_RETURN_NOT_OK(WriteLayout(plan, source, request.keep_splits, output));
  std::vector<WrittenFile> files = output.TakeFiles();
  NoteWritten(job, request.output, files);
  if (files.empty()) {
    ARROW_ASSIGN_OR_RAISE(const bool keeps_old_files, KeepsOldFiles(job, request));
    if (!keeps_old_files) {
      ARROW_ASSIGN_OR_RAISE(files, WriteSchemaFile(job, plan, request, commit->staging()));
    }
  }
  ARROW_RETURN_NOT_OK(job.CheckCancelled());
  ARROW_RETURN_NOT_OK(commit->Publish(files));
  return files;
}

Result<std::vector<std::string>> ExplainWrite(Job& job, const SourcePtr& source,
                                              const WriteRequest& request) {
  ARROW_ASSIGN_OR_RAISE(const WritePlan plan, WritePlan::Make(source->schema(), request.layout));
  ARROW_RETURN_NOT_OK(MakeFormat(job, plan.file_schema, plan, request));
  ARROW_RETURN_NOT_OK(TableCommit::Check(job, CommitOptionsOf(request)));
  const RowsAndBytes size = source->total_size();
  std::vector<std::string> steps = plan.Describe(job.settings());
  steps.insert(steps.begin(),
               fmt::format("read {}{} (about {} decoded) in {}", source->has_exact_rows() ? "" : "about ",
                           FormatCount(size.rows, "row"), FormatSize(size.bytes),
                           FormatCount(source->num_splits(), "task")));
  steps.push_back(fmt::format("publish them in {}", request.output));
  return steps;
}

}  // namespace croupier
