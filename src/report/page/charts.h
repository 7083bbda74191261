// The page's drawings, as SVG. Each has a bounded number of shapes, however many tasks there were.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/findings/diagnosis.h"
#include "report/page/html.h"

namespace croupier::report {

// The stages that are drawn, in order. Each has its detail.
using DrawnStages = std::span<const Stage* const>;

// "Stage 3", "Stage 3, attempt 2"
std::string StageTitle(const Stage& stage);
// Its operators in the order they run, or else its name.
std::string StageWork(const Stage& stage);

Html DrawStageGraph(const Diagnosis& diagnosis, DrawnStages stages);
Html DrawTimeline(DrawnStages stages);

struct Captioned {
  std::string caption;
  const Histogram* histogram = nullptr;
  const char* noun = "";  // what it counts
};
// Side by side, on one scale of sizes.
Html DrawHistograms(const std::vector<Captioned>& histograms);

// A bar behind a figure.
Html DrawShare(double share, const std::string& figure);

}  // namespace croupier::report
