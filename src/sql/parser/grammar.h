// The grammar of Spark SQL, as far as Croupier runs it or refuses it by name. Only parser.cc includes it.
#pragma once

#include "sql/parser/tree_builder.h"

// clang-format off
namespace croupier::grammar {

using enum Tag;
using peg::digit, peg::list, peg::not_at, peg::not_one, peg::one, peg::opt, peg::plus, peg::seq, peg::sor, peg::star;

template <typename Rule> using Commas = list<Rule, Text<",">>;
template <typename... Rules> using Parens = seq<Text<"(">, Rules..., Text<")">>;
template <Tag Kind, Literal Words> using Leaf = Node<Kind, Text<Words>>;
template <Tag Kind, Literal Words> using Flag = opt<Leaf<Kind, Words>>;
// Refused under the words that matched.
template <Literal Words, typename... Rules> using RefusedText = Refused<"", Text<Words>, Rules...>;

// Tokens.

struct WordCharacter : sor<peg::identifier_other, peg::range<'\x80', '\xff'>> {};
struct Word : plus<WordCharacter> {};
struct Backquoted : seq<one<'`'>, star<sor<not_one<'`'>, peg::two<'`'>>>, one<'`'>> {};
template <char Quote> struct Quoted : sor<
    seq<one<Quote>, star<sor<not_one<Quote, '\\'>, peg::two<Quote>, seq<one<'\\'>, peg::any>>>, one<Quote>>,
    seq<one<'r', 'R'>, one<Quote>, peg::until<one<Quote>>>> {};
struct AnyQuoted : sor<Quoted<'\''>, Quoted<'"'>> {};
struct Digits : plus<digit> {};

struct Name : Node<kName, Token<"a name", sor<Backquoted, seq<not_at<Digits, not_at<WordCharacter>>, Word>>>> {};
struct String : Node<kString, plus<Node<kStringPart, Token<"a string", AnyQuoted>>>> {};
struct Number : Node<kNumber, Token<"a number",
    sor<seq<Digits, opt<one<'.'>, star<digit>>>, seq<one<'.'>, Digits>>,
    opt<one<'e', 'E'>, opt<one<'+', '-'>>, Digits>,
    opt<sor<peg::istring<'b', 'd'>, one<'y', 'Y', 's', 'S', 'l', 'L', 'f', 'F', 'd', 'D'>>>,
    not_at<WordCharacter>>> {};
struct Names : Node<kNames, Parens<Commas<Name>>> {};
struct Path : Node<kPath, NotBefore<"SELECT|WHERE">, list<Name, Text<".">>> {};

// Without AS, a word that could go on with the statement is no alias.
struct AliasName : sor<seq<Text<"AS">, Name>, seq<NotBefore<
    "FROM|WHERE|GROUP|HAVING|WINDOW|ORDER|SORT|CLUSTER|DISTRIBUTE|LIMIT|OFFSET|UNION|EXCEPT|MINUS|INTERSECT|"
    "JOIN|INNER|LEFT|RIGHT|FULL|CROSS|SEMI|ANTI|NATURAL|ON|USING|LATERAL|PIVOT|UNPIVOT|TABLESAMPLE|QUALIFY|"
    "SELECT|INSERT|AS|AND|OR|NOT|IS|IN|LIKE|BETWEEN">, Name>> {};

// Only the extent of a type is found here; ParseSparkType reads it.
struct IntervalUnit : Text<"YEAR|MONTH|WEEK|DAY|HOUR|MINUTE|SECOND|MILLISECOND|MICROSECOND|"
                           "YEARS|MONTHS|WEEKS|DAYS|HOURS|MINUTES|SECONDS|MILLISECONDS|MICROSECONDS"> {};
struct TypeArguments : Nested<one<'<'>, star<sor<Backquoted, AnyQuoted, TypeArguments, not_one<'<', '>'>>>, one<'>'>> {};
struct Type : Node<kType, sor<
    seq<Text<"INTERVAL">, IntervalUnit, opt<Text<"TO">, IntervalUnit>>,
    seq<Text<"ARRAY|MAP|STRUCT">, Token<"<", TypeArguments>>,
    seq<Token<"a type", Word>, opt<Parens<Commas<Number>>>>>> {};

// Expressions.

struct Expression;
struct Value;
struct Query;

struct Subquery : Nested<Text<"(">, Before<"SELECT|WITH|VALUES|TABLE|(">, Query, Text<")">> {};
struct Star : Node<kStar, NotBefore<"FROM">, star<Name, Text<".">>, Text<"*">,
    opt<Text<"EXCEPT">, NotBefore<"( SELECT">, Names>> {};
struct Argument : sor<Star, NodeIfSeveral<kItem, Expression, opt<Node<kAlias, Text<"AS">, Name>>>> {};

struct SortItem : Node<kSortItem, Expression, opt<sor<Text<"ASC">, Leaf<kDescending, "DESC">>>,
    opt<sor<Leaf<kNullsFirst, "NULLS FIRST">, Leaf<kNullsLast, "NULLS LAST">>>> {};
struct Bound : Node<kBound, sor<Leaf<kKeyword, "CURRENT ROW">,
    seq<sor<Text<"UNBOUNDED">, Value>, Leaf<kKeyword, "PRECEDING|FOLLOWING">>>> {};
struct WindowSpecification : Node<kOver, sor<Name, Parens<sor<seq<Name, Before<")">>, seq<
    opt<Node<kPartitionBy, Text<"PARTITION BY|DISTRIBUTE BY|CLUSTER BY">, Commas<Expression>>>,
    opt<Node<kOrderBy, Text<"ORDER BY|SORT BY">, Commas<SortItem>>>,
    opt<Node<kFrame, Leaf<kKeyword, "ROWS|RANGE">, sor<seq<Text<"BETWEEN">, Bound, Text<"AND">, Bound>, Bound>>>>>>>> {};
struct NullTreatment : opt<sor<Leaf<kIgnoreNulls, "IGNORE NULLS">, Text<"RESPECT NULLS">>> {};
struct Arguments : Node<kArguments, opt<Commas<Argument>>> {};
struct FunctionCall : Node<kCall, Name,
    Parens<opt<sor<Leaf<kDistinct, "DISTINCT">, Text<"ALL">>>, Arguments, NullTreatment>,
    opt<RefusedText<"WITHIN GROUP">>,
    opt<Node<kFilter, Text<"FILTER ( WHERE">, Expression, Text<")">>>,
    NullTreatment, opt<Text<"OVER">, WindowSpecification>> {};

template <Literal Function, typename... Rules>
using KeywordCall = Node<kCall, Leaf<kName, Function>, Parens<Node<kArguments, Rules...>>>;
struct SpecialCall : Nested<sor<
    Node<kCast, Leaf<kKeyword, "CAST|TRY_CAST">, Parens<Expression, Text<"AS">, Type>>,
    KeywordCall<"EXTRACT", Node<kKeyword, Name>, Text<"FROM">, Value>,
    KeywordCall<"SUBSTRING|SUBSTR", Value, Text<"FROM">, Value, opt<Text<"FOR">, Value>>,
    KeywordCall<"POSITION", Value, Text<"IN">, Value>,
    KeywordCall<"OVERLAY", Value, Text<"PLACING">, Value, Text<"FROM">, Value, opt<Text<"FOR">, Value>>,
    KeywordCall<"TIMESTAMPADD|DATEADD|DATE_ADD|TIMESTAMPDIFF|DATEDIFF|DATE_DIFF",
        Node<kKeyword, sor<IntervalUnit, Text<"QUARTER|DAYOFYEAR">>>, Text<",">, Value, Text<",">, Value>,
    Node<kTrim, Text<"TRIM">, Parens<Flag<kKeyword, "BOTH|LEADING|TRAILING">, opt<Value>, Text<"FROM">, Value>>>> {};

struct IntervalPart : seq<opt<Text<"+|-">>, sor<Number, String>, IntervalUnit> {};
struct Interval : seq<Text<"INTERVAL">,
    Node<kInterval, sor<seq<plus<IntervalPart>, opt<Text<"TO">, IntervalUnit>>, String>>> {};
struct Case : Node<kCase, Text<"CASE">, opt<Expression>,
    plus<Node<kWhen, Text<"WHEN">, Expression, Text<"THEN">, Expression>>,
    opt<Node<kElse, Text<"ELSE">, Expression>>, Text<"END">> {};

struct Primary : sor<
    Number, String, Leaf<kConstant, "NULL|TRUE|FALSE">,
    Node<kSubquery, Subquery>,
    Parens<NodeIfSeveral<kRow, Commas<Argument>>>,
    Case, Interval,
    Node<kTypedLiteral, Leaf<kKeyword, "DATE|TIMESTAMP|TIMESTAMP_NTZ|TIMESTAMP_LTZ|X">, String>,
    Node<kExists, Text<"EXISTS">, Subquery>,
    Refused<"a comparison with ANY, SOME or ALL", Text<"ANY ( SELECT|SOME ( SELECT|ALL ( SELECT">>,
    seq<NotBefore<"SELECT|FROM|WHERE|HAVING|UNION|CASE|WHEN|THEN|ELSE|AND|OR|GROUP BY|ORDER BY">,
        sor<SpecialCall, FunctionCall, Node<kColumn, list<Name, Text<".">>>>>> {};
struct Postfix : NodeIfSeveral<kPostfix, Primary, star<sor<
    Node<kIndex, Text<"[">, Expression, Text<"]">>, seq<Text<".">, Name>, seq<Text<"::">, Type>,
    RefusedText<"COLLATE">, Refused<"a lambda function", Text<"->">>, Refused<"a named argument", Text<"=>">>>>> {};
struct Unary : sor<Node<kUnary, Leaf<kOperator, "+|-|~">, Nested<Unary>>, Postfix> {};

// Operands with operators between them, to be applied from the left.
template <typename Operand, typename Operator>
using Chain = NodeIfSeveral<kChain, list<Operand, Node<kOperator, Operator>>>;
struct Product : Chain<Unary, seq<NotBefore<"*/">, Text<"*|/|%|DIV">>> {};
struct Sum : Chain<Product, sor<Text<"+|-">, Text<"||">>> {};
struct Shift : Chain<Sum, Text<"<<|>>>|>>">> {};
struct BitAnd : Chain<Shift, Text<"&">> {};
struct BitXor : Chain<BitAnd, Text<"^">> {};
struct BitOr : Chain<BitXor, Text<"|">> {};
struct Comparison : Chain<BitOr, Text<"<=>|<=|<>|<|>=|>|==|=|!=">> {};
struct Value : Nested<Comparison> {};

struct Negation : Flag<kNegated, "NOT"> {};
struct Predicate : NodeIfSeveral<kPredicate, Comparison, opt<sor<
    Node<kBetween, Negation, Text<"BETWEEN">, Comparison, Text<"AND">, Comparison>,
    Node<kIn, Negation, Text<"IN">, sor<Subquery, Parens<Node<kArguments, Commas<Expression>>>>>,
    Node<kLike, Negation, Leaf<kKeyword, "LIKE|ILIKE|RLIKE|REGEXP">, sor<
        seq<Leaf<kOperator, "ANY|SOME|ALL">, Parens<Node<kArguments, Commas<Expression>>>>,
        Node<kArguments, Comparison, opt<Text<"ESCAPE">, String>>>>,
    Node<kIs, Text<"IS">, Negation, Leaf<kKeyword, "NULL|TRUE|FALSE|UNKNOWN">>,
    Node<kIsDistinct, Text<"IS">, Negation, Text<"DISTINCT FROM">, Comparison>>>> {};
struct Not : sor<Node<kNot, Text<"NOT|!">, Nested<Not>>, Predicate> {};
struct And : NodeIfSeveral<kAnd, list<Not, Text<"AND">>> {};
struct Expression : Nested<NodeIfSeveral<kOr, list<And, Text<"OR">>>> {};

// Queries.

struct Relation;

struct TableAlias : opt<Node<kAlias, AliasName, opt<Names>>> {};
struct Values : Node<kValues, Text<"VALUES">, Node<kArguments, Commas<Expression>>, TableAlias> {};
struct RelationPrimary : seq<sor<
    Node<kDerivedTable, Subquery, TableAlias>,
    Node<kDerivedTable, Parens<Nested<Relation>>, TableAlias>,
    Values,
    Refused<"a LATERAL subquery", Text<"LATERAL">>,
    Node<kTableFunction, Name, Parens<Arguments>, TableAlias>,
    Node<kTable, Path, opt<RefusedText<"VERSION AS OF|TIMESTAMP AS OF">>, TableAlias>>,
    opt<RefusedText<"TABLESAMPLE|PIVOT|UNPIVOT">>> {};
struct Join : Node<kJoin, Flag<kNatural, "NATURAL">,
    opt<sor<seq<opt<Text<"LEFT">>, Leaf<kKeyword, "SEMI|ANTI">>,
            seq<Leaf<kKeyword, "LEFT|RIGHT|FULL">, opt<Text<"OUTER">>>, Text<"INNER|CROSS">>>,
    Text<"JOIN">, RelationPrimary,
    opt<sor<Node<kOn, Text<"ON">, Expression>, Node<kUsing, Text<"USING">, Names>>>> {};
struct Relation : NodeIfSeveral<kJoinChain, RelationPrimary, star<Join>> {};
struct LateralView : Node<kLateralView, Text<"LATERAL VIEW">, Flag<kOuter, "OUTER">, Name, Parens<Arguments>,
    Node<kAlias, opt<NotBefore<"AS">, Name>, opt<Node<kNames, AliasName, star<Text<",">, Name>>>>> {};

struct Hints : star<Text<"/*+">,
    plus<Node<kHint, Name, sor<Parens<Arguments>, Node<kArguments>>>, opt<Text<",">>>, Text<"*/">> {};
struct Items : Node<kItems, Commas<sor<Star,
    Node<kItem, Expression, opt<Node<kAlias, sor<seq<Text<"AS">, Names>, AliasName>>>>>>> {};
struct GroupingSet : Node<kArguments, sor<Nested<Parens<opt<Commas<Expression>>>, Before<",|)">>, Expression>> {};
struct GroupBy : Node<kGroupBy, Text<"GROUP BY">, sor<
    Leaf<kAll, "ALL">,
    seq<Commas<sor<Node<kRollup, Text<"ROLLUP">, Parens<Commas<GroupingSet>>>,
                   Node<kCube, Text<"CUBE">, Parens<Commas<GroupingSet>>>,
                   Node<kGroupingSets, Text<"GROUPING SETS">, Parens<Commas<GroupingSet>>>,
                   Expression>>,
        opt<Text<"WITH">, Leaf<kKeyword, "ROLLUP|CUBE">>>>> {};
struct Select : Node<kSelect, Text<"SELECT">, Hints, opt<sor<Leaf<kDistinct, "DISTINCT">, Text<"ALL">>>, Items,
    opt<Node<kFrom, Text<"FROM">, Commas<Relation>, star<LateralView>>>,
    opt<Node<kWhere, Text<"WHERE">, Expression>>, opt<GroupBy>, opt<Node<kHaving, Text<"HAVING">, Expression>>,
    opt<Text<"WINDOW">, Commas<Node<kWindow, Name, Text<"AS">, WindowSpecification>>>,
    opt<RefusedText<"QUALIFY">>> {};

struct QueryPrimary : sor<Select, Values, Node<kTable, Text<"TABLE">, Path>, Subquery> {};
template <typename Operand, Literal Operators>
using SetChain = NodeIfSeveral<kSetChain,
    list<Operand, Node<kSetOperator, Leaf<kKeyword, Operators>, opt<sor<Leaf<kAll, "ALL">, Text<"DISTINCT">>>>>>;
struct Intersection : SetChain<QueryPrimary, "INTERSECT"> {};
struct With : opt<Node<kWith, opt<RefusedText<"WITH RECURSIVE">>, Text<"WITH">,
    Commas<Node<kCte, Name, opt<Names>, opt<Text<"AS">>, Subquery>>>> {};
struct Query : Node<kQuery, With, SetChain<Intersection, "UNION|EXCEPT|MINUS">,
    opt<sor<Node<kOrderBy, Text<"ORDER BY">, Commas<SortItem>>,
            Node<kClusterBy, Text<"CLUSTER BY">, Commas<Node<kSortItem, Expression>>>,
            seq<opt<Node<kDistributeBy, Text<"DISTRIBUTE BY">, Commas<Node<kSortItem, Expression>>>>,
                opt<Node<kSortBy, Text<"SORT BY">, Commas<SortItem>>>>>>,
    opt<Text<"LIMIT">, sor<Text<"ALL">, Node<kLimit, Expression>>>,
    opt<Node<kOffset, Text<"OFFSET">, Expression>>> {};

// Statements.

struct Comment : seq<Text<"COMMENT">, String> {};
struct Format : Node<kFormat, Text<"USING">, Name> {};
struct Properties : Parens<Commas<Node<kOption, sor<String, Path>, opt<Text<"=">>,
    sor<String, Number, Leaf<kConstant, "TRUE|FALSE">>>>> {};
struct Options : Node<kOptions, Text<"OPTIONS">, Properties> {};
struct ColumnDefinition : Node<kColumnDefinition, Name, opt<Type>,
    opt<RefusedText<"NOT NULL|DEFAULT|GENERATED">>, opt<Comment>> {};
struct CreateTable : Node<kCreateTable, Text<"CREATE">, opt<Text<"EXTERNAL">>, Text<"TABLE">,
    Flag<kIfNotExists, "IF NOT EXISTS">, Path, opt<Node<kColumns, NotBefore<"( SELECT">, Parens<Commas<ColumnDefinition>>>>,
    opt<Format>,
    star<sor<Options, Node<kLocation, Text<"LOCATION">, String>,
        Node<kPartitionBy, Text<"PARTITIONED BY">, Parens<Commas<ColumnDefinition>>>,
        Node<kBuckets, Text<"CLUSTERED BY">, Names,
            opt<Node<kSortBy, Text<"SORTED BY">, Parens<Commas<seq<Name, opt<Text<"ASC">>>>>>>,
            Text<"INTO">, Number, Text<"BUCKETS">>,
        Comment, Node<kRawText, Text<"TBLPROPERTIES">, Properties>,
        RefusedText<"STORED AS|ROW FORMAT|CLUSTER BY|LIKE">>>,
    opt<opt<Text<"AS">>, Query>> {};
struct CreateView : Node<kCreateView, Text<"CREATE">, Flag<kReplace, "OR REPLACE">,
    Flag<kTemporary, "TEMPORARY|TEMP">, Text<"VIEW">, Path,
    sor<seq<Format, opt<Options>>, seq<opt<Names>, opt<Comment>, Text<"AS">, Query>>> {};

struct Partition : Node<kPartition, Text<"PARTITION">,
    Parens<Commas<Node<kOption, Name, opt<Text<"=">, Expression>>>>> {};
struct InsertDirectory : Node<kInsertDirectory, With, Text<"INSERT OVERWRITE">, opt<Text<"LOCAL">>,
    Text<"DIRECTORY">, Node<kLocation, String>, Format, opt<Options>, Query> {};
struct Insert : Node<kInsert, With, Text<"INSERT">, sor<Text<"INTO">, Leaf<kOverwrite, "OVERWRITE">>,
    opt<Text<"TABLE">>, Path, opt<Partition>, opt<RefusedText<"IF NOT EXISTS|REPLACE WHERE">>,
    opt<sor<Leaf<kByName, "BY NAME">, Names>>, Query> {};

struct SettingKey : Node<kRawText, Token<"a setting", sor<Backquoted, plus<sor<WordCharacter, one<'.', ':'>>>>>> {};
struct SettingValue : Node<kRawText, Token<"a value", star<not_at<peg::two<'-'>>, sor<AnyQuoted, not_one<';', '\n'>>>>> {};

struct Statement : sor<
    Node<kExplain, Text<"EXPLAIN">, Flag<kKeyword, "ANALYZE|EXTENDED|FORMATTED|COST">, Nested<Statement>>,
    Query, CreateTable, CreateView, InsertDirectory, Insert,
    Node<kDrop, Text<"DROP">, Leaf<kKeyword, "TABLE|VIEW">, Flag<kIfExists, "IF EXISTS">, Path>,
    Node<kSetTimeZone, Text<"SET TIME ZONE">, String>,
    Node<kSet, Text<"SET">, opt<sor<Leaf<kVerbose, "-v">, seq<SettingKey, opt<Text<"=">, SettingValue>>>>>,
    Node<kReset, Text<"RESET">, opt<SettingKey>>,
    Node<kCache, Text<"CACHE">, Flag<kLazy, "LAZY">, Text<"TABLE">, Path, opt<Options>, opt<opt<Text<"AS">>, Query>>,
    Node<kUncache, Text<"UNCACHE TABLE">, Flag<kIfExists, "IF EXISTS">, Path>,
    Leaf<kClearCache, "CLEAR CACHE">,
    Node<kAnalyze, Text<"ANALYZE TABLE">, Path, opt<Partition>, Text<"COMPUTE STATISTICS">,
        opt<sor<Text<"NOSCAN">, Leaf<kAll, "FOR ALL COLUMNS">, Node<kNames, Text<"FOR COLUMNS">, Commas<Name>>>>>,
    Node<kRefresh, Text<"REFRESH TABLE|MSCK REPAIR TABLE|REPAIR TABLE">, Path>,
    Node<kDescribe, Text<"DESCRIBE|DESC">, sor<seq<Text<"QUERY">, Query>, seq<NotBefore<"TABLE">, Query>,
        seq<opt<Text<"TABLE">>, Flag<kVerbose, "EXTENDED|FORMATTED">, Path>>>,
    Leaf<kShowTables, "SHOW TABLES">,
    RefusedText<"UPDATE|DELETE|MERGE|TRUNCATE|USE|LOAD|GRANT|DECLARE|EXECUTE|BEGIN|CALL|CREATE OR REPLACE TABLE|"
                "CREATE TEMPORARY TABLE|CREATE TEMPORARY FUNCTION|REPLACE TABLE">,
    RefusedText<"ALTER|SHOW|CREATE|DROP", NotBefore<"OR|TEMPORARY|TEMP|EXTERNAL">,
        NotBefore<"TABLE|VIEW">, Name>,
    RefusedText<"ALTER TABLE|ALTER VIEW">> {};
struct Statements : list<opt<Statement>, Text<";">> {};

}  // namespace croupier::grammar
// clang-format on
