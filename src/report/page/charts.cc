#include "report/page/charts.h"

#include <fmt/core.h>

#include <cmath>
#include <map>

#include "base/printable.h"

namespace croupier::report {
namespace {

Html Text(double x, double y, const char* style_class, const std::string& text) {
  return {"text", {{"x", x}, {"y", y}, {"class", style_class}}, text};
}

Html Box(double x, double y, double width, double height, const char* style_class, const std::string& tip) {
  return {"rect",
          {{"x", x}, {"y", y}, {"width", width}, {"height", height}, {"class", style_class}},
          Tag("title", tip)};
}

Html Path(const std::string& steps, const char* style_class, const std::string& tip = "") {
  return {"path", {{"d", steps}, {"class", style_class}}, tip.empty() ? Html() : Tag("title", tip)};
}

Html Drawing(double width, double height, const char* label, const Html& shapes) {
  return {"svg",
          {{"width", width},
           {"viewBox", fmt::format("0 0 {:.0f} {:.0f}", width, height)},
           {"style", fmt::format("max-width:100%;min-width:{:.0f}px", 0.7 * width)},
           {"role", "img"},
           {"aria-label", label}},
          shapes};
}

// Stages form trees, but for a reused exchange. A stage stands to the right of all its inputs, in the row
// of the first, so the rest of any other input's row is mostly free for its edge.
class StageGraph {
 public:
  StageGraph(const Diagnosis& diagnosis, DrawnStages stages) : diagnosis_(diagnosis) {
    std::map<int, bool> is_read;
    for (const Stage* stage : stages) {
      nodes_.try_emplace(stage->id, Node{stage});
      for (const int input : stage->inputs) is_read[input] = true;
    }
    for (auto& [id, node] : nodes_) {
      if (!is_read[id]) Place(node);
    }
  }

  Html Draw() const {
    Html edges;
    Html boxes;
    int last_column = 0;
    for (const auto& entry : nodes_) last_column = std::max(last_column, entry.second.column);
    bool ends_with_label = false;
    for (const auto& [id, node] : nodes_) {
      if (node.row < 0) continue;
      ends_with_label |= node.stage->total.shuffle_write_bytes > 0 && node.column == last_column;
      boxes += DrawNode(node);
      for (const int input : node.stage->inputs) {
        if (const auto from = nodes_.find(input); from != nodes_.end() && from->second.row >= 0)
          edges += DrawEdge(from->second, node);
      }
    }
    return Drawing((last_column + 1) * (kWidth + kGap) - (ends_with_label ? 0 : kGap - 2), rows_ * kRowHeight,
                   "Stage graph", edges + boxes);
  }

 private:
  static constexpr double kWidth = 190;
  static constexpr double kHeight = 64;
  static constexpr double kGap = 124;
  static constexpr double kRowHeight = 78;

  struct Node {
    const Stage* stage;
    int column = -1;
    int row = -1;

    double x() const { return 1 + column * (kWidth + kGap); }
    double y() const { return 1 + row * kRowHeight; }
  };

  void Place(Node& node) {
    node.column = 0;
    for (const int id : node.stage->inputs) {
      const auto input = nodes_.find(id);
      if (input == nodes_.end()) continue;
      if (input->second.column < 0) {
        Place(input->second);
        if (node.row < 0) node.row = input->second.row;
      }
      node.column = std::max(node.column, input->second.column + 1);
    }
    if (node.row < 0) node.row = rows_++;
  }

  Html DrawNode(const Node& node) const {
    const Stage& stage = *node.stage;
    const auto finding = std::ranges::find(diagnosis_.findings, stage.id, &Finding::stage);
    const bool has_finding = finding != diagnosis_.findings.end();
    std::string tip = stage.name;
    for (const Operator& op : stage.detail->operators) tip += "\n" + Describe(op);
    Html shapes = Box(node.x(), node.y(), kWidth, kHeight, has_finding ? "node flagged" : "node", tip) +
                  Text(node.x() + 10, node.y() + 19, "strong", StageTitle(stage)) +
                  Text(node.x() + 10, node.y() + 37, "", Shortened(StageWork(stage), 24)) +
                  Text(node.x() + 10, node.y() + 54, "faint",
                       FormatCount(stage.tasks, "task") + ", " + FormatSeconds(stage.seconds()));
    if (has_finding)
      shapes += Text(node.x() + kWidth - 8, node.y() + 19, "warning end", TitleOf(finding->kind));
    if (const auto& exchange = stage.detail->exchange; exchange || stage.total.shuffle_write_bytes > 0) {
      const double x = node.x() + kWidth + 8;
      const std::string how = !exchange                ? "shuffle"
                              : exchange->is_broadcast ? "broadcast"
                              : exchange->keys.empty() ? "shuffle"
                                                       : "by " + Listed(exchange->keys);
      shapes += Text(x, node.y() + 25, "",
                     FormatSize(exchange && exchange->is_broadcast ? exchange->bytes
                                                                   : stage.total.shuffle_write_bytes)) +
                Text(x, node.y() + 48, "faint", Shortened(how, 14));
    }
    return shapes;
  }

