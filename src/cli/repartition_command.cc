#include "cli/command.h"
#include "cli/table_options.h"

namespace croupier {
namespace {

class RepartitionCommand final : public Command {
 public:
  std::string name() const override { return "repartition"; }
  std::string summary() const override { return "Rewrite a table with another layout"; }

  std::string examples() const override {
    return "  croupier repartition events/ -o by_day/ --partition-by day --sort-by ts --memory 512m\n"
           "  croupier repartition events/ -o by_user/ --by user_id -n 64\n"
           "  croupier repartition events/ -o buckets/ --bucket-by user_id --buckets 64 --sort-by user_id\n"
           "  croupier repartition events/ -o sorted/ --range-by ts --sort-by ts\n"
           "  croupier repartition 'logs/*.csv.gz' -o logs_parquet/ --target-file-size 256m";
  }

  std::vector<Option> options() override {
    std::vector<Option> options = {
        {"INPUT", "", "Files, folders, globs or s3:// URIs", &options_.input.paths, "Options", true}};
    options.push_back({"--where", "CONDITION", "Keep only these rows, in Spark SQL", &options_.where});
    options.push_back({"--select", "EXPRESSIONS", "Write these columns, in Spark SQL", &options_.select});
    AddWriteOptions(options_.write, options, true);
    AddReadOptions(options_.input.read, options);
    return options;
  }

  Status Run(Invocation& invocation) override {
    ARROW_ASSIGN_OR_RAISE(const WriteOutcome outcome,
                          Repartition(invocation.job, options_, invocation.dry_run));
    Report(invocation, outcome);
    return Status::OK();
  }

 private:
  RepartitionOptions options_;
};

const bool kRegistered = RegisterCommand<RepartitionCommand>();

}  // namespace
}  // namespace croupier
