#include "plan/optimizer/optimizer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "sql/parser/parser.h"
#include "sql/session.h"
#include "support/check.h"
#include "support/file_tree.h"

namespace croupier {
namespace {

using testing::Must;

// The operators of a plan without its projections. A scan shows its columns and the count of its filters.
// A join's build side comes last, and * marks one without keys.
std::string Outline(const Plan& plan) {
  if (plan.As<ProjectNode>()) return Outline(*plan.input());
  if (const auto* scan = plan.As<ScanNode>()) {
    std::vector<std::string> columns;
    columns.reserve(scan->columns.size());
    for (const int column : scan->columns) columns.push_back(scan->table->schema()->field(column)->name());
    return fmt::format("{}[{}]{}", scan->name, fmt::join(columns, " "),
                       std::string(scan->filters.size(), '?'));
  }
  if (plan.As<FilterNode>() && plan.input()->As<ScanNode>()) return Outline(*plan.input());
  constexpr const char* kNodes[] = {"",      "source",      "filter", "",     "explode",
                                    "",      "aggregate",   "window", "sort", "limit",
                                    "union", "repartition", "shared"};
  constexpr const char* kJoins[] = {"inner", "left", "right", "full", "semi", "anti"};
  std::string name = kNodes[plan.node.index()];
  std::vector<std::string> inputs;
  inputs.reserve(plan.inputs.size());
  for (const PlanPtr& input : plan.inputs) inputs.push_back(Outline(*input));
  if (const auto* join = plan.As<JoinNode>()) {
    name = fmt::format("{}{}", kJoins[static_cast<int>(join->kind)], join->keys.empty() ? "*" : "");
    if (join->kind == JoinKind::kInner && join->build_left) std::ranges::reverse(inputs);
  }
  if (const auto* window = plan.As<WindowNode>(); window != nullptr && window->top_n)
    name = fmt::format("top{}", *window->top_n);
  return fmt::format("{}({})", name, fmt::join(inputs, ", "));
}

class Optimizer : public ::testing::Test {
 protected:
  Optimizer() {
    Create("sales", "SELECT id, id % 1000 AS item, id % 50 AS shop, id % 7 AS units FROM range(20000)");
    Create("items", "SELECT id AS item, id % 100 AS color, concat('i', id) AS label FROM range(1000)");
    Create("shops", "SELECT id AS shop, id % 2 AS region FROM range(50)");
  }

  PlanPtr Run(const std::string& sql) {
    const ScriptPtr script = Must(ParseStatements(sql));
    const PlanPtr rows = Must(session_.Execute(script, script->root[0])).rows;
    return rows ? Must(Optimize(job_, rows, {})) : rows;
  }
  std::string OutlineOf(const std::string& sql) { return Outline(*Run(sql)); }

 private:
  void Create(const std::string& name, const std::string& query) {
    Run(fmt::format("CREATE TABLE {} USING parquet LOCATION '{}' AS {}", name, root_ / name, query));
  }

