// Replays the case files of tests/sql/cases, whose answers come from Spark, in every mode of execution.
// tests/sql/case_files.py describes their format.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>

#include "base/metrics.h"
#include "columns/spark_text.h"
#include "expression/calls.h"
#include "expression/literals.h"
#include "sql/parser/parser.h"
#include "sql/session.h"
#include "support/file_tree.h"

namespace croupier {
namespace {

namespace fs = std::filesystem;
using Cells = std::vector<std::string>;

struct Outcome {
  Cells types;
  std::vector<Cells> rows;
};

struct Case {
  int line = 0;
  std::string sql;
  bool fails = false;
  bool ordered = false;
  Outcome expected;
};

struct Mode {
  std::string name;
  std::vector<std::pair<std::string, std::string>> settings;
  int64_t memory = 512 * kMiB;
};

const std::vector<Mode>& Modes() {
  const std::string strategy = "spark.croupier.joinStrategy";
  const std::pair<std::string, std::string> no_broadcast = {"spark.sql.autoBroadcastJoinThreshold", "-1"};
  static const std::vector<Mode> kModes = {
      {"adaptive", {}},
      {"adaptive_shuffled", {no_broadcast, {"spark.sql.adaptive.advisoryPartitionSizeInBytes", "1k"}}},
      {"not_adaptive",
       {{"spark.sql.adaptive.enabled", "false"},
        {"spark.sql.shuffle.partitions", "3"},
        {"spark.sql.cbo.joinReorder.enabled", "false"}}},
      {"broadcast", {{strategy, "broadcast"}}},
      {"merge", {{strategy, "merge"}}},
      {"shuffle_hash", {{strategy, "shuffle_hash"}}},
      {"replicate_nl", {{strategy, "shuffle_replicate_nl"}}},
      {"spilling", {}, 64 * kKiB},
  };
  return kModes;
}

fs::path CaseDirectory() { return CROUPIER_SOURCE_DIR "/tests/sql/cases"; }

std::vector<std::string> CaseFiles() {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(CaseDirectory())) names.push_back(entry.path().stem());
  std::ranges::sort(names);
  return names;
}

Cells SplitCells(std::string_view line) {
  Cells cells;
  for (size_t end = 0; end != std::string_view::npos; line.remove_prefix(std::min(line.size(), end + 3))) {
    end = line.find(" | ");
    cells.emplace_back(line.substr(0, end));
  }
  return cells;
}

std::vector<Case> ReadCases(const std::string& name, const std::string& scratch) {
  std::vector<Case> cases;
  std::ifstream file(CaseDirectory() / (name + ".sql"));
  std::string sql;
  int number = 1;
  for (std::string line; std::getline(file, line); ++number) {
    if (line.starts_with("--=")) {
      constexpr std::string_view kOrdered = "--= ordered: ";
      cases.back().ordered = line.starts_with(kOrdered);
      cases.back().expected.types = SplitCells(line.substr(cases.back().ordered ? kOrdered.size() : 4));
    } else if (line.starts_with("--|")) {
      cases.back().expected.rows.push_back(SplitCells(line.substr(4)));
    } else if (line.starts_with("--!")) {
      cases.back().fails = true;
    } else if (!line.starts_with("--") && !line.empty()) {
      for (size_t at = 0; (at = line.find("${dir}")) != std::string::npos;) line.replace(at, 6, scratch);
      sql += line + "\n";
      if (line.ends_with(';')) cases.push_back({number, std::exchange(sql, "")});
    }
  }
  return cases;
}

std::string Escaped(std::string_view text) {
  if (text.empty()) return "''";
  if (text == "NULL") return "\\x4eULL";
  std::string escaped;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const bool is_plain =
        byte > ' ' ? byte != '\\' && byte != '|' : byte == ' ' && i > 0 && i + 1 < text.size();
    escaped += is_plain ? std::string(1, text[i]) : fmt::format("\\x{:02x}", byte);
  }
  return escaped;
}

