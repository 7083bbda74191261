// Every kind of commit, failed, cancelled and killed before each of its operations in turn.
#include <gmock/gmock.h>

#include <set>

#include "support/file_tree.h"
#include "table/commit/table_claim.h"
#include "table/commit/table_commit.h"

namespace croupier::testing {
namespace {

using ::testing::AnyOf;
using ::testing::Eq;

// The table is at "lake/t".
struct Scenario {
  std::string name;
  std::optional<WriteMode> mode;  // unset: a compaction, which replaces `removed`
  FileTree before;
  FileTree written;
  std::vector<std::string> removed;
  std::optional<std::string> replaced_directory;
};

void PrintTo(const Scenario& scenario, std::ostream* out) { *out << scenario.name; }

const FileTree& Flat() {
  static const FileTree files = {{"part-1.csv", "1"},
                                 {".part-1.csv.crc", ""},
                                 {"part-2.csv", "2"},
                                 {"_SUCCESS", ""},
                                 {"_notes", "mine"}};
  return files;
}

const FileTree& Partitioned() {
  static const FileTree files = {{"a=1/b=1/part-1.csv", "1"}, {"a=1/b=1/part-2.csv", "2"},
                                 {"a=1/b=1/part-3.csv", "3"}, {"a=1/b=2/part-4.csv", "4"},
                                 {"a=2/b=1/part-5.csv", "5"}, {"_SUCCESS", ""}};
  return files;
}

std::vector<Scenario> Scenarios() {
  const FileTree flat = {{"part-8.csv", "8"}, {"part-9.csv", "9"}};
  const FileTree spread = {{"a=1/b=1/part-6.csv", "6"},
                           {"a=1/b=1/part-7.csv", "7"},
                           {"a=2/b=1/part-8.csv", "8"},
                           {"a=3/b=1/part-9.csv", "9"}};
  const std::vector<std::string> first_three = {"a=1/b=1/part-1.csv", "a=1/b=1/part-2.csv",
                                                "a=1/b=1/part-3.csv"};
  const auto three_and = [&](std::vector<std::string> more) {
    more.insert(more.end(), first_three.begin(), first_three.end());
    return more;
  };
  return {{"New", WriteMode::kError, {}, spread},
          {"IntoEmpty", WriteMode::kError, {{"", ""}}, spread},
          {"AppendFlat", WriteMode::kAppend, Flat(), flat},
          {"AppendPartitioned", WriteMode::kAppend, Partitioned(), spread},
          {"OverwriteFlat",
           WriteMode::kOverwrite,
           Flat(),
           spread,
           {"part-1.csv", ".part-1.csv.crc", "part-2.csv"}},
          {"OverwritePartitioned", WriteMode::kOverwrite, Partitioned(), spread,
           three_and({"a=1/b=2/part-4.csv", "a=2/b=1/part-5.csv"})},
          {"OverwritePartitions", WriteMode::kOverwritePartitions, Partitioned(), spread,
           three_and({"a=2/b=1/part-5.csv"})},
          {"OverwriteBelow",
           WriteMode::kOverwritePartitions,
           Partitioned(),
           {{"a=1/b=2/part-6.csv", "6"}, {"a=1/b=3/part-7.csv", "7"}},
           three_and({"a=1/b=2/part-4.csv"}),
           "a=1"},
          {"CompactFlat", std::nullopt, Flat(), flat, {"part-1.csv", ".part-1.csv.crc"}},
          {"CompactPartitioned",
           std::nullopt,
           Partitioned(),
           spread,
           {"a=1/b=1/part-1.csv", "a=1/b=1/part-2.csv", "a=2/b=1/part-5.csv"}}};
}

FileTree InLake(const FileTree& table) {
  FileTree files;
  for (const auto& [path, content] : table) files["lake/t/" + path] = content;
  return files;
}

// What a reader sees.
std::map<std::string, std::set<std::string>> RowsByDirectory(const FileTree& files) {
  std::map<std::string, std::set<std::string>> rows;
  for (const auto& [path, content] : files) {
    const bool is_hidden = path.find("/.") != std::string::npos || path.find("/_") != std::string::npos;
    if (!is_hidden && !path.ends_with('/')) rows[ParentPath(path)].insert(content);
  }
  return rows;
}

// The second parameter is the operation that the file system lacks.
class CommitFaults : public ::testing::TestWithParam<std::tuple<Scenario, std::string>> {
 protected:
  const Scenario& scenario() const { return std::get<0>(GetParam()); }
  const std::string& lacking() const { return std::get<1>(GetParam()); }
  FileTree Before() const { return InLake(scenario().before); }

