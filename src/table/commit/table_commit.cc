#include "table/commit/table_commit.h"

#include <algorithm>
#include <set>

#include "table/commit/table_claim.h"
#include "table/commit/table_contents.h"

namespace croupier {
namespace {

Status CheckMode(const Location& table, const TableContents& contents, const CommitOptions& options) {
  if (options.mode == WriteMode::kError && !contents.empty()) {
    return Status::AlreadyExists(table.storage->Display(table.path),
                                 ": the output already exists; choose another ",
                                 "directory, or pass --mode overwrite, append or overwrite-partitions");
  }
  return Status::OK();
}

class StagedCommit final : public TableCommit {
 public:
  StagedCommit(std::unique_ptr<TableClaim> claim, TableContents contents, WriteMode mode)
      : claim_(std::move(claim)), contents_(std::move(contents)), mode_(mode) {}

  const Location& staging() const override { return claim_->staging(); }

  Status Publish(const std::vector<WrittenFile>& files) override {
    TableClaim::Change change{.as_a_whole = mode_ == WriteMode::kOverwrite,
                              .durable = !contents_.data_files.empty()};
    std::set<std::string> directories;
    for (const WrittenFile& file : files) {
      change.added.push_back(file.path);
      directories.insert(ParentPath(file.path));
    }
    for (const FileEntry& file : contents_.data_files) {
      if (mode_ == WriteMode::kOverwrite ||
          (mode_ == WriteMode::kOverwritePartitions && directories.contains(ParentPath(file.path)))) {
        change.removed.push_back(file.path);
      }
    }
    return claim_->Apply(change);
  }

 private:
  const std::unique_ptr<TableClaim> claim_;
  const TableContents contents_;
  const WriteMode mode_;
};

}  // namespace

Result<WriteMode> ParseWriteMode(std::string_view name) {
  if (name == "error") return WriteMode::kError;
  if (name == "append") return WriteMode::kAppend;
  if (name == "overwrite") return WriteMode::kOverwrite;
  if (name == "overwrite-partitions") return WriteMode::kOverwritePartitions;
  return UsageError("'" + std::string(name) +
                    "' is not a mode; use error, append, overwrite or overwrite-partitions");
}

Status TableCommit::Check(Job& job, const CommitOptions& options) {
  ARROW_ASSIGN_OR_RAISE(const Location table, LocateTable(job, options.output));
  ARROW_ASSIGN_OR_RAISE(const TableContents contents, ListTable(table));
  return CheckMode(table, contents, options);
}

Result<std::unique_ptr<TableCommit>> TableCommit::Begin(Job& job, const CommitOptions& options) {
  ARROW_ASSIGN_OR_RAISE(const Location table, LocateTable(job, options.output));
  ARROW_ASSIGN_OR_RAISE(auto claim, TableClaim::Acquire(job, table));
  ARROW_ASSIGN_OR_RAISE(TableContents contents, ListTable(table));
  ARROW_RETURN_NOT_OK(CheckMode(table, contents, options));
  return std::make_unique<StagedCommit>(std::move(claim), std::move(contents), options.mode);
}

}  // namespace croupier
