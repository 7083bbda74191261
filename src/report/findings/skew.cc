#include "report/findings/skew.h"

#include <fmt/core.h>

#include "report/findings/skew_rewrites.h"

namespace croupier::report {
namespace {

using Kind = Operator::Kind;

constexpr double kSkewedLoad = 3;  // times the typical task's
constexpr int64_t kLeastHotRows = 50'000;
constexpr int64_t kLeastHotBytes = 2 * kMiB;
constexpr double kLeastSeconds = 0.1;
// Files of uneven size are the rule, and matter only when they hold up a long stage.
constexpr double kLeastScanSeconds = 5;

double LoadRatio(const Task& task, const Task& typical) {
  return std::max(Ratio(task.bytes_read(), typical.bytes_read()), Ratio(task.rows_read, typical.rows_read));
}

// AQE fills each task with partitions up to a target, and leaves a small rest. So a merged task is measured
// against a full one, and half as much again takes a partition that is far above the others.
bool IsHeavyAmongMerged(const Stage& stage, const Task& hot) {
  const StageDetail& detail = *stage.detail;
  const Task& typical = detail.tasks.typical;
  const int64_t target =
      std::max(detail.tuning->least_size,
               std::min(detail.tuning->advisory_size, stage.total.shuffle_read_bytes / CoresOf(stage)));
  const double full = std::max(Ratio(target, typical.shuffle_read_bytes), 1.0);
  const double load = LoadRatio(hot, typical);
  if (load >= kSkewedLoad)
    return load >= 1.15 * full || Ratio(hot.bytes_read(), target) >= 1.15 ||
           Ratio(hot.rows_read, typical.rows_read) >= 2 * Ratio(hot.bytes_read(), typical.bytes_read());
  const bool is_finely_hashed = std::ranges::all_of(detail.shuffles_read, [&](const Exchange& shuffle) {
    return shuffle.is_hashed && shuffle.partitions >= 4 * stage.tasks;
  });
  return is_finely_hashed && load >= 1.5 * full;
}

// The tasks of a union's branches differ in size, so the hot one must stand out within its own shuffle.
bool IsOnlyLargerBranch(const StageDetail& detail) {
  int64_t branches = std::ssize(detail.shuffles_read) - std::ssize(detail.joins);
  for (const Operator& op : detail.operators) branches += op.kind == Kind::kScan ? 1 : 0;
  return branches > 1 && std::ranges::none_of(detail.shuffles_read, [](const Exchange& shuffle) {
           return Ratio(shuffle.hot_bytes, shuffle.bytes - shuffle.hot_bytes) *
                      Ratio(shuffle.partitions - 1, 1) >=
                  kSkewedLoad;
         });
}

bool IsHeavy(const Run& run, const Stage& stage, const Task& hot) {
  const StageDetail& detail = *stage.detail;
  if (run.is_spark && hot.shuffle_read_bytes > 0 && IsOnlyLargerBranch(detail)) return false;
  return run.is_spark && detail.is_coalesced ? IsHeavyAmongMerged(stage, hot)
                                             : LoadRatio(hot, detail.tasks.typical) >= kSkewedLoad;
}

bool IsSkewed(const Run& run, const Stage& stage, const Task& hot) {
  const StageDetail& detail = *stage.detail;
  const Task& typical = detail.tasks.typical;
  const double lost = hot.seconds - typical.seconds;
  if (!IsHeavy(run, stage, hot) ||
      (hot.rows_read < kLeastHotRows && hot.bytes_read() < kLeastHotBytes && lost < kLeastScanSeconds))
    return false;
  if (lost < (hot.shuffle_read_bytes > 0 ? kLeastSeconds : kLeastScanSeconds) ||
      hot.seconds < 1.3 * typical.seconds || lost < 0.05 * stage.seconds()) {
    return false;
  }
  // Where large partitions are split already, what is left matters only if the other cores wait for it.
  const bool is_handled =
      detail.is_split || (!run.is_spark && detail.is_adaptive && detail.tuning->skew_join);
  return !is_handled || hot.seconds > 1 + 1.5 * Ratio(stage.total.seconds, CoresOf(stage));
}

int HotSide(const ShuffledJoin& join) {
  const auto weight = [](const JoinSide& side) {
    return side.exchange ? std::pair(side.exchange->hot_rows, side.exchange->data_bytes)
                         : std::pair<int64_t, int64_t>();
  };
  return weight(join.sides[1]) > weight(join.sides[0]) ? 1 : 0;
}

// The join that takes the hot task's rows, unless another operator does.
const ShuffledJoin* HotJoin(const StageDetail& detail, const Task& hot) {
  const auto hot_rows = [](const ShuffledJoin& join) {
    const std::optional<Exchange>& shuffle = join.sides[HotSide(join)].exchange;
    return shuffle ? shuffle->hot_rows : 0;
  };
  if (detail.joins.empty()) return nullptr;
  const ShuffledJoin& join = *std::ranges::max_element(detail.joins, {}, hot_rows);
  const bool has_rival = detail.Find(Kind::kWindow) != nullptr || detail.Find(Kind::kAggregate) != nullptr;
  const bool has_all_inputs =
      join.sides[0].exchange && join.sides[1].exchange && detail.shuffles_read.size() == 2;
  return !has_rival || has_all_inputs || hot_rows(join) > hot.rows_read / 3 ? &join : nullptr;
}

class SkewAdvisor {
 public:
  SkewAdvisor(const Run& run, const Stage& stage, const Task& hot, Finding& finding)
      : run_(run),
        stage_(stage),
        detail_(*stage.detail),
        tuning_(*detail_.tuning),
        hot_(hot),
        finding_(finding),
        pieces_(std::clamp<int64_t>(CountFor(LoadRatio(hot, detail_.tasks.typical)), 4, 4 * CoresOf(stage))) {
  }

