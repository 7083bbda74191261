// What the SQL cases cannot reach: encodings, slices, batch boundaries, memory and the shape of trees.
#include "expression/evaluator.h"

#include <gmock/gmock.h>

#include <fstream>
#include <set>
#include <sstream>

#include "columns/engine_types.h"
#include "columns/gather.h"
#include "expression/function.h"
#include "expression/simplify.h"
#include "support/text_columns.h"

namespace croupier::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

ExprPtr F(std::string_view name, const Args& args) { return Call(name, args).ValueOrDie(); }
ExprPtr Number(std::string_view text) { return NumberLiteral(text).ValueOrDie(); }
ExprPtr X(const TypePtr& type = arrow::int32()) { return Expr::ColumnRef(0, type, true, "x"); }

std::unique_ptr<Evaluator> Make(const ExprPtr& expr, int32_t partition = 0) {
  return Evaluator::Make({expr}, {.partition_id = partition}).ValueOrDie();
}

// The values, or the error.
std::string Project(Evaluator& evaluator, const Column& x) {
  const Result<Batch> result = evaluator.Project({x->length, {x}});
  return result.ok() ? RowsAsText(result->columns[0]) : result.status().message();
}
std::string Project(const ExprPtr& expr, const Column& x) { return Project(*Make(expr), x); }

Column Ints(std::string_view json) { return ColumnFromJson(arrow::int32(), json); }

Column Encode(const Column& dictionary, std::string_view codes) {
  const Column plain = ColumnFromJson(arrow::uint16(), codes);
  return MakeEncodedColumn(dictionary, plain->length, plain->buffers[0], plain->buffers[1]);
}

TEST(Evaluator, RunsOnTheDictionaryAndKeepsTheEncoding) {
  const Column x = Encode(ColumnFromJson(arrow::utf8(), R"(["a", "b"])"), "[1, 0, null, 1]");
  const Column upper = Make(F("upper", {X(arrow::utf8())}))->Project({4, {x}})->columns[0];
  EXPECT_TRUE(IsEncoded(*upper));
  EXPECT_EQ(RowsAsText(upper), "B|A|null|B");
  EXPECT_EQ(Project(F("nvl", {F("nullif", {X(arrow::utf8()), StringLiteral("a")}), StringLiteral("?")}), x),
            "b|?|?|b");
  EXPECT_EQ(Project(F("<=>", {X(arrow::utf8()), StringLiteral("b")}), x->Slice(1, 3)), "false|false|true");
}

TEST(Evaluator, AnEntryThatFailsMattersOnlyIfARowUsesIt) {
  const Column dictionary = Ints("[0, 2, 5]");
  const auto evaluator = Make(F("div", {IntLiteral(10), X()}));
  EXPECT_EQ(Project(*evaluator, Encode(dictionary, "[1, 2, null, 2, 1]")), "5|2|null|2|5");
  EXPECT_THAT(Project(*evaluator, Encode(dictionary, "[1, 2, 0, 2, 1]")),
              HasSubstr("`div` of (10, 0) is a division by zero"));
  EXPECT_EQ(Project(*evaluator, Encode(Ints("[1, 10]"), "[1, 0, 0]")), "1|10|10");
}

TEST(Evaluator, ValuesUnderNullsRaiseNothing) {
  const Column hidden = WithValidity(
      Ints("[2147483647, 1]"), Bits::Holding(true, *ColumnFromJson(arrow::boolean(), "[false, true]"), 2));
  EXPECT_EQ(Project(F("+", {X(), IntLiteral(1)}), hidden), "null|2");

  const TypePtr texts = arrow::list(arrow::utf8());
  const Column lists = WithValidity(ColumnFromJson(texts, R"([["no"], ["7"]])"), Bits::Valid(*hidden, 2));
  EXPECT_EQ(Project(*Cast(X(texts), arrow::list(arrow::int32())), lists), "null|[7]");
}

// Long enough for several chunks, with every mix of taken and untaken branches.
TEST(Evaluator, AnySliceGivesWhatItsRowsGiveAlone) {
  std::string json = "[0";
  for (int i = 1; i < 1500; ++i) json += i % 11 == 0 ? ",null" : "," + std::to_string(i * 7919 % 101 - 3);
  const Column x = Ints(json + "]");
  const ExprPtr text = *Cast(X(), arrow::utf8());
  const ExprPtr quotient = F("/", {Number("7.5"), X()});
  for (const ExprPtr& expr : {
           F("case", {F("=", {X(), IntLiteral(0)}), NullLiteral(), F("<", {X(), IntLiteral(5)}), quotient,
                      F("-", {quotient})}),
           F("or", {F("<=", {X(), IntLiteral(0)}),
                    F("and", {F(">", {quotient, IntLiteral(1)}), F("like", {text, StringLiteral("%3")})})}),
           F("coalesce",
             {F("try_divide", {IntLiteral(1), F("%", {X(), IntLiteral(3)})}), X(), IntLiteral(-1)}),
           F("nullif", {F("array", {text, F("upper", {text})}), F("array", {StringLiteral("1"), text})}),
       }) {
    const Column slice = x->Slice(37, 1300);
    std::string alone;
    for (int64_t row = 0; row < slice->length; ++row)
      alone += (row > 0 ? "|" : "") + Project(expr, slice->Slice(row, 1));
    EXPECT_EQ(Project(expr, slice), alone) << expr->ToString();
  }
}