  static std::string Bend(double x, double from_y, double to_y) {
    return fmt::format("H{0:.0f}C{1:.0f} {2:.0f} {0:.0f} {3:.0f} {1:.0f} {3:.0f}", x - 20, x, from_y, to_y);
  }

  Html DrawEdge(const Node& from, const Node& to) const {
    double y = from.y() + kHeight / 2;
    std::string steps = fmt::format("M{:.0f} {:.0f}", from.x() + kWidth, y);
    const bool is_blocked = std::ranges::any_of(nodes_, [&](const auto& other) {
      return other.second.row == from.row && other.second.column > from.column &&
             other.second.column < to.column;
    });
    if (is_blocked) {
      const double between_rows = from.y() + (kHeight + kRowHeight) / 2;
      steps += Bend(from.x() + kWidth + kGap - 10, std::exchange(y, between_rows), between_rows);
    }
    steps += Bend(to.x() - 10, y, to.y() + kHeight / 2) + "h8m-6 -4l6 4l-6 4";
    const auto& exchange = from.stage->detail->exchange;
    return Path(steps, exchange && exchange->is_broadcast ? "edge broadcast" : "edge");
  }

  const Diagnosis& diagnosis_;
  std::map<int, Node> nodes_;
  int rows_ = 0;
};

class Timeline {
 public:
  explicit Timeline(DrawnStages stages) : stages_(stages), start_(stages[0]->start), end_(start_) {
    for (const Stage* stage : stages) {
      start_ = std::min(start_, stage->start);
      end_ = std::max(end_, stage->end);
    }
  }

  Html Draw() const {
    const double height = kAxisHeight + static_cast<double>(stages_.size()) * kRowHeight;
    Html shapes;
    for (int tick = 0; tick <= kTicks; ++tick) {
      const double time = (end_ - start_) * tick / kTicks;
      shapes += Path(fmt::format("M{:.1f} {}V{}", X(start_ + time), kAxisHeight - 6, height), "grid") +
                Text(X(start_ + time), 12, "faint middle", tick == 0 ? "0" : FormatSeconds(time));
    }
    for (double y = kAxisHeight; const Stage* stage : stages_) {
      const TaskSpread& tasks = stage->detail->tasks;
      shapes += Text(0, y + 14, "strong", StageTitle(*stage)) +
                Text(0, y + 29, "faint", FormatCount(stage->tasks, "task")) +
                Box(X(stage->start), y, std::max(X(stage->end) - X(stage->start), 1.0), kBarHeight, "span",
                    StageWork(*stage));
      if (!tasks.spans.empty())
        shapes += tasks.count <= std::ssize(tasks.spans) ? DrawTasks(tasks, y) : DrawDistribution(tasks, y);
      y += kRowHeight;
    }
    return Drawing(kLeft + kWidth + 30, height, "Task timeline", shapes);
  }

 private:
  static constexpr double kLeft = 130;
  static constexpr double kWidth = 900;
  static constexpr double kAxisHeight = 24;
  static constexpr double kRowHeight = 40;
  static constexpr double kBarHeight = 32;
  static constexpr int kTicks = 6;

  double X(double time) const {
    return kLeft + kWidth * std::clamp(Ratio(time - start_, end_ - start_), 0.0, 1.0);
  }

  Html DrawTask(const TaskSpan& task, double y, double height, const TaskSpread& tasks) const {
    const bool stands_out = tasks.count > 1 && task.index == tasks.slowest.index &&
                            task.seconds > 2 * tasks.typical.seconds + (end_ - start_) / 20;
    return Box(X(task.start), y, std::max(X(task.start + task.seconds) - X(task.start) - 0.6, 0.6), height,
               stands_out ? "bar slowest" : "bar",
               fmt::format("Task {}: {}, {} read", task.index, FormatSeconds(task.seconds),
                           FormatSize(task.bytes_read)));
  }

  // Each task in the first lane that is free.
  Html DrawTasks(const TaskSpread& tasks, double y) const {
    std::vector<double> lane_ends;
    std::vector<int64_t> lanes;
    for (const TaskSpan& task : tasks.spans) {
      // Spark notes a task's end a little after it has started the next.
      const double slack = std::min(task.seconds / 2, 0.05);
      const auto free = std::ranges::min_element(lane_ends);
      const bool fits = free != lane_ends.end() && *free <= task.start + slack;
      lanes.push_back(fits ? free - lane_ends.begin() : std::ssize(lane_ends));
      (fits ? *free : lane_ends.emplace_back()) = task.start + task.seconds;
    }
    const double lane_height = Ratio(kBarHeight, lane_ends.size());
    Html shapes;
    for (size_t i = 0; i < lanes.size(); ++i)
      shapes += DrawTask(tasks.spans[i], y + Ratio(lanes[i], 1) * lane_height, 0.92 * lane_height, tasks);
    return shapes;
  }