  testing::TreeRoot root_;
  Job job_{{}, 512 * kMiB};
  Session session_{job_};
};

TEST_F(Optimizer, PushesFiltersAndColumnsIntoScans) {
  EXPECT_EQ(OutlineOf("SELECT n FROM (SELECT shop, count(*) AS n, max(id) FROM sales GROUP BY shop) WHERE "
                      "shop < 9 AND n > 1"),
            "filter(aggregate(sales[shop]?))");
  EXPECT_EQ(OutlineOf("SELECT count(*) FROM sales"), "aggregate(sales[])");
  EXPECT_EQ(
      OutlineOf("SELECT * FROM (SELECT shop FROM sales UNION ALL SELECT shop FROM shops) WHERE shop = 1"),
      "union(sales[shop]?, shops[shop]?)");
}

TEST_F(Optimizer, CarriesAFilterOnAKeyToTheOtherSide) {
  EXPECT_EQ(OutlineOf("SELECT 1 FROM sales LEFT JOIN shops USING (shop) WHERE shop = 3"),
            "left(sales[shop]?, shops[shop]?)");
}

TEST_F(Optimizer, NarrowsAnOuterJoinOnlyIfAFilterDropsItsNulls) {
  EXPECT_EQ(OutlineOf("SELECT 1 FROM sales LEFT JOIN shops USING (shop) WHERE region = 1"),
            "inner(sales[shop], shops[shop region]?)");
  EXPECT_EQ(OutlineOf("SELECT 1 FROM sales LEFT JOIN shops USING (shop) WHERE region IS NULL"),
            "filter(left(sales[shop], shops[shop region]))");
}

TEST_F(Optimizer, FindsKeysAndFiltersInsideAnOr) {
  EXPECT_EQ(OutlineOf("SELECT 1 FROM sales s, items i WHERE (s.item = i.item AND color = 1 AND units = 2) OR "
                      "(s.item = i.item AND color = 3 AND units = 4)"),
            "inner(sales[item units]?, items[item color]?)");
}

TEST_F(Optimizer, JoinsTheMostSelectiveTableFirst) {
  const std::string query =
      "SELECT 1 FROM shops h, items i, sales s WHERE s.item = i.item AND s.shop = h.shop AND ";
  EXPECT_EQ(OutlineOf(query + "color = 1"),
            "inner(inner(sales[item shop], items[item color]?), shops[shop])");
  EXPECT_EQ(OutlineOf(query + "region = 1"),
            "inner(inner(sales[item shop], shops[shop region]?), items[item])");
}

TEST_F(Optimizer, EstimatesFromBoundsAndFromAnalyzeTable) {
  EXPECT_NEAR(Run("SELECT * FROM sales WHERE id >= 1000 AND id < 3000")->estimate.rows, 2000, 2);
  EXPECT_EQ(Run("SELECT DISTINCT shop, units FROM sales")->estimate.rows, 350);
  EXPECT_EQ(Run("SELECT * FROM sales JOIN items USING (item) WHERE color = 5")->estimate.rows, 200);
  Run("ANALYZE TABLE items COMPUTE STATISTICS FOR COLUMNS label");
  EXPECT_EQ(Run("SELECT * FROM items WHERE label = 'i1'")->estimate.rows, 1);
}

TEST_F(Optimizer, TurnsSubqueriesIntoJoinsWithKeys) {
  EXPECT_EQ(OutlineOf("SELECT 1 FROM items i WHERE NOT EXISTS (SELECT * FROM sales s WHERE s.item = i.item "
                      "AND units = 1)"),
            "anti(items[item], sales[item units]?)");
  EXPECT_EQ(OutlineOf("SELECT 1 FROM sales s WHERE id > (SELECT avg(color) FROM items WHERE item = s.item)"),
            "inner(sales[id item], aggregate(items[item color]))");
  EXPECT_EQ(OutlineOf("SELECT 1 FROM sales WHERE shop NOT IN (SELECT shop FROM shops)"),
            "inner*(anti(sales[shop], shops[shop]), filter(aggregate(shops[shop])))");
  EXPECT_EQ(
      OutlineOf("SELECT 1 FROM sales JOIN items USING (item) WHERE color IN (SELECT region FROM shops)"),
      "inner(sales[item], semi(items[item color], shops[region]))");
}

TEST_F(Optimizer, SharesACommonTableOnlyIfItIsCostly) {
  const std::string uses = " SELECT shop FROM c WHERE shop = 1 UNION ALL SELECT shop FROM c";
  EXPECT_EQ(OutlineOf("WITH c AS (SELECT * FROM sales)" + uses), "union(sales[shop]?, sales[shop])");
  EXPECT_EQ(OutlineOf("WITH c AS (SELECT shop, max(id) FROM sales GROUP BY shop)" + uses),
            "union(filter(shared(aggregate(sales[shop]))), shared(aggregate(sales[shop])))");
}

TEST_F(Optimizer, FindsTopN) {
  EXPECT_EQ(OutlineOf("SELECT id FROM (SELECT *, rank() OVER (PARTITION BY shop ORDER BY id) AS n FROM "
                      "sales) WHERE n < 4"),
            "filter(top3(sales[id shop]))");
  PlanPtr plan = Run("SELECT id + 1 FROM (SELECT * FROM sales ORDER BY units) LIMIT 5");
  while (plan->As<ProjectNode>()) plan = plan->input();
  EXPECT_TRUE(plan->As<LimitNode>() && plan->input()->As<SortNode>());
  EXPECT_EQ(OutlineOf("SELECT max(id) FROM (SELECT * FROM sales ORDER BY units)"), "aggregate(sales[id])");
}

}  // namespace
}  // namespace croupier
