#include <iostream>

#include "cli/command.h"
#include "report/job_report.h"

namespace croupier {
namespace {

class DiagnoseCommand final : public Command {
 public:
  std::string name() const override { return "diagnose"; }
  std::string summary() const override { return "Find what slowed a Spark application, and what to change"; }
  std::string examples() const override {
    return "  croupier diagnose spark-events/eventlog_v2_app-20270102-0007\n"
           "  croupier diagnose application_1700000000000_0042.lz4 --report report.html\n"
           "  croupier diagnose s3://logs/spark/app-20270102-0007.inprogress --json";
  }
  bool writes_own_reports() const override { return true; }

  std::vector<Option> options() override {
    return {{"EVENT_LOG", "", "A Spark event log: a file, a rolling directory or an s3:// URI", &log_,
             "Options", true},
            {"--json", "", "Print JSON, in the shape that --metrics writes", &json_}};
  }

  Status Run(Invocation& invocation) override {
    return DiagnoseEventLog(invocation.job, log_, invocation.reports,
                            json_ ? DiagnosisFormat::kJson : DiagnosisFormat::kText, std::cout);
  }

 private:
  std::string log_;
  bool json_ = false;
};

const bool kRegistered = RegisterCommand<DiagnoseCommand>();

}  // namespace
}  // namespace croupier
