#include "cli/command.h"
#include "cli/table_options.h"
#include "sql/select_rows.h"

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
        {"INPUT", "", "Files, folders, globs or s3:// URIs", &inputs_, "Options", true}};
    options.push_back({"--where", "CONDITION", "Keep only these rows, in Spark SQL", &where_});
    options.push_back({"--select", "EXPRESSIONS", "Write these columns, in Spark SQL", &select_});
    write_.AddTo(options, true);
    AddReadOptions(read_, options);
    return options;
  }

  Status Run(Invocation& invocation) override {
    Job& job = invocation.job;
    ARROW_ASSIGN_OR_RAISE(const WriteRequest request, write_.Parse(job.mutable_settings()));
    std::unique_ptr<TableCommit> commit;
    if (!invocation.dry_run) {
      ARROW_ASSIGN_OR_RAISE(commit, BeginWrite(job, request));
    }
    ARROW_ASSIGN_OR_RAISE(const auto table, Table::Open(job, inputs_, read_));
    ARROW_ASSIGN_OR_RAISE(const SourcePtr rows, SelectRows(job, table, where_, select_));
    return WriteAndReport(invocation, rows, request, write_.auto_compact, std::move(commit));
  }

 private:
  std::vector<std::string> inputs_;
  std::string where_;
  std::string select_;
  ReadOptions read_;
  WriteOptions write_;
};

const bool kRegistered = RegisterCommand<RepartitionCommand>();

}  // namespace
}  // namespace croupier
