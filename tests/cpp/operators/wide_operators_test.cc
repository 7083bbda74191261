// Joins, aggregation, windows and top-N over random keys of every type, against plain loops. Each runs with
// ample memory and with so little that it must spill.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "columns/gather.h"
#include "columns/sort_rows.h"
#include "expression/calls.h"
#include "operators/aggregate/aggregate.h"
#include "operators/join/join.h"
#include "operators/sort.h"
#include "operators/top_rows.h"
#include "operators/window/window.h"
#include "support/check.h"
#include "support/random_table.h"

namespace croupier::testing {
namespace {

constexpr int64_t kNull = -1;
constexpr int64_t kAmpleMemory = 64 * kMiB;
constexpr int64_t kScantMemory = 8 * kKiB;
using Row = std::vector<int64_t>;

// The values of BIGINT and INT columns.
std::vector<Row> RowsOf(BatchStream& stream) {
  std::vector<Row> rows;
  for (const Batch& encoded : Collect(stream)) {
    const Batch batch = Decode(encoded);
    for (int64_t index = 0; index < batch.num_rows; ++index) {
      Row& row = rows.emplace_back();
      for (const Column& column : batch.columns) {
        const bool wide = column->type->byte_width() == 8;
        row.push_back(!Validity(*column)[index] ? kNull
                      : wide                    ? column->GetValues<int64_t>(1)[index]
                                                : column->GetValues<int32_t>(1)[index]);
      }
    }
  }
  return rows;
}

std::vector<Row> Sorted(std::vector<Row> rows) {
  std::ranges::sort(rows);
  return rows;
}

// A table of an id and random columns, in batches of at most 40 rows.
struct Input {
  Input(Random& random, const std::vector<TypePtr>& types, int64_t rows) {
    const TestTable table = RandomTable(random, types, rows);
    schema = table.schema;
    flat = Flatten(*schema, table.batches);
    for (const Batch& batch : table.batches) {
      for (int64_t first = 0; first < batch.num_rows; first += 40)
        batches.push_back(batch.Slice(first, std::min<int64_t>(40, batch.num_rows - first)));
    }
  }

  std::vector<std::string> Keys(int column) const {
    const Column encoded = EncodeKeys(flat, std::vector<SortKey>{{column}});
    std::vector<std::string> keys(flat.num_rows);
    for (int64_t row = 0; row < flat.num_rows; ++row) keys[row] = ByteValues(*encoded)[row];
    return keys;
  }

  bool IsNull(int column, int64_t row) const { return flat.columns[column]->IsNull(row); }

