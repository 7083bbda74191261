// Replaces some files of a local directory in one atomic step. A twin directory, which already holds the
// arriving files, gets hard links to all that stay; then the two are exchanged.
#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "base/storage_local.h"

namespace croupier {

class DirectorySwap {
 public:
  // `leaving` are paths relative to `live`. They end up in `twin`.
  DirectorySwap(LocalStorage& storage, std::string live, std::string twin,
                const std::vector<std::string>& leaving);

  // The steps in order. To survive a power cut, sync twin_directories() after the first and parents()
  // after the second. The first two fail with NotImplemented where they cannot work.
  Status LinkWhatStays();
  Status Exchange();
  // Carries over what other programs did to the directory between those two steps, and leaves the twin
  // with the files that left and no others. It may be repeated, also by another process.
  Status Reconcile();

  // All three, with the syncs.
  Status Run();

  const std::vector<std::string>& twin_directories() const { return twin_directories_; }
  std::vector<std::string> parents() const;

 private:
  // Returns whether the twin has this directory.
  Result<bool> LinkTree(const std::string& relative);
  Status EmptyTwin(const std::string& relative);

  LocalStorage& storage_;
  const std::string live_;
  const std::string twin_;
  const std::unordered_set<std::string> leaving_;
  std::unordered_set<std::string> linked_;
  std::vector<std::string> twin_directories_;
};

}  // namespace croupier
