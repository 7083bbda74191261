#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <memory>

#include "api/script.h"
#include "base/machine.h"
#include "cli/command.h"
#include "cli/print_rows.h"
#include "cli/table_options.h"
#include "sql/session.h"

namespace croupier {
namespace {

// A list of one-digit numbers takes some 400 bytes for each of its own once it is a plan.
constexpr int64_t kMemoryPerScriptByte = 1024;

// "-" is standard input.
Result<std::string> ReadScript(const std::string& path, const Settings& settings) {
  const int64_t largest = (settings.memory > 0 ? settings.memory : UsableMemory()) / kMemoryPerScriptByte;
  const std::unique_ptr<FILE, int (*)(FILE*)> file(
      std::fopen(path == "-" ? "/dev/stdin" : path.c_str(), "rb"), std::fclose);
  std::string text;
  for (char block[4096]; file && !std::feof(file.get()) && !std::ferror(file.get());) {
    text.append(block, std::fread(block, 1, sizeof(block), file.get()));
    if (std::ssize(text) > largest) {
      return Status::Invalid(path, ": with this --memory a script may have at most ", FormatSize(largest),
                             "; split it, or put its rows in a file");
    }
  }
  if (!file || std::ferror(file.get())) return Status::IOError(path, ": ", std::strerror(errno));
  return text;
}

class SqlCommand final : public Command {
 public:
  std::string name() const override { return "sql"; }
  std::string summary() const override { return "Run Spark SQL over files"; }

  std::string examples() const override {
    return "  croupier sql 'SELECT country, count(*) FROM parquet.`events/` GROUP BY country'\n"
           "  croupier sql 'SELECT * FROM e JOIN u USING (user_id)' --table e=events/ --table u=users/ -o "
           "joined/\n"
           "  croupier sql 'EXPLAIN ANALYZE SELECT count(DISTINCT url) FROM e' --table e=events/\n"
           "  croupier sql -f nightly.sql --memory 2g --format csv";
  }

  std::vector<Option> options() override {
    std::vector<Option> options = {
        {"QUERY", "", "Statements, separated by semicolons", &query_},
        {"-f,--file", "FILE", "Read the statements from a file, or from standard input with -", &file_},
        {"--table", "NAME=PATH", "Name a file, folder, glob or s3:// URI; may be repeated", &tables_}};
    AddWriteOptions(write_, options, false);
    AddReadOptions(read_, options);
    std::ranges::find(options, "--format", &Option::names)->help +=
        "; without -o: table (default), csv, tsv or json";
    return options;
  }

  Status Run(Invocation& invocation) override {
    if (query_.empty() == file_.empty()) return UsageError("give either a QUERY or -f FILE");
    ARROW_RETURN_NOT_OK(write_.output.empty() ? CheckPrinting()
                                              : write_.Parse(invocation.job.mutable_settings()).status());
    Session session(invocation.job, invocation.dry_run);
    ARROW_RETURN_NOT_OK(AddTables(session));
    if (!file_.empty()) {
      ARROW_ASSIGN_OR_RAISE(query_, ReadScript(file_, invocation.job.settings()));
    }
    const Status status = RunScript(session, std::move(query_), write_, ListenerFor(invocation));
    return file_.empty() || !status.message().starts_with("line ") ? status : About(file_, status);
  }

 private:
  Status CheckPrinting() {
    std::vector<Option> layout;
    AddWriteOptions(write_, layout, false);
    for (const Option& option : layout) {
      const auto* const text = std::get_if<std::string*>(&option.target);
      const bool is_given = text != nullptr ? !(*text)->empty() : *std::get<bool*>(option.target);
      if (is_given && option.names != "--format") return UsageError(option.names + " needs -o DIR");
    }
    if (write_.format.empty() || write_.format == "table") return Status::OK();
    print_format_ = ParseFormat(write_.format).ValueOr(Format::kParquet);
    if (print_format_ == Format::kCsv || print_format_ == Format::kTsv || print_format_ == Format::kJson)
      return Status::OK();
    return UsageError("without -o DIR, --format takes table, csv, tsv or json");
  }

  Status AddTables(Session& session) const {
    for (const std::string& table : tables_) {
      const size_t sign = table.find('=');
      if (sign == 0 || sign >= table.size() - 1)
        return UsageError(fmt::format("--table takes NAME=PATH, not '{}'", table));
      const Status added = session.AddTable(table.substr(0, sign), {{table.substr(sign + 1)}, read_});
      if (!added.ok()) return UsageError("--table: " + added.message());
    }
    return Status::OK();
  }

  ScriptListener ListenerFor(Invocation& invocation) const {
    ScriptListener listener;
    listener.on_outcome = [&](const WriteOutcome& outcome) { Report(invocation, outcome); };
    listener.on_rows = [&](const SourcePtr& rows) { return PrintRows(invocation.job, *rows, print_format_); };
    listener.wants_plan_as_rows = print_format_.has_value();
    return listener;
  }

  std::string query_;
  std::string file_;
  std::vector<std::string> tables_;
  ReadOptions read_;
  WriteOptions write_;
  std::optional<Format> print_format_;
};

const bool kRegistered = RegisterCommand<SqlCommand>();

}  // namespace
}  // namespace croupier
