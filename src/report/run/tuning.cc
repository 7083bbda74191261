#include "report/run/tuning.h"

#include <algorithm>
#include <charconv>
#include <utility>

namespace croupier::report {
namespace {

template <typename Value>
using Field = std::pair<std::string_view, Value Tuning::*>;

constexpr Field<bool> kFlags[] = {
    {kAdaptiveKey, &Tuning::adaptive},       {kCoalesceKey, &Tuning::coalesce},
    {kSkewJoinKey, &Tuning::skew_join},      {kForceSkewJoinKey, &Tuning::force_skew_join},
    {kSpeculationKey, &Tuning::speculation}, {kDynamicAllocationKey, &Tuning::dynamic_allocation}};
constexpr Field<double> kFractions[] = {{kSkewFactorKey, &Tuning::skew_factor},
                                        {"spark.memory.fraction", &Tuning::memory_fraction}};
constexpr Field<int64_t> kAmounts[] = {{kSkewThresholdKey, &Tuning::skew_threshold},
                                       {kAdvisorySizeKey, &Tuning::advisory_size},
                                       {kLeastSizeKey, &Tuning::least_size},
                                       {kPartitionsKey, &Tuning::partitions},
                                       {kInitialPartitionsKey, &Tuning::initial_partitions},
                                       {kAveragedAboveKey, &Tuning::averaged_above},
                                       {kBroadcastKey, &Tuning::broadcast_threshold},
                                       {kAdaptiveBroadcastKey, &Tuning::adaptive_broadcast_threshold},
                                       {kSplitSizeKey, &Tuning::split_size},
                                       {kForcedSpillKey, &Tuning::forced_spill_rows},
                                       {"spark.task.cpus", &Tuning::task_cpus}};
// A bare number is MiB.
constexpr Field<int64_t> kHeaps[] = {{kExecutorMemoryKey, &Tuning::executor_memory},
                                     {kDriverMemoryKey, &Tuning::driver_memory}};

}  // namespace

void Tuning::Set(std::string_view key, std::string_view value) {
  if (value.empty() || !key.starts_with("spark.")) return;
  if (key == "spark.master") is_local = value == "local" || value.starts_with("local[");
  for (const auto& [name, field] : kFlags) {
    if (key == name) this->*field = value[0] == 't' || value[0] == 'T';
  }
  for (const auto& [name, field] : kFractions) {
    double number = 0;
    if (key == name) std::from_chars(value.data(), value.data() + value.size(), number);
    if (number > 0 && number < 1e6) this->*field = number;
  }
  for (const auto& [name, field] : kAmounts) {
    if (key == name) this->*field = value[0] == '-' ? -1 : ParseSize(value).ValueOr(this->*field);
  }
  for (const auto& [name, field] : kHeaps) {
    if (key != name) continue;
    const bool is_bare = value.back() >= '0' && value.back() <= '9';
    this->*field = std::min(ParseSize(std::string(value) + (is_bare ? "m" : "")).ValueOr(kGiB), kMiB * kGiB);
  }
}

}  // namespace croupier::report
