// One line of an event log to an event. Fields may come in any order, and unknown ones are passed over.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "report/event_log/events.h"

namespace croupier::report {

// REQUIRES, for every line: 64 bytes after it may be read
class EventParser {
 public:
  EventParser();
  ~EventParser();

  // Empty if the line is no whole event.
  std::optional<Event> Parse(std::string_view line);
  // What the task of a TaskEnd line added to each accumulator. Most of such a line, and seldom needed.
  Accumulated ParseUpdates(std::string_view line);

  // Whether the line starts as that of an event which Parse passes over.
  static bool IsOtherEvent(std::string_view line);
  // Whether an event could start so.
  static bool StartsAsEvent(std::string_view line);

 private:
  struct Library;
  const std::unique_ptr<Library> library_;
};

}  // namespace croupier::report
