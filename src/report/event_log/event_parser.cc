#include "report/event_log/event_parser.h"

#include "report/event_log/json_fields.h"

namespace croupier::report {
namespace {

using Document = simdjson::ondemand::document;

constexpr int kMostPlanDepth = 1000;

// `amount` is "Value" or "Update".
template <size_t kSize>
Accumulated ParseAccumulables(JsonValue& list, const char (&amount)[kSize]) {
  Accumulated accumulated;
  ForEachElement(list, [&](JsonValue& entry) {
    std::pair<int64_t, int64_t> found(-1, -1);
    bool is_task_metric = false;
    ForEachFieldUntil(entry, [&](JsonKey key, JsonValue& value) {
      if (key == "ID") found.first = CountOf(value);
      if (key == "Name") is_task_metric = value.raw_json_token().starts_with("\"internal.");
      if (key == amount) found.second = CountOf(value);
      return is_task_metric || (found.first >= 0 && found.second >= 0);
    });
    if (!is_task_metric && found.first >= 0)
      accumulated.emplace_back(found.first, std::max<int64_t>(found.second, 0));
  });
  return accumulated;
}

void ParseProperties(JsonValue& object, Properties& properties) {
  ForEachField(object,
               [&](JsonKey key, JsonValue& value) { properties.emplace_back(key.text(), TextOf(value)); });
}

StageInfo ParseStageInfo(JsonValue& object) {
  StageInfo stage;
  const auto parse_rdd = [&](JsonValue& rdd) {
    ForEachFieldUntil(rdd, [&](JsonKey key, JsonValue& value) {
      if (key == "RDD ID") stage.last_rdd = std::max(stage.last_rdd, CountOf(value));
      return key == "RDD ID";
    });
  };
  ForEachField(object, [&](JsonKey key, JsonValue& value) {
    if (key == "Stage ID") stage.id = IdOf(value);
    if (key == "Stage Attempt ID") stage.attempt = IdOf(value);
    if (key == "Stage Name") stage.name = TextOf(value);
    if (key == "Number of Tasks") stage.tasks = IdOf(value);
    if (key == "RDD Info") ForEachElement(value, parse_rdd);
    if (key == "Parent IDs") ForEachElement(value, [&](JsonValue& id) { stage.parents.push_back(IdOf(id)); });
    if (key == "Submission Time") stage.start = SecondsOf(value);
    if (key == "Completion Time") stage.end = SecondsOf(value);
    if (key == "Failure Reason") stage.failed = value.raw_json_token().starts_with('"');
    if (key == "Accumulables") stage.accumulated = ParseAccumulables(value, "Value");
  });
  return stage;
}

template <typename StageEvent>
Event ParseStageEvent(Document& event) {
  StageEvent parsed;
  ForEachFieldUntil(event, [&](JsonKey key, JsonValue& value) {
    if (key == "Stage Info") parsed = {ParseStageInfo(value)};
    return key == "Stage Info";
  });
  return parsed;
}

void ParseTaskMetrics(JsonValue& metrics, Task& task) {
  // The names in the four groups of counters differ, so one function reads them all.
  const auto parse_counter = [&](JsonKey key, JsonValue& value) {
    const auto add = [&](int64_t& counter) { counter = std::min(counter + CountOf(value), INT64_MAX / 16); };
    if (key == "Remote Bytes Read" || key == "Local Bytes Read") add(task.shuffle_read_bytes);
    if (key == "Total Records Read" || key == "Records Read") add(task.rows_read);
    if (key == "Shuffle Records Written" || key == "Records Written") add(task.rows_written);
    if (key == "Shuffle Bytes Written") add(task.shuffle_write_bytes);
    if (key == "Bytes Read") add(task.input_bytes);
    if (key == "Bytes Written") add(task.output_bytes);
    if (key == "Fetch Wait Time") task.shuffle_seconds += SecondsOf(value);
    if (key == "Shuffle Write Time") task.shuffle_seconds += static_cast<double>(CountOf(value)) / 1e9;
  };
  ForEachField(metrics, [&](JsonKey key, JsonValue& value) {
    if (key == "Executor Deserialize Time") task.setup_seconds = SecondsOf(value);
    if (key == "JVM GC Time") task.gc_seconds = SecondsOf(value);
    if (key == "Peak Execution Memory") task.peak_memory = CountOf(value);
    if (key == "Memory Bytes Spilled") task.spill_memory_bytes = CountOf(value);
    if (key == "Disk Bytes Spilled") task.spill_bytes = CountOf(value);
    if (key == "Shuffle Read Metrics" || key == "Shuffle Write Metrics" || key == "Input Metrics" ||
        key == "Output Metrics")
      ForEachField(value, parse_counter);
  });
}

Event ParseTaskEnd(Document& event) {
  TaskEnd parsed;
  double end = 0;
  const auto parse_reason = [&](JsonKey key, JsonValue& value) {
    if (key == "Reason") parsed.succeeded = TextOf(value) == "Success";
  };
  const auto parse_info = [&](JsonKey key, JsonValue& value) {
    if (key == "Index") parsed.task.index = IdOf(value);
    if (key == "Launch Time") parsed.task.start = SecondsOf(value);
    if (key == "Finish Time") end = SecondsOf(value);
  };
  ForEachField(event, [&](JsonKey key, JsonValue& value) {
    if (key == "Stage ID") parsed.stage = IdOf(value);
    if (key == "Stage Attempt ID") parsed.attempt = IdOf(value);
    if (key == "Task End Reason") ForEachField(value, parse_reason);
    if (key == "Task Info") ForEachField(value, parse_info);
    if (key != "Task Metrics") return;
    parsed.has_metrics = value.raw_json_token().starts_with('{');
    ParseTaskMetrics(value, parsed.task);
  });
  parsed.task.seconds = std::max(end - parsed.task.start, 0.0);
  return parsed;
}

// Appends the node and those below it, each before its children.
void ParsePlanNode(JsonValue& object, int parent, int depth, SparkPlan& plan) {
  if (depth > kMostPlanDepth) return;
  const int index = plan.AddNode(parent);
  NodeInfo info;
  const auto parse_metric = [&](JsonValue& metric) {
    auto& added = info.metrics.emplace_back();
    ForEachField(metric, [&](JsonKey key, JsonValue& value) {
      if (key == "name") added.first = TextOf(value);
      if (key == "accumulatorId") added.second = CountOf(value);
    });
  };
  const auto parse_metadata = [&](JsonKey key, JsonValue& value) {
    if (key == "Location") info.location = TextOf(value);
  };
  ForEachField(object, [&](JsonKey key, JsonValue& value) {
    if (key == "nodeName") info.name = TextOf(value);
    if (key == "simpleString") info.text = TextOf(value);
    if (key == "metadata") ForEachField(value, parse_metadata);
    if (key == "metrics") ForEachElement(value, parse_metric);
    if (key == "children")
      ForEachElement(value, [&](JsonValue& child) { ParsePlanNode(child, index, depth + 1, plan); });
  });
  plan.Describe(index, info);
}

Event ParseQueryStart(Document& event) {
  QueryStart parsed;
  ForEachField(event, [&](JsonKey key, JsonValue& value) {
    if (key == "executionId") parsed.id = CountOf(value);
    if (key == "description") parsed.description = TextOf(value);
    if (key == "modifiedConfigs") ParseProperties(value, parsed.properties);
  });
  return parsed;
}

Event ParseDriverUpdates(Document& event) {
  DriverUpdates parsed;
  const auto parse_pair = [&](JsonValue& pair) {
    auto& added = parsed.accumulated.emplace_back();
    ForEachElement(pair, [&](JsonValue& value) { added = {added.second, CountOf(value)}; });
  };
  ForEachField(event, [&](JsonKey key, JsonValue& value) {
    if (key == "executionId") parsed.query = CountOf(value);
    if (key == "accumUpdates") ForEachElement(value, parse_pair);
  });
  return parsed;
}

Event ParseJobStart(Document& event) {
  JobStart parsed;
  ForEachField(event, [&](JsonKey key, JsonValue& value) {
    if (key == "Job ID") parsed.id = CountOf(value);
    if (key == "Properties") ParseProperties(value, parsed.properties);
    if (key == "Stage Infos")
      ForEachElement(value, [&](JsonValue& stage) { parsed.stages.push_back(ParseStageInfo(stage)); });
  });
  return parsed;
}

Event ParseEnvironment(Document& event) {
  Environment parsed;
  ForEachField(event, [&](JsonKey key, JsonValue& value) {
    ParseProperties(value, key == "Spark Properties" ? parsed.spark : parsed.others);
  });
  return parsed;
}

Event ParseExecutorChange(Document& event) {
  ExecutorChange parsed;
  const auto parse_info = [&](JsonKey key, JsonValue& value) {
    if (key == "Total Cores") parsed.cores = IdOf(value);
  };
  ForEachField(event, [&](JsonKey key, JsonValue& value) {
    if (key == "Executor ID") parsed.id = TextOf(value);
    if (key == "Executor Info") ForEachField(value, parse_info);
  });
  return parsed;
}

// The events of one or two plain fields.
template <typename Small>
Event ParseSmall(Document& event) {
  Small parsed;
  ForEachField(event, [&](JsonKey key, JsonValue& value) {
    if constexpr (requires { parsed.version; }) {
      if (key == "Spark Version") parsed.version = TextOf(value);
    }
    if constexpr (requires { parsed.name; }) {
      if (key == "App Name") parsed.name = TextOf(value);
    }
    if constexpr (requires { parsed.time; }) {
      if (key == "Timestamp") parsed.time = SecondsOf(value);
    }
    if constexpr (requires { parsed.id; }) {
      if (key == "Job ID" || key == "executionId") parsed.id = CountOf(value);
    }
  });
  return parsed;
}

using ParseFunction = Event (*)(Document&);

// Null for the events that do not matter.
ParseFunction FunctionFor(std::string_view type) {
  constexpr std::pair<std::string_view, ParseFunction> kFunctions[] = {
      {"SparkListenerTaskEnd", ParseTaskEnd},
      {"SparkListenerStageSubmitted", ParseStageEvent<StageStart>},
      {"SparkListenerStageCompleted", ParseStageEvent<StageEnd>},
      {"SparkListenerJobStart", ParseJobStart},
      {"SparkListenerJobEnd", ParseSmall<JobEnd>},
      {"SparkListenerSQLExecutionStart", ParseQueryStart},
      {"SparkListenerSQLAdaptiveExecutionUpdate", ParseSmall<NewPlan>},
      {"SparkListenerDriverAccumUpdates", ParseDriverUpdates},
      {"SparkListenerSQLExecutionEnd", ParseSmall<QueryEnd>},
      {"SparkListenerExecutorAdded", ParseExecutorChange},
      {"SparkListenerExecutorRemoved", ParseExecutorChange},
      {"SparkListenerEnvironmentUpdate", ParseEnvironment},
      {"SparkListenerApplicationStart", ParseSmall<ApplicationStart>},
      {"SparkListenerApplicationEnd", ParseSmall<ApplicationEnd>},
      {"SparkListenerLogStart", ParseSmall<LogStart>},
      {"DBCEventLoggingListenerMetadata", ParseSmall<LogStart>}};
  type.remove_prefix(type.rfind('.') + 1);
  const auto* found = std::ranges::find(kFunctions, type, [](const auto& entry) { return entry.first; });
  return found != std::end(kFunctions) ? found->second : nullptr;
}

constexpr std::string_view kLineStart = "{\"Event\":";

// Spark writes the type first, so most lines can be passed over without parsing. Empty if it is not there.
std::string_view LeadingType(std::string_view line) {
  if (!line.starts_with(kLineStart)) return "";
  const size_t open = line.find('"', kLineStart.size());
  const size_t close = line.find('"', open + 1);
  return open == std::string_view::npos || close == std::string_view::npos
             ? ""
             : line.substr(open + 1, close - open - 1);
}

size_t Find(std::string_view text, std::string_view part, size_t from = 0) {
  const void* found = memmem(text.data() + from, text.size() - from, part.data(), part.size());
  return found == nullptr ? std::string_view::npos : static_cast<const char*>(found) - text.data();
}

// The line without its bulky middle, if its fields are in Spark's own order, or else nothing. Quotes inside a
// string are escaped, so these marks can only be the names of fields.
std::string Abridged(std::string_view line, ParseFunction parse) {
  constexpr size_t kHeadBytes = 1024;
  constexpr size_t kTailBytes = 1536;
  const std::string_view head = line.substr(0, kHeadBytes);
  if (parse == ParseSmall<NewPlan>) {
    const size_t plan = Find(head, ",\"physicalPlanDescription\":");
    return plan != head.npos && Find(head, "\"executionId\":") < plan
               ? std::string(head.substr(0, plan)) + "}"
               : "";
  }
  if (parse != ParseTaskEnd) return "";
  const size_t updates = Find(head, "\"Killed\":false,\"Accumulables\":");
  if (updates == head.npos || Find(head, "\"Finish Time\":") > updates) return "";
  const size_t metrics =
      Find(line, "\"Task Metrics\":{", std::max(updates, line.size() - std::min(line.size(), kTailBytes)));
  return metrics == line.npos
             ? ""
             : std::string(head.substr(0, updates - 1)).append("},").append(line.substr(metrics));
}

}  // namespace

struct EventParser::Library {
  simdjson::ondemand::parser parser;
  KeptLine abridged;

