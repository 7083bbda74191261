// What --metrics, --report and `diagnose` write, for a job of ours or for a Spark event log.
#pragma once

#include <ostream>
#include <string>

#include "base/job.h"

namespace croupier {

// Local files. An empty path is not written.
struct ReportPaths {
  std::string metrics;
  std::string page;
};

// Finds a wrong path before the work is done. It creates and changes nothing.
Status CheckReportPaths(const ReportPaths& paths);

// Covers all that the job has done so far. If it is not `finished`, the reports say that they are partial.
// `summary`, if given, receives the totals and the first findings, for a terminal.
Status WriteJobReports(Job& job, std::string title, bool finished, const ReportPaths& paths,
                       std::string* summary = nullptr);
std::string JobMetricsJson(Job& job, bool finished);

enum class DiagnosisFormat { kText, kJson };

// Reads the log with the job's storage, prints its diagnosis to `out`, and writes the reports.
Status DiagnoseEventLog(Job& job, const std::string& log, const ReportPaths& paths, DiagnosisFormat format,
                        std::ostream& out);

}  // namespace croupier
