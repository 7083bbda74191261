#include "columns/time_zone.h"

#include <absl/time/time.h>

#include <algorithm>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "columns/calendar.h"

namespace croupier {

struct TimeZone::Region {
  virtual ~Region() = default;
  virtual int32_t OffsetAt(int64_t utc_seconds) const = 0;
  virtual int64_t OffsetOfLocal(int64_t local_seconds) const = 0;
};

namespace {

using RegionPtr = std::shared_ptr<const TimeZone::Region>;

struct SystemRegion final : TimeZone::Region {
  int32_t OffsetAt(int64_t utc_seconds) const override {
    return zone.At(absl::FromUnixSeconds(utc_seconds)).offset;
  }
  int64_t OffsetOfLocal(int64_t local_seconds) const override {
    return local_seconds - absl::ToUnixSeconds(zone.At(absl::CivilSecond() + local_seconds).pre);
  }

  absl::TimeZone zone;
};

class ListedRegion final : public TimeZone::Region {
 public:
  explicit ListedRegion(const std::vector<int64_t>& rules) : offsets_{static_cast<int32_t>(rules[0])} {
    for (size_t i = 1; i + 1 < rules.size(); i += 2) {
      instants_.push_back(rules[i]);
      wall_clocks_.push_back(rules[i] + std::max(rules[i - 1], rules[i + 1]));
      offsets_.push_back(static_cast<int32_t>(rules[i + 1]));
    }
  }

  int32_t OffsetAt(int64_t utc_seconds) const override { return LookUp(instants_, utc_seconds); }
  int64_t OffsetOfLocal(int64_t local_seconds) const override { return LookUp(wall_clocks_, local_seconds); }

 private:
  int32_t LookUp(const std::vector<int64_t>& changes, int64_t seconds) const {
    const int64_t cycle_start = DaysFromCivil({2100, 1, 1}) * kSecondsPerDay;
    if (seconds > cycle_start)
      seconds = cycle_start + (seconds - cycle_start) % (kDaysPerCycle * kSecondsPerDay);
    return offsets_[std::ranges::upper_bound(changes, seconds) - changes.begin()];
  }