  void Advise() {
    const Operator* window = detail_.Find(Kind::kWindow);
    const Operator* aggregate = detail_.Find(Kind::kAggregate);
    if (hot_.shuffle_read_bytes == 0) return AdviseOnFiles();
    if (!run_.is_spark) return AdviseOnOwnRun();
    if (const ShuffledJoin* join = HotJoin(detail_, hot_)) return AdviseOnJoin(*join);
    if (window != nullptr && !window->keys.empty()) {
      Explain(Describe(*window), "it never splits the partition of a window");
      finding_.remedy =
          "More partitions cannot help, since all rows of a key go to one task. Filter out the hot key if it "
          "is a "
          "placeholder such as NULL, or add a column to PARTITION BY. An aggregate over the whole partition "
          "can become a join:";
      finding_.code = WindowAsJoin(window->keys);
    } else if (aggregate != nullptr && !aggregate->keys.empty()) {
      Explain(Describe(*aggregate), "it never splits the partition of an aggregate");
      finding_.remedy = fmt::format(
          "More partitions cannot help, since all rows of a key go to one task. Aggregate {} salted parts "
          "of each key first, and then combine them. For a list:",
          pieces_);
      finding_.code = SaltedAggregate(aggregate->keys, pieces_);
    } else if (!detail_.shuffles_read.empty()) {
      AdviseOnRepartition(detail_.shuffles_read[0]);
    } else {
      Explain("the shuffle that " + stage_.name + " reads",
              detail_.query != nullptr ? "" : "it works only on SQL and DataFrames");
      finding_.remedy =
          fmt::format("Salt the key into {} parts, reduce each, and then reduce the parts.", pieces_);
      finding_.code = fmt::format(
          "salted = rdd.map(lambda pair: ((pair[0], hash(str(pair[1])) % {}), "
          "pair[1])).reduceByKey(function)\n"
          "result = salted.map(lambda pair: (pair[0][0], pair[1])).reduceByKey(function)",
          pieces_);
    }
  }

