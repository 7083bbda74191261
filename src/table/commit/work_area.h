// The hidden directory in which a job prepares its change to a table.
#pragma once

#include <string>
#include <string_view>

#include "base/storage.h"
#include "base/storage_local.h"
#include "base/storage_path.h"

namespace croupier {

inline constexpr std::string_view kSuccessMarker = "_SUCCESS";
inline constexpr std::string_view kInnerWorkName = "_croupier";
inline constexpr std::string_view kOuterWorkSuffix = ".croupier";

struct WorkArea {
  // Beside the table, which can then be renamed or exchanged as a whole.
  static WorkArea Beside(const Location& table) {
    const std::string name =
        "." + LastName(table.path).substr(0, kLongestName) + std::string(kOuterWorkSuffix);
    return {*table.storage, table.path, ChildPath(ParentPath(table.path), name)};
  }
  // For where it cannot: on S3 and NFS, at a mount point, or under a parent that is read-only.
  static WorkArea Inside(const Location& table) {
    return {*table.storage, table.path, ChildPath(table.path, kInnerWorkName)};
  }

  bool is_inside() const { return ParentPath(root) == table; }
  // Null on an object store.
  LocalStorage* local() const { return dynamic_cast<LocalStorage*>(&storage); }

  // New files, laid out as in the table. A directory that has been exchanged holds the old files instead.
  std::string staging() const { return ChildPath(root, "new"); }
  // Where an exchange is tried out.
  std::string probe() const { return ChildPath(root, "probe"); }
  // The journal has the first name while it is written, the second while the change can be undone, and
  // the third once it can only be finished.
  std::string draft_journal() const { return ChildPath(root, "draft.json"); }
  std::string open_journal() const { return ChildPath(root, "journal.json"); }
  std::string committed_journal() const { return ChildPath(root, "committed.json"); }
  // The table's _SUCCESS, while the table is between two states.
  std::string hidden_marker() const { return ChildPath(root, kSuccessMarker); }

  Storage& storage;
  std::string table;
  std::string root;

 private:
  static constexpr size_t kLongestName = 240;
};

}  // namespace croupier
