#include "report/page/page.h"

#include <fmt/core.h>

#include <set>

#include "report/page/charts.h"
#include "report/page/page_style.h"

namespace croupier::report {
namespace {

constexpr size_t kMostDrawnStages = 60;
constexpr size_t kMostRows = 500;

// Those with findings, then the longest, in the run's order.
std::vector<const Stage*> ChooseStages(const Diagnosis& diagnosis, size_t most) {
  std::set<int> flagged;
  for (const Finding& finding : diagnosis.findings) flagged.insert(finding.stage);
  std::vector<const Stage*> stages;
  for (const Stage& stage : diagnosis.run.stages) {
    if (stage.detail != nullptr) stages.push_back(&stage);
  }
  std::ranges::stable_sort(stages, std::greater(), [&](const Stage* stage) {
    return std::pair(flagged.contains(stage->id), stage->seconds());
  });
  stages.resize(std::min(stages.size(), most));
  std::ranges::sort(stages);
  return stages;
}

Html Row(std::initializer_list<Html> cells, const char* tag = "td") {
  Html row;
  for (const Html& cell : cells) row += Tag(tag, cell);
  return Tag("tr", row);
}

Html Card(const Html& content) { return content.empty() ? Html() : Tag("div", "card", content); }

Html TableOf(std::initializer_list<Html> heads, const Html& rows) {
  return rows.empty() ? Html() : Card(Tag("table", Row(heads, "th") + rows));
}

Html Heading(const std::string& title, const std::string& aside) {
  return Tag("h3", Html(title + " ") + Tag("span", "faint", aside));
}

Html Figure(const std::string& text) { return Tag("span", "figure", text); }

class Page {
 public:
  explicit Page(const Diagnosis& diagnosis)
      : diagnosis_(diagnosis),
        run_(diagnosis.run),
        drawn_(ChooseStages(diagnosis, kMostDrawnStages)),
        listed_(ChooseStages(diagnosis, kMostRows)) {}

  Html Body() {
    AddSection("findings", "Findings", Findings());
    if (!drawn_.empty()) {
      AddSection("graph", "Stage graph", Card(DrawStageGraph(diagnosis_, drawn_)), Coverage(drawn_));
      AddSection("timeline", "Task timeline", Card(DrawTimeline(drawn_)),
                 "Each bar is a task, and one that stands out is orange. A stage of over 200 tasks is a "
                 "band, from the "
                 "share of its tasks that have begun to the share that have ended.");
    }
    AddSection("partitions", "Partition sizes", Partitions());
    AddSection("shuffle", "Shuffle and spill", Stages(), Coverage(listed_));
    AddSection("keys", "Hot keys", HotKeys(),
               "The keys with a percent or more of a shuffle's rows, from a sample.");
    AddSection("files", "Output files", Files());
    AddSection("decisions", "Adaptive decisions", Decisions());
    AddSection("queries", "Queries", Queries());
    return Tag("header", Header() + Tag("nav", links_)) + Tag("main", sections_);
  }

 private:
  void AddSection(const std::string& id, const char* title, const Html& content,
                  const std::string& note = "") {
    if (content.empty()) return;
    links_ += Html("a", {{"href", "#" + id}}, title);
    sections_ += Html("section", {{"id", id}},
                      Tag("h2", title) + (note.empty() ? Html() : Tag("p", "faint", note)) + content);
  }

  std::string Coverage(DrawnStages stages) const {
    if (stages.size() == run_.stages.size()) return "";
    return fmt::format("{} of {}: those with findings, then the longest.", stages.size(),
                       FormatCount(std::ssize(run_.stages), "stage"));
  }