 private:
  void Explain(const std::string& subject, const std::string& why_not_aqe) {
    finding_.message = fmt::format("Skew in {}: one task reads {} of the stage's {}.", subject,
                                   Percent(HotShare()), hot_.rows_read > 0 ? "rows" : "bytes");
    if (!why_not_aqe.empty()) finding_.message += fmt::format(" AQE did not act because {}.", why_not_aqe);
  }

  double HotShare() const {
    return hot_.rows_read > 0 ? Ratio(hot_.rows_read, stage_.total.rows_read)
                              : Ratio(hot_.bytes_read(), stage_.total.bytes_read());
  }

  void AdviseOnFiles() {
    Explain(detail_.read.empty() ? "the input" : "the scan of " + detail_.read[0].table,
            run_.is_spark ? "it never splits a scan" : "");
    finding_.remedy = fmt::format(
        "One file or row group cannot be split, as with gzip. Rewrite it as Parquet in files of about {}.",
        FormatSize(std::max(hot_.bytes_read() / pieces_, kMiB)));
    finding_.code = "croupier repartition INPUT -o OUTPUT --target-file-size " +
                    SizeSetting(std::max(hot_.bytes_read() / pieces_, kMiB));
  }

  void AdviseOnOwnRun() {
    const Exchange* shuffle = detail_.shuffles_read.empty()
                                  ? nullptr
                                  : &*std::ranges::max_element(detail_.shuffles_read, {}, &Exchange::bytes);
    Explain(
        shuffle == nullptr || shuffle->keys.empty() ? stage_.name : "the shuffle by " + Listed(shuffle->keys),
        "");
    if (shuffle != nullptr && !shuffle->hot_keys.empty())
      finding_.evidence.push_back(fmt::format("Key {} is about {} of the rows.", shuffle->hot_keys[0].key,
                                              Percent(shuffle->hot_keys[0].share)));
    if (detail_.is_adaptive && tuning_.skew_join) {
      finding_.remedy =
          "This partition cannot be split, since the query fixes its partitions or needs all of a key's rows "
          "at once. Use REBALANCE in place of REPARTITION, or filter out the hot key.";
      return;
    }
    finding_.message += " The splitting of hot keys is switched off.";
    finding_.remedy = "Switch it on.";
    for (const char* key : {kAdaptiveKey, kSkewJoinKey, "spark.croupier.hotKeys.enabled"})
      finding_.Set(key, "true");
  }

  void AdviseOnRepartition(const Exchange& shuffle) {
    const std::string keys = Listed(shuffle.keys);
    if (!shuffle.is_hashed) {
      Explain("the sort by " + keys, "equal keys always share a range");
      finding_.remedy =
          "End the sort order with a column that has many values, so that a range can end inside the hot "
          "key.";
      finding_.code = fmt::format("ORDER BY {}, hash(*)", keys);
      return;
    }
    Explain("the repartition by " + keys, "it splits only the partitions of a join or of REBALANCE");
    if (run_.spark_version >= std::pair(3, 2) && detail_.is_adaptive) {
      finding_.remedy = fmt::format(
          "REBALANCE keeps keys together but splits a partition above the advisory size: {} / {} pieces.",
          FormatSize(hot_.shuffle_read_bytes), pieces_);
      finding_.code = fmt::format("SELECT /*+ REBALANCE({}) */ * FROM input", keys);
      AdviseSize(kAdvisorySizeKey, hot_.shuffle_read_bytes / pieces_, tuning_.advisory_size);
    } else {
      finding_.remedy = fmt::format("Salt the key into {} parts.", pieces_);
      finding_.code =
          fmt::format("SELECT * FROM (SELECT *, pmod(hash(*), {}) AS salt FROM input) DISTRIBUTE BY {}, salt",
                      pieces_, keys);
    }
  }

  void AdviseSize(const char* key, int64_t bytes, int64_t now) {
    if (bytes < now) finding_.Set(key, SizeSetting(std::max(bytes, kKiB)));
  }

