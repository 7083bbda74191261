// Carries out a journal: puts the added files in place, commits, and only then deletes the removed ones.
// Progress is never recorded, only observed, so the code that cleans up after an error also recovers from
// a kill.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/job.h"
#include "table/commit/directory_swap.h"
#include "table/commit/journal.h"
#include "table/commit/work_area.h"

namespace croupier {

// The caller holds the table's locks.
class Transaction {
 public:
  // Finishes the journal in `area`, if all its files are in place, and otherwise undoes it.
  // False if there is none.
  static Result<bool> Recover(Job& job, const WorkArea& area);

  // Without `durable` nothing is synced, which is enough where there is no old data to lose.
  Transaction(Job& job, const WorkArea& area, Journal journal, bool durable);

  // After a failure the table is as it was, unless the message says otherwise.
  Status Run(StorageLock& lock);

 private:
  std::string Live(const DirectoryChange& change) const { return ChildPath(area_.table, change.directory); }
  std::string Staged(const DirectoryChange& change) const {
    return ChildPath(area_.staging(), change.directory);
  }
  DirectorySwap Swap(const DirectoryChange& change, const std::vector<std::string>& leaving) const;

  Status Prepare(std::vector<std::optional<DirectorySwap>>& swaps);
  Status PutInPlace(std::vector<std::optional<DirectorySwap>>& swaps);
  // False if the files have to be moved one by one.
  Result<bool> PutInPlaceAtOnce(const DirectoryChange& change, std::optional<DirectorySwap>& swap);
  Status HideMarker();
  Status Commit();
  Status Finish();
  Status RemoveAtOnce(const DirectoryChange& change);
  Status KeepWorkingDirectory(const DirectoryChange& change);

  void AwaitLateCopies();
  Status Resume(bool committed);
  Status Undo();
  Status Undo(const DirectoryChange& change);
  Status ReconcileAgain(const DirectoryChange& change);
  Status RestoreMarker();

  Result<size_t> CountPresent(const std::string& directory, const std::vector<std::string>& paths);
  // The directories that hold these files of every change, up to `root` itself. Children come first.
  std::vector<std::string> DirectoriesOf(const std::string& root,
                                         std::vector<std::string> DirectoryChange::* files) const;
  Status RemoveEmptied(std::vector<std::string> DirectoryChange::* files);
  Status Sync(const std::vector<std::string>& paths);

  Job& job_;
  const WorkArea& area_;
  Storage& storage_;
  Journal journal_;
  const bool durable_;
  const std::string working_directory_;
};

}  // namespace croupier
