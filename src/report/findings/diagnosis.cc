#include "report/findings/diagnosis.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "base/printable.h"
#include "report/findings/data_layout.h"
#include "report/findings/partition_counts.h"
#include "report/findings/resources.h"
#include "report/findings/skew.h"

namespace croupier::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t kMostFindings = 100;

// One cause explains a stage's shape, so the first of these rules that speaks is the only one heard.
std::optional<Finding> FindBadShape(const Run& run, const Stage& stage) {
  for (const auto rule :
       {FindSkew, FindTooFewPartitions, FindStraggler, FindTooManyPartitions, FindIdleInStage}) {
    if (std::optional<Finding> finding = rule(run, stage)) return finding;
  }
  return std::nullopt;
}

// Two findings must not give one setting two values.
void AgreeOnPartitions(const Finding& spill, Finding& too_few) {
  too_few.remedy = "Use the partitions that end this stage's spill.";
  too_few.settings = spill.settings;
  too_few.code = spill.code;
}

double Rounded(double seconds) { return std::round(seconds * 1e6) / 1e6; }

Json ToJson(const Stage& stage) {
  constexpr std::array kStates = {"unfinished", "done", "failed"};
  Json json = {{"id", stage.id},
               {"attempt", stage.attempt},
               {"name", stage.name},
               {"state", kStates.at(static_cast<size_t>(stage.state))},
               {"tasks", stage.tasks},
               {"failed_tasks", stage.failed_tasks},
               {"seconds", Rounded(stage.seconds())},
               {"rows", stage.total.rows_written},
               {"input_bytes", stage.total.input_bytes},
               {"shuffle_read_bytes", stage.total.shuffle_read_bytes},
               {"shuffle_write_bytes", stage.total.shuffle_write_bytes},
               {"spill_bytes", stage.total.spill_bytes},
               {"inputs", stage.inputs},
               {"operators", Json::array()}};
  if (stage.detail == nullptr) return json;
  for (const Operator& op : stage.detail->operators) json["operators"].push_back(Describe(op));
  if (stage.detail->query != nullptr) json["query"] = stage.detail->query->id;
  if (!stage.detail->exchange) return json;
  for (const KeyShare& hot : stage.detail->exchange->hot_keys)
    json["hot_keys"].push_back({{"key", hot.key}, {"share", hot.share}});
  return json;
}

Json ToJson(const Decision& decision) {
  return {{"stage", decision.stage}, {"kind", NameOf(decision.kind)}, {"why", decision.why}};
}

Json ToJson(const Finding& finding) {
  Json settings = Json::object();
  for (const auto& [key, value] : finding.settings) settings[key] = value;
  return {{"stage", finding.stage},
          {"kind", NameOf(finding.kind)},
          {"seconds", Rounded(finding.seconds)},
          {"message", finding.message},
          {"evidence", finding.evidence},
          {"remedy", finding.remedy},
          {"settings", std::move(settings)},
          {"code", finding.code}};
}

std::string Dumped(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

// An entry a line, so that a long run is never one document in memory.
template <typename Item>
void WriteList(const char* name, const std::vector<Item>& items, std::ostream& out) {
  out << ",\n \"" << name << "\": [";
  for (const Item& item : items) out << (&item == items.data() ? "\n  " : ",\n  ") << Dumped(ToJson(item));
  out << "]";
}

std::string Wrapped(const std::string& text, size_t indent) {
  constexpr size_t kWidth = 100;
  std::string wrapped;
  std::string line;
  std::istringstream words(Printable(text));
  for (std::string word; words >> word; line += (line.empty() ? "" : " ") + word) {
    if (!line.empty() && indent + line.size() + word.size() >= kWidth)
      wrapped += std::string(indent, ' ') + std::exchange(line, "") + "\n";
  }
  return wrapped + std::string(indent, ' ') + line + "\n";
}

std::string Indented(const std::string& code) {
  std::string indented;
  std::istringstream lines(code);
  for (std::string line; std::getline(lines, line);) indented += "     " + Printable(line) + "\n";
  return indented;
}

}  // namespace

