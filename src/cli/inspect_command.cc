#include <fmt/core.h>

#include "cli/command.h"
#include "cli/table_options.h"
#include "report/inspect/inspection.h"

namespace croupier {
namespace {

class InspectCommand final : public Command {
 public:
  std::string name() const override { return "inspect"; }
  std::string summary() const override { return "Show whether a table is healthy, and how to partition it"; }
  std::string examples() const override {
    return "  croupier inspect events/\n"
           "  croupier inspect events/ --key user_id --cores 64 --cluster-memory 256g\n"
           "  croupier inspect events/ --key user_id -n 200 --json\n";
  }

  std::vector<Option> options() override {
    std::vector<Option> options = {
        {.names = "INPUT",
         .value_name = "PATH",
         .help = "Files, directories, globs or URIs",
         .target = &options_.input.paths,
         .required = true},
        {"--key", "COLS", "Also measure this key: distinct values, nulls, hot keys and partition loads",
         &options_.key},
        {"-n,--partitions", "N", "Hash the key into this many partitions (default: the advised count)",
         &options_.partitions},
        {"--cores", "N", "Advise for this many cores (default: --threads)", &options_.cores},
        {"--cluster-memory", "SIZE", "Advise for this much memory in all (default: --memory)",
         &options_.cluster_memory},
        {"--json", "", "Print JSON instead of charts", &json_}};
    AddReadOptions(options_.input.read, options);
    return options;
  }

  Status Run(Invocation& invocation) override {
    ARROW_ASSIGN_OR_RAISE(const Inspection inspection, Inspect(invocation.job, options_));
    fmt::print("{}", json_ ? InspectionToJson(inspection) : FormatInspection(inspection));
    return Status::OK();
  }

 private:
  InspectOptions options_;
  bool json_ = false;
};

const bool kRegistered = RegisterCommand<InspectCommand>();

}  // namespace
}  // namespace croupier
