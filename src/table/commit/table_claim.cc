#include "table/commit/table_claim.h"

#include <algorithm>
#include <map>

#include "table/commit/table_listing.h"
#include "table/commit/transaction.h"
#include "table/read/listing.h"

namespace croupier {
namespace {

Status Busy(const Location& table) {
  return Status::IOError(
      table.storage->Display(table.path),
      ": another job is writing to this table; run the command again when it has finished",
      table.storage->is_local() ? "" : " (the lock of a killed job expires after a minute)");
}

Status NotADirectory(const Storage& storage, const std::string& path) {
  return Status::Invalid(storage.Display(path), ": this is a file, and a table needs a directory");
}

Status CheckNoJournal(const WorkArea& area) {
  ARROW_ASSIGN_OR_RAISE(const auto entries, area.storage.ListIfPresent(area.root));
  for (const FileEntry& entry : entries) {
    if (entry.path != area.open_journal() && entry.path != area.committed_journal()) continue;
    const std::string table = area.storage.Display(area.table);
    return Status::IOError(table,
                           ": a job is changing this table or was killed while it did; wait for it, or run ",
                           "`croupier compact ", table, "` to finish or undo its work");
  }
  return Status::OK();
}

}  // namespace

Result<Location> LocateTable(Job& job, const std::string& path_or_uri) {
  ARROW_ASSIGN_OR_RAISE(Location table, Storage::Resolve(job, path_or_uri));
  if (auto* local = dynamic_cast<LocalStorage*>(table.storage.get())) {
    ARROW_ASSIGN_OR_RAISE(table.path, local->RealPath(table.path));
  }
  ARROW_ASSIGN_OR_RAISE(const auto entry, table.storage->Stat(table.path));
  if (entry && !entry->is_directory) return NotADirectory(*table.storage, table.path);
  ARROW_RETURN_NOT_OK(RefuseLakehouse(*table.storage, table.path));
  return table;
}

Status CheckNoCommitUnderWay(const Location& directory) {
  ARROW_RETURN_NOT_OK(CheckNoJournal(WorkArea::Inside(directory)));
  for (const std::string& table : EnclosingTables(directory.path)) {
    ARROW_RETURN_NOT_OK(CheckNoJournal(WorkArea::Inside({directory.storage, table})));
  }
  return Status::OK();
}

Result<std::unique_ptr<TableClaim>> TableClaim::Acquire(Job& job, Location table) {
  auto claim = std::make_unique<TableClaim>(job, std::move(table));
  ARROW_RETURN_NOT_OK(claim->Claim());
  return claim;
}

Status TableClaim::Claim() {
  Storage& storage = *table_.storage;
  for (std::string path = table_.path; !ParentPath(path).empty(); path = ParentPath(path)) {
    ARROW_ASSIGN_OR_RAISE(const auto entry, storage.Stat(path));
    if (entry && !entry->is_directory) return NotADirectory(storage, path);
    if (entry) break;
    missing_directories_.push_back(path);
    if (!storage.is_local()) break;  // the user's rights may end at the table
  }
  auto* local = dynamic_cast<LocalStorage*>(&storage);
  for (const std::string& enclosing : EnclosingTables(table_.path)) {
    if (local != nullptr && std::ranges::count(missing_directories_, enclosing) == 0) {
      ARROW_RETURN_NOT_OK(LockDirectory(*local, enclosing, /*shared=*/true));
      ARROW_RETURN_NOT_OK(CheckNoJournal(WorkArea::Beside({table_.storage, enclosing})));
    }
    ARROW_RETURN_NOT_OK(CheckNoJournal(WorkArea::Inside({table_.storage, enclosing})));
  }
  ARROW_RETURN_NOT_OK(local != nullptr ? ClaimLocal(*local) : Enter(WorkArea::Inside(table_)));
  staging_ = {table_.storage, area_->staging()};
  return Status::OK();
}

Status TableClaim::ClaimLocal(LocalStorage& local) {
  const WorkArea beside = WorkArea::Beside(table_);
  const WorkArea inside = WorkArea::Inside(table_);
  const bool is_new = !missing_directories_.empty();
  if (!is_new) ARROW_RETURN_NOT_OK(LockDirectory(local, table_.path, /*shared=*/false));

  const bool can_rename = is_new || local.CanRename(table_.path);
  ARROW_ASSIGN_OR_RAISE(const bool left_beside, local.Exists(beside.root));
  ARROW_ASSIGN_OR_RAISE(const bool left_inside, local.Exists(inside.root));
  if (can_rename || left_beside) ARROW_RETURN_NOT_OK(Enter(beside));
  if (!is_new && can_rename) {
    ARROW_ASSIGN_OR_RAISE(can_exchange_, CanExchange(local));
  }
  const bool work_inside = !is_new && !can_exchange_;
  if (work_inside || left_inside) ARROW_RETURN_NOT_OK(Enter(inside));
  if (!work_inside && left_inside) {
    area_locks_.pop_back();
    area_.emplace(beside);
  }
  if (!can_rename) {
    ARROW_ASSIGN_OR_RAISE(can_exchange_, CanExchange(local));
  }

  ARROW_RETURN_NOT_OK(local.CreateDirectory(area_->staging()));
  // New files then inherit the table's group and access lists, and are no more readable than it is.
  if (!is_new) ARROW_RETURN_NOT_OK(local.CopyAttributes(table_.path, area_->staging()));
  // This directory may become the table.
  return LockDirectory(local, area_->staging(), /*shared=*/false);
}

Status TableClaim::LockDirectory(LocalStorage& local, const std::string& directory, bool shared) {
  ARROW_ASSIGN_OR_RAISE(auto lock, local.TryLockDirectory(directory, shared));
  if (!lock) return Busy(table_);
  directory_locks_.push_back(std::move(lock));
  return Status::OK();
}

Status TableClaim::Enter(WorkArea area) {
  ARROW_ASSIGN_OR_RAISE(const auto entry, area.storage.Stat(area.root));
  if (entry && (entry->is_link || !entry->is_directory)) {
    return Status::Invalid(area.storage.Display(area.root),
                           ": Croupier needs this name for its work; move it away");
  }
  ARROW_ASSIGN_OR_RAISE(auto lock, area.storage.TryLock(area.root));
  if (!lock) return Busy(table_);
  area_locks_.push_back(std::move(lock));
  area_.emplace(std::move(area));
  ARROW_ASSIGN_OR_RAISE(const bool repaired, Transaction::Recover(job_, *area_));
  repaired_ |= repaired;
  return Clear(*area_);
}

Result<bool> TableClaim::CanExchange(LocalStorage& local) {
  const std::string probe = area_->probe();
  ARROW_RETURN_NOT_OK(local.CreateDirectory(ChildPath(probe, "a")));
  ARROW_RETURN_NOT_OK(local.CreateDirectory(ChildPath(probe, "b")));
  const Status exchanged = local.Exchange(ChildPath(probe, "a"), ChildPath(probe, "b"));
  if (!exchanged.IsNotImplemented()) ARROW_RETURN_NOT_OK(exchanged);
  ARROW_RETURN_NOT_OK(local.RemoveTree(probe));
  return exchanged.ok();
}

// While there is a journal, the area may hold the only copy of old files.
Status TableClaim::Clear(const WorkArea& area) {
  ARROW_RETURN_NOT_OK(area_locks_.back()->CheckHeld());
  ARROW_RETURN_NOT_OK(CheckNoJournal(area));
  ARROW_ASSIGN_OR_RAISE(const auto entries, area.storage.ListIfPresent(area.root));
  const std::string ours[] = {area.staging(), area.probe(), area.draft_journal(), area.hidden_marker()};
  for (const FileEntry& entry : entries) {
    if (std::ranges::count(ours, entry.path) == 0) continue;
    ARROW_RETURN_NOT_OK(entry.is_directory ? area.storage.RemoveTree(entry.path)
                                           : area.storage.RemoveFile(entry.path));
  }
  return Status::OK();
}

TableClaim::~TableClaim() {
  // A passing fault gets a second try.
  if (area_ && !Clear(*area_).ok() && !Clear(*area_).ok()) {
    job_.Notice(table_.storage->Display(area_->root) + " is left for the next job on this table to clear");
  }
  area_locks_.clear();
  for (const std::string& directory : missing_directories_) {
    if (!table_.storage->RemoveIfEmpty(directory).ValueOr(false)) break;
  }
}

Status TableClaim::Apply(const Change& change) {
  ARROW_RETURN_NOT_OK(job_.CheckCancelled());
  Storage& storage = *table_.storage;
  ARROW_ASSIGN_OR_RAISE(const bool exists, storage.Exists(table_.path));
  if (exists || area_->is_inside()) {
    return Transaction(job_, *area_, PlanJournal(change), change.durable).Run(*area_locks_.back());
  }
  if (!change.removed.empty()) {
    return Status::IOError(storage.Display(table_.path), ": the table was deleted while the job ran");
  }
  ARROW_RETURN_NOT_OK(storage.WriteText(ChildPath(area_->staging(), kSuccessMarker), ""));
  return storage.Rename(area_->staging(), table_.path);
}

Journal TableClaim::PlanJournal(const Change& change) const {
  const bool can_exchange_table = can_exchange_ && !area_->is_inside();
  const bool as_a_whole = change.as_a_whole && can_exchange_table;
  std::map<std::string, DirectoryChange> by_directory;
  const auto place = [&](const std::string& path, std::vector<std::string> DirectoryChange::* files) {
    (by_directory[as_a_whole ? "" : ParentPath(path)].*files).push_back(as_a_whole ? path : LastName(path));
  };
  for (const std::string& path : change.added) place(path, &DirectoryChange::added);
  for (const std::string& path : change.removed) place(path, &DirectoryChange::removed);

  Journal journal{.writes_marker = change.writes_marker};
  for (auto& [directory, files] : by_directory) {
    const auto next = by_directory.lower_bound(directory + "/");
    const bool is_possible = directory.empty() ? can_exchange_table && by_directory.size() == 1
                                               : can_exchange_ && (next == by_directory.end() ||
                                                                   !IsWithin(next->first, directory));
    files.directory = directory;
    files.exchange = is_possible;
    journal.changes.push_back(std::move(files));
  }
  return journal;
}

}  // namespace croupier