Diagnosis Diagnose(Run run) {
  std::vector<Finding> findings = FindSmallFiles(run);
  std::ranges::move(FindRepeatedShuffles(run), std::back_inserter(findings));
  const auto add = [&](std::optional<Finding> finding) {
    if (finding) findings.push_back(std::move(*finding));
  };
  add(FindGcPressure(run));
  add(FindIdleBetweenStages(run));
  for (const Stage& stage : run.stages) {
    if (stage.detail == nullptr) continue;
    std::optional<Finding> shape = FindBadShape(run, stage);
    const auto is = [&](Finding::Kind kind) { return shape && shape->kind == kind; };
    const std::optional<Finding> spill = FindSpill(run, stage, is(Finding::Kind::kSkew) ? &*shape : nullptr);
    if (spill && run.is_spark && is(Finding::Kind::kTooFewPartitions)) AgreeOnPartitions(*spill, *shape);
    // Small files make many tasks, and are reported as that.
    if (!is(Finding::Kind::kTooManyPartitions) || stage.detail->read.empty() ||
        stage.detail->read[0].files < stage.tasks)
      add(shape);
    add(spill);
    add(FindMissedBroadcast(run, stage));
    add(FindSecondShuffle(run, stage));
  }
  std::ranges::stable_sort(findings, std::greater(), &Finding::seconds);
  if (findings.size() > kMostFindings) findings.resize(kMostFindings);
  return {std::move(run), std::move(findings)};
}

void WriteJson(const Diagnosis& diagnosis, std::ostream& out) {
  const Run& run = diagnosis.run;
  out << "{\"partial\": " << Dumped(!run.gaps.empty()) << ",\n \"missing\": " << Dumped(run.gaps)
      << ",\n \"name\": " << Dumped(run.title) << ",\n \"engine\": " << Dumped(run.engine)
      << ",\n \"seconds\": " << Dumped(Rounded(run.end - run.start))
      << ",\n \"cores\": " << Dumped(run.cores);
  WriteList("stages", run.stages, out);
  WriteList("decisions", run.decisions, out);
  WriteList("findings", diagnosis.findings, out);
  out << "}\n";
}

std::string AsOptions(const Finding& finding) {
  std::string options;
  for (const auto& [key, value] : finding.settings)
    options += fmt::format("{}--conf {}={}", options.empty() ? "" : " \\\n", key, value);
  return options;
}

std::string Summarize(const Diagnosis& diagnosis, size_t most_findings) {
  const Run& run = diagnosis.run;
  const Task total = run.Total();
  std::string text = Printable(fmt::format(
      "{} ({}): {} and {} in {}{}", run.title, run.engine, FormatCount(std::ssize(run.stages), "stage"),
      FormatCount(run.CountTasks(), "task"), FormatSeconds(run.end - run.start),
      run.cores > 0 ? " on " + FormatCount(run.cores, "core") : ""));
  text += fmt::format("\nInput {}, shuffle write {}, shuffle read {}, spill {}; {}.\n",
                      FormatSize(total.input_bytes), FormatSize(total.shuffle_write_bytes),
                      FormatSize(total.shuffle_read_bytes), FormatSize(total.spill_bytes),
                      FormatCount(std::ssize(run.decisions), "adaptive decision"));
  for (const std::string& gap : run.gaps) text += "Partial: " + Printable(gap) + ".\n";
  if (diagnosis.findings.empty()) return text + "No findings.";

  const size_t shown = std::min(most_findings, diagnosis.findings.size());
  for (size_t i = 0; i < shown; ++i) {
    const Finding& finding = diagnosis.findings[i];
    text += fmt::format("\n{}. {} in stage {}, about {}\n", i + 1, TitleOf(finding.kind), finding.stage,
                        FormatSeconds(finding.seconds));
    text += Wrapped(finding.message, 3);
    for (const std::string& evidence : finding.evidence) text += Wrapped("- " + evidence, 3);
    text += Wrapped(finding.remedy, 3) + Indented(AsOptions(finding));
    if (!finding.code.empty())
      text += (finding.settings.empty() ? "" : "   Or, in the code:\n") + Indented(finding.code);
  }
  if (shown < diagnosis.findings.size())
    text += fmt::format("\n--report shows {}.\n",
                        FormatCount(std::ssize(diagnosis.findings) - shown, "more finding"));
  text.pop_back();
  return text;
}

}  // namespace croupier::report
