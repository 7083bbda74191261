#include "cli/command.h"
#include "cli/table_options.h"

namespace croupier {
namespace {

class CompactCommand final : public Command {
 public:
  std::string name() const override { return "compact"; }
  std::string summary() const override {
    return "Merge a table's small files and split its oversized ones, in place";
  }
  std::string examples() const override {
    return "  croupier compact events/\n"
           "  croupier compact s3://lake/events --target-file-size 256m --dry-run";
  }

  std::vector<Option> options() override {
    return {{.names = "DIR",
             .value_name = "",
             .help = "The table, or one of its partitions",
             .target = &options_.table,
             .required = true},
            {"--target-file-size", "SIZE", "Files within 20% of this are left alone (default 128m)",
             &options_.target_file_size},
            {"--sort-by", "'COL [DESC],...'",
             "Sort the rewritten files (default: the order that they declare)", &options_.sort_by}};
  }

  Status Run(Invocation& invocation) override {
    ARROW_ASSIGN_OR_RAISE(const WriteOutcome outcome, Compact(invocation.job, options_, invocation.dry_run));
    Report(invocation, outcome);
    return Status::OK();
  }

 private:
  CompactOptions options_;
};

const bool kRegistered = RegisterCommand<CompactCommand>();

}  // namespace
}  // namespace croupier