  std::vector<int32_t> offsets_;
  std::vector<int64_t> instants_;
  std::vector<int64_t> wall_clocks_;  // at which each gap or overlap ends
};

TimeZone::RuleSource host_rules = nullptr;

// Null if there is no such region.
RegionPtr LoadRegion(const std::string& name) {
  if (host_rules == nullptr) {
    const auto region = std::make_shared<SystemRegion>();
    return absl::LoadTimeZone(name, &region->zone) ? region : nullptr;
  }
  thread_local std::unordered_map<std::string, RegionPtr> known;
  if (const auto found = known.find(name); found != known.end()) return found->second;
  const std::vector<int64_t> rules = host_rules(name);
  return rules.empty() ? nullptr : known[name] = std::make_shared<ListedRegion>(rules);
}

// Java's ZoneId.SHORT_IDS, which Spark accepts.
constexpr std::pair<std::string_view, std::string_view> kShortNames[] = {
    {"ACT", "Australia/Darwin"},
    {"AET", "Australia/Sydney"},
    {"AGT", "America/Argentina/Buenos_Aires"},
    {"ART", "Africa/Cairo"},
    {"AST", "America/Anchorage"},
    {"BET", "America/Sao_Paulo"},
    {"BST", "Asia/Dhaka"},
    {"CAT", "Africa/Harare"},
    {"CNT", "America/St_Johns"},
    {"CST", "America/Chicago"},
    {"CTT", "Asia/Shanghai"},
    {"EAT", "Africa/Addis_Ababa"},
    {"ECT", "Europe/Paris"},
    {"EST", "-05:00"},
    {"HST", "-10:00"},
    {"IET", "America/Indiana/Indianapolis"},
    {"IST", "Asia/Kolkata"},
    {"JST", "Asia/Tokyo"},
    {"MIT", "Pacific/Apia"},
    {"MST", "-07:00"},
    {"NET", "Asia/Yerevan"},
    {"NST", "Pacific/Auckland"},
    {"PLT", "Asia/Karachi"},
    {"PNT", "America/Phoenix"},
    {"PRT", "America/Puerto_Rico"},
    {"PST", "America/Los_Angeles"},
    {"SST", "Pacific/Guadalcanal"},
    {"VST", "Asia/Ho_Chi_Minh"},
    {"Etc/UTC", "UTC"},
    {"Z", "UTC"}};

// "UTC", "+8", "-0330", "GMT+5:30", "+01:02:03".
std::optional<int64_t> ParseOffset(std::string_view text) {
  for (const std::string_view prefix : {"UTC", "GMT", "UT"}) {
    if (text == prefix) return 0;
    if (text.starts_with(prefix)) {
      text.remove_prefix(prefix.size());
      break;
    }
  }
  if (text.size() < 2 || (text[0] != '+' && text[0] != '-')) return std::nullopt;
  const int sign = text[0] == '-' ? -1 : 1;
  text.remove_prefix(1);
  const bool has_colons = text.find(':') != std::string_view::npos;
  if (!has_colons && text.size() > 1 && text.size() % 2 != 0) return std::nullopt;

  int64_t seconds = 0;
  for (int64_t unit = 3600; unit > 0 && !text.empty(); unit /= 60) {
    if (has_colons && unit < 3600 && text[0] == ':') text.remove_prefix(1);
    const std::string_view digits = text.substr(0, has_colons ? text.find(':') : 2);
    if (digits.empty() || digits.size() > 2 || digits.find_first_not_of("0123456789") != std::string::npos) {
      return std::nullopt;
    }
    const int value = std::stoi(std::string(digits));
    if (value > 59) return std::nullopt;
    seconds += value * unit;
    text.remove_prefix(digits.size());
  }
  if (!text.empty() || seconds > 18 * 3600) return std::nullopt;
  return sign * seconds;
}

// The library takes a name for a path, and names come from data too.
bool IsRegionName(std::string_view name) {
  return !name.empty() && name[0] >= 'A' && name[0] <= 'Z' && std::ranges::all_of(name, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '/' || c == '_' || c == '+' || c == '-';
  });
}

}  // namespace

Result<TimeZone> TimeZone::Find(const std::string& name) {
  std::string_view full_name = name;
  for (const auto& [short_name, meaning] : kShortNames) {
    if (name == short_name) full_name = meaning;
  }
  TimeZone found;
  if (const auto offset = ParseOffset(full_name)) {
    found.fixed_offset_ = *offset;
    return found;
  }
  if (IsRegionName(full_name)) found.region_ = LoadRegion(std::string(full_name));
  if (found.region_ == nullptr) {
    return UsageError("unknown time zone '" + name +
                      "'; give a region such as Europe/Paris, UTC, or an offset such as +05:30");
  }
  return found;
}

void TimeZone::TakeRulesFrom(RuleSource source) { host_rules = source; }

const TimeZone::SteadyDay& TimeZone::LookUpDay(int64_t seconds) {
  days_.resize(kCachedDays);
  const int64_t day = FloorDiv(seconds, kSecondsPerDay);
  SteadyDay& entry = days_[static_cast<uint64_t>(day) % kCachedDays];
  if (entry.day != day) {
    // No zone has changed its offset and changed it back within three days.
    const int32_t offset = region_->OffsetAt((day - 1) * kSecondsPerDay);
    entry = {day, offset, offset == region_->OffsetAt((day + 2) * kSecondsPerDay)};
  }
  return entry;
}

int64_t TimeZone::RegionOffsetAt(int64_t utc_seconds) {
  const SteadyDay& day = LookUpDay(utc_seconds);
  return day.steady ? day.offset : region_->OffsetAt(utc_seconds);
}

int64_t TimeZone::RegionOffsetOfLocal(int64_t local_seconds) {
  const SteadyDay& day = LookUpDay(local_seconds);
  return day.steady ? day.offset : region_->OffsetOfLocal(local_seconds);
}

}  // namespace croupier
