// Lets the packages find time zones on a system that has no database of them. The system's own comes first,
// since it may be newer.

#include <absl/time/internal/cctz/include/cctz/zone_info_source.h>

#include <algorithm>

#include "zone_files.h"

namespace croupier {
namespace {

using absl::time_internal::cctz::ZoneInfoSource;
using SourcePtr = std::unique_ptr<ZoneInfoSource>;

class BundledZone final : public ZoneInfoSource {
 public:
  explicit BundledZone(std::string_view bytes) : rest_(bytes) {}

  size_t Read(void* to, size_t size) override {
    const size_t copied = rest_.copy(static_cast<char*>(to), size);
    rest_.remove_prefix(copied);
    return copied;
  }

  int Skip(size_t size) override {
    if (size > rest_.size()) return -1;
    rest_.remove_prefix(size);
    return 0;
  }

 private:
  std::string_view rest_;
};

SourcePtr OpenZone(const std::string& name, const std::function<SourcePtr(const std::string&)>& open_system) {
  if (SourcePtr source = open_system(name)) return source;
  const auto files = ZoneFiles();
  const auto file = std::ranges::find(files, name, &ZoneFile::name);
  return file == files.end() ? nullptr : std::make_unique<BundledZone>(file->bytes);
}

}  // namespace
}  // namespace croupier

// Replaces the library's weak definition.
absl::time_internal::cctz_extension::ZoneInfoSourceFactory
    absl::time_internal::cctz_extension::zone_info_source_factory = croupier::OpenZone;
