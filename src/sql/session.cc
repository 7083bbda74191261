#include "sql/session.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "base/metrics.h"
#include "columns/time_zone.h"
#include "plan/optimizer/optimizer.h"
#include "plan/ready_rows.h"
#include "runtime/query/kept_rows.h"
#include "sql/statements/statements.h"

namespace croupier {
namespace {

int64_t NowMicros() {
  using std::chrono::duration_cast, std::chrono::microseconds, std::chrono::system_clock;
  return duration_cast<microseconds>(system_clock::now().time_since_epoch()).count();
}

}  // namespace

Session::Session(Job& job, bool dry_run)
    : job_(job),
      dry_run_(dry_run),
      catalog_(job),
      initial_settings_(job.settings()),
      now_micros_(NowMicros()) {}

Status Session::AddTable(const std::string& name, TableDefinition table) {
  if (catalog_.Find(name) != nullptr) return Status::Invalid("the table '", name, "' is named twice");
  catalog_.Put({.name = name, .table = std::move(table)});
  return Status::OK();
}

void Session::BeginStatement() {
  now_micros_ = NowMicros();
  catalog_.ForgetListings();
}

Result<Answer> Session::Execute(const ScriptPtr& script, const Syntax& statement) {
  ARROW_RETURN_NOT_OK(job_.CheckCancelled());
  job_.metrics().NoteQuery(std::string(statement.text));
  BeginStatement();
  return ExecuteStatement({*this, script, statement, dry_run_});
}

bool Session::HasResult(const Syntax& statement) {
  const Tag tag = statement.tag;
  return tag == Tag::kQuery || tag == Tag::kExplain || tag == Tag::kDescribe || tag == Tag::kShowTables ||
         (tag == Tag::kSet && statement.children.size() < 2);
}

Result<QueryResult> Session::Run(const PlanPtr& plan) {
  ARROW_ASSIGN_OR_RAISE(const PlanPtr optimized, Optimize(job_, plan, context()));
  return RunQuery(job_, optimized, context());
}

Result<SourcePtr> Session::Collect(const PlanPtr& plan, const std::string& name) {
  ARROW_ASSIGN_OR_RAISE(const QueryResult result, Run(plan));
  return KeepRows(job_, name, result);
}

Result<std::string> Session::Explain(const PlanPtr& plan, bool analyze) {
  ARROW_ASSIGN_OR_RAISE(const PlanPtr optimized, Optimize(job_, plan, context()));
  return analyze ? ExplainAnalyzeQuery(job_, optimized, context()) : ExplainQuery(job_, optimized, context());
}

Result<std::string> Session::ExplainWriting(const PlanPtr& plan, const WriteRequest& request) {
  ARROW_ASSIGN_OR_RAISE(const std::vector<std::string> steps,
                        ExplainWrite(job_, SourceOfLiterals(SchemaOf(plan->output), {}), request));
  ARROW_ASSIGN_OR_RAISE(std::string text, Explain(plan));
  text += "\n== Write ==\n";
  // The first step is the reading, which the query's plan stands in for.
  for (size_t i = 1; i < steps.size(); ++i) text += fmt::format("{}. {}\n", i, steps[i]);
  return text;
}

Status Session::Set(const std::string& key, const std::string& value) {
  Settings settings = job_.settings();
  ARROW_ASSIGN_OR_RAISE(const std::string notice, settings.Set(key, value));
  const std::vector<SettingText> list = settings.List();
  if (const auto found = std::ranges::find(list, key, &SettingText::key);
      found != list.end() && found->fixed_at_start) {
    return Status::Invalid(key, " is fixed once the job has started; give it with --conf");
  }
  ARROW_RETURN_NOT_OK(About(key, TimeZone::Find(settings.time_zone)));
  if (!notice.empty()) job_.Notice(notice);
  job_.mutable_settings() = std::move(settings);
  changed_settings_[key] = value;
  return Status::OK();
}

Status Session::Reset(const std::string& key) {
  job_.mutable_settings() = initial_settings_;
  for (const auto& [other, value] : std::exchange(changed_settings_, {})) {
    if (!key.empty() && other != key) ARROW_RETURN_NOT_OK(Set(other, value));
  }
  return Status::OK();
}

Analyzer Session::NewAnalyzer(bool may_run) {
  if (dry_run_ || !may_run) return {job_, catalog_, context()};
  return {job_, catalog_, context(),
          [this](const PlanPtr& plan, const std::string& name) { return Collect(plan, "cache " + name); }};
}

PlanPtr PlanAsRows(const std::string& text) { return TextRows({"plan"}, {{text}}); }

}  // namespace croupier