  SchemaPtr schema;
  Batch flat;
  std::vector<Batch> batches;
};

class WideOperators : public ::testing::Test {
 protected:
  // Streams cut their batches at a sixteenth of the task's memory.
  Job job{{}, kGiB};
  TaskContext task{job, 0, 32 * kKiB};
};

std::vector<Row> JoinByLoops(const Input& probe, const Input& build, const JoinSpec& spec) {
  const std::vector<std::string> probe_keys = probe.Keys(1);
  const std::vector<std::string> build_keys = build.Keys(1);
  std::vector<bool> probe_matched(probe_keys.size());
  std::vector<bool> build_matched(build_keys.size());
  std::vector<Row> rows;
  for (int64_t p = 0; p < probe.flat.num_rows; ++p) {
    for (int64_t b = 0; b < build.flat.num_rows; ++b) {
      if (probe_keys[p] != build_keys[b] || (probe.IsNull(1, p) && !spec.null_safe[0]) ||
          (!spec.conditions.empty() && p >= b))
        continue;
      probe_matched[p] = build_matched[b] = true;
      if (spec.outputs_pairs) rows.push_back({p, b});
    }
  }
  const auto is_lone = [](LoneRows lone, bool matched) {
    return lone == (matched ? LoneRows::kMatched : LoneRows::kUnmatched);
  };
  for (int64_t p = 0; p < probe.flat.num_rows; ++p) {
    if (is_lone(spec.probe.lone, probe_matched[p])) rows.push_back({p, kNull});
  }
  for (int64_t b = 0; b < build.flat.num_rows; ++b) {
    if (is_lone(spec.build.lone, build_matched[b])) rows.push_back({kNull, b});
  }
  return Sorted(std::move(rows));
}

TEST_F(WideOperators, EveryJoinAgreesWithNestedLoops) {
  for (int seed = 0; seed < 240; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const TypePtr type = RandomType(random, false);
    Random twin = random;
    const Input probe(random, {type}, 1 + seed % 7 * 40);
    const Input build(seed % 2 == 0 ? twin : random, {type},
                      seed % 2 == 0 ? probe.flat.num_rows : 1 + seed % 5 * 50);
    auto spec =
        std::make_shared<JoinSpec>(JoinSpec{{probe.schema, {1}}, {build.schema, {1}}, {random() % 3 == 0}});
    spec->output = {0, 2};
    spec->outputs_pairs = random() % 2 == 0;
    for (JoinSide* side : {&spec->probe, &spec->build}) side->lone = static_cast<LoneRows>(random() % 2);
    if (!spec->outputs_pairs) {
      spec->probe.lone = spec->build.lone = LoneRows::kNone;
      (random() % 2 == 0 ? spec->probe : spec->build).lone = static_cast<LoneRows>(1 + random() % 2);
    }
    if (random() % 2 == 0)
      spec->conditions = {
          Must(Call("<", {Expr::ColumnRef(0, arrow::int64()), Expr::ColumnRef(2, arrow::int64())}))};

    const std::vector<Row> expected = JoinByLoops(probe, build, *spec);
    for (const int64_t memory : {kAmpleMemory, kScantMemory}) {
      const auto sorted = [&](const Input& side) {
        return SortStream(StreamOf(side.batches), side.schema, {{1}}, kAmpleMemory, task);
      };
      ASSERT_EQ(Sorted(RowsOf(
                    *HashJoinStream(StreamOf(probe.batches), StreamOf(build.batches), spec, memory, task))),
                expected);
      ASSERT_EQ(Sorted(RowsOf(*MergeJoinStream(sorted(probe), sorted(build), spec, memory, task))), expected);
    }
  }
  EXPECT_GT(task.metrics.spill_bytes, 0);
}

TEST_F(WideOperators, AggregationPicksTheRightValueOfAnyTypeThroughPartialStepsAndSpills) {
  for (int seed = 0; seed < 80; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const TypePtr key_type = RandomType(random, false);
    const TypePtr type = RandomType(random, false);
    const Input input(random, {key_type, type}, 1000);
    auto spec = std::make_shared<AggregateSpec>(
        AggregateSpec{{1}, {key_type}, {{{AggregateKind::kMin}, {arrow::int64()}, {0}}}});
    for (const AggregateKind kind :
         {AggregateKind::kMin, AggregateKind::kMax, AggregateKind::kFirst, AggregateKind::kLast}) {
      spec->calls.push_back({{kind, false, kind == AggregateKind::kLast}, {type}, {2}});
    }

    const std::vector<std::string> keys = input.Keys(1);
    const std::vector<std::string> values = input.Keys(2);
    std::map<std::string, std::vector<uint32_t>> groups;
    for (uint32_t row = 0; row < keys.size(); ++row) groups[keys[row]].push_back(row);
    for (const int64_t memory : {kAmpleMemory, kScantMemory}) {
      StreamPtr states =
          PartialAggregateStream(StreamOf(input.batches), spec, std::make_shared<StandDown>(), memory, task);
      const auto merging = std::make_shared<AggregateSpec>(spec->Merging());
      size_t seen = 0;
      for (const Batch& batch :
           Collect(*AggregateStream(std::move(states), merging, AggregateOutput::kResults, memory, task))) {
        const auto at = [&](int column, int64_t row) {
          return std::string(ByteValues(*EncodeKeys(batch.Slice(row, 1), std::vector<SortKey>{{column}}))[0]);
        };
        for (int64_t row = 0; row < batch.num_rows; ++row, ++seen) {
          std::vector<uint32_t> members = groups.at(at(0, row));
          ASSERT_EQ(Decode(batch.columns[1])->GetValues<int64_t>(1)[row], members[0]);
          ASSERT_EQ(at(4, row), values[members[0]]);
          const uint32_t any = members[0];
          std::erase_if(members, [&](uint32_t member) { return input.IsNull(2, member); });
          if (members.empty()) members = {any};
          const auto [least, most] =
              std::ranges::minmax(members, {}, [&](uint32_t member) { return values[member]; });
          ASSERT_EQ(at(2, row), values[least]);
          ASSERT_EQ(at(3, row), values[most]);
          ASSERT_EQ(at(5, row), values[members.back()]);
        }
      }
      ASSERT_EQ(seen, groups.size());
    }
  }
  EXPECT_GT(task.metrics.spill_bytes, 0);
}

// The id, rank, dense_rank, lag(id, 7) and sum(id) over the frame.
std::vector<Row> WindowByLoops(const Input& input, const WindowFrame& frame) {
  const std::vector<std::string> partitions = input.Keys(1);
  const std::vector<std::string> order = input.Keys(2);
  std::map<std::string, std::vector<int64_t>> members;
  for (const uint32_t row : SortRows(input.flat, std::vector<SortKey>{{2}}))
    members[partitions[row]].push_back(row);
  std::vector<Row> rows;
  for (const auto& [key, ids] : members) {
    int64_t rank = 0;
    int64_t dense = 0;
    for (int64_t at = 0; at < std::ssize(ids); ++at) {
      if (at == 0 || order[ids[at]] != order[ids[at - 1]]) {
        rank = at + 1;
        ++dense;
      }
      int64_t sum = kNull;
      for (int64_t other = 0; other < std::ssize(ids); ++other) {
        const int64_t distance = frame.rows || order[ids[other]] != order[ids[at]] ? other - at : 0;
        if (distance >= frame.start.value_or(INT64_MIN) && distance <= frame.end.value_or(INT64_MAX))
          sum = std::max<int64_t>(sum, 0) + ids[other];
      }
      rows.push_back({ids[at], rank, dense, at >= 7 ? ids[at - 7] : kNull, sum});
    }
  }
  return Sorted(std::move(rows));
}

TEST_F(WideOperators, WindowsAgreeWithLoopsHoweverTheirPartitionsAreCut) {
  for (int seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Input input(
        random, {seed % 2 == 0 ? arrow::boolean() : RandomType(random, false), RandomType(random, false)},
        500);
    WindowFrame frame{random() % 3 != 0};
    const auto bound = [&]() -> std::optional<int64_t> {
      if (random() % 3 == 0) return std::nullopt;
      return frame.rows ? static_cast<int64_t>(random() % 300) - 150 : 0;
    };
    frame.start = bound();
    frame.end = bound();
    const auto spec = std::make_shared<WindowSpec>(WindowSpec{input.schema, {1}, {{2}}, {}, {0}});
    spec->calls = {{{WindowKind::kRank}},
                   {{WindowKind::kDenseRank}},
                   {{WindowKind::kLag, 7}, {0}},
                   {{WindowKind::kAggregate, 0, {AggregateKind::kSum}, frame}, {0}}};
    const std::vector<Row> expected = WindowByLoops(input, frame);
    for (const int64_t memory : {kAmpleMemory, kScantMemory}) {
      ASSERT_EQ(Sorted(RowsOf(*WindowStream(StreamOf(input.batches), spec, memory, task))), expected);
    }
  }
}

TEST_F(WideOperators, TopRowsAreTheStartOfAStableSortAndAGroupLimitKeepsThem) {
  for (int seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Input input(random, {RandomType(random, false), RandomType(random, false)}, 600);
    const std::vector<SortKey> keys = {{1, random() % 2 == 0, random() % 2 == 0}, {2}};
    const int64_t limit = 1 + static_cast<int64_t>(random() % (seed % 2 == 0 ? 3 : 200));
    std::vector<Row> expected;
    for (const uint32_t row : SortRows(input.flat, keys)) expected.push_back({row});
    expected.resize(limit);
    for (const int64_t memory : {kAmpleMemory, kScantMemory}) {
      StreamPtr limited = GroupLimitStream(StreamOf(input.batches), {{}, keys, limit}, memory);
      StreamPtr top = TopRowsStream(std::move(limited), input.schema, keys, limit, memory, task);
      ASSERT_EQ(
          RowsOf(*MapStream(std::move(top), [](const Batch& batch) { return batch.Select(std::vector{0}); })),
          expected);
    }
  }
}

}  // namespace
}  // namespace croupier::testing
