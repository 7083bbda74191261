// The options that every command and API call has, and the job that they describe.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/settings.h"

namespace croupier {

// As typed. An empty text is an option that was left out.
struct JobOptions {
  std::string memory;
  std::string threads;
  std::string temp_dir;
  std::string time_zone;
  std::vector<std::string> settings;  // KEY=VALUE

  // Adds a notice for each setting that is ignored.
  Result<Settings> Parse(std::vector<std::string>& notices) const;
};

// Applies an option that stands for a setting, unless it was left out. An error names the option.
Status SetFromOption(Settings& settings, const std::string& option, const std::string& key,
                     const std::string& value);

// How a memory limit is divided.
struct MemoryShares {
  int64_t resident = 0;  // what the pool may keep from the system
  int64_t engine = 0;    // what the job may use of that
};
// `usual_limit` counts if the settings name none.
MemoryShares DivideMemory(const Settings& settings, int64_t usual_limit);

}  // namespace croupier
