// What a commit is about to do to a table, written down first so that the next job can finish or undo it.
// The format is described in docs/guarantees.md.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace croupier {

// Files that enter and leave one directory together.
struct DirectoryChange {
  std::string directory;  // relative to the table; empty for the table itself
  // Relative to `directory`. Added names are new to the table, which is how progress is recognized.
  std::vector<std::string> added;
  std::vector<std::string> removed;
  // The directory may trade places with its staged copy. No other change lies below such a one.
  bool exchange = false;
};

struct Journal {
  std::vector<DirectoryChange> changes;
  bool writes_marker = true;  // otherwise the table has _SUCCESS afterwards only if it had it before
};

std::string ToJson(const Journal& journal);
// Refuses other versions, and paths that would leave the table.
Result<Journal> ParseJournal(std::string_view json);

}  // namespace croupier
