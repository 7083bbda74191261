#include "table/commit/table_commit.h"

#include "table/commit/write_rules.h"

namespace croupier {
namespace {

Result<TableListing> ListAndCheck(Job& job, const Location& table, const CommitOptions& options) {
  ARROW_ASSIGN_OR_RAISE(TableListing listing, ListTable(table, Descend::kIntoPartitions));
  ARROW_RETURN_NOT_OK(CheckWrite(job, table, listing, options));
  return listing;
}

class StagedCommit final : public TableCommit {
 public:
  StagedCommit(Job& job, CommitOptions options, std::unique_ptr<TableClaim> claim, TableListing listing)
      : job_(job), options_(std::move(options)), claim_(std::move(claim)), listing_(std::move(listing)) {}

  const Location& staging() const override { return claim_->staging(); }

  Status Publish(const std::vector<WrittenFile>& files) override {
    ARROW_ASSIGN_OR_RAISE(const TableClaim::Change change,
                          PlanWrite(job_, *claim_, listing_, options_, files));
    return claim_->Apply(change);
  }

 private:
  Job& job_;
  const CommitOptions options_;
  const std::unique_ptr<TableClaim> claim_;
  // From the start of the job, so that no file is deleted that arrived while it ran.
  const TableListing listing_;
};

}  // namespace

Result<WriteMode> ParseWriteMode(std::string_view name) {
  if (name == "error") return WriteMode::kError;
  if (name == "append") return WriteMode::kAppend;
  if (name == "overwrite") return WriteMode::kOverwrite;
  if (name == "overwrite-partitions") return WriteMode::kOverwritePartitions;
  return UsageError("unknown mode '" + std::string(name) +
                    "'; use error, append, overwrite or overwrite-partitions");
}

Status TableCommit::Check(Job& job, const CommitOptions& options) {
  ARROW_ASSIGN_OR_RAISE(const Location table, LocateTable(job, options.output));
  return ListAndCheck(job, table, options).status();
}

Result<std::unique_ptr<TableCommit>> TableCommit::Begin(Job& job, const CommitOptions& options) {
  ARROW_ASSIGN_OR_RAISE(const Location table, LocateTable(job, options.output));
  ARROW_ASSIGN_OR_RAISE(auto claim, TableClaim::Acquire(job, table));
  ARROW_ASSIGN_OR_RAISE(TableListing listing, ListAndCheck(job, table, options));
  return std::make_unique<StagedCommit>(job, options, std::move(claim), std::move(listing));
}

}  // namespace croupier
