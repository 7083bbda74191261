// Random batches, encoded and sliced in every way, through each output format and back through Table.
#include <arrow/io/file.h>

#include "columns/spark_text.h"
#include "columns/spark_types.h"
#include "support/check.h"
#include "support/file_tree.h"
#include "support/random_table.h"
#include "table/read/table.h"

namespace croupier::testing {
namespace {

bool AllLeaves(const TypePtr& type, const std::function<bool(const TypePtr&)>& test) {
  if (type->num_fields() == 0) return test(type);
  return std::ranges::all_of(type->fields(),
                             [&](const auto& field) { return AllLeaves(field->type(), test); });
}

// Random dates and times lie outside the years that ORC and text are read for.
bool IsPlainSparkType(const TypePtr& type) {
  return type->id() == arrow::Type::BOOL || ShapeOf(*type) == Shape::kBytes ||
         (IsNumeric(*type) && SameType(*SparkTypeOf(type), *type));
}

void ExpectRoundTrips(Format format, const std::function<bool(const TypePtr&)>& holds) {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    Random random(seed);
    std::vector<TypePtr> types;
    while (types.size() < 4) {
      if (TypePtr type = RandomType(random, true, 3); holds(type)) types.push_back(std::move(type));
    }
    const TestTable table = RandomTable(random, types, 3000);
    SCOPED_TRACE(table.schema->ToString());
    Job job(Settings{.threads = 2}, kGiB);
    const TreeRoot root;
    const auto output = Must(OutputFormat::Make(
        job, table.schema, {format, Must(ParseCompression(format, seed % 2 ? "zstd" : "none"))}));
    const auto stream = Must(arrow::io::FileOutputStream::Open(root / ("t" + output->extension())));
    const auto writer = Must(output->OpenFile(stream));
    const auto encoder = Must(output->NewEncoder());
    for (const Batch& batch : table.batches) {
      Must(encoder->Add(batch));
      Must(writer->Append(*Must(encoder->Finish())));
    }
    Must(writer->Finish());
    Must(stream->Close());

    ReadOptions options;
    for (const auto& field :
         format == Format::kArrow || format == Format::kOrc ? arrow::FieldVector() : table.schema->fields()) {
      options.schema +=
          (options.schema.empty() ? "" : ", ") + field->name() + " " + SparkTypeName(*field->type());
    }
    const SourcePtr source = Must(Must(Table::Open(job, {root / "."}, options))->ScanAll(job));
    ASSERT_EQ(source->num_splits(), 1);
    TaskContext task{job};
    EXPECT_TRUE(SameRows(Flatten(*source->schema(), Collect(*Must(source->Open(0, task)))),
                         Flatten(*table.schema, table.batches)));
  }
}

TEST(FormatRoundTrip, Arrow) {
  ExpectRoundTrips(Format::kArrow, [](const TypePtr&) { return true; });
}

TEST(FormatRoundTrip, Orc) {
  ExpectRoundTrips(Format::kOrc, [](const TypePtr& type) { return AllLeaves(type, IsPlainSparkType); });
}

TEST(FormatRoundTrip, Json) {
  ExpectRoundTrips(Format::kJson, [](const TypePtr& type) { return AllLeaves(type, IsPlainSparkType); });
}

TEST(FormatRoundTrip, Csv) {
  ExpectRoundTrips(Format::kCsv, [](const TypePtr& type) {
    return IsPlainSparkType(type) && type->id() != arrow::Type::BINARY;
  });
}

}  // namespace
}  // namespace croupier::testing
