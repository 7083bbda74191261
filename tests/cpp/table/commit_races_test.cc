// Commits while other jobs, other programs and people change the same table.
#include <gmock/gmock.h>

#include "support/file_tree.h"
#include "table/commit/table_claim.h"

namespace croupier::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

FileTree OldTable() { return {{"t/a=1/small", "1"}, {"t/a=1/good", "2"}, {"t/a=2/small", "3"}}; }
FileTree NewTable() { return {{"t/a=1/merged", "1"}, {"t/a=1/good", "2"}, {"t/a=2/merged", "3"}}; }

Job NewJob(IoHook hook = {}) { return {Settings{.threads = 1}, 64 * kMiB, std::move(hook)}; }

Result<std::unique_ptr<TableClaim>> Claim(Job& job, const std::string& path) {
  ARROW_ASSIGN_OR_RAISE(const Location table, LocateTable(job, path));
  return TableClaim::Acquire(job, table);
}

Status Compact(const TreeRoot& root, IoHook hook) {
  Job job = NewJob(std::move(hook));
  ARROW_ASSIGN_OR_RAISE(const auto claim, Claim(job, root / "t"));
  const Location& staging = claim->staging();
  ARROW_RETURN_NOT_OK(staging.storage->WriteText(staging.path + "/a=1/merged", "1"));
  ARROW_RETURN_NOT_OK(staging.storage->WriteText(staging.path + "/a=2/merged", "3"));
  return claim->Apply(
      {.added = {"a=1/merged", "a=2/merged"}, .removed = {"a=1/small", "a=2/small"}, .writes_marker = false});
}

Status Recover(const TreeRoot& root, IoHook hook = {}) {
  Job job = NewJob(std::move(hook));
  return Claim(job, root / "t").status();
}

// Leaves the first directory changed and the second not.
void KillHalfway(const TreeRoot& root, const std::string& lacking) {
  ASSERT_TRUE(KillAt(0, [&](const IoHook& kill) {
    std::ignore = Compact(root, Lacking(lacking, [&](std::string_view operation, std::string_view path) {
                            return fs::exists(root / "t/a=1/merged") ? kill(operation, path) : Status::OK();
                          }));
  }));
}

// Runs `meddle` before each operation of a compaction in turn, and expects `expected` each time.
void ExpectDespite(const std::function<void(const TreeRoot&)>& meddle, const FileTree& expected) {
  for (const char* lacking : {"", "exchange"}) {
    for (int point = 0;; ++point) {
      const TreeRoot root(OldTable());
      int count = 0;
      const Status status = Compact(root, Lacking(lacking, [&](auto, auto) {
                                      if (count++ == point) meddle(root);
                                      return Status::OK();
                                    }));
      if (count <= point) break;
      ASSERT_EQ(status, Status::OK()) << point;
      ASSERT_EQ(root.Read(), expected) << point << " " << lacking;
    }
  }
}

TEST(CommitRaces, AFileAddedAtAnyMomentIsKept) {
  FileTree expected = NewTable();
  expected["t/a=1/theirs"] = "4";
  ExpectDespite([](const TreeRoot& root) { root.Write({{"t/a=1/theirs", "4"}}); }, expected);
}

TEST(CommitRaces, AFileDeletedAtAnyMomentStaysDeleted) {
  FileTree expected = NewTable();
  expected.erase("t/a=1/good");
  ExpectDespite([](const TreeRoot& root) { fs::remove(root / "t/a=1/good"); }, expected);
}

TEST(CommitRaces, AFileReplacedAtAnyMomentKeepsItsNewContent) {
  FileTree expected = NewTable();
  expected["t/a=1/good"] = "newer";
  ExpectDespite(
      [](const TreeRoot& root) {
        root.Write({{"draft", "newer"}});
        fs::last_write_time(root / "draft", fs::file_time_type::clock::now() + std::chrono::seconds(1));
        fs::rename(root / "draft", root / "t/a=1/good");
      },
      expected);
}

