// One line of an event log to an event. Fields may come in any order, and unknown ones are passed over.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "report/event_log/events.h"

namespace croupier::report {

// A copy that the parser can read later.
class KeptLine {
 public:
  void Keep(std::string_view line) { padded_.assign(line).append(kPadding, '\n'); }
  std::string_view line() const { return {padded_.data(), std::max(padded_.size(), kPadding) - kPadding}; }

 private:
  static constexpr size_t kPadding = 64;
  std::string padded_;
};

// REQUIRES, for every line: 64 bytes after it may be read
class EventParser {
 public:
  EventParser();
  ~EventParser();

  // Empty if the line is no whole event.
  std::optional<Event> Parse(std::string_view line);

  // These two parts are most of a log, and few of them are needed. They are empty if the line is damaged.
  // What the task of a TaskEnd line added to each accumulator.
  Accumulated ParseUpdates(std::string_view line);
  SparkPlan ParsePlan(std::string_view line);

  // Whether the line starts as that of an event which Parse passes over.
  static bool IsOtherEvent(std::string_view line);
  // Whether an event could start so.
  static bool StartsAsEvent(std::string_view line);

 private:
  struct Library;
  const std::unique_ptr<Library> library_;
};

}  // namespace croupier::report