  FileTree After() const {
    FileTree files = scenario().written;
    files.insert(scenario().before.begin(), scenario().before.end());
    for (const std::string& path : scenario().removed) files.erase(path);
    files.erase("");
    files["_SUCCESS"] = "";
    return InLake(files);
  }

  Status Stage(const Location& staging) const {
    for (const auto& [path, content] : scenario().written) {
      ARROW_RETURN_NOT_OK(staging.storage->WriteText(ChildPath(staging.path, path), content));
    }
    return Status::OK();
  }

  static Result<std::unique_ptr<TableClaim>> Claim(Job& job, const TreeRoot& root) {
    ARROW_ASSIGN_OR_RAISE(const Location table, LocateTable(job, root / "lake/t"));
    return TableClaim::Acquire(job, table);
  }

  Status Run(Job& job, const TreeRoot& root) const {
    TableClaim::Change change{.removed = scenario().removed, .writes_marker = false};
    std::vector<WrittenFile> files;
    for (const auto& [path, content] : scenario().written) {
      files.push_back({path, 1, std::ssize(content)});
      change.added.push_back(path);
    }
    if (!scenario().mode) {
      ARROW_ASSIGN_OR_RAISE(const auto claim, Claim(job, root));
      ARROW_RETURN_NOT_OK(Stage(claim->staging()));
      return claim->Apply(change);
    }
    CommitOptions options{root / "lake/t", *scenario().mode, {}, scenario().replaced_directory};
    if (files[0].path.starts_with("a=")) options.partition_columns = {"a", "b"};
    ARROW_ASSIGN_OR_RAISE(const auto commit, TableCommit::Begin(job, options));
    ARROW_RETURN_NOT_OK(Stage(commit->staging()));
    return commit->Publish(files);
  }

  Job NewJob(IoHook hook = {}) const {
    return {Settings{.threads = 1}, 64 * kMiB, Lacking(lacking(), std::move(hook))};
  }

  bool KillRunAt(int point, const TreeRoot& root) const {
    return KillAt(point, [&](IoHook hook) {
      Job job = NewJob(std::move(hook));
      std::ignore = Run(job, root);
    });
  }

  // Calls `fault` from operation number 0 on, then from 1 on, and so forth, with the operations since then.
  void ExpectAllOrNothing(const std::function<Status(Job&, int, std::string_view)>& fault) const {
    int failures = 0;
    for (int point = 0, count = 1; count >= point; ++point) {
      const TreeRoot root(Before());
      count = 0;
      Job* running = nullptr;
      Job job = NewJob([&](std::string_view operation, std::string_view) {
        return count++ < point ? Status::OK() : fault(*running, count - 1 - point, operation);
      });
      running = &job;
      const Status status = Run(job, root);
      failures += status.ok() ? 0 : 1;
      ASSERT_EQ(root.Read(), status.ok() ? After() : Before()) << "at " << point << ": " << status;
    }
    EXPECT_GT(failures, 5);
  }

  // Each directory has its old rows or its new ones. Without exchange, the table has all of one kind.
  void ExpectReadable(const FileTree& files) const {
    auto now = RowsByDirectory(files);
    auto before = RowsByDirectory(Before());
    auto after = RowsByDirectory(After());
    if (lacking().empty()) {
      for (const auto* directories : {&now, &before, &after}) {
        for (const auto& [path, rows] : std::map(*directories))
          EXPECT_THAT(now[path], AnyOf(Eq(before[path]), Eq(after[path]))) << path;
      }
      return;
    }
    for (const auto& [path, rows] : std::map(before)) {
      EXPECT_TRUE(std::ranges::includes(now[path], rows) || std::ranges::includes(now[path], after[path]))
          << path;
      if (now[path] == rows || now[path] == after[path]) continue;
      EXPECT_FALSE(files.contains("lake/t/_SUCCESS")) << "a mixed table looks complete";
    }
  }

