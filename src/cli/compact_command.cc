#include <fmt/core.h>

#include "cli/command.h"
#include "cli/table_options.h"
#include "runtime/compact.h"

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
             .target = &table_,
             .required = true},
            {"--target-file-size", "SIZE", "Files within 20% of this are left alone (default 128m)",
             &target_file_size_},
            {"--sort-by", "'COL [DESC],...'",
             "Sort the rewritten files (default: the order that they declare)", &sort_by_}};
  }

  Status Run(Invocation& invocation) override {
    Job& job = invocation.job;
    CompactRequest request{.table = table_, .dry_run = invocation.dry_run};
    ARROW_RETURN_NOT_OK(SetFromOption(job.mutable_settings(), "--target-file-size",
                                      "spark.croupier.targetFileSize", target_file_size_));
    if (!sort_by_.empty()) {
      ARROW_ASSIGN_OR_RAISE(request.sort_by, About("--sort-by", ParseSortColumns(sort_by_)));
    }
    ARROW_ASSIGN_OR_RAISE(const Compaction compaction, CompactTable(job, request));
    if (invocation.dry_run) {
      for (const std::string& step : compaction.steps) fmt::print("{}\n", step);
      fmt::print("{} would be replaced and {} left alone\n", FormatCount(compaction.files_replaced, "file"),
                 FormatCount(compaction.files_kept));
      return Status::OK();
    }
    invocation.say(Describe(compaction));
    if (!compaction.written.empty()) invocation.say(Summarize(job, compaction.written));
    return Status::OK();
  }

 private:
  std::string table_;
  std::string target_file_size_;
  std::string sort_by_;
};

const bool kRegistered = RegisterCommand<CompactCommand>();

}  // namespace
}  // namespace croupier
