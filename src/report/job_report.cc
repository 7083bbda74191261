#include "report/job_report.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/storage.h"
#include "base/storage_path.h"
#include "base/storage_streams.h"
#include "report/event_log/read_event_log.h"
#include "report/page/page.h"
#include "report/run/own_run.h"

namespace croupier {
namespace {

namespace fs = std::filesystem;
using report::Diagnosis;

constexpr size_t kMostPrintedFindings = 10;

Status CannotWrite(const char* option, const std::string& path, int error) {
  return About(option, IoFailure(path, "write", error));
}

Status CheckPath(const char* option, const std::string& path) {
  if (path.empty()) return Status::OK();
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return CannotWrite(option, path, EISDIR);
  const fs::path checked =
      fs::exists(path, ignored) ? fs::path(path) : fs::absolute(path, ignored).parent_path() / "";
  return access(checked.c_str(), W_OK) == 0 ? Status::OK() : CannotWrite(option, path, errno);
}

Status WriteFile(const char* option, const std::string& path,
                 const std::function<void(std::ostream&)>& write) {
  if (path.empty()) return Status::OK();
  std::ofstream file(path);
  if (file) write(file);
  file.close();
  return file ? Status::OK() : CannotWrite(option, path, errno);
}

Status WriteReports(const Diagnosis& diagnosis, const ReportPaths& paths) {
  ARROW_RETURN_NOT_OK(
      WriteFile("--metrics", paths.metrics, [&](std::ostream& out) { WriteJson(diagnosis, out); }));
  return WriteFile("--report", paths.page, [&](std::ostream& out) { out << RenderPage(diagnosis); });
}

// Whether writing `path` would replace a log's file.
bool IsPartOfLog(const std::string& path, const std::string& log) {
  std::error_code ignored;
  if (!fs::exists(path, ignored)) return false;
  const fs::path file = fs::canonical(path, ignored);
  if (fs::equivalent(file, log, ignored)) return true;
  // In a log's directory, only an earlier report may be replaced.
  return IsWithin(file.string(), fs::canonical(log, ignored).string()) && !ignored &&
         file.extension() != ".html" && file.extension() != ".json";
}

}  // namespace

Status CheckReportPaths(const ReportPaths& paths) {
  if (!paths.page.empty() && paths.page == paths.metrics)
    return UsageError("--metrics and --report name the same file");
  ARROW_RETURN_NOT_OK(CheckPath("--metrics", paths.metrics));
  return CheckPath("--report", paths.page);
}

Status WriteJobReports(Job& job, std::string title, bool finished, const ReportPaths& paths,
                       std::string* summary) {
  if (paths.metrics.empty() && paths.page.empty() && summary == nullptr) return Status::OK();
  const Diagnosis diagnosis = Diagnose(report::RunOfJob(job, std::move(title), finished));
  if (summary != nullptr) *summary = Summarize(diagnosis, kMostPrintedFindings);
  return WriteReports(diagnosis, paths);
}

std::string JobMetricsJson(Job& job, bool finished) {
  std::ostringstream json;
  WriteJson(Diagnose(report::RunOfJob(job, "croupier", finished)), json);
  return std::move(json).str();
}

Status DiagnoseEventLog(Job& job, const std::string& log, const ReportPaths& paths, DiagnosisFormat format,
                        std::ostream& out) {
  ARROW_ASSIGN_OR_RAISE(const Location location, Storage::Resolve(job, log));
  for (const std::string& path : {paths.metrics, paths.page}) {
    if (location.storage->is_local() && IsPartOfLog(path, location.path))
      return UsageError(path + " is the event log itself; write the report elsewhere");
  }
  ARROW_ASSIGN_OR_RAISE(report::Run run, report::ReadEventLog(job, location));
  const Diagnosis diagnosis = Diagnose(std::move(run));
  if (format == DiagnosisFormat::kJson) {
    WriteJson(diagnosis, out);
  } else {
    out << Summarize(diagnosis, kMostPrintedFindings) << '\n';
  }
  return WriteReports(diagnosis, paths);
}

}  // namespace croupier
