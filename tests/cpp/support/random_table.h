// Seeded random tables, and comparisons that rest on Arrow alone.
#pragma once

#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "columns/batch_stream.h"
#include "columns/sort_key.h"

namespace croupier::testing {

using Random = std::mt19937_64;

// Any engine type that Parquet stores unchanged.
TypePtr RandomType(Random& random, bool with_maps = true, int depth = 2);

// Values have edge cases, and a random share of nulls and repeats. The column may be encoded or have an
// offset.
Column RandomColumn(Random& random, const TypePtr& type, int64_t rows);

struct TestTable {
  SchemaPtr schema;
  std::vector<Batch> batches;
};

// Its first column, "id", numbers the rows. The others are "c0", "c1" and so on.
TestTable RandomTable(Random& random, const std::vector<TypePtr>& types, int64_t rows);
TestTable RandomTable(Random& random, int64_t rows, bool with_maps = true);

Column ColumnFromJson(const TypePtr& type, const std::string& json);

// Each batch is a split.
SourcePtr SourceOf(TestTable table);
std::vector<Batch> Collect(BatchStream& stream);

// One decoded batch, made by Arrow's kernels.
Batch Flatten(const arrow::Schema& schema, const std::vector<Batch>& batches);
Column TakeRows(const Column& column, const std::vector<uint32_t>& rows);
Batch TakeRows(const Batch& batch, const std::vector<uint32_t>& rows);
// Puts the rows of a flattened RandomTable back in their first order.
Batch OrderById(const Batch& batch);

// Floats must agree in sign and in being NaN. Encoding does not matter.
::testing::AssertionResult SameValues(const Column& actual, const Column& expected);
::testing::AssertionResult SameRows(const Batch& actual, const Batch& expected);

// Spark's order, value by value: below, at or above zero. REQUIRES: a flattened batch
int CompareRows(const Batch& batch, int64_t a, int64_t b, const std::vector<SortKey>& keys);

}  // namespace croupier::testing
