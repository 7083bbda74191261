#pragma once

#include <span>
#include <string_view>

namespace croupier {

struct ZoneFile {
  std::string_view name;   // such as Europe/Paris
  std::string_view bytes;  // in the TZif format
};

// The IANA time zones as they were when the package was built. write_zone_files.py defines this.
std::span<const ZoneFile> ZoneFiles();

}  // namespace croupier
