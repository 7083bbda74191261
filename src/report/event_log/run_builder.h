// Folds the lines of an event log into a run. It keeps plans only while their queries run, tasks only as
// summaries, and details only of the longest stages.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/status.h"
#include "report/event_log/event_parser.h"
#include "report/event_log/link_stages.h"
#include "report/run/run.h"
#include "report/run/secrets.h"

namespace croupier::report {

class RunBuilder {
 public:
  // Takes what ForEachLine gives. Fails if the first lines show that this is no event log.
  Status AddLine(std::string_view line, bool is_whole);
  // Says why the run is partial.
  void NoteGap(const std::string& why);

  // Whether a line has been an event, or the start of one.
  bool is_event_log() const { return is_event_log_; }
  Run Finish();

 private:
  using Attempt = std::pair<int, int>;

  struct OpenJob {
    int64_t query = -1;
    std::shared_ptr<const Tuning> tuning;
    std::map<int, int64_t> last_rdds;  // by stage
  };

  struct OpenStage {
    TaskTally tally;
    int64_t query = -1;
    StageToLink link;
    KeptLine heaviest_task;
    int64_t heaviest_rows = -1;
  };

  // Most versions of a plan are replaced before they are needed, so all but huge ones wait as text.
  struct LazyPlan {
    KeptLine text;
    std::optional<SparkPlan> parsed;
  };

  struct OpenQuery {
    std::shared_ptr<Query> query = std::make_shared<Query>();
    Tuning tuning;
    LazyPlan first_plan;
    std::optional<LazyPlan> last_plan;
    std::unordered_map<int64_t, int64_t> values;
    std::map<Attempt, StageToLink> stages;
  };

  void On(const OtherEvent&) {}
  void On(const LogStart& event);
  void On(const Environment& event);
  void On(const ApplicationStart& event);
  void On(const ApplicationEnd& event);
  void On(const ExecutorChange& event);
  void On(const JobStart& event);
  void On(const JobEnd& event) { jobs_.erase(event.id); }
  void On(const StageStart& event);
  void On(const StageEnd& event);
  void On(const TaskEnd& event);
  void On(const QueryStart& event);
  void On(const NewPlan& event);
  void On(const DriverUpdates& event);
  void On(const QueryEnd& event) { CloseQuery(event.id); }

  void NoteTime(double time);
  void NoteProperties(const Properties& properties, Tuning& tuning);
  // Begins the stage if it is new.
  Stage& StageOf(const StageInfo& info);
  void KeepPlan(LazyPlan& plan);
  SparkPlan& Parsed(LazyPlan& plan);
  void CloseStage(Attempt attempt);
  void CloseQuery(int64_t id);
  // Whether the stage is too short to keep its detail.
  bool IsCrowdedOut(const Stage& stage) const;
  // The stage's detail is final, and may be dropped to make room.
  void Settle(Stage& stage);

  EventParser parser_;
  std::string_view line_;
  bool is_event_log_ = false;
  bool has_start_ = false;
  bool has_end_ = false;
  int64_t broken_lines_ = 0;
  Run run_{.engine = "Spark", .is_spark = true};

  Secrets secrets_;
  Tuning tuning_;
  std::shared_ptr<const Tuning> last_tuning_ = std::make_shared<Tuning>();
  std::map<std::string, int64_t, std::less<>> executor_cores_;
  int64_t cores_ = 0;

  std::map<Attempt, Stage> stages_;
  std::unordered_map<int64_t, int> stage_of_rdd_;
  std::multimap<double, Stage*> settled_;  // by their seconds
  std::map<int64_t, OpenJob> jobs_;
  std::map<Attempt, OpenStage> open_stages_;
  std::map<int64_t, OpenQuery> queries_;
  size_t plan_bytes_ = 0;  // of their texts
};

}  // namespace croupier::report
