#include "fragment/advice.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "plan/adaptive.h"

namespace croupier {
namespace {

using Json = nlohmann::json;
using Sizes = std::vector<RowsAndBytes>;

// The planner cannot know an executor's memory, so this is Spark's own threshold for skew.
constexpr int64_t kLargePartition = 256 * kMiB;
// A cluster's partitions are fewer and larger than the engine's, so a hot key stands out less.
constexpr double kSkewFactor = 2;

Json AdvisePartitions(const Capacity& capacity, const Json& request) {
  const RowsAndBytes estimate{request.at("rows").get<int64_t>(), request.at("bytes").get<int64_t>()};
  return {{"partitions", ClusterPartitions(capacity, estimate)},
          {"why", fmt::format("its input is estimated at {}, for {}", DescribeSize(estimate),
                              FormatCount(capacity.threads, "core"))}};
}

Json AdviseSkew(const Capacity& capacity, const Json& request) {
  // A lone partition is judged against an empty one.
  const size_t partitions = request.at("inputs").at(0).at("rows").size();
  Sizes together(std::max<size_t>(partitions, 2));
  std::vector<Sizes> inputs;
  for (const Json& input : request.at("inputs")) {
    Sizes& sizes = inputs.emplace_back();
    for (size_t p = 0; p < partitions; ++p) {
      sizes.push_back({input.at("rows").at(p).get<int64_t>(), input.at("bytes").at(p).get<int64_t>()});
      together[p] += sizes.back();
    }
  }
  const RowsAndBytes total = Sum(together);
  Json advice = Json::array();
  for (const SkewedPartition& skewed : FindSkew(capacity, together)) {
    const auto weight = [&](const Sizes& sizes) { return WeightOf(sizes[skewed.partition]); };
    const auto heaviest = std::ranges::max_element(inputs, {}, weight);
    // Each piece reads all of the other inputs, which is wasted once the cores are busy.
    const int64_t others = WeightOf(together[skewed.partition]) - weight(*heaviest);
    const int64_t useful = std::max({capacity.parallelism(), weight(*heaviest) / (others + 1), int64_t{2}});
    advice.push_back({{"partition", skewed.partition},
                      {"input", heaviest - inputs.begin()},
                      {"pieces", std::min(skewed.pieces, useful)},
                      {"worthSecondPass", WorthSecondPass(capacity, together[skewed.partition], total)},
                      {"why", skewed.why}});
  }
  return advice;
}

}  // namespace

Result<Json> Advise(const Json& request) {
  Settings settings;
  settings.skew_factor = kSkewFactor;
  for (const auto& [key, value] : request.at("settings").items()) {
    ARROW_RETURN_NOT_OK(settings.Set(key, value.get<std::string>()));
  }
  const Capacity capacity{settings, std::max<int64_t>(request.at("cores").get<int64_t>(), 1),
                          kLargePartition};
  const auto question = request.at("question").get<std::string>();
  if (question == "partitions") return AdvisePartitions(capacity, request);
  if (question == "skew") return AdviseSkew(capacity, request);
  return Status::Invalid("there is no advice on ", question);
}

}  // namespace croupier
