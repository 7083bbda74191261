#include "table/commit/transaction.h"

#include <algorithm>
#include <filesystem>
#include <thread>

namespace croupier {
namespace {

std::string WorkingDirectory() {
  std::error_code ignored;
  return std::filesystem::current_path(ignored);
}

Status Unfinished(const Status& cause, std::string_view state, const std::string& table) {
  return Status::IOError(cause.message(), "; ", state, ", so run `croupier compact ", table,
                         "` to repair the table");
}

}  // namespace

Transaction::Transaction(Job& job, const WorkArea& area, Journal journal, bool durable)
    : job_(job),
      area_(area),
      storage_(area.storage),
      journal_(std::move(journal)),
      durable_(durable),
      working_directory_(WorkingDirectory()) {}

Status Transaction::Run(StorageLock& lock) {
  std::vector<std::optional<DirectorySwap>> swaps(journal_.changes.size());
  const Status placed = CatchExceptions([&] {
    ARROW_RETURN_NOT_OK(lock.CheckHeld());
    ARROW_RETURN_NOT_OK(Prepare(swaps));
    ARROW_RETURN_NOT_OK(PutInPlace(swaps));
    ARROW_RETURN_NOT_OK(lock.CheckHeld());
    return Commit();
  });
  const std::string table = storage_.Display(area_.table);
  if (!placed.ok()) {
    if (!placed.IsCancelled()) AwaitLateCopies();
    ARROW_RETURN_NOT_OK(lock.CheckHeld());
    return Undo().ok() ? placed : Unfinished(placed, "the change could not be undone either", table);
  }
  // There is no way back now, so a passing fault deserves a second try.
  Status finished = Finish();
  if (!finished.ok()) finished = Finish();
  return finished.ok() ? finished
                       : Unfinished(finished, "the new files are in place but old ones may remain", table);
}

DirectorySwap Transaction::Swap(const DirectoryChange& change,
                                const std::vector<std::string>& leaving) const {
  return {*area_.local(), Live(change), Staged(change), leaving};
}

Status Transaction::Prepare(std::vector<std::optional<DirectorySwap>>& swaps) {
  std::vector<std::string> files;
  for (const DirectoryChange& change : journal_.changes) {
    for (const std::string& path : change.added) files.push_back(ChildPath(Staged(change), path));
  }
  ARROW_RETURN_NOT_OK(Sync(files));

  std::vector<std::string> to_sync = DirectoriesOf(area_.staging(), &DirectoryChange::added);
  for (size_t i = 0; i < swaps.size(); ++i) {
    ARROW_RETURN_NOT_OK(job_.CheckCancelled());
    DirectoryChange& change = journal_.changes[i];
    if (!change.exchange || change.added.empty()) continue;
    ARROW_ASSIGN_OR_RAISE(const auto live, storage_.Stat(Live(change)));
    if (!live) continue;
    const Status linked = live->is_link ? Status::NotImplemented("an exchange would replace the link")
                                        : swaps[i].emplace(Swap(change, change.removed)).LinkWhatStays();
    if (linked.IsNotImplemented()) {
      change.exchange = false;
      swaps[i].reset();
      continue;
    }
    ARROW_RETURN_NOT_OK(linked);
    to_sync.insert(to_sync.end(), swaps[i]->twin_directories().begin(), swaps[i]->twin_directories().end());
  }

  ARROW_RETURN_NOT_OK(storage_.WriteText(area_.draft_journal(), ToJson(journal_)));
  to_sync.push_back(area_.draft_journal());
  std::ranges::sort(to_sync);
  to_sync.erase(std::unique(to_sync.begin(), to_sync.end()), to_sync.end());
  ARROW_RETURN_NOT_OK(Sync(to_sync));
  ARROW_RETURN_NOT_OK(storage_.Rename(area_.draft_journal(), area_.open_journal()));
  return Sync({area_.root, ParentPath(area_.root)});
}

Status Transaction::PutInPlace(std::vector<std::optional<DirectorySwap>>& swaps) {
  if (journal_.writes_marker && swaps.size() > 1) ARROW_RETURN_NOT_OK(HideMarker());
  std::vector<std::string> moves;
  for (size_t i = 0; i < swaps.size(); ++i) {
    ARROW_RETURN_NOT_OK(job_.CheckCancelled());
    const DirectoryChange& change = journal_.changes[i];
    ARROW_ASSIGN_OR_RAISE(const bool done, PutInPlaceAtOnce(change, swaps[i]));
    if (done) continue;
    for (const std::string& path : change.added) moves.push_back(ChildPath(change.directory, path));
  }
  if (!moves.empty()) ARROW_RETURN_NOT_OK(HideMarker());
  ARROW_RETURN_NOT_OK(storage_.ForEach(moves.size(), [&](size_t i) {
    ARROW_RETURN_NOT_OK(job_.CheckCancelled());
    return storage_.Rename(ChildPath(area_.staging(), moves[i]), ChildPath(area_.table, moves[i]));
  }));

  std::vector<std::string> changed = DirectoriesOf(area_.table, &DirectoryChange::added);
  changed.push_back(ParentPath(area_.root));
  ARROW_RETURN_NOT_OK(Sync(changed));
  for (std::optional<DirectorySwap>& swap : swaps) {
    if (swap) ARROW_RETURN_NOT_OK(swap->Reconcile());
  }
  return job_.CheckCancelled();
}

Result<bool> Transaction::PutInPlaceAtOnce(const DirectoryChange& change,
                                           std::optional<DirectorySwap>& swap) {
  if (!change.exchange || change.added.empty()) return false;
  const Status placed = swap ? swap->Exchange() : storage_.Rename(Staged(change), Live(change));
  if (placed.IsNotImplemented()) {
    swap.reset();
    return false;
  }
  ARROW_RETURN_NOT_OK(placed);
  return true;
}

Status Transaction::HideMarker() {
  const std::string marker = ChildPath(area_.table, kSuccessMarker);
  ARROW_ASSIGN_OR_RAISE(const bool present, storage_.Exists(marker));
  return present ? storage_.Rename(marker, area_.hidden_marker()) : Status::OK();
}

Status Transaction::RestoreMarker() {
  const std::string marker = ChildPath(area_.table, kSuccessMarker);
  ARROW_ASSIGN_OR_RAISE(const bool hidden, storage_.Exists(area_.hidden_marker()));
  ARROW_ASSIGN_OR_RAISE(const bool present, storage_.Exists(marker));
  ARROW_ASSIGN_OR_RAISE(const bool has_table, storage_.Exists(area_.table));
  return hidden && !present && has_table ? storage_.Rename(area_.hidden_marker(), marker) : Status::OK();
}

Status Transaction::Commit() {
  ARROW_RETURN_NOT_OK(storage_.Rename(area_.open_journal(), area_.committed_journal()));
  return Sync({area_.root});
}

Status Transaction::Finish() {
  std::vector<std::string> old_files;
  for (const DirectoryChange& change : journal_.changes) {
    if (change.exchange && change.added.empty()) ARROW_RETURN_NOT_OK(RemoveAtOnce(change));
    for (const std::string& path : change.removed) old_files.push_back(ChildPath(Live(change), path));
  }
  ARROW_RETURN_NOT_OK(
      storage_.ForEach(old_files.size(), [&](size_t i) { return storage_.RemoveFile(old_files[i]); }));
  ARROW_RETURN_NOT_OK(RemoveEmptied(&DirectoryChange::removed));
  if (journal_.writes_marker) {
    ARROW_RETURN_NOT_OK(storage_.WriteText(ChildPath(area_.table, kSuccessMarker), ""));
  } else {
    ARROW_RETURN_NOT_OK(RestoreMarker());
  }
  ARROW_RETURN_NOT_OK(storage_.RemoveFile(area_.open_journal()));
  ARROW_RETURN_NOT_OK(storage_.RemoveFile(area_.committed_journal()));
  for (const DirectoryChange& change : journal_.changes) std::ignore = KeepWorkingDirectory(change);
  return Status::OK();
}

// For a directory that only loses files, and so had nothing to put in place.
Status Transaction::RemoveAtOnce(const DirectoryChange& change) {
  ARROW_ASSIGN_OR_RAISE(const size_t present, CountPresent(Live(change), change.removed));
  ARROW_RETURN_NOT_OK(ReconcileAgain(change));
  if (present < 2) return Status::OK();
  const Status swapped = Swap(change, change.removed).Run();
  return swapped.IsNotImplemented() ? Status::OK() : swapped;
}

// A shell that stands in an exchanged directory would see it deleted. So the original is brought up to
// date and exchanged back. The table is complete whether or not that works.
Status Transaction::KeepWorkingDirectory(const DirectoryChange& change) {
  if (!change.exchange || !IsWithin(working_directory_, Live(change))) return Status::OK();
  if (!IsWithin(WorkingDirectory(), Staged(change))) return Status::OK();
  for (const std::string& path : change.removed) {
    ARROW_RETURN_NOT_OK(storage_.RemoveFile(ChildPath(Staged(change), path)));
  }
  return Swap(change, {}).Run();
}

Result<bool> Transaction::Recover(Job& job, const WorkArea& area) {
  ARROW_ASSIGN_OR_RAISE(const auto committed, area.storage.Stat(area.committed_journal()));
  ARROW_ASSIGN_OR_RAISE(const auto open, area.storage.Stat(area.open_journal()));
  if (!committed && !open) return false;
  const FileEntry& file = committed ? *committed : *open;
  ARROW_ASSIGN_OR_RAISE(const std::string json, area.storage.ReadText(file));
  ARROW_ASSIGN_OR_RAISE(Journal journal, About(area.storage.Display(file.path) +
                                                   ": cannot use the journal of an interrupted job",
                                               ParseJournal(json)));
  for (DirectoryChange& change : journal.changes) change.exchange &= area.local() != nullptr;
  ARROW_RETURN_NOT_OK(
      Transaction(job, area, std::move(journal), /*durable=*/true).Resume(committed.has_value()));
  return true;
}

// An object store goes on with a copy whose client is gone, and one that landed after the undo would double
// rows. There is no asking, so this allows the time that a slow copy of the largest file takes.
void Transaction::AwaitLateCopies() {
  if (storage_.is_local()) return;
  constexpr int64_t kSlowBytesPerMillisecond = 16 * kKiB;
  int64_t largest = 0;
  for (const std::string& directory : DirectoriesOf(area_.staging(), &DirectoryChange::added)) {
    for (const FileEntry& file : storage_.ListIfPresent(directory).ValueOr(std::vector<FileEntry>()))
      largest = std::max(largest, file.size);
  }
  if (largest == 0) return;
  std::this_thread::sleep_for(
      std::chrono::milliseconds(std::clamp<int64_t>(largest / kSlowBytesPerMillisecond, 500, 60'000)));
}

Status Transaction::Resume(bool committed) {
  if (!committed) AwaitLateCopies();
  size_t added = 0;
  size_t present = 0;
  for (const DirectoryChange& change : journal_.changes) {
    ARROW_ASSIGN_OR_RAISE(const size_t count, CountPresent(Live(change), change.added));
    added += change.added.size();
    present += count;
  }
  const std::string table = storage_.Display(area_.table);
  // With none present, either nothing had happened yet or this is no longer the same table.
  if (committed ? present == 0 && added > 0 : present == 0 || present < added) {
    job_.Notice("undoing an interrupted change to " + table);
    return Undo();
  }
  job_.Notice("finishing an interrupted change to " + table);
  if (!committed) {
    ARROW_RETURN_NOT_OK(Sync(DirectoriesOf(area_.table, &DirectoryChange::added)));
    for (const DirectoryChange& change : journal_.changes) ARROW_RETURN_NOT_OK(ReconcileAgain(change));
    ARROW_RETURN_NOT_OK(Commit());
  }
  return Finish();
}

Status Transaction::ReconcileAgain(const DirectoryChange& change) {
  ARROW_ASSIGN_OR_RAISE(const bool has_twin, storage_.Exists(Staged(change)));
  if (!change.exchange || !has_twin) return Status::OK();
  ARROW_RETURN_NOT_OK(Sync({ParentPath(Staged(change))}));
  return Swap(change, change.removed).Reconcile();
}

Status Transaction::Undo() {
  // A commit that failed halfway is taken back first, or a kill from here on would finish it.
  ARROW_ASSIGN_OR_RAISE(const bool open, storage_.Exists(area_.open_journal()));
  ARROW_ASSIGN_OR_RAISE(const bool committed, storage_.Exists(area_.committed_journal()));
  if (!open && !committed) return Status::OK();
  ARROW_RETURN_NOT_OK(open ? storage_.RemoveFile(area_.committed_journal())
                           : storage_.Rename(area_.committed_journal(), area_.open_journal()));
  for (const DirectoryChange& change : journal_.changes) ARROW_RETURN_NOT_OK(Undo(change));
  ARROW_RETURN_NOT_OK(RemoveEmptied(&DirectoryChange::added));
  ARROW_RETURN_NOT_OK(RestoreMarker());
  return storage_.RemoveFile(area_.open_journal());
}

Status Transaction::Undo(const DirectoryChange& change) {
  const std::string live = Live(change);
  ARROW_ASSIGN_OR_RAISE(const size_t added, CountPresent(live, change.added));
  if (added == 0) return Status::OK();
  if (change.exchange && added == change.added.size()) {
    ARROW_ASSIGN_OR_RAISE(const size_t set_aside, CountPresent(Staged(change), change.removed));
    if (set_aside == change.removed.size()) {
      ARROW_RETURN_NOT_OK(ReconcileAgain(change));
      Status swapped = Swap(change, change.added).Run();
      if (!swapped.IsNotImplemented()) return swapped;
    }
  }
  ARROW_ASSIGN_OR_RAISE(const size_t old_files, CountPresent(live, change.removed));
  if (old_files < change.removed.size()) {
    return Status::IOError(
        storage_.Display(live), ": files were deleted here after a job was interrupted, so its ",
        "change cannot be undone safely; compare the table with ", storage_.Display(area_.open_journal()),
        ", then delete ", storage_.Display(area_.root));
  }
  return storage_.ForEach(change.added.size(),
                          [&](size_t i) { return storage_.RemoveFile(ChildPath(live, change.added[i])); });
}

Result<size_t> Transaction::CountPresent(const std::string& directory,
                                         const std::vector<std::string>& paths) {
  std::atomic<size_t> count = 0;
  ARROW_RETURN_NOT_OK(storage_.ForEach(paths.size(), [&](size_t i) -> Status {
    ARROW_ASSIGN_OR_RAISE(const bool present, storage_.Exists(ChildPath(directory, paths[i])));
    count += present ? 1 : 0;
    return Status::OK();
  }));
  return count.load();
}

std::vector<std::string> Transaction::DirectoriesOf(const std::string& root,
                                                    std::vector<std::string> DirectoryChange::* files) const {
  std::set<std::string, std::greater<>> directories;
  for (const DirectoryChange& change : journal_.changes) {
    for (const std::string& file : change.*files) {
      std::string path = ChildPath(change.directory, file);
      do {
        path = ParentPath(path);
      } while (directories.insert(ChildPath(root, path)).second && !path.empty());
    }
  }
  return {directories.begin(), directories.end()};
}

// The sync keeps a power cut from bringing the files back once the journal is gone.
Status Transaction::RemoveEmptied(std::vector<std::string> DirectoryChange::* files) {
  std::vector<std::string> remaining;
  for (const std::string& directory : DirectoriesOf(area_.table, files)) {
    ARROW_ASSIGN_OR_RAISE(const bool gone,
                          directory == area_.table ? Result<bool>(false) : storage_.RemoveIfEmpty(directory));
    if (!gone) remaining.push_back(directory);
  }
  ARROW_ASSIGN_OR_RAISE(const bool has_table, storage_.Exists(area_.table));
  return has_table ? Sync(remaining) : Status::OK();
}

Status Transaction::Sync(const std::vector<std::string>& paths) {
  return durable_ ? storage_.Sync(paths) : Status::OK();
}

}  // namespace croupier