  // The band between the share of tasks that have begun and the share that have ended, and the slowest task.
  Html DrawDistribution(const TaskSpread& tasks, double y) const {
    std::vector<double> ends;
    std::string steps;
    const auto step_to = [&](double time, size_t place) {
      steps += fmt::format("{}{:.1f} {:.1f}", steps.empty() ? 'M' : 'L', X(time),
                           y + (kBarHeight - 6) * Ratio(place, tasks.spans.size() - 1));
    };
    for (const TaskSpan& task : tasks.spans) {
      step_to(task.start, ends.size());
      ends.push_back(task.start + task.seconds);
    }
    std::ranges::sort(ends);
    for (size_t place = ends.size(); place-- > 0;) step_to(ends[place], place);
    const Task& slowest = tasks.slowest;
    return Path(steps + "Z", "band",
                fmt::format("{}: median {}, slowest {}", FormatCount(tasks.count, "task"),
                            FormatSeconds(tasks.typical.seconds), FormatSeconds(slowest.seconds))) +
           DrawTask({slowest.index, slowest.start, slowest.seconds, slowest.bytes_read()}, y + kBarHeight - 5,
                    5, tasks);
  }

  const DrawnStages stages_;
  double start_;
  double end_;
};

Html DrawHistogram(const Histogram& histogram, int first_bin, int end_bin, const char* noun) {
  constexpr double kMargin = 28;
  constexpr double kWidth = 260;
  constexpr double kBase = 80;
  const double bin_width = kWidth / (end_bin - first_bin);
  int64_t most = 0;
  for (const auto& bin : histogram.bins) most = std::max(most, bin.second);
  Html shapes = Path(fmt::format("M{} {}h{}", kMargin, kBase, kWidth), "grid");
  for (const auto& [bin, count] : histogram.bins) {
    // A lone large partition is the one that matters, so no bar may vanish.
    const double height = std::max(64 * Ratio(count, most), 3.0);
    const double x = kMargin + (bin - first_bin) * bin_width;
    shapes += Box(x, kBase - height, 0.9 * bin_width, height, "bar",
                  fmt::format("{} of {} to {}", FormatCount(count, noun), FormatSize(Histogram::LeastOf(bin)),
                              FormatSize(Histogram::LeastOf(bin + 1))));
    if (count == most || bin == histogram.bins.rbegin()->first)
      shapes += Text(x + bin_width / 2, kBase - height - 3, "faint middle", FormatCount(count));
  }
  for (const int bin : {first_bin, (first_bin + end_bin) / 2, end_bin})
    shapes += Text(kMargin + (bin - first_bin) * bin_width, kBase + 14, "faint middle",
                   FormatSize(Histogram::LeastOf(bin)));
  return Drawing(kWidth + 2 * kMargin, kBase + 20, "Histogram of sizes", shapes);
}

}  // namespace

std::string StageTitle(const Stage& stage) {
  return stage.attempt == 0 ? fmt::format("Stage {}", stage.id)
                            : fmt::format("Stage {}, attempt {}", stage.id, int64_t{stage.attempt} + 1);
}

std::string StageWork(const Stage& stage) {
  if (stage.detail == nullptr) return stage.name;
  Keys names;
  for (const Operator& op : stage.detail->operators) {
    std::erase(names, op.name);
    names.insert(names.begin(), op.name);
  }
  if (!names.empty()) return Listed(names);
  // Adaptive execution names its stages after a thread pool.
  return stage.name.starts_with("$anonfun") ? "Map" : stage.name;
}

Html DrawStageGraph(const Diagnosis& diagnosis, DrawnStages stages) {
  return StageGraph(diagnosis, stages).Draw();
}

Html DrawTimeline(DrawnStages stages) { return stages.empty() ? Html() : Timeline(stages).Draw(); }

Html DrawHistograms(const std::vector<Captioned>& histograms) {
  constexpr int kStep = 2 * Histogram::kBinsPerDoubling;
  int first = INT32_MAX;
  int last = 0;
  for (const Captioned& each : histograms) {
    if (each.histogram->bins.empty()) continue;
    first = std::min(first, each.histogram->bins.begin()->first);
    last = std::max(last, each.histogram->bins.rbegin()->first);
  }
  // Both ends and the middle are powers of two.
  first = std::max(first / kStep - 1, 0) * kStep;
  const int end = (last / kStep + 2) * kStep;
  Html figures;
  for (const auto& [caption, histogram, noun] : histograms) {
    Html figure = Tag("figcaption", caption);
    if (!histogram->bins.empty()) {
      const std::string empty =
          histogram->empty > 0 ? fmt::format(", {} empty", FormatCount(histogram->empty)) : "";
      figure += DrawHistogram(*histogram, first, end, noun) +
                Tag("p", "faint",
                    fmt::format("{}{}; the largest has {}", FormatCount(histogram->count, noun), empty,
                                FormatSize(histogram->largest)));
    }
    figures += Tag("figure", figure);
  }
  return Tag("div", "figures", figures);
}

Html DrawShare(double share, const std::string& figure) {
  return {"div", {{"class", "share"}, {"style", "--share:" + Percent(share)}}, figure};
}

}  // namespace croupier::report