TEST(Evaluator, EachPredicateSeesOnlyTheRowsThatPassed) {
  const Args predicates = {F("!=", {X(), IntLiteral(0)}),
                           F(">", {F("/", {IntLiteral(6), X()}), IntLiteral(1)})};
  const auto rows = (*Evaluator::Make(predicates, {}))->Select({5, {Ints("[0, 2, null, 6, 3]")}});
  EXPECT_THAT(std::vector(rows->begin(), rows->end()), ElementsAre(1, 4));
}

TEST(Evaluator, GeneratorsRunOnAcrossBatchesAndOnlyForRowsThatReachThem) {
  const Column two = Ints("[1, 0]");
  const auto random =
      Make(F("if", {F("=", {X(), IntLiteral(1)}), F("rand", {IntLiteral(40)}), NullLiteral()}), 2);
  EXPECT_EQ(Project(*random, two), "0.619189370225301|null");  // Spark's rand(42)
  EXPECT_EQ(Project(*random, two), "0.5096018842446481|null");

  const auto ids = Make(F("monotonically_increasing_id", {}), 1);
  EXPECT_EQ(Project(*ids, two), "8589934592|8589934593");
  EXPECT_EQ(Project(*ids, two), "8589934594|8589934595");
}

TEST(Evaluator, BetweenDrawsOneRandomNumberForBothBounds) {
  const Batch batch{1000, {}};
  const ExprPtr random = F("rand", {IntLiteral(1)});
  const Column drawn = Make(random)->Project(batch)->columns[0];
  const auto between = [](const ExprPtr& value) {
    return F("between", {value, Number("0.3"), Number("0.6")});
  };
  EXPECT_EQ(Project(between(random), drawn), Project(between(X(arrow::float64())), drawn));
}

TEST(ProjectStream, SplitsBatchesThatWouldOutgrowTheTask) {
  Job job({}, 256 * kMiB);
  const TaskContext task{.job = job, .memory = 16 * kMiB};
  const auto stream = [&](int32_t last) {
    const Column x = Broadcast(IntLiteral(last)->value(), 3000);
    const Args exprs = {F("monotonically_increasing_id", {}), F("sequence", {IntLiteral(1), X()})};
    return ProjectStream(StreamOf({{x->length, {x}}}), *Evaluator::Make(exprs, {}), task);
  };
  int64_t rows = 0;
  const Status status = ForEachBatch(*stream(1000), [&](const Batch& batch) {
    EXPECT_LE(DecodedBytes(batch), task.batch_bytes());
    EXPECT_EQ(batch.columns[0]->GetValues<int64_t>(1)[0], std::exchange(rows, rows + batch.num_rows));
    return Status::OK();
  });
  EXPECT_TRUE(status.ok());
  EXPECT_EQ(rows, 3000);
  EXPECT_THAT(stream(INT32_MAX)->Next().status().message(), HasSubstr("raise --memory"));
}

