// A run with its findings, and their forms for programs and for the terminal.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "report/findings/finding.h"

namespace croupier::report {

struct Diagnosis {
  Run run;
  std::vector<Finding> findings;  // the costliest first, and at most 100
};

Diagnosis Diagnose(Run run);

// The shape that --metrics and `diagnose --json` share.
void WriteJson(const Diagnosis& diagnosis, std::ostream& out);

// The totals and the first `most_findings` findings. Control characters are made visible.
std::string Summarize(const Diagnosis& diagnosis, size_t most_findings);

// The settings as options of a command, one a line.
std::string AsOptions(const Finding& finding);

}  // namespace croupier::report
