#include "table/commit/directory_swap.h"

#include "base/storage_path.h"

namespace croupier {

DirectorySwap::DirectorySwap(LocalStorage& storage, std::string live, std::string twin,
                             const std::vector<std::string>& leaving)
    : storage_(storage),
      live_(std::move(live)),
      twin_(std::move(twin)),
      leaving_(leaving.begin(), leaving.end()) {}

Status DirectorySwap::LinkWhatStays() {
  ARROW_RETURN_NOT_OK(storage_.CreateDirectory(twin_));
  return LinkTree("").status();
}

Result<bool> DirectorySwap::LinkTree(const std::string& relative) {
  const std::string from = ChildPath(live_, relative);
  const std::string to = ChildPath(twin_, relative);
  ARROW_ASSIGN_OR_RAISE(const auto entries, storage_.List(from));
  ARROW_ASSIGN_OR_RAISE(bool in_twin, storage_.Exists(to));
  for (const FileEntry& entry : entries) {
    const std::string path = ChildPath(relative, LastName(entry.path));
    if (leaving_.contains(path)) continue;
    if (entry.is_directory && !entry.is_link) {
      ARROW_ASSIGN_OR_RAISE(const bool child_in_twin, LinkTree(path));
      in_twin |= child_in_twin;
      continue;
    }
    if (!std::exchange(in_twin, true)) ARROW_RETURN_NOT_OK(storage_.CreateDirectory(to));
    ARROW_ASSIGN_OR_RAISE(const bool linked, storage_.HardLink(entry.path, ChildPath(twin_, path)));
    if (linked) linked_.insert(path);
  }
  if (in_twin) {
    ARROW_RETURN_NOT_OK(storage_.CopyAttributes(from, to));
    twin_directories_.push_back(to);
  }
  return in_twin;
}

Status DirectorySwap::Exchange() { return storage_.Exchange(live_, twin_); }

std::vector<std::string> DirectorySwap::parents() const { return {ParentPath(live_), ParentPath(twin_)}; }

Status DirectorySwap::Reconcile() {
  ARROW_RETURN_NOT_OK(EmptyTwin(""));
  // What was linked and has not been met again was deleted in between.
  for (const std::string& path : std::exchange(linked_, {})) {
    ARROW_RETURN_NOT_OK(storage_.RemoveFile(ChildPath(live_, path)));
  }
  return Status::OK();
}

Status DirectorySwap::EmptyTwin(const std::string& relative) {
  ARROW_ASSIGN_OR_RAISE(const auto entries, storage_.ListIfPresent(ChildPath(twin_, relative)));
  for (const FileEntry& entry : entries) {
    const std::string path = ChildPath(relative, LastName(entry.path));
    if (leaving_.contains(path)) continue;
    if (entry.is_directory && !entry.is_link) {
      ARROW_RETURN_NOT_OK(EmptyTwin(path));
      continue;
    }
    const std::string live_path = ChildPath(live_, path);
    const bool was_linked = linked_.erase(path) > 0;
    ARROW_ASSIGN_OR_RAISE(const auto live, storage_.Stat(live_path));
    const bool was_added = !live && !was_linked;
    const bool was_replaced = live && !entry.is_link && entry.modified_nanos > live->modified_nanos;
    if (was_replaced) ARROW_RETURN_NOT_OK(storage_.RemoveFile(live_path));
    ARROW_RETURN_NOT_OK(was_added || was_replaced ? storage_.Rename(entry.path, live_path)
                                                  : storage_.RemoveFile(entry.path));
  }
  return Status::OK();
}

Status DirectorySwap::Run() {
  ARROW_RETURN_NOT_OK(LinkWhatStays());
  ARROW_RETURN_NOT_OK(storage_.Sync(twin_directories_));
  ARROW_RETURN_NOT_OK(Exchange());
  ARROW_RETURN_NOT_OK(storage_.Sync(parents()));
  return Reconcile();
}

}  // namespace croupier
