#include "runtime/write_table.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "support/check.h"
#include "support/file_tree.h"
#include "support/random_table.h"
#include "table/read/table.h"

namespace croupier::testing {
namespace {

Layout RandomLayout(Random& random) {
  const auto column = [&] { return "c" + std::to_string(1 + random() % 3); };
  const auto ordered = [&] { return SortColumn{column(), random() % 2 == 0, random() % 2 == 0}; };
  Layout layout;
  const uint64_t keys = random() % 3;
  if (keys == 1) layout.by = {column(), column()};
  if (keys == 2) layout.range_by = {ordered()};
  if (random() % 2 == 0) layout.partitions = 1 + random() % 6;
  if (random() % 3 == 0) layout.partition_by = {"c0"};
  if (random() % 4 == 0) {
    layout.bucket_by = {column()};
    layout.buckets = 1 + random() % 4;
  }
  if (random() % 2 == 0)
    layout.sort_by = {keys == 2 && random() % 2 == 0 ? layout.range_by[0] : ordered(), ordered()};
  return layout;
}

Batch ReadAll(Job& job, const Table& table) {
  const SourcePtr scan = Must(table.ScanAll(job));
  std::vector<Batch> batches;
  for (int64_t split = 0; split < scan->num_splits(); ++split) {
    TaskContext task{job};
    std::ranges::copy(Collect(*Must(scan->Open(split, task))), std::back_inserter(batches));
  }
  return Flatten(*table.schema(), batches);
}

std::vector<SortKey> KeysOf(const arrow::Schema& schema, const std::vector<SortColumn>& columns) {
  std::vector<SortKey> keys;
  keys.reserve(columns.size());
  for (const SortColumn& column : columns)
    keys.push_back({schema.GetFieldIndex(column.name), column.descending, column.nulls_first});
  return keys;
}

// Checks what the layout promises of each file. The rows of `written` are those of `files`, in order.
void CheckFiles(const Layout& layout, const Settings& settings, const arrow::Schema& schema,
                const Batch& written, const std::vector<WrittenFile>& files) {
  const auto ids_by = [&](const std::vector<std::string>& names, uint32_t count) {
    std::vector<int> keys;
    keys.reserve(names.size());
    for (const std::string& name : names) keys.push_back(schema.GetFieldIndex(name));
    std::vector<uint32_t> ids(written.num_rows);
    Must(Must(MakeHashPartitioner(schema, keys, std::max(count, 1U)))->Assign(written, 0, ids));
    return ids;
  };
  const std::vector<uint32_t> partitions = ids_by(layout.by, layout.partitions.value_or(1));
  const std::vector<uint32_t> buckets = ids_by(layout.bucket_by, layout.buckets);
  const std::vector<SortKey> sort_keys = KeysOf(schema, layout.sort_by);
  int64_t first = 0;
  for (const WrittenFile& file : files) {
    const std::string name = file.path.substr(file.path.rfind("part-"));
    if (settings.max_records_per_file > 0) {
      ASSERT_LE(file.rows, settings.max_records_per_file);
    }
    for (int64_t row = first; row < first + file.rows; ++row) {
      ASSERT_TRUE(layout.by.empty() || !layout.partitions || partitions[row] == std::stoul(name.substr(5, 5)))
          << name;
      ASSERT_TRUE(layout.buckets == 0 || buckets[row] == std::stoul(name.substr(name.find('_') + 1, 5)))
          << name;
      ASSERT_TRUE(row == first || CompareRows(written, row - 1, row, sort_keys) <= 0) << name;
    }
    first += file.rows;
  }
}

TEST(WriteTable, RandomLayoutsKeepEveryRowOnEitherPathAtAnyBudget) {
  for (int seed = 0; seed < 48; ++seed) {
    Random random(seed);
    const int64_t rows = seed % 12 == 0 ? 40'000 : 3000;
    TestTable table = RandomTable(random,
                                  {arrow::boolean(), RandomType(random, false), RandomType(random, false),
                                   RandomType(random, false), RandomType(random)},
                                  rows);
    const Batch input = Flatten(*table.schema, table.batches);
    const Layout layout = RandomLayout(random);
    Settings settings{.target_file_size = random() % 2 == 0 ? 128 * kMiB : 8 * rows,
                      .max_records_per_file = random() % 4 == 0 ? rows / 7 : 0,
                      .bypass_merge_threshold = random() % 3 == 0 ? 2 : 1024};
    for (const int64_t memory : {256 * kMiB, 192 * kKiB}) {
      for (const bool native : {true, false}) {
        SCOPED_TRACE(::testing::Message()
                     << "seed " << seed << ", memory " << memory << ", native " << native);
        const TreeRoot root;
        settings.parquet_native_pages = native;
        Job job(settings, memory);
        const std::vector<WrittenFile> files =
            Must(WriteTable(job, SourceOf(table), {.output = root / "out", .layout = layout}));
        EXPECT_EQ(job.shared_memory().bytes_in_use(), 0);

        Job reader({.parquet_native_pages = !native}, 256 * kMiB);
        const auto output = Must(Table::Open(reader, {root / "out"}, {}));
        const Batch written = ReadAll(reader, *output);
        const Batch restored = OrderById(written);
        ASSERT_EQ(restored.num_rows, rows);
        for (int index = 0; index < output->num_file_columns(); ++index) {
          const int original = table.schema->GetFieldIndex(output->schema()->field(index)->name());
          ASSERT_TRUE(SameValues(restored.columns[index], input.columns[original]));
        }
        CheckFiles(layout, settings, *output->schema(), written, files);
      }
    }
  }
}

TEST(WriteTable, AFailureAtAnyOperationLeavesNothingBehind) {
  Random random(7);
  const TestTable table = RandomTable(random, {arrow::boolean(), arrow::utf8(), arrow::float64()}, 4000);
  const Layout layout{.partition_by = {"c0"}, .sort_by = {{"c1"}}};
  std::map<std::string, int> failed;
  for (int allowed = 0;; ++allowed) {
    const TreeRoot root;
    std::atomic<int> operations = 0;
    Job job({.temp_dir = root / "", .target_file_size = 32 * kKiB}, 256 * kKiB,
            [&](std::string_view operation, std::string_view) {
              if (operations++ != allowed) return Status::OK();
              ++failed[std::string(operation)];
              return Status::IOError("no space left");
            });
    const Status status =
        WriteTable(job, SourceOf(table), {.output = root / "out", .layout = layout}).status();
    EXPECT_EQ(job.shared_memory().bytes_in_use(), 0);
    if (status.ok()) {
      Job reader({}, 256 * kMiB);
      ASSERT_EQ(Must(Table::Open(reader, {root / "out"}, {}))->size().rows, 4000);
      if (operations <= allowed) break;
    } else {
      ASSERT_NE(status.message().find("no space left"), std::string::npos) << status.ToString();
      ASSERT_EQ(root.Read(), FileTree()) << "after " << allowed << " operations";
    }
  }
  for (const char* operation : {"create", "write", "close", "write-temp", "read-temp"})
    EXPECT_GT(failed[operation], 0) << operation;
}

}  // namespace
}  // namespace croupier::testing