Result<Outcome> Execute(Session& session, const std::string& sql) {
  ARROW_ASSIGN_OR_RAISE(const ScriptPtr script, ParseStatements(sql));
  ARROW_ASSIGN_OR_RAISE(const Answer answer, session.Execute(script, script->root[0]));
  Outcome outcome;
  if (!answer.rows) return outcome;
  ARROW_ASSIGN_OR_RAISE(const QueryResult result, session.Run(answer.rows));
  for (const auto& field : result.source->schema()->fields()) {
    ARROW_ASSIGN_OR_RAISE(const ExprPtr name, Call("typeof", {NullLiteral(field->type())}));
    outcome.types.emplace_back(*StringValue(*name));
  }
  ARROW_ASSIGN_OR_RAISE(const std::vector<Batch> batches, CollectRows(session.job(), result.source));
  for (const Batch& batch : batches) {
    const size_t first = outcome.rows.size();
    outcome.rows.resize(first + batch.num_rows);
    for (const Column& column : batch.columns) {
      ARROW_ASSIGN_OR_RAISE(const Column text, ToSparkText(column, session.job().settings().time_zone));
      for (int64_t row = 0; row < batch.num_rows; ++row) {
        outcome.rows[first + row].push_back(Validity(*text)[row] ? Escaped(ByteValues(*text)[row]) : "NULL");
      }
    }
  }
  return outcome;
}

// Sums of doubles depend on the order of their terms, so their last digits may differ.
std::string Render(Outcome outcome, bool ordered) {
  std::vector<std::string> lines;
  for (Cells& row : outcome.rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      if (outcome.types[i] == "double" && row[i] != "NULL")
        row[i] = fmt::format("{:.11g}", std::strtod(row[i].c_str(), nullptr));
    }
    lines.push_back(fmt::to_string(fmt::join(row, " | ")));
  }
  if (!ordered) std::ranges::sort(lines);
  return fmt::format("{}\n{}\n", fmt::join(outcome.types, " | "), fmt::join(lines, "\n"));
}

void Replay(Session& session, const std::string& file, const std::string& scratch) {
  for (const Case& item : ReadCases(file, scratch)) {
    const Result<Outcome> outcome = Execute(session, item.sql);
    const std::string expected = item.fails ? "an error\n" : Render(item.expected, item.ordered);
    const std::string actual =
        outcome.ok() ? Render(*outcome, item.ordered) : outcome.status().message() + "\n";
    if (item.fails ? !outcome.ok() : actual == expected) continue;
    ADD_FAILURE_AT((file + ".sql").c_str(), item.line) << item.sql << "Spark gives:\n"
                                                       << expected << "Croupier gives:\n"
                                                       << actual;
  }
}

class RecordedCases : public ::testing::TestWithParam<std::tuple<std::string, size_t>> {};

TEST_P(RecordedCases, GiveSparksAnswers) {
  const auto& [file, mode_index] = GetParam();
  const Mode& mode = Modes()[mode_index];
  Settings settings{.threads = 2, .default_parallelism = 2};
  for (const auto& [key, value] : mode.settings) ASSERT_TRUE(settings.Set(key, value).ok());
  const testing::TreeRoot scratch;
  Job job(settings, mode.memory);
  {
    Session session(job);
    if (file != "views") Replay(session, "views", scratch / "tables");
    Replay(session, file, scratch / "tables");
  }
  EXPECT_EQ(job.shared_memory().bytes_in_use(), 0);
  if (file == "large" && mode.name == "spilling") {
    EXPECT_GT(job.metrics().Total(&TaskMetrics::spill_bytes), 0);
  }
}

INSTANTIATE_TEST_SUITE_P(Sql, RecordedCases,
                         ::testing::Combine(::testing::ValuesIn(CaseFiles()),
                                            ::testing::Range<size_t>(0, Modes().size())),
                         [](const auto& info) {
                           return std::get<0>(info.param) + "_" + Modes()[std::get<1>(info.param)].name;
                         });

}  // namespace
}  // namespace croupier
