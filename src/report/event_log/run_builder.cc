#include "report/event_log/run_builder.h"

#include <algorithm>
#include <charconv>

namespace croupier::report {
namespace {

// A log that lost its end events must not fill memory: beyond this many, the oldest counts as ended.
constexpr size_t kMostOpen = 512;
constexpr size_t kMostDetailedStages = 4000;
constexpr size_t kMostPlanBytes = 16 * kMiB;
constexpr size_t kMostKeptTaskBytes = 128 * kKiB;
constexpr size_t kMostGaps = 12;
constexpr int64_t kMostLinesBeforeEvents = 100;
constexpr size_t kMostNameCharacters = 120;
constexpr size_t kMostQueryCharacters = 4000;

template <typename Number>
std::string_view ReadNumber(std::string_view text, Number& number) {
  return text.substr(std::from_chars(text.data(), text.data() + text.size(), number).ptr - text.data());
}

void KeepLargest(const Accumulated& accumulated, std::unordered_map<int64_t, int64_t>& values) {
  for (const auto& [id, amount] : accumulated) values[id] = std::max(values[id], amount);
}

}  // namespace

Status RunBuilder::AddLine(std::string_view line, bool is_whole) {
  if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
  line.remove_prefix(std::min(line.find_first_not_of(" \t\r"), line.size()));
  line = line.substr(0, line.find_last_not_of(" \t\r") + 1);
  if (line.empty()) return Status::OK();
  is_event_log_ |= EventParser::StartsAsEvent(line);
  if (!is_whole && is_event_log_) {
    if (!EventParser::IsOtherEvent(line)) NoteGap("an event is too long to read");
    return Status::OK();
  }
  const std::optional<Event> event = is_whole ? parser_.Parse(line) : std::nullopt;
  if (!event) {
    ++broken_lines_;
    return is_event_log_ || (is_whole && broken_lines_ < kMostLinesBeforeEvents)
               ? Status::OK()
               : Status::Invalid("no events");
  }
  is_event_log_ = true;
  line_ = line;
  std::visit([this](const auto& known) { On(known); }, *event);
  return Status::OK();
}

void RunBuilder::NoteGap(const std::string& why) {
  if (run_.gaps.size() < kMostGaps && std::ranges::count(run_.gaps, why) == 0) run_.gaps.push_back(why);
}

void RunBuilder::NoteTime(double time) {
  if (time == 0) return;
  run_.start = run_.start == 0 ? time : std::min(run_.start, time);
  run_.end = std::max(run_.end, time);
}

void RunBuilder::NoteProperties(const Properties& properties, Tuning& tuning) {
  for (const auto& [key, value] : properties) {
    secrets_.Note(key, value);
    tuning.Set(key, value);
  }
}

void RunBuilder::On(const LogStart& event) {
  has_start_ = true;
  run_.engine = "Spark " + secrets_.Hide(event.version, kMostNameCharacters);
  const std::string_view rest = ReadNumber(event.version, run_.spark_version.first);
  if (rest.starts_with('.')) ReadNumber(rest.substr(1), run_.spark_version.second);
}

void RunBuilder::On(const Environment& event) {
  NoteProperties(event.spark, tuning_);
  for (const auto& [key, value] : event.others) secrets_.Note(key, value);
}

void RunBuilder::On(const ApplicationStart& event) {
  has_start_ = true;
  run_.title = secrets_.Hide(event.name, kMostNameCharacters);
  NoteTime(event.time);
}

void RunBuilder::On(const ApplicationEnd& event) {
  has_end_ = true;
  NoteTime(event.time);
}

void RunBuilder::On(const ExecutorChange& event) {
  const std::string id(event.id.substr(0, kMostNameCharacters));
  cores_ += event.cores - std::exchange(executor_cores_[id], event.cores);
  if (event.cores == 0) executor_cores_.erase(id);
  run_.cores = std::max(run_.cores, cores_);
  run_.executors = std::max<int64_t>(run_.executors, std::ssize(executor_cores_));
}

void RunBuilder::On(const JobStart& event) {
  OpenJob job;
  for (const auto& [key, value] : event.properties) {
    if (key == "spark.sql.execution.id") ReadNumber(value, job.query);
  }
  const auto query = queries_.find(job.query);
  Tuning tuning = query != queries_.end() ? query->second.tuning : tuning_;
  NoteProperties(event.properties, tuning);
  if (tuning != *last_tuning_) last_tuning_ = std::make_shared<Tuning>(tuning);
  job.tuning = last_tuning_;
  for (const StageInfo& stage : event.stages) job.last_rdds[stage.id] = stage.last_rdd;
  if (jobs_.size() == kMostOpen) jobs_.erase(jobs_.begin());
  jobs_[event.id] = std::move(job);
}

Stage& RunBuilder::StageOf(const StageInfo& info) {
  const Attempt attempt{info.id, info.attempt};
  const auto [entry, is_new] = stages_.try_emplace(attempt);
  Stage& stage = entry->second;
  if (!is_new) return stage;
  stage = {.id = info.id, .attempt = info.attempt, .detail = std::make_unique<StageDetail>()};
  if (open_stages_.size() == kMostOpen) CloseStage(open_stages_.begin()->first);
  OpenStage& open = open_stages_[attempt];
  open.link.stage = &stage;
  stage.detail->cores = cores_;
  if (info.last_rdd >= 0) stage_of_rdd_[info.last_rdd] = info.id;

  const auto job = std::find_if(jobs_.rbegin(), jobs_.rend(),
                                [&](const auto& other) { return other.second.last_rdds.contains(info.id); });
  const bool has_job = job != jobs_.rend();
  stage.detail->tuning = has_job ? job->second.tuning : std::make_shared<Tuning>(tuning_);
  for (const int parent : info.parents) {
    const bool has_rdd = has_job && job->second.last_rdds.contains(parent);
    const auto writer = stage_of_rdd_.find(has_rdd ? job->second.last_rdds[parent] : -1);
    stage.inputs.push_back(writer != stage_of_rdd_.end() ? writer->second : parent);
  }
  if (!has_job || job->second.query < 0) return stage;
  open.query = job->second.query;
  const auto query = queries_.find(open.query);
  stage.detail->query =
      query != queries_.end() ? query->second.query : std::make_shared<Query>(Query{open.query});
  return stage;
}

void RunBuilder::On(const StageStart& event) {
  // First, since making room for a stage uses the parser, which holds the name.
  std::string name = secrets_.Hide(event.name, kMostNameCharacters);
  Stage& stage = StageOf(event);
  stage.name = std::move(name);
  stage.planned_tasks = event.tasks;
  if (event.start > 0) stage.start = event.start;
  NoteTime(event.start);
}

void RunBuilder::On(const StageEnd& event) {
  const Attempt attempt{event.id, event.attempt};
  // A stage that had no task to run can end without having begun.
  if (!stages_.contains(attempt) && event.tasks > 0) NoteGap("the start of a stage is missing");
  if (!stages_.contains(attempt) || StageOf(event).name.empty()) On(StageStart{event});
  Stage& stage = StageOf(event);
  if (event.start > 0) stage.start = event.start;
  stage.state = event.failed ? Stage::State::kFailed : Stage::State::kDone;
  stage.end = std::max(stage.end, event.end);
  NoteTime(event.end);
  if (const auto open = open_stages_.find(attempt); open != open_stages_.end()) {
    open->second.link.accumulated = event.accumulated;
    CloseStage(attempt);
  }
}

void RunBuilder::On(const TaskEnd& event) {
  const Attempt attempt{event.stage, event.attempt};
  const auto known = stages_.find(attempt);
  if (known == stages_.end()) NoteGap("the start of a stage is missing");
  Stage& stage =
      known != stages_.end() ? known->second : StageOf({.id = event.stage, .attempt = event.attempt});
  const Task& task = event.task;
  NoteTime(task.start + task.seconds);
  if (stage.start == 0) stage.start = task.start;
  if (stage.state == Stage::State::kUnfinished) stage.end = std::max(stage.end, task.start + task.seconds);
  if (!event.succeeded) {
    ++stage.failed_tasks;
    return;
  }
  if (!event.has_metrics) NoteGap("the metrics of some tasks are missing");
  ++stage.tasks;
  stage.total += task;

  const auto found = open_stages_.find(attempt);
  if (found == open_stages_.end()) return;
  OpenStage& open = found->second;
  open.tally.Add(task);
  stage.detail->cores = std::max(stage.detail->cores, cores_);
  if (open.query >= 0 && task.rows_read > open.heaviest_rows && line_.size() <= kMostKeptTaskBytes) {
    open.heaviest_rows = task.rows_read;
    open.heaviest_task.Keep(line_);
  }
}

void RunBuilder::CloseStage(Attempt attempt) {
  OpenStage open = std::move(open_stages_.extract(attempt).mapped());
  Stage& stage = *open.link.stage;
  if (stage.start == 0) stage.start = stage.end > 0 ? stage.end : run_.end;
  stage.end = std::max(stage.end, stage.start);
  stage.detail->tasks = open.tally.Finish();
  stage.detail->cores /= std::max<int64_t>(stage.detail->tuning->task_cpus, 1);
  const auto query = queries_.find(open.query);
  if (query == queries_.end()) return Settle(stage);
  const TaskSpread& tasks = stage.detail->tasks;
  const bool stands_out = tasks.most_rows.rows_read / 5 > tasks.typical.rows_read / 4 ||
                          tasks.most_bytes.bytes_read() / 2 > tasks.typical.bytes_read();
  if (open.link.accumulated.empty() || (stands_out && tasks.count > 1))
    open.link.heaviest_task = parser_.ParseUpdates(open.heaviest_task.line());
  query->second.stages[attempt] = std::move(open.link);
  if (query->second.stages.size() == kMostDetailedStages) CloseQuery(open.query);
}

void RunBuilder::KeepPlan(LazyPlan& plan) {
  plan_bytes_ -= plan.text.line().size();
  plan = {};
  if (plan_bytes_ + line_.size() > kMostPlanBytes) {
    plan.parsed = parser_.ParsePlan(line_);
    return;
  }
  plan.text.Keep(line_);
  plan_bytes_ += line_.size();
}

SparkPlan& RunBuilder::Parsed(LazyPlan& plan) {
  if (!plan.parsed) plan.parsed = parser_.ParsePlan(plan.text.line());
  return *plan.parsed;
}

void RunBuilder::On(const QueryStart& event) {
  OpenQuery query{.tuning = tuning_};
  NoteProperties(event.properties, query.tuning);
  *query.query = {event.id, std::string(event.description.substr(0, kMostHiddenBytes))};
  KeepPlan(query.first_plan);
  CloseQuery(event.id);
  if (queries_.size() == kMostOpen) CloseQuery(queries_.begin()->first);
  queries_[event.id] = std::move(query);
}

void RunBuilder::On(const NewPlan& event) {
  if (!queries_.contains(event.id)) return On(QueryStart{event.id});
  std::optional<LazyPlan>& plan = queries_[event.id].last_plan;
  KeepPlan(plan ? *plan : plan.emplace());
}

void RunBuilder::On(const DriverUpdates& event) {
  if (const auto query = queries_.find(event.query); query != queries_.end())
    KeepLargest(event.accumulated, query->second.values);
}

void RunBuilder::CloseQuery(int64_t id) {
  auto entry = queries_.extract(id);
  if (entry.empty()) return;
  OpenQuery& query = entry.mapped();
  // Only now are the properties of all its jobs known.
  query.query->text = secrets_.Hide(query.query->text, kMostQueryCharacters);
  std::vector<StageToLink> stages;
  stages.reserve(query.stages.size());
  for (auto& stage : query.stages) stages.push_back(std::move(stage.second));
  plan_bytes_ -=
      query.first_plan.text.line().size() + (query.last_plan ? query.last_plan->text.line().size() : 0);
  if (!std::ranges::all_of(stages, [&](const StageToLink& linked) { return IsCrowdedOut(*linked.stage); })) {
    for (const StageToLink& linked : stages) KeepLargest(linked.accumulated, query.values);
    const auto first_plan = [&]() -> SparkPlan& { return Parsed(query.first_plan); };
    LinkStages(stages, query.last_plan ? Parsed(*query.last_plan) : first_plan(), first_plan, query.values,
               secrets_);
  }
  for (const StageToLink& linked : stages) Settle(*linked.stage);
}

bool RunBuilder::IsCrowdedOut(const Stage& stage) const {
  return settled_.size() == kMostDetailedStages && stage.seconds() <= settled_.begin()->first;
}

void RunBuilder::Settle(Stage& stage) {
  if (IsCrowdedOut(stage)) return stage.detail.reset();
  settled_.emplace(stage.seconds(), &stage);
  if (settled_.size() > kMostDetailedStages) settled_.extract(settled_.begin()).mapped()->detail = nullptr;
}

Run RunBuilder::Finish() {
  while (!open_stages_.empty()) CloseStage(open_stages_.begin()->first);
  while (!queries_.empty()) CloseQuery(queries_.begin()->first);
  if (broken_lines_ > 0) NoteGap(FormatCount(broken_lines_, "line") + " could not be read");
  if (!has_start_) NoteGap("the start of the application is missing");
  if (!has_end_) NoteGap("the application has not ended, or its log is cut short");
  run_.stages.reserve(stages_.size());
  while (!stages_.empty()) {
    Stage& stage = run_.stages.emplace_back(std::move(stages_.extract(stages_.begin()).mapped()));
    if (stage.state == Stage::State::kUnfinished) NoteGap("the end of a stage is missing");
    // A later attempt can be finished by the tasks of an earlier one.
    if (stage.state == Stage::State::kDone && stage.attempt == 0 && stage.tasks < stage.planned_tasks)
      NoteGap("the ends of some tasks are missing");
    if (stage.detail != nullptr)
      std::ranges::move(stage.detail->decisions, std::back_inserter(run_.decisions));
  }
  return std::move(run_);
}

}  // namespace croupier::report
