#include "report/findings/diagnosis.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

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

std::string Dumped(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

// Formatted directly, since a long run has a hundred thousand.
std::string ToJson(const Stage& stage) {
  constexpr std::array kStates = {"unfinished", "done", "failed"};
  const Task& total = stage.total;
  const std::string counters = fmt::format(
      R"({{"id":{},"attempt":{},"name":{},"state":"{}","tasks":{},"failed_tasks":{},"seconds":{:.6f},"rows":{},)"
      R"("input_bytes":{},"shuffle_read_bytes":{},"shuffle_write_bytes":{},"spill_bytes":{},"inputs":[{}],)",
      stage.id, stage.attempt, Dumped(stage.name), kStates.at(static_cast<size_t>(stage.state)), stage.tasks,
      stage.failed_tasks, stage.seconds(), total.rows_written, total.input_bytes, total.shuffle_read_bytes,
      total.shuffle_write_bytes, total.spill_bytes, fmt::join(stage.inputs, ","));
  if (stage.detail == nullptr) return counters + R"("operators":[]})";
  Json plan = {{"operators", Json::array()}};
  for (const Operator& op : stage.detail->operators) plan["operators"].push_back(Describe(op));
  if (stage.detail->query != nullptr) plan["query"] = stage.detail->query->id;
  if (stage.detail->exchange) {
    for (const KeyShare& hot : stage.detail->exchange->hot_keys)
      plan["hot_keys"].push_back({{"key", hot.key}, {"share", hot.share}});
  }
  return counters + Dumped(plan).substr(1);
}

std::string ToJson(const Decision& decision) {
  return Dumped({{"stage", decision.stage}, {"kind", NameOf(decision.kind)}, {"why", decision.why}});
}

std::string ToJson(const Finding& finding) {
  Json settings = Json::object();
  for (const auto& [key, value] : finding.settings) settings[key] = value;
  return Dumped({{"stage", finding.stage},
                 {"kind", NameOf(finding.kind)},
                 {"seconds", Rounded(finding.seconds)},
                 {"message", finding.message},
                 {"evidence", finding.evidence},
                 {"remedy", finding.remedy},
                 {"settings", std::move(settings)},
                 {"code", finding.code}});
}

// An entry a line, so that a long run is never one document in memory.
template <typename Item>
void WriteList(const char* name, const std::vector<Item>& items, std::ostream& out) {
  out << ",\n \"" << name << "\": [";
  for (const Item& item : items) out << (&item == items.data() ? "\n  " : ",\n  ") << ToJson(item);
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
    std::optional<Finding> broadcast = FindMissedBroadcast(run, stage);
    if (broadcast && is(Finding::Kind::kSkew))
      shape->evidence.emplace_back(
          "A broadcast, which another finding advises, would end the skew of its join too.");
    // Small files make many tasks, and are reported as that.
    if (!is(Finding::Kind::kTooManyPartitions) || stage.detail->read.empty() ||
        stage.detail->read[0].files < stage.tasks)
      add(shape);
    add(spill);
    add(broadcast);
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
  for (const auto& [key, value] : finding.settings) {
    if (!options.empty()) options += " \\\n";
    // The option wins over its setting.
    options += key == kOwnMemoryKey ? "--memory " + value : fmt::format("--conf {}={}", key, value);
  }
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
