// Whole jobs, from reading through spilling to publishing, failed and killed at each operation in turn.
#include <gmock/gmock.h>

#include <numeric>

#include "columns/gather.h"
#include "runtime/compact.h"
#include "runtime/write_table.h"
#include "support/file_tree.h"
#include "table/commit/table_claim.h"
#include "table/read/table.h"

namespace croupier::testing {
namespace {

using ::testing::AnyOf;
using ::testing::Eq;
using Ids = std::vector<int32_t>;

constexpr int64_t kTinyMemory = 256 * kKiB;

std::string Csv(int first, int end, int parts) {
  std::string text = "id,part,text\n";
  for (int id = first; id < end; ++id) {
    text += std::to_string(id) + "," + std::to_string(id % parts) + ",t" +
            std::to_string(id * 7919LL * 7919 % 1000003) + std::string(60, 'x') + "\n";
  }
  return text;
}

Status Write(Job& job, const std::string& input, const std::string& table, WriteMode mode) {
  const WriteRequest request{table, mode, {.partition_by = {"part"}, .sort_by = {{"text"}}}};
  ARROW_ASSIGN_OR_RAISE(auto commit, BeginWrite(job, request));
  ARROW_ASSIGN_OR_RAISE(const auto source, Table::Open(job, {input}, {}));
  ARROW_ASSIGN_OR_RAISE(const SourcePtr rows, source->ScanAll(job));
  return WriteTable(job, rows, request, std::move(commit)).status();
}

Job RoomyJob() { return {Settings{.threads = 1}, 256 * kMiB}; }

Ids ReadIds(const std::string& table) {
  Ids ids;
  if (!std::filesystem::exists(table)) return ids;
  Job job = RoomyJob();
  TaskContext task{job};
  const SourcePtr rows = Table::Open(job, {table}, {}).ValueOrDie()->Scan(job, {.columns = {0}})->source;
  for (int64_t split = 0; split < rows->num_splits(); ++split) {
    const Status read = ForEachBatch(*rows->Open(split, task).ValueOrDie(), [&](const Batch& batch) {
      const Column column = Decode(batch.columns[0]);
      ids.insert(ids.end(), column->GetValues<int32_t>(1), column->GetValues<int32_t>(1) + batch.num_rows);
      return Status::OK();
    });
    EXPECT_EQ(read, Status::OK());
  }
  std::ranges::sort(ids);
  return ids;
}

// A write mode or "compact", and the operation that the file system lacks.
class WriteFaults : public ::testing::TestWithParam<std::tuple<std::string, std::string>> {
 protected:
  static constexpr int kOldRows = 6000;
  static constexpr int kNewRows = 4000;

  const std::string& kind() const { return std::get<0>(GetParam()); }

  void SetUp() override {
    inputs_.Write({{"new.csv", Csv(kOldRows, kOldRows + kNewRows, 2)}});
    if (kind() == "error") return;
    const TreeRoot root;
    for (const int first : {0, kOldRows / 2}) {
      Job job = RoomyJob();
      inputs_.Write({{"old.csv", Csv(first, first + kOldRows / 2, 3)}});
      ASSERT_EQ(Write(job, inputs_ / "old.csv", root / "t", WriteMode::kAppend), Status::OK());
    }
    before_ = root.Read();
  }

  Ids Old() const {
    Ids ids(kind() == "error" ? 0 : kOldRows);
    std::iota(ids.begin(), ids.end(), 0);
    return ids;
  }

  Ids New() const {
    Ids ids = Old();
    std::erase_if(ids, [&](int id) {
      return kind() == "overwrite" || (kind() == "overwrite-partitions" && id % 3 < 2);
    });
    for (int row = 0; kind() != "compact" && row < kNewRows; ++row) ids.push_back(kOldRows + row);
    return ids;
  }

  Status Run(const TreeRoot& root, IoHook hook) const {
    Job job(Settings{.threads = 1, .temp_dir = root / ""}, kTinyMemory,
            Lacking(std::get<1>(GetParam()), std::move(hook)));
    Status status = kind() == "compact"
                        ? CompactTable(job, {root / "t"}).status()
                        : Write(job, inputs_ / "new.csv", root / "t", *ParseWriteMode(kind()));
    EXPECT_EQ(job.shared_memory().bytes_in_use(), 0);
    return status;
  }

  // The operations to try. Of the frequent kinds it is a sample; the commit has its own tests of each one.
  std::vector<int> Points() const {
    const TreeRoot root(before_);
    std::vector<int> points;
    std::map<std::string, int> seen;
    int count = 0;
    const Status status = Run(root, [&](std::string_view operation, std::string_view) {
      const int times = ++seen[std::string(operation)];
      const bool is_lookup = operation == "stat" || operation == "list";
      if (times % (is_lookup ? 16 : times > 8 ? 4 : 1) == 0) points.push_back(count);
      ++count;
      return Status::OK();
    });
    EXPECT_EQ(status, Status::OK());
    EXPECT_GT(seen["write-temp"], 0);
    EXPECT_GT(seen["read-temp"], 0);
    return points;
  }

  static void ExpectNothingLeftOver(const TreeRoot& root) {
    for (const auto& [path, content] : root.Read())
      EXPECT_TRUE(path.starts_with("t/part=") || path == "t/_SUCCESS") << path;
  }

  const TreeRoot inputs_;
  FileTree before_;
};

TEST_P(WriteFaults, AFailedOperationChangesNothing) {
  for (const int point : Points()) {
    SCOPED_TRACE(point);
    const TreeRoot root(before_);
    int count = 0;
    const Status status =
        Run(root, [&](auto, auto) { return count++ == point ? Status::IOError("the fault") : Status::OK(); });
    if (status.ok()) {
      ASSERT_EQ(ReadIds(root / "t"), New());
      ExpectNothingLeftOver(root);
    } else {
      EXPECT_THAT(status.message(), ::testing::HasSubstr("the fault"));
      ASSERT_TRUE(root.Read() == before_);
    }
  }
}

TEST_P(WriteFaults, AKillLosesAndDoublesNothing) {
  const std::vector<int> points = Points();
  for (size_t i = 0; i < points.size(); i += 3) {
    SCOPED_TRACE(points[i]);
    const TreeRoot root(before_);
    ASSERT_TRUE(KillAt(points[i], [&](IoHook hook) { std::ignore = Run(root, std::move(hook)); }));
    Job job = RoomyJob();
    ASSERT_EQ(TableClaim::Acquire(job, *LocateTable(job, root / "t")).status(), Status::OK());
    ASSERT_THAT(ReadIds(root / "t"), AnyOf(Eq(Old()), Eq(New())));
    ExpectNothingLeftOver(root);
  }
}

INSTANTIATE_TEST_SUITE_P(, WriteFaults,
                         ::testing::Combine(::testing::Values("error", "append", "overwrite",
                                                              "overwrite-partitions", "compact"),
                                            ::testing::Values("", "exchange")));

}  // namespace
}  // namespace croupier::testing
