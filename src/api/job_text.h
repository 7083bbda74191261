// What people are told about a job while it runs, and afterwards.
#pragma once

#include <string>
#include <vector>

#include "base/job.h"
#include "table/write/written_file.h"

namespace croupier {

// "stage 2 [#####.....] 8/16 tasks, 1,000 rows, 1.5 s". Empty between stages.
std::string FormatProgress(const Progress& progress, double seconds);

// Rows, files and their size spread, shuffle and spill bytes, peak memory and time.
std::string Summarize(Job& job, const std::vector<WrittenFile>& files);

}  // namespace croupier
