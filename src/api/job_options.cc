#include "api/job_options.h"

#include <fmt/core.h>

#include <algorithm>

#include "columns/time_zone.h"

namespace croupier {
namespace {

constexpr int64_t kLeastMemory = 256 * kMiB;
// Code, libraries, stacks and the small objects that no pool sees.
constexpr int64_t kProcessBytes = 64 * kMiB;

}  // namespace

Result<Settings> JobOptions::Parse(std::vector<std::string>& notices) const {
  Settings parsed;
  for (const std::string& pair : settings) {
    const size_t equals = pair.find('=');
    if (equals == std::string::npos) return UsageError(fmt::format("--conf: '{}' is not KEY=VALUE", pair));
    ARROW_ASSIGN_OR_RAISE(std::string notice,
                          About("--conf", parsed.Set(pair.substr(0, equals), pair.substr(equals + 1))));
    if (!notice.empty()) notices.push_back(std::move(notice));
  }
  ARROW_RETURN_NOT_OK(SetFromOption(parsed, "--memory", "spark.croupier.memory", memory));
  ARROW_RETURN_NOT_OK(SetFromOption(parsed, "--threads", "spark.croupier.threads", threads));
  ARROW_RETURN_NOT_OK(SetFromOption(parsed, "--temp-dir", "spark.local.dir", temp_dir));
  ARROW_RETURN_NOT_OK(SetFromOption(parsed, "--time-zone", "spark.sql.session.timeZone", time_zone));
  ARROW_RETURN_NOT_OK(About("--time-zone", TimeZone::Find(parsed.time_zone)));
  if (parsed.memory != 0 && parsed.memory < kLeastMemory) {
    return UsageError(
        fmt::format("--memory: {} is too little; give at least 256m", FormatSize(parsed.memory)));
  }
  return parsed;
}

Status SetFromOption(Settings& settings, const std::string& option, const std::string& key,
                     const std::string& value) {
  if (value.empty()) return Status::OK();
  const Status status = settings.Set(key, value).status();
  if (status.ok() || !status.message().starts_with(key + ": ")) return About(option, status);
  return status.WithMessage(option, status.message().substr(key.size()));
}

MemoryShares DivideMemory(const Settings& settings, int64_t usual_limit) {
  const int64_t limit = settings.memory != 0 ? settings.memory : std::max(usual_limit, kLeastMemory / 2);
  const int64_t pool_bytes = limit - kProcessBytes;
  // The rest is for gaps between the pool's blocks.
  return {pool_bytes - pool_bytes / 16,
          settings.engine_memory != 0 ? settings.engine_memory : pool_bytes - pool_bytes / 8};
}

}  // namespace croupier