  Html Header() const {
    const Task total = run_.Total();
    Html tiles;
    for (const auto& [name, figure] : {std::pair("Time", FormatSeconds(run_.end - run_.start)),
                                       {"Stages", FormatCount(std::ssize(run_.stages))},
                                       {"Tasks", FormatCount(run_.CountTasks())},
                                       {"Input", FormatSize(total.input_bytes)},
                                       {"Shuffle write", FormatSize(total.shuffle_write_bytes)},
                                       {"Shuffle read", FormatSize(total.shuffle_read_bytes)},
                                       {"Spill", FormatSize(total.spill_bytes)}}) {
      tiles += Tag("div", "card", Tag("span", "faint", name) + Tag("b", figure));
    }
    Html gaps;
    for (const std::string& gap : run_.gaps) gaps += Tag("li", gap);
    return Tag("h1", run_.title) +
           Tag("p", "faint", run_.engine + (run_.cores > 0 ? " on " + FormatCount(run_.cores, "core") : "")) +
           Tag("div", "tiles", tiles) +
           (gaps.empty() ? Html()
                         : Tag("div", "card partial", Tag("b", "This report is partial:") + Tag("ul", gaps)));
  }

  Html Findings() const {
    if (diagnosis_.findings.empty()) return Card("No findings: nothing in this run is worth changing.");
    Html cards;
    for (int rank = 1; const Finding& finding : diagnosis_.findings) {
      Html evidence;
      for (const std::string& line : finding.evidence) evidence += Tag("li", line);
      Html card =
          Heading(fmt::format("{}. {}", rank++, TitleOf(finding.kind)),
                  fmt::format("in stage {}, costs about {}", finding.stage, FormatSeconds(finding.seconds))) +
          Tag("p", finding.message) + Tag("ul", "faint", evidence) +
          Tag("p", Tag("b", "Remedy. ") + finding.remedy);
      if (!finding.settings.empty()) card += Tag("pre", AsOptions(finding));
      if (!finding.code.empty())
        card += (finding.settings.empty() ? Html() : Tag("p", "Or, in the code:")) + Tag("pre", finding.code);
      cards += Tag("article", "card finding", card);
    }
    return cards;
  }

  Html Partitions() const {
    constexpr size_t kMostShuffles = 4;
    Html cards;
    for (const Stage* stage : drawn_) {
      const StageDetail& detail = *stage->detail;
      if (stage->total.shuffle_read_bytes == 0) continue;
      const bool is_adapted = detail.is_coalesced || detail.is_split || !run_.is_spark;
      std::vector<Captioned> histograms;
      for (const Exchange& shuffle : detail.shuffles_read) {
        if (!is_adapted || histograms.size() == kMostShuffles) break;
        std::string caption = shuffle.stage < 0
                                  ? "Before adaptation"
                                  : fmt::format("Before adaptation, from stage {}", shuffle.stage);
        if (run_.is_spark) {
          caption += fmt::format(": {} of {} on average. Spark does not log the size of each.",
                                 FormatCount(shuffle.partitions, "partition"),
                                 FormatSize(shuffle.bytes / std::max<int64_t>(shuffle.partitions, 1)));
        }
        histograms.push_back({caption, &shuffle.sizes, "partition"});
      }
      histograms.push_back(
          {is_adapted ? "After adaptation, as tasks read them" : "Not adapted: a task for each partition",
           &detail.tasks.shuffle_reads, "task"});
      cards += Card(Heading(StageTitle(*stage), StageWork(*stage)) + DrawHistograms(histograms));
    }
    return cards;
  }

  Html Stages() const {
    int64_t most_bytes = 0;
    double most_seconds = 0;
    for (const Stage* stage : listed_) {
      const Task& total = stage->total;
      most_bytes = std::max({most_bytes, total.input_bytes, total.shuffle_read_bytes,
                             total.shuffle_write_bytes, total.spill_bytes});
      most_seconds = std::max(most_seconds, stage->seconds());
    }
    const auto size = [&](int64_t bytes) {
      return bytes > 0 ? DrawShare(Ratio(bytes, most_bytes), FormatSize(bytes)) : Html();
    };
    Html rows;
    for (const Stage* stage : listed_) {
      const Task& total = stage->total;
      const char* state = stage->state == Stage::State::kDone     ? ""
                          : stage->state == Stage::State::kFailed ? " (failed)"
                                                                  : " (unfinished)";
      const std::string failed =
          stage->failed_tasks > 0 ? fmt::format(" and {} failed", FormatCount(stage->failed_tasks)) : "";
      rows += Row({StageTitle(*stage) + state, StageWork(*stage), Figure(FormatCount(stage->tasks) + failed),
                   DrawShare(Ratio(stage->seconds(), most_seconds), FormatSeconds(stage->seconds())),
                   size(total.input_bytes), size(total.shuffle_read_bytes), size(total.shuffle_write_bytes),
                   size(total.spill_bytes)});
    }
    return TableOf({"Stage", "Work", "Tasks", "Time", "Input", "Shuffle read", "Shuffle write", "Spill"},
                   rows);
  }