  // What no setting can change; empty if AQE could split this side.
  std::string FixedObstacle(const ShuffledJoin& join, int side) const {
    const std::string& type = join.type;
    const bool splits = type == "Inner" || type == "Cross" || type.starts_with(side == 0 ? "Left" : "Right");
    if (run_.spark_version.first < 3) return "Spark 2 cannot split a partition";
    if (!splits)
      return type == "FullOuter" ? "it never splits a full outer join"
                                 : fmt::format("it cannot split the {} side of a {} join",
                                               side == 0 ? "left" : "right", type);
    if (!join.sides[0].exchange || !join.sides[1].exchange)
      return "one side comes from an aggregate, a join or buckets, not straight from a shuffle";
    for (const JoinSide& each : join.sides) {
      if (each.exchange->origin != Exchange::Origin::kSetting)
        return "it never splits the shuffle of a repartition()";
    }
    const Stage* writer = run_.FindStage(join.sides[side].exchange->stage);
    if (writer != nullptr && writer->tasks == 1)
      return "one map task wrote all of the partition, and it splits only between those";
    return detail_.is_split && hot_.shuffle_read_bytes > 2 * tuning_.skew_threshold
               ? "it could split the partition only between map tasks, and one of those wrote most of it"
               : "";
  }

  void AdviseOnJoin(const ShuffledJoin& join) {
    const int side = HotSide(join);
    const std::string subject = fmt::format("{} on {} ({} side)", join.name, Listed(join.sides[side].keys),
                                            side == 0 ? "left" : "right");
    finding_.code = SaltedJoin(join, side, pieces_);
    std::string obstacle = FixedObstacle(join, side);
    if (obstacle.empty()) obstacle = AdviseSkewSettings(join, side);
    Explain(subject, obstacle);
    if (finding_.settings.empty())
      finding_.remedy = fmt::format(
          "No setting helps, and neither do more partitions. Salt the hot side into {0} parts, and copy the "
          "other {0} times:",
          pieces_);
  }

  // Sets all that it takes for AQE to split the hot partition, and returns what has kept it from doing so.
  std::string AdviseSkewSettings(const ShuffledJoin& join, int side) {
    const Exchange& shuffle = *join.sides[side].exchange;
    const int64_t hot = shuffle.hot_bytes > 0 ? shuffle.hot_bytes : hot_.shuffle_read_bytes;
    const int64_t others =
        std::max<int64_t>(shuffle.bytes - hot, 0) / std::max<int64_t>(shuffle.partitions - 1, 1);
    const double factor = Ratio(hot, others);
    if (factor < 2.4)
      return fmt::format(
          "it looks at bytes, and the hot key's rows compress to {:.1f} times the average partition", factor);

    Keys obstacles;
    const auto lift = [&](bool blocks, const std::string& why, const char* key, const std::string& value) {
      if (blocks && !why.empty()) obstacles.push_back(why);
      if (blocks) finding_.Set(key, value);
    };
    const int64_t piece = std::max(hot / pieces_, kKiB);
    lift(!detail_.is_adaptive, "it is switched off", kAdaptiveKey, "true");
    lift(!tuning_.skew_join, "its handling of skewed joins is switched off", kSkewJoinKey, "true");
    // Spark knows sizes only within 10%.
    lift(Ratio(hot, tuning_.skew_threshold) < 1.1,
         fmt::format("the partition's {} is under its threshold of {}", FormatSize(hot),
                     FormatSize(tuning_.skew_threshold)),
         kSkewThresholdKey, SizeSetting(piece));
    lift(factor < 1.2 * tuning_.skew_factor,
         fmt::format("the partition is {:.1f} times the others, and it asks for {:g}", factor,
                     tuning_.skew_factor),
         kSkewFactorKey, "2");
    lift(shuffle.partitions > tuning_.averaged_above,
         fmt::format("with over {} Spark averages their sizes",
                     FormatCount(tuning_.averaged_above, "partition")),
         kAveragedAboveKey, std::to_string(shuffle.partitions + 1));
    lift(join.partitioning_is_reused && !tuning_.force_skew_join,
         "a later operator would then need another shuffle", kForceSkewJoinKey, "true");
    if (obstacles.empty())
      obstacles.push_back(piece < tuning_.advisory_size ? "its pieces are as large as the advisory size"
                                                        : "the hot rows come from too few map tasks");
    AdviseSize(kAdvisorySizeKey, piece, tuning_.advisory_size);
    finding_.remedy =
        fmt::format("Let AQE split the partition: {} / {} pieces = {} each. More partitions cannot help.",
                    FormatSize(hot), pieces_, FormatSize(piece));
    std::string text;
    for (const std::string& why : obstacles) text += (text.empty() ? "" : ", and ") + why;
    return text;
  }

