#include "base/storage.h"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include "base/storage_lease.h"
#include "base/temp_file.h"
#include "support/file_tree.h"

namespace croupier::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class StorageTest : public ::testing::Test {
 protected:
  Job job{Settings(), 64 * kMiB};
  const TreeRoot root{{{"d/b", "bb"}, {"d/a", "a"}}};
  const std::shared_ptr<Storage> storage = Storage::Resolve(job, "/")->storage;
};

TEST_F(StorageTest, ResolvesPathsAndUris) {
  EXPECT_EQ(Storage::Resolve(job, "./a//b*/")->path, fs::current_path() / "a/b*");
  EXPECT_EQ(Storage::Resolve(job, "file:///a%20b/")->path, "/a b");
  for (const char* wrong : {"", "hdfs://a/b", "file://a/b", "s3://", "s3://two words/a"}) {
    EXPECT_TRUE(IsUsageError(Storage::Resolve(job, wrong).status())) << wrong;
  }
}

TEST_F(StorageTest, ListsInOrderAndFollowsLinks) {
  fs::create_symlink("b", root / "d/c");
  fs::create_symlink("nowhere", root / "d/dangling");
  const std::vector<FileEntry> entries = storage->List(root / "d").ValueOrDie();
  ASSERT_EQ(entries.size(), 4U);
  EXPECT_EQ(entries[0].path, root / "d/a");
  EXPECT_TRUE(entries[2].is_link);
  EXPECT_EQ(*storage->ReadText(entries[2]), "bb");
  EXPECT_THAT(storage->ReadText(entries[3]).status().message(), HasSubstr("d/dangling: cannot open"));
}

TEST_F(StorageTest, RefusesLoopsAndPipes) {
  fs::create_directory_symlink(".", root / "d/loop");
  EXPECT_THAT(storage->List(root / "d/loop").status().message(), HasSubstr("symbolic links"));
  mkfifo((root / "pipe").c_str(), 0600);
  EXPECT_THAT(storage->OpenInput({root / "pipe"}).status().message(), HasSubstr("not a regular file"));
}

TEST_F(StorageTest, RenameNeverReplaces) {
  EXPECT_FALSE(storage->Rename(root / "d/a", root / "d/b").ok());
  EXPECT_EQ(storage->Rename(root / "d/a", root / "e/f/a"), Status::OK());
  EXPECT_EQ(root.Read(), (FileTree{{"d/b", "bb"}, {"e/f/a", "a"}}));
}

TEST_F(StorageTest, AFullDiskIsNamed) {
  EXPECT_EQ(storage->WriteText("/dev/full", "x").message(),
            "/dev/full: cannot write: No space left on device");
}

TEST_F(StorageTest, ALeaseHoldsUntilItIsReleased) {
  auto first = TryLease(*storage, root / "work").ValueOrDie();
  ASSERT_NE(first, nullptr);
  EXPECT_EQ(*TryLease(*storage, root / "work"), nullptr);
  EXPECT_EQ(first->CheckHeld(), Status::OK());
  first = nullptr;
  EXPECT_FALSE(fs::exists(root / "work"));
}

TEST_F(StorageTest, AnotherMachinesLeaseExpires) {
  root.Write({{"work/lock-v1-elsewhere-1-1-1", ""}});
  EXPECT_EQ(*TryLease(*storage, root / "work"), nullptr);
  fs::last_write_time(root / "work/lock-v1-elsewhere-1-1-1",
                      fs::file_time_type::clock::now() - std::chrono::seconds(61));
  EXPECT_NE(*TryLease(*storage, root / "work"), nullptr);
}

TEST(TempFile, HoldsBytesWithoutAName) {
  for (const char* lacking : {"", "create-temp"}) {
    const TreeRoot root;
    Job job(Settings{.temp_dir = root / ""}, 64 * kMiB, Lacking(lacking));
    const auto file = TempFile::Create(job).ValueOrDie();
    const std::array<uint8_t, 3> bytes = {1, 2, 3};
    EXPECT_EQ(*file->Append(bytes), 0);
    EXPECT_EQ(*file->Append(bytes), 3);
    std::array<uint8_t, 3> read = {};
    EXPECT_EQ(file->ReadAt(2, read), Status::OK());
    EXPECT_THAT(read, ::testing::ElementsAre(3, 1, 2));
    EXPECT_FALSE(file->ReadAt(4, read).ok());
    EXPECT_THAT(root.Read(), IsEmpty());
  }
}

TEST(TempFile, AMissingDirectoryNamesTheOption) {
  const TreeRoot root;
  Job job(Settings{.temp_dir = root / "missing"}, 64 * kMiB);
  EXPECT_THAT(TempFile::Create(job).status().message(), HasSubstr("--temp-dir"));
}

}  // namespace
}  // namespace croupier::testing