TEST(ProjectStream, CountsEachCopyOfALongConstant) {
  Job job({}, 256 * kMiB);
  const TaskContext task{.job = job, .memory = 16 * kMiB};
  const ExprPtr text = StringLiteral(std::string(10'000, 'x'));
  const Column x = Broadcast(IntLiteral(1)->value(), 2000);
  for (const ExprPtr& expr : {text, F("concat", {text, X()}), F("struct", {text, X()}),
                              F("if", {F("isnotnull", {X()}), text, NullLiteral()})}) {
    const auto first = ProjectStream(StreamOf({{x->length, {x}}}), Make(expr), task)->Next();
    EXPECT_LE(DecodedBytes(**first), 3 * task.batch_bytes());
  }
}

TEST(Evaluator, SelectsInPiecesWithinTheTasksMemory) {
  const ExprPtr large = F(">", {F("size", {F("sequence", {IntLiteral(1), X()})}), IntLiteral(1000)});
  const auto evaluator = *Evaluator::Make({large}, {.task_memory = 256 * kKiB});
  const auto rows = evaluator->Select({6, {Ints("[2000, 900, 2000, 2000, 1, 2000]")}});
  EXPECT_THAT(std::vector(rows->begin(), rows->end()), ElementsAre(0, 2, 3, 5));
  EXPECT_TRUE(evaluator->Select({1, {Ints("[1000000]")}}).status().IsCapacityError());
}

TEST(Calls, TypesThatSparkLacksTakePartAsSparkReadsThem) {
  const Column big = ColumnFromJson(arrow::uint64(), "[18446744073709551615, 1]");
  EXPECT_EQ(Project(F("+", {X(big->type), IntLiteral(1)}), big), "18446744073709551616|2");
  EXPECT_EQ(Project(F(">", {X(big->type), IntLiteral(1)}), big), "true|false");
  EXPECT_EQ(Project(F("<", {X(big->type), F("coalesce", {X(big->type), X(big->type)})}), big), "false|false");
  const Column nanos = ColumnFromJson(arrow::timestamp(arrow::TimeUnit::NANO, "UTC"), "[-1, 1999]");
  EXPECT_EQ(Project(F("unix_micros", {X(nanos->type)}), nanos), "-1|1");
  EXPECT_EQ(Project(*AssignmentCast(X(), arrow::uint8()), Ints("[255, null]")), "255|null");
  EXPECT_FALSE(Make(*AssignmentCast(X(), arrow::uint8()))->Project({1, {Ints("[256]")}}).ok());
}

TEST(Calls, ErrorsNameTheFunctionAndTypes) {
  EXPECT_THAT(Call("Soundex", {X()}).status().message(), HasSubstr("`Soundex` is not supported"));
  EXPECT_THAT(Call("reinterpret", {X()}).status().message(), HasSubstr("is not supported"));
  EXPECT_THAT(Call("substr", {X()}).status().message(), HasSubstr("`substr` takes 2 to 3 arguments, not 1"));
  EXPECT_THAT(Call("year", {X()}).status().message(), HasSubstr("`year` to (INT): argument 1 must be DATE"));
  EXPECT_THAT(Call("rlike", {X(), StringLiteral("[a&&b]")}).status().message(), HasSubstr("it uses &&"));
}

TEST(Calls, TreesPastTheLimitsAreRefused) {
  const auto grow = [](std::string_view name) {
    Result<ExprPtr> expr = X();
    while (expr.ok()) expr = Call(name, {*expr, IntLiteral(1)});
    return expr.status().message();
  };
  EXPECT_THAT(grow("+"), HasSubstr("levels deep"));
  EXPECT_THAT(grow("nullif"), HasSubstr("parts"));
}

TEST(Simplify, LeavesPredicatesThatAScanCanUse) {
  const auto simplified = [](const ExprPtr& expr) { return Simplify(expr, {})->ToString(); };
  const ExprPtr price = X(DecimalType(15, 2));
  EXPECT_EQ(simplified(F("not", {F("<", {F("+", {Number("1L"), IntLiteral(2)}), X()})})), "(x <= 3)");
  EXPECT_EQ(simplified(F("<", {price, Number("0.050")})), "(x < 0.05)");
  EXPECT_EQ(simplified(F("<", {price, Number("0.055")})), "(CAST(x AS DECIMAL(16,3)) < 0.055)");
  EXPECT_EQ(simplified(F("in", {X(arrow::int8()), IntLiteral(1), IntLiteral(2)})), "(x IN (1, 2))");
  EXPECT_EQ(simplified(F("and", {BoolLiteral(true), F("isnull", {X()})})), "(x IS NULL)");
  EXPECT_EQ(
      simplified(F("if", {F("isnull", {X()}), F("div", {Number("1L"), Number("0L")}), X(arrow::int64())})),
      "CASE WHEN (x IS NULL) THEN (1 DIV 0) ELSE x END");
}

TEST(Expr, LiteralsAreEqualOnlyIfIdentical) {
  EXPECT_TRUE(DoubleLiteral(NAN)->Equals(*DoubleLiteral(NAN)));
  EXPECT_FALSE(DoubleLiteral(0.0)->Equals(*DoubleLiteral(-0.0)));
  EXPECT_FALSE(Number("1.0")->Equals(*Number("0.10")));
  EXPECT_FALSE((*IntervalLiteral("1 DAY"))->Equals(**IntervalLiteral("24 HOURS")));
}

TEST(Docs, ListExactlyTheFunctionsThatExist) {
  std::ifstream page(CROUPIER_SOURCE_DIR "/docs/functions.md");
  std::set<std::string> listed;
  for (std::string line; std::getline(page, line) && line != "## Casts and errors";) {
    std::erase(line, '\\');
    std::istringstream parts(line.starts_with("| ") ? line : "");
    for (std::string name; std::getline(parts, name, '`') && std::getline(parts, name, '`');)
      listed.insert(name);
  }
  EXPECT_THAT(listed, ::testing::UnorderedElementsAreArray(ScalarFunctionNames()));
}

}  // namespace
}  // namespace croupier::testing
