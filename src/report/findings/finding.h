// What a rule reports, and the arithmetic that rules share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "report/run/run.h"

namespace croupier::report {

struct Finding {
  enum class Kind {
    kSkew,
    kStraggler,
    kSpill,
    kTooFewPartitions,
    kTooManyPartitions,
    kIdleCores,
    kGcPressure,
    kSmallFiles,
    kMissedBroadcast,
    kAvoidableShuffle
  };

  Kind kind = Kind::kSkew;
  int stage = 0;
  double seconds = 0;   // of the run's time, as an estimate
  std::string message;  // the cause
  std::vector<std::string> evidence;
  std::string remedy;  // what to do, with its arithmetic
  std::vector<std::pair<std::string, std::string>> settings;
  std::string code;  // a hint or a rewrite

  void Set(std::string key, std::string value) { settings.emplace_back(std::move(key), std::move(value)); }
};

const char* NameOf(Finding::Kind kind);   // "too_few_partitions"
const char* TitleOf(Finding::Kind kind);  // "Too few partitions"

// A zero divisor counts as one.
template <typename A, typename B>
double Ratio(A value, B divisor) {
  return static_cast<double>(value) / (divisor > 0 ? static_cast<double>(divisor) : 1);
}

// Rounded up, and within 1 and `most`.
int64_t CountFor(double value, int64_t most = 1'000'000);
// As Spark's settings take it: "64m". Rounded down to two or three digits.
std::string SizeSetting(int64_t bytes);
std::string Percent(double share);

// The tasks that could run at once, which is at least 1.
int64_t CoresOf(const Stage& stage);
// Whether the stage ran all its partitions, so that its task count means something.
bool IsWholeStage(const Stage& stage);
// "12 MiB in 500,000 rows"
std::string DescribeLoad(const Task& task);
// "SortMergeJoin on a, b"
std::string Describe(const Operator& op);
// What a query's FROM clause calls a table or a path; `otherwise` if it is unknown.
std::string TableInSql(const std::string& table, const std::string& otherwise);

// Tells how to give the stage `count` tasks, by whichever setting or call decides that now.
void AdviseTaskCount(const Run& run, const Stage& stage, int64_t count, Finding& finding);

}  // namespace croupier::report
