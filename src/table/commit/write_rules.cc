#include "table/commit/write_rules.h"

#include <arrow/util/uri.h>

#include <algorithm>
#include <set>

#include "columns/match_fields.h"
#include "table/read/declared_layout.h"
#include "table/read/detect_format.h"
#include "table/read/schema_merge.h"
#include "table/read/table.h"

namespace croupier {
namespace {

// {"a", "b"} for "a=1/b=2/x".
std::vector<std::string> PartitionColumnsOf(const std::string& file) {
  std::vector<std::string> columns;
  for (std::string path = ParentPath(file); !path.empty(); path = ParentPath(path)) {
    const std::string name = LastName(path);
    columns.insert(columns.begin(), name.substr(0, name.find('=')));
  }
  return columns;
}

Status Mismatch(const Location& table, const std::string& has, const std::string& write_has) {
  return Status::Invalid(table.storage->Display(table.path), ": the table is ", has,
                         " but the new files are ", write_has,
                         "; match the table, or replace it with --mode overwrite");
}

std::string DescribePartitions(const std::vector<std::string>& columns) {
  return columns.empty() ? "not partitioned" : "partitioned by " + FormatColumnNames(columns);
}

// Anyone's folder of exports is all CSV or JSON too. Engines leave a marker, partitions or telling names.
Status CheckWrittenAsTable(const Location& table, const TableListing& listing) {
  for (const FileEntry& file : listing.data_files) {
    const bool is_telling =
        file.path.starts_with("part") || file.path.starts_with("data_") || !ParentPath(file.path).empty();
    if (!listing.has_marker && !is_telling)
      return NotATable(table, file.path + " is a loose file, with no _SUCCESS beside it");
  }
  return Status::OK();
}

Status CheckIsTable(const Location& table, const TableListing& listing, WriteMode mode) {
  if (!listing.other_directories.empty()) {
    return NotATable(table, listing.other_directories.front() + " is a directory but not a partition");
  }
  if (listing.data_files.empty() && !listing.has_marker && !listing.other_hidden_files.empty() &&
      mode == WriteMode::kOverwrite) {
    return NotATable(table, "it holds " + listing.other_hidden_files.front() + " and no data");
  }
  ARROW_ASSIGN_OR_RAISE(const std::optional<Format> format, FormatOfTable(table, listing));
  return format && IsText(*format) && mode != WriteMode::kAppend ? CheckWrittenAsTable(table, listing)
                                                                 : Status::OK();
}

// A table without rows is one file that holds its schema, whatever its partition columns. It gives way to
// the first rows.
Result<bool> IsPlaceholder(Job& job, const Location& table, const TableListing& listing) {
  if (listing.data_files.size() != 1 || !ParentPath(listing.data_files[0].path).empty()) return false;
  const auto file = Table::OpenFiles(job, table.storage, {InTable(table, listing.data_files[0])});
  ARROW_RETURN_NOT_OK(file);
  return (*file)->size().rows == 0;
}

Status CheckPartitionColumns(Job& job, const Location& table, const TableListing& listing,
                             const std::vector<std::string>& columns) {
  const std::vector<std::string> existing = PartitionColumnsOf(listing.data_files.front().path);
  const auto plain = [](const std::string& name) { return FoldCase(arrow::util::UriUnescape(name)); };
  if (std::ranges::equal(existing, columns, {}, plain, plain)) return Status::OK();
  ARROW_ASSIGN_OR_RAISE(const bool is_placeholder, IsPlaceholder(job, table, listing));
  return is_placeholder ? Status::OK()
                        : Mismatch(table, DescribePartitions(existing), DescribePartitions(columns));
}

std::string DescribeBuckets(const std::string& file, const DeclaredLayout& layout, bool in_detail) {
  if (!SparkBucketOf(file)) return "not bucketed";
  return in_detail ? "in " + FormatCount(layout.buckets, "bucket") + " of " +
                         FoldCase(FormatColumnNames(layout.bucket_by))
                   : "bucketed";
}

// One file of each side stands for all.
Status CheckFit(Job& job, const TableClaim& claim, const FileEntry& kept, const WrittenFile& added) {
  const Location& table = claim.table();
  if (const auto has = PartitionColumnsOf(kept.path), gets = PartitionColumnsOf(added.path); has != gets) {
    return Mismatch(table, DescribePartitions(has), DescribePartitions(gets));
  }
  const FileEntry files[] = {InTable(table, kept),
                             InTable(claim.staging(), {.path = added.path, .size = added.bytes})};
  ARROW_ASSIGN_OR_RAISE(const Format has, DetectFormat(*table.storage, files[0]));
  ARROW_ASSIGN_OR_RAISE(const Format gets, DetectFormat(*table.storage, files[1]));
  if (has != gets) return Mismatch(table, NameOf(has), NameOf(gets));

  DeclaredLayout layouts[2];
  if (!IsText(has) && kept.size > 0) {
    FileSchema schemas[] = {{nullptr, table.storage->Display(files[0].path)}, {nullptr, "the new files"}};
    for (int side = 0; side < 2; ++side) {
      ARROW_ASSIGN_OR_RAISE(const auto file, Table::OpenFiles(job, table.storage, {files[side]}));
      schemas[side].schema = file->schema();
      ARROW_ASSIGN_OR_RAISE(layouts[side], DeclaredLayoutOf(*file->schema()));
    }
    ARROW_RETURN_NOT_OK(MergeSchemas(schemas));
  }
  const bool both_declare = layouts[0].buckets > 0 && layouts[1].buckets > 0;
  const std::string has_buckets = DescribeBuckets(kept.path, layouts[0], both_declare);
  const std::string gets_buckets = DescribeBuckets(added.path, layouts[1], both_declare);
  return has_buckets == gets_buckets ? Status::OK() : Mismatch(table, has_buckets, gets_buckets);
}

Status CheckNotLinked(const Location& table, const TableListing& listing, const std::string& path) {
  const std::optional<std::string> link = listing.LinkAbove(path);
  if (!link) return Status::OK();
  return Status::Invalid(
      table.storage->Display(ChildPath(table.path, *link)),
      ": this partition is a symbolic link, so overwriting it would delete files outside the table; "
      "remove the link first");
}

}  // namespace

Status CheckWrite(Job& job, const Location& table, const TableListing& listing,
                  const CommitOptions& options) {
  if (listing.empty()) return Status::OK();
  if (options.mode == WriteMode::kError) {
    return Status::AlreadyExists(table.storage->Display(table.path),
                                 ": the output already exists; name another ",
                                 "directory, or pass --mode overwrite, append or overwrite-partitions");
  }
  ARROW_RETURN_NOT_OK(CheckIsTable(table, listing, options.mode));
  if (options.mode == WriteMode::kOverwrite) {
    return listing.linked_directories.empty()
               ? Status::OK()
               : CheckNotLinked(table, listing, listing.linked_directories.front());
  }
  return listing.data_files.empty() ? Status::OK()
                                    : CheckPartitionColumns(job, table, listing, options.partition_columns);
}

Result<TableClaim::Change> PlanWrite(Job& job, const TableClaim& claim, const TableListing& listing,
                                     const CommitOptions& options, const std::vector<WrittenFile>& files) {
  const Location& table = claim.table();
  std::set<std::string> written_directories;
  bool has_rows = false;
  for (const WrittenFile& file : files) {
    written_directories.insert(ParentPath(file.path));
    has_rows |= file.rows > 0;
  }
  const auto is_replaced = [&](const FileEntry& file) {
    if (options.mode != WriteMode::kOverwritePartitions) return options.mode == WriteMode::kOverwrite;
    return written_directories.contains(ParentPath(file.path)) ||
           (options.replaced_directory && IsWithin(file.path, *options.replaced_directory));
  };
  const auto kept = std::ranges::find_if_not(listing.data_files, is_replaced);
  TableClaim::Change change{.as_a_whole = kept == listing.data_files.end(),
                            .durable = !listing.data_files.empty()};
  if (!change.as_a_whole && has_rows && !options.partition_columns.empty()) {
    ARROW_ASSIGN_OR_RAISE(change.as_a_whole, IsPlaceholder(job, table, listing));
  }
  if (!change.as_a_whole && has_rows) ARROW_RETURN_NOT_OK(CheckFit(job, claim, *kept, files.front()));

  for (const WrittenFile& file : files) {
    if (has_rows || change.as_a_whole) change.added.push_back(file.path);
  }
  std::vector<FileEntry> replaced;
  for (const FileEntry& file : listing.data_files) {
    if (!change.as_a_whole && !is_replaced(file)) continue;
    ARROW_RETURN_NOT_OK(CheckNotLinked(table, listing, file.path));
    replaced.push_back(file);
  }
  ARROW_ASSIGN_OR_RAISE(change.removed, StillUnchanged(table, replaced));
  ARROW_RETURN_NOT_OK(AddStaleSideFiles(table, listing, change.as_a_whole, change.removed));
  return change;
}

}  // namespace croupier
