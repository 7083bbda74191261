#include "runtime/compact.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/metrics.h"
#include "runtime/compact/plan.h"
#include "runtime/compact/rewrite.h"
#include "table/commit/table_claim.h"
#include "table/commit/table_listing.h"
#include "table/read/detect_format.h"

namespace croupier {
namespace {

struct TablePlan {
  std::vector<FileGroup> groups;
  std::vector<FileEntry> replaced;  // relative to the table; the dropped files too
};

// The files of each directory that compaction may touch, with traits where their size is off target.
using Directory = std::vector<std::pair<const FileEntry*, std::optional<FileTraits>>>;

Result<std::map<std::string, Directory>> Survey(Job& job, const Location& table, Format format,
                                                const TableListing& listing, const CompactRequest& request,
                                                const SizeTarget& target) {
  std::map<std::string, Directory> directories;
  for (const FileEntry& file : listing.data_files) {
    const std::string directory = ParentPath(file.path);
    // A file without bytes may be one that another program has only just created.
    if (file.size == 0 || (request.directories && !request.directories->contains(directory))) continue;
    if (file.is_link || listing.LinkAbove(file.path)) {
      job.Notice("files that are reached through symbolic links are left as they are");
    } else {
      directories[directory].emplace_back(&file, std::nullopt);
    }
  }
  std::vector<FileEntry> to_open;
  std::vector<std::optional<FileTraits>*> places;
  for (auto& [directory, files] : directories) {
    for (auto& [file, traits] : files) {
      if (target.IsMetBy(file->size) || (files.size() == 1 && file->size < target.bytes)) continue;
      to_open.push_back(InTable(table, *file));
      places.push_back(&traits);
    }
  }
  ARROW_ASSIGN_OR_RAISE(std::vector<FileTraits> traits, ReadTraits(job, table.storage, format, to_open));
  for (size_t i = 0; i < traits.size(); ++i) {
    if (!request.sort_by.empty()) traits[i].kind.layout.sort_by = request.sort_by;
    if (traits[i].kind.named_for_hive) {
      job.Notice(
          "files with Hive's names, such as 000007_0, may be buckets, so only those with the same number are "
          "merged; if the table has no buckets, `croupier repartition DIR -o DIR --mode overwrite` merges "
          "all");
    }
    *places[i] = std::move(traits[i]);
  }
  return directories;
}

void PlanDirectory(const Location& table, const std::string& path, const Directory& files,
                   const SizeTarget& target, TablePlan& plan) {
  std::map<std::optional<uint32_t>, std::vector<size_t>> first_of_each_kind;  // by bucket
  std::vector<SizedFile> sizes;
  for (const auto& [file, traits] : files) {
    SizedFile& size = sizes.emplace_back(SizedFile{.bytes = file->size, .kind = sizes.size()});
    // Hive may find a bucket by counting files, so its empty ones stay, and a lone one stays whole.
    if (!traits || (traits->kind.named_for_hive && traits->rows == 0)) continue;
    size.rows = traits->rows;
    const FileKind& kind = traits->kind;
    std::vector<size_t>& firsts = first_of_each_kind[kind.bucket];
    const auto same =
        std::ranges::find_if(firsts, [&](size_t first) { return files[first].second->kind == kind; });
    size.kind = same != firsts.end() ? *same : firsts.emplace_back(size.kind);
  }
  const DirectoryPlan decided = PlanCompaction(sizes, target);
  for (const size_t index : decided.dropped) plan.replaced.push_back(*files[index].first);
  for (const std::vector<size_t>& indices : decided.groups) {
    const FileKind& kind = files[indices.front()].second->kind;
    if (kind.named_for_hive && indices.size() == 1) continue;
    FileGroup& group = plan.groups.emplace_back(FileGroup{.directory = path, .kind = kind});
    for (const size_t index : indices) {
      plan.replaced.push_back(*files[index].first);
      group.files.push_back(InTable(table, *files[index].first));
      group.rows += files[index].second->rows;
    }
  }
}

int64_t TotalSize(const std::vector<FileEntry>& files) {
  int64_t bytes = 0;
  for (const FileEntry& file : files) bytes += file.size;
  return bytes;
}

std::string Describe(const FileGroup& group, const SizeTarget& target) {
  const int64_t bytes = TotalSize(group.files);
  const std::vector<SortColumn>& order = group.kind.layout.sort_by;
  return fmt::format("{}{}: rewrite {} ({}) as about {}{}", group.directory.empty() ? "." : group.directory,
                     group.kind.bucket ? fmt::format(", bucket {}", *group.kind.bucket) : "",
                     FormatCount(std::ssize(group.files), "file"), FormatSize(bytes),
                     CeilDiv(bytes, target.bytes),
                     order.empty() ? "" : ", sorted by " + FormatSortColumns(order));
}

Status Publish(TableClaim& claim, const TableListing& listing, const TablePlan& plan,
               const std::vector<WrittenFile>& written) {
  const Location& table = claim.table();
  TableClaim::Change change{.writes_marker = false};
  int64_t missing_rows = 0;
  for (const FileGroup& group : plan.groups) missing_rows += group.rows;
  for (const WrittenFile& file : written) {
    change.added.push_back(file.path);
    missing_rows -= file.rows;
  }
  ARROW_ASSIGN_OR_RAISE(change.removed, StillUnchanged(table, plan.replaced));
  if (change.removed.size() != plan.replaced.size() || missing_rows != 0) {
    return Status::IOError(table.storage->Display(table.path),
                           ": another program changed its files during compaction; run the command again");
  }
  ARROW_RETURN_NOT_OK(AddStaleSideFiles(table, listing, /*all=*/false, change.removed));
  return claim.Apply(change);
}

}  // namespace

Result<Compaction> CompactTable(Job& job, const CompactRequest& request) {
  ARROW_ASSIGN_OR_RAISE(const Location table, LocateTable(job, request.table));
  ARROW_ASSIGN_OR_RAISE(const bool exists, table.storage->Exists(table.path));
  if (!exists) return Status::IOError(request.table, ": no such directory");
  std::unique_ptr<TableClaim> claim;
  ARROW_RETURN_NOT_OK(request.dry_run ? CheckNoCommitUnderWay(table)
                                      : TableClaim::Acquire(job, table).Value(&claim));

  ARROW_ASSIGN_OR_RAISE(const TableListing listing, ListTable(table, Descend::kEverywhere));
  ARROW_ASSIGN_OR_RAISE(const std::optional<Format> format, FormatOfTable(table, listing));
  if (!format) return Compaction();
  const Status compactable = CheckCompactable(*format);
  // Messages send people here for a repair, whatever the format.
  if (!compactable.ok() && claim && claim->repaired())
    return Compaction{.files_kept = std::ssize(listing.data_files)};
  if (!compactable.ok()) return Status::Invalid(request.table, ": ", compactable.message());

  const SizeTarget target{job.settings().target_file_size, job.settings().max_records_per_file};
  ARROW_ASSIGN_OR_RAISE(const auto directories, Survey(job, table, *format, listing, request, target));
  TablePlan plan;
  for (const auto& [path, files] : directories) PlanDirectory(table, path, files, target, plan);

  Compaction compaction{.files_kept = std::ssize(listing.data_files) - std::ssize(plan.replaced),
                        .files_replaced = std::ssize(plan.replaced),
                        .bytes_replaced = TotalSize(plan.replaced)};
  for (const FileGroup& group : plan.groups) compaction.steps.push_back(Describe(group, target));
  if (request.dry_run || plan.replaced.empty()) return compaction;
  ARROW_ASSIGN_OR_RAISE(compaction.written, RewriteGroups(job, *format, plan.groups, claim->staging()));
  ARROW_RETURN_NOT_OK(Publish(*claim, listing, plan, compaction.written));
  NoteWritten(job, request.table, compaction.written);
  return compaction;
}

Status CheckCompactable(Format format) {
  if (!IsText(format)) return Status::OK();
  return UsageError(fmt::format(
      "{0} files cannot be compacted, because rewriting some of them could spell values unlike the rest; "
      "rewrite the whole table with `croupier repartition DIR -o DIR --mode overwrite --format {0}`",
      NameOf(format)));
}

std::set<std::string> DirectoriesOf(const std::vector<WrittenFile>& files) {
  std::set<std::string> directories;
  for (const WrittenFile& file : files) directories.insert(ParentPath(file.path));
  return directories;
}

void NoteWritten(Job& job, const std::string& table, const std::vector<WrittenFile>& files) {
  WriteMetrics written{table, std::ssize(DirectoriesOf(files))};
  for (const WrittenFile& file : files) written.file_bytes.push_back(file.bytes);
  if (!files.empty()) job.metrics().NoteWritten(std::move(written));
}

std::string Describe(const Compaction& compaction) {
  const std::string kept = FormatCount(compaction.files_kept, "file") + " left alone.";
  if (compaction.files_replaced == 0) return "Nothing to compact; " + kept;
  return fmt::format("Compacted {} ({}) into {}; {}", FormatCount(compaction.files_replaced, "file"),
                     FormatSize(compaction.bytes_replaced), FormatCount(std::ssize(compaction.written)),
                     kept);
}

}  // namespace croupier