  Html HotKeys() const {
    Html rows;
    for (const Stage* stage : drawn_) {
      if (!stage->detail->exchange) continue;
      for (const KeyShare& hot : stage->detail->exchange->hot_keys)
        rows += Row({StageTitle(*stage), Listed(stage->detail->exchange->keys), Tag("code", hot.key),
                     DrawShare(hot.share, Percent(hot.share))});
    }
    return TableOf({"Stage", "Columns", "Key", "Share of rows"}, rows);
  }

  Html Files() const {
    Html cards;
    for (const Stage* stage : listed_) {
      const std::optional<FileTotals>& files = stage->detail->written;
      if (!files || files->files == 0) continue;
      const std::string caption =
          fmt::format("{} in {}: {} in all, and {} on average.", FormatCount(files->files, "file"),
                      FormatCount(files->directories, "directory", "directories"), FormatSize(files->bytes),
                      FormatSize(files->bytes / files->files));
      cards += Card(Heading(StageTitle(*stage), files->table) + Tag("p", caption) +
                    DrawHistograms({{"", &stage->detail->file_sizes, "file"}}));
    }
    return cards;
  }

  Html Decisions() const {
    constexpr size_t kMostDecisions = 2000;
    Html rows;
    for (const Decision& decision :
         std::span(run_.decisions).first(std::min(run_.decisions.size(), kMostDecisions)))
      rows += Row({fmt::format("Stage {}", decision.stage), Figure(NameOf(decision.kind)), decision.why});
    if (run_.decisions.size() > kMostDecisions)
      rows += Row({"", "",
                   fmt::format("The JSON has {} more.",
                               FormatCount(static_cast<int64_t>(run_.decisions.size() - kMostDecisions)))});
    return TableOf({"Stage", "Decision", "Reason"}, rows);
  }

  Html Queries() const {
    std::vector<std::pair<const Query*, Keys>> queries;
    for (const Stage* stage : drawn_) {
      const Query* query = stage->detail->query.get();
      if (query == nullptr || query->text.empty()) continue;
      auto known = std::ranges::find(queries, query, [](const auto& entry) { return entry.first; });
      if (known == queries.end()) known = queries.insert(known, {query, {}});
      known->second.push_back(std::to_string(stage->id));
    }
    Html cards;
    for (const auto& [query, stages] : queries)
      cards += Card(Heading(fmt::format("Query {}", query->id),
                            (stages.size() == 1 ? "stage " : "stages ") + Listed(stages)) +
                    Tag("pre", query->text));
    return cards;
  }

  const Diagnosis& diagnosis_;
  const Run& run_;
  const std::vector<const Stage*> drawn_;
  const std::vector<const Stage*> listed_;
  Html links_;
  Html sections_;
};

}  // namespace

std::string RenderPage(const Diagnosis& diagnosis) {
  return fmt::format(
      "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; "
      "img-src data:\">\n"
      // Without an icon of its own, a browser asks the server for one.
      "<link rel=\"icon\" href=\"data:,\">\n{}\n<style>{}</style></head>\n{}\n</html>\n",
      Tag("title", diagnosis.run.title + " - Croupier").markup(), kPageStyle,
      Tag("body", Page(diagnosis).Body()).markup());
}

}  // namespace croupier::report