  Document Open(std::string_view line) {
    return parser.iterate(line.data(), line.size(), line.size() + simdjson::SIMDJSON_PADDING);
  }
};

EventParser::EventParser() : library_(std::make_unique<Library>()) {}
EventParser::~EventParser() = default;

bool EventParser::IsOtherEvent(std::string_view line) {
  const std::string_view type = LeadingType(line);
  return !type.empty() && FunctionFor(type) == nullptr;
}

bool EventParser::StartsAsEvent(std::string_view line) {
  return line.starts_with(kLineStart) || kLineStart.starts_with(line);
}

std::optional<Event> EventParser::Parse(std::string_view line) {
  if (!line.ends_with('}')) return std::nullopt;
  try {
    std::string_view type = LeadingType(line);
    if (type.empty()) {
      Document event = library_->Open(line);
      ForEachField(event, [&](JsonKey key, JsonValue& value) {
        if (key == "Event") type = TextOf(value);
      });
      if (type.empty()) return std::nullopt;
    }
    const ParseFunction parse = FunctionFor(type);
    if (parse == nullptr) return OtherEvent();
    library_->abridged.Keep(Abridged(line, parse));
    Document event = library_->Open(library_->abridged.line().empty() ? line : library_->abridged.line());
    return parse(event);
  } catch (const simdjson::simdjson_error&) {
    return std::nullopt;
  }
}

SparkPlan EventParser::ParsePlan(std::string_view line) {
  SparkPlan plan;
  try {
    Document event = library_->Open(line);
    ForEachField(event, [&](JsonKey key, JsonValue& value) {
      if (key == "sparkPlanInfo") ParsePlanNode(value, -1, 0, plan);
    });
  } catch (const simdjson::simdjson_error&) {
    return {};
  }
  return plan;
}

Accumulated EventParser::ParseUpdates(std::string_view line) {
  Accumulated updates;
  try {
    Document event = library_->Open(line);
    const auto parse_info = [&](JsonKey key, JsonValue& value) {
      if (key == "Accumulables") updates = ParseAccumulables(value, "Update");
    };
    ForEachField(event, [&](JsonKey key, JsonValue& value) {
      if (key == "Task Info") ForEachField(value, parse_info);
    });
  } catch (const simdjson::simdjson_error&) {
    return {};
  }
  return updates;
}

}  // namespace croupier::report