TEST(CommitRaces, AFileAddedAfterAKillSurvivesTheUndo) {
  for (const char* lacking : {"", "exchange"}) {
    const TreeRoot root(OldTable());
    KillHalfway(root, lacking);
    root.Write({{"t/a=1/theirs", "4"}});
    ASSERT_EQ(Recover(root), Status::OK());
    FileTree expected = OldTable();
    expected["t/a=1/theirs"] = "4";
    EXPECT_EQ(root.Read(), expected);
  }
}

TEST(CommitRaces, AnOldJournalDoesNotTouchARecreatedTable) {
  const TreeRoot root(OldTable());
  KillHalfway(root, "");
  fs::remove_all(root / "t");
  const FileTree recreated = {{"t/a=1/small", "other rows"}};
  root.Write(recreated);
  ASSERT_EQ(Recover(root), Status::OK());
  EXPECT_EQ(root.Read(), recreated);
}

TEST(CommitRaces, TheOnlyCopyOfRowsIsNotUndone) {
  const TreeRoot root(OldTable());
  KillHalfway(root, "exchange");
  fs::remove(root / "t/a=1/small");  // someone tidies the doubled rows away
  EXPECT_THAT(Recover(root).message(), HasSubstr("cannot be undone safely"));
  EXPECT_TRUE(fs::exists(root / "t/a=1/merged"));
}

TEST(CommitRaces, AHalfChangedTableIsNotReadOrWrittenInPart) {
  const TreeRoot root(OldTable());
  KillHalfway(root, "exchange");
  Job job = NewJob();
  for (const char* path : {"t", "t/a=1"}) {
    EXPECT_THAT(CheckNoCommitUnderWay(*LocateTable(job, root / path)).message(),
                HasSubstr("croupier compact"));
  }
  EXPECT_THAT(Claim(job, root / "t/a=1").status().message(), HasSubstr("croupier compact"));
}

TEST(CommitRaces, AJournalThatCannotBeTrustedIsLeftAlone) {
  const std::pair<std::string, std::string> cases[] = {{R"({"version": 2})", "version 2"},
                                                       {R"({"version": 1, "chan)", "cannot use the journal"},
                                                       {R"({"version": 1, "writes_marker": false, "changes":
           [{"directory": "..", "added": [], "removed": ["x"], "exchange": false}]})",
                                                        "leaves the table"}};
  for (const auto& [journal, cause] : cases) {
    const TreeRoot root(OldTable());
    root.Write({{".t.croupier/committed.json", journal}, {".t.croupier/new/a=1/old", "5"}});
    const FileTree before = root.Read();
    EXPECT_THAT(Recover(root).message(), HasSubstr(cause));
    EXPECT_EQ(root.Read(), before);
  }
}

TEST(CommitRaces, OnlyItsOwnFilesAreClearedFromAWorkArea) {
  const TreeRoot root(OldTable());
  root.Write({{"t/_croupier/notes", "mine"}});
  const FileTree before = root.Read();
  root.Write({{"t/_croupier/new/staged", "5"}});
  ASSERT_EQ(Recover(root), Status::OK());
  EXPECT_EQ(root.Read(), before);
}

TEST(CommitRaces, ATableAndItsPartitionsExcludeEachOther) {
  const TreeRoot root(OldTable());
  fs::create_directory_symlink(root / "t", root / "alias");
  Job job = NewJob();
  const auto refusal = [&](const char* first, const char* second) {
    const auto held = Claim(job, root / first).ValueOrDie();
    return Claim(job, root / second).status().message();
  };
  for (const char* second : {"t", "alias", "t/a=1", "t/a=3"})
    EXPECT_THAT(refusal("t", second), HasSubstr("another job"));
  EXPECT_THAT(refusal("t/a=1", "t"), HasSubstr("another job"));
  EXPECT_THAT(refusal("fresh", "fresh"), HasSubstr("another job"));
  EXPECT_EQ(refusal("t/a=1", "t/a=2"), "");
}

}  // namespace
}  // namespace croupier::testing
