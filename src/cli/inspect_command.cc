#include <fmt/core.h>

#include "base/machine.h"
#include "cli/command.h"
#include "cli/table_options.h"
#include "report/inspect/inspection.h"

namespace croupier {
namespace {

constexpr int64_t kMostCores = 1'000'000;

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
         .target = &inputs_,
         .required = true},
        {"--key", "COLS", "Also measure this key: distinct values, nulls, hot keys and partition loads",
         &key_},
        {"-n,--partitions", "N", "Hash the key into this many partitions (default: the advised count)",
         &partitions_},
        {"--cores", "N", "Advise for this many cores (default: --threads)", &cores_},
        {"--cluster-memory", "SIZE", "Advise for this much memory in all (default: --memory)", &memory_},
        {"--json", "", "Print JSON instead of charts", &json_}};
    AddReadOptions(read_, options);
    return options;
  }

  Status Run(Invocation& invocation) override {
    Job& job = invocation.job;
    ARROW_ASSIGN_OR_RAISE(const InspectRequest request, ParseRequest(job.settings()));
    ARROW_ASSIGN_OR_RAISE(const auto table, Table::Open(job, inputs_, read_));
    ARROW_ASSIGN_OR_RAISE(const Inspection inspection, InspectTable(job, *table, request));
    fmt::print("{}", json_ ? InspectionToJson(inspection) : FormatInspection(inspection));
    return Status::OK();
  }

 private:
  Result<InspectRequest> ParseRequest(const Settings& settings) const {
    InspectRequest request{.cores = settings.threads > 0 ? settings.threads : UsableCores(),
                           .memory = settings.memory > 0 ? settings.memory : UsableMemory()};
    if (!key_.empty()) ARROW_ASSIGN_OR_RAISE(request.key, About("--key", ParseColumnNames(key_)));
    if (!partitions_.empty()) {
      if (key_.empty()) return UsageError("--partitions needs --key");
      ARROW_ASSIGN_OR_RAISE(request.partitions,
                            About("--partitions", ParseInteger(partitions_, 1, kMaxPartitions)));
    }
    if (!cores_.empty())
      ARROW_ASSIGN_OR_RAISE(request.cores, About("--cores", ParseInteger(cores_, 1, kMostCores)));
    if (!memory_.empty())
      ARROW_ASSIGN_OR_RAISE(request.memory, About("--cluster-memory", ParseSize(memory_)));
    return request;
  }

  std::vector<std::string> inputs_;
  std::string key_;
  std::string partitions_;
  std::string cores_;
  std::string memory_;
  bool json_ = false;
  ReadOptions read_;
};

const bool kRegistered = RegisterCommand<InspectCommand>();

}  // namespace
}  // namespace croupier