  const Run& run_;
  const Stage& stage_;
  const StageDetail& detail_;
  const Tuning& tuning_;
  const Task& hot_;
  Finding& finding_;
  const int64_t pieces_;
};

std::vector<std::string> Compare(const Task& task, const TaskSpread& tasks) {
  return {
      fmt::format("Task {} read {} and took {}.", task.index, DescribeLoad(task),
                  FormatSeconds(task.seconds)),
      fmt::format("{} read {} and took {}.",
                  tasks.count == 2 ? "The other" : "The median of the other " + FormatCount(tasks.count - 1),
                  DescribeLoad(tasks.typical), FormatSeconds(tasks.typical.seconds))};
}

}  // namespace

std::optional<Finding> FindSkew(const Run& run, const Stage& stage) {
  const TaskSpread& tasks = stage.detail->tasks;
  if (tasks.count < 2) return std::nullopt;
  for (const Task* hot : {&tasks.slowest, &tasks.most_rows, &tasks.most_bytes}) {
    if (!IsSkewed(run, stage, *hot)) continue;
    Finding finding{Finding::Kind::kSkew, stage.id, hot->seconds - tasks.typical.seconds, "",
                    Compare(*hot, tasks)};
    if (run.is_spark && stage.detail->is_coalesced && !stage.detail->shuffles_read.empty()) {
      finding.evidence.push_back(
          fmt::format("AQE merged {} into these tasks.",
                      FormatCount(stage.detail->shuffles_read[0].partitions, "partition")));
    }
    SkewAdvisor(run, stage, *hot, finding).Advise();
    return finding;
  }
  return std::nullopt;
}

std::optional<Finding> FindStraggler(const Run& run, const Stage& stage) {
  const TaskSpread& tasks = stage.detail->tasks;
  const Task& slow = tasks.slowest;
  const double lost = slow.seconds - slow.gc_seconds - slow.setup_seconds - tasks.typical.seconds;
  // A stage's first tasks also compile its code and start its workers.
  const bool is_first = slow.start - stage.start < std::max(tasks.overhead_seconds, 0.5);
  if (!run.is_spark || tasks.count < 4 || lost < (is_first ? 10 : 3) || lost < 3 * tasks.typical.seconds ||
      lost < 0.2 * stage.seconds() ||
      (slow.bytes_read() > kMiB && LoadRatio(slow, tasks.typical) >= kSkewedLoad)) {
    return std::nullopt;
  }
  Finding finding{
      Finding::Kind::kStraggler,
      stage.id,
      lost,
      fmt::format("One task took {} with an ordinary input, so the size of its partition is not the cause.",
                  FormatSeconds(slow.seconds)),
      Compare(slow, tasks),
      "Look for a slow machine or disk, a slow call to another system, or a few rows that cost far more than "
      "the rest."};
  if (!stage.detail->tuning->is_local && !stage.detail->tuning->speculation) {
    finding.remedy += " Speculation runs a second copy of such a task on another machine.";
    finding.Set(kSpeculationKey, "true");
  }
  return finding;
}

}  // namespace croupier::report
