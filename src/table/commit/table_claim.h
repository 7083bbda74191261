// One job's exclusive hold on a table, with an empty work area to stage files in.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/job.h"
#include "table/commit/journal.h"
#include "table/commit/work_area.h"

namespace croupier {

// Resolves a path or URI, symbolic links included, so that every name of a table leads to the same lock.
// Fails for a file, and for any place in a Delta, Iceberg or Hudi table.
Result<Location> LocateTable(Job& job, const std::string& path_or_uri);

// Destroying it removes what was staged, and any directories it made for a table that never came to be.
class TableClaim {
 public:
  // Fails at once if another job holds the table. Finishes or undoes what a killed job left.
  static Result<std::unique_ptr<TableClaim>> Acquire(Job& job, Location table);

  TableClaim(Job& job, Location table) : job_(job), table_(std::move(table)) {}
  TableClaim(const TableClaim&) = delete;
  TableClaim& operator=(const TableClaim&) = delete;
  ~TableClaim();

  const Location& table() const { return table_; }
  const Location& staging() const { return staging_; }
  // Whether a killed job's change had to be finished or undone.
  bool repaired() const { return repaired_; }

  // Moves the staged `added` files into the table and deletes the `removed` ones, both given relative to
  // it. The change is atomic for each directory, or with `as_a_whole` for the table, where that is possible.
  struct Change {
    std::vector<std::string> added;
    std::vector<std::string> removed;
    bool as_a_whole = false;
    bool writes_marker = true;
    bool durable = true;
  };
  Status Apply(const Change& change);

 private:
  Status Claim();
  Status ClaimLocal(LocalStorage& local);
  Status LockDirectory(LocalStorage& local, const std::string& directory, bool shared);
  // Locks an area and makes it the one in use.
  Status Enter(WorkArea area);
  Result<bool> CanExchange(LocalStorage& local);
  Status Clear(const WorkArea& area);
  Journal PlanJournal(const Change& change) const;

  Job& job_;
  const Location table_;
  Location staging_;
  std::optional<WorkArea> area_;
  std::vector<std::unique_ptr<StorageLock>> directory_locks_;
  std::vector<std::unique_ptr<StorageLock>> area_locks_;  // the last is that of area_
  std::vector<std::string> missing_directories_;          // the table, then its parents, as far as absent
  bool can_exchange_ = false;
  bool repaired_ = false;
};

// Fails if `directory` is a table, or a partition of one, that a commit has left between two states, so that
// reading it might give some rows twice.
Status CheckNoCommitUnderWay(const Location& directory);

}  // namespace croupier