  void ExpectRecovery(const TreeRoot& root, const FileTree& seen) const {
    Job job = NewJob();
    ASSERT_EQ(Claim(job, root).status(), Status::OK());
    FileTree files = root.Read();
    if (scenario().before.empty()) files.erase("lake/");  // a killed job cannot say that it made the parent
    // What a reader has seen whole must not turn into the other.
    if (RowsByDirectory(seen) == RowsByDirectory(After())) {
      EXPECT_EQ(files, After());
    }
    if (RowsByDirectory(seen) == RowsByDirectory(Before())) {
      EXPECT_EQ(files, Before());
    }
    EXPECT_THAT(files, AnyOf(Eq(Before()), Eq(After())));
  }
};

TEST_P(CommitFaults, AnErrorChangesNothing) {
  ExpectAllOrNothing(
      [](Job&, int since, std::string_view) { return since == 0 ? Status::IOError("fault") : Status::OK(); });
}

TEST_P(CommitFaults, AFullDiskChangesNothing) {
  ExpectAllOrNothing([](Job&, int, std::string_view operation) {
    return operation == "write" ? Status::IOError("no space left") : Status::OK();
  });
}

TEST_P(CommitFaults, CancellingChangesNothing) {
  ExpectAllOrNothing([](Job& job, int, std::string_view) {
    job.Cancel();
    return Status::OK();
  });
}

TEST_P(CommitFaults, TheNextJobRepairsAKill) {
  int point = 0;
  for (; !HasFailure(); ++point) {
    SCOPED_TRACE(point);
    const TreeRoot root(Before());
    if (!KillRunAt(point, root)) break;
    const FileTree seen = root.Read();
    ExpectReadable(seen);
    ExpectRecovery(root, seen);
  }
  EXPECT_GT(point, 20);
}

TEST_P(CommitFaults, TheNextJobRepairsAFailedCleanup) {
  for (int point = 0, count = 1; count >= point && !HasFailure(); ++point) {
    SCOPED_TRACE(point);
    const TreeRoot root(Before());
    count = 0;
    Job job =
        NewJob([&](auto, auto) { return count++ < point ? Status::OK() : Status::IOError("unplugged"); });
    std::ignore = Run(job, root);
    const FileTree seen = root.Read();
    ExpectReadable(seen);
    ExpectRecovery(root, seen);
  }
}

TEST_P(CommitFaults, RepairsCanBeKilledToo) {
  for (int point = 40; !HasFailure(); point += 5) {
    SCOPED_TRACE(point);
    const TreeRoot root(Before());
    if (!KillRunAt(point, root)) break;
    if (std::ranges::none_of(root.Read(), [](const auto& file) { return file.first.ends_with(".json"); }))
      continue;
    // Each repair gets a little further than the last.
    const auto repair = [&](IoHook hook) {
      Job job = NewJob(std::move(hook));
      std::ignore = Claim(job, root);
    };
    for (int repair_point = 25 + point % 7; KillAt(repair_point, repair); repair_point += 7)
      ExpectReadable(root.Read());
    ExpectRecovery(root, root.Read());
  }
}

TEST_P(CommitFaults, NewFilesAreSyncedBeforeOldOnesGo) {
  const TreeRoot root(Before());
  std::set<std::string> synced;
  Job job = NewJob([&](std::string_view operation, std::string_view path) {
    if (operation == "sync") synced.insert(LastName(path));
    const bool endangers_old_files = (operation == "exchange" && !path.ends_with("probe/a")) ||
                                     (operation == "remove" && path.ends_with(".csv"));
    for (const auto& [file, content] : scenario().written) {
      EXPECT_TRUE(!endangers_old_files || scenario().removed.empty() || synced.contains(LastName(file)))
          << file;
    }
    return Status::OK();
  });
  ASSERT_EQ(Run(job, root), Status::OK());
  EXPECT_EQ(synced.empty(), RowsByDirectory(Before()).empty());
}

std::vector<CommitFaults::ParamType> Cases() {
  std::vector<CommitFaults::ParamType> cases;
  for (const Scenario& scenario : Scenarios()) {
    cases.emplace_back(scenario, "");
    if (!scenario.before.empty()) cases.emplace_back(scenario, "exchange");
    if (!scenario.mode) cases.emplace_back(scenario, "link");
  }
  return cases;
}

INSTANTIATE_TEST_SUITE_P(, CommitFaults, ::testing::ValuesIn(Cases()), [](const auto& info) {
  const std::string& lacking = std::get<1>(info.param);
  return std::get<0>(info.param).name + (lacking.empty() ? "" : "_without_" + lacking);
});

}  // namespace
}  // namespace croupier::testing
