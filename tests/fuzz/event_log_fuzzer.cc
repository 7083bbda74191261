// Any bytes, in any codec, must give a diagnosis whose JSON parses and whose page has only our own markup.
// The first byte picks the codec.
#include <arrow/util/compression.h>
#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>
#include <sstream>

#include "fuzzing.h"
#include "report/event_log/decompress.h"
#include "report/event_log/run_builder.h"
#include "report/page/page.h"

namespace croupier::report {
namespace {

using arrow::Compression;

constexpr std::array kCodecs = {Compression::UNCOMPRESSED, Compression::ZSTD, Compression::GZIP,
                                Compression::SNAPPY, Compression::LZ4};
constexpr size_t kMostLineBytes = 4096;
constexpr size_t kMostBlockBytes = 16'384;
// A few compressed bytes can stand for gigabytes.
constexpr size_t kMostTextBytes = 1 << 20;

constexpr char kQueryStart[] =
    R"({"Event":"SparkListenerLogStart","Spark Version":"4.1.2"}
{"Event":"SparkListenerExecutorAdded","Executor ID":"0","Executor Info":{"Total Cores":4}}
{"Event":"SparkListenerEnvironmentUpdate","Spark Properties":{"spark.executor.memory":"2g","a.token":"abcdefg"}}
{"Event":"SparkListenerApplicationStart","App Name":"<script>","Timestamp":1000}
{"Event":"x.SparkListenerSQLExecutionStart","executionId":1,"description":"password=a s3://a:b@c abcdefg",)"
    R"("sparkPlanInfo":{"nodeName":"SortMergeJoin","simpleString":"SortMergeJoin [<script>#1L], [f(b#2)], LeftOuter",)"
    R"("metrics":[{"name":"rows","accumulatorId":1}],"children":[{"nodeName":"AQEShuffleRead","simpleString":"coalesced",)"
    R"("children":[{"nodeName":"Exchange","simpleString":"Exchange hashpartitioning(a#1, 200), ENSURE_REQUIREMENTS",)"
    R"("metrics":[{"name":"data size","accumulatorId":2},{"name":"records read","accumulatorId":3}],"children":[)"
    R"({"nodeName":"Scan parquet t","metrics":[{"name":"number of files read","accumulatorId":4},)"
    R"({"name":"size of files read","accumulatorId":5}]}]}]},{"nodeName":"Exchange","simpleString":"Exchange SinglePartition",)"
    R"("metrics":[{"name":"data size","accumulatorId":6}]}]}}
{"Event":"x.SparkListenerDriverAccumUpdates","executionId":1,"accumUpdates":[[4,900],[5,9000],[6,100]]}
{"Event":"SparkListenerJobStart","Job ID":0,"Stage Infos":[{"Stage ID":0,"RDD Info":[{"RDD ID":1}]},{"Stage ID":1}],)"
    R"("Properties":{"spark.sql.execution.id":"1","spark.sql.shuffle.partitions":"200"}}
)";

std::string ValidLog() {
  std::string log = kQueryStart;
  for (const int stage : {0, 1}) {
    const std::string info = fmt::format(
        R"("Stage Info":{{"Stage ID":{},"Number of Tasks":2,"Parent IDs":[0],"Submission Time":2000,)"
        R"("Completion Time":90000,"Accumulables":[{{"ID":{},"Value":"99000000"}}]}}}})",
        stage, 2 - stage);
    log += R"({"Event":"SparkListenerStageSubmitted",)" + info + "\n";
    for (const int task : {0, 1}) {
      log += fmt::format(
          R"({{"Event":"SparkListenerTaskEnd","Stage ID":{0},"Task End Reason":{{"Reason":"Success"}},"Task Info":{{)"
          R"("Index":{1},"Launch Time":2000,"Finish Time":{2},"Killed":false,"Accumulables":[{{"ID":3,"Update":"7"}}]}},)"
          R"("Task Metrics":{{"JVM GC Time":{2},"Disk Bytes Spilled":{2}00,"Shuffle Read Metrics":{{"Local Bytes Read":{2}000,)"
          R"("Total Records Read":{2}0}},"Shuffle Write Metrics":{{"Shuffle Bytes Written":9}}}}}})"
          "\n",
          stage, task, 3000 + 80'000 * task * stage);
    }
    log += R"({"Event":"SparkListenerStageCompleted",)" + info + "\n";
  }
  return log + R"({"Event":"x.SparkListenerSQLExecutionEnd","executionId":1})"
               "\n";
}

std::string Compressed(Compression::type type, const std::string& text) {
  const auto codec = arrow::util::Codec::Create(type).ValueOrDie();
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  std::string stored(codec->MaxCompressedLen(std::ssize(text), bytes), '\0');
  stored.resize(
      codec->Compress(std::ssize(text), bytes, std::ssize(stored), reinterpret_cast<uint8_t*>(stored.data()))
          .ValueOrDie());
  const char low = static_cast<char>(stored.size());
  const char high = static_cast<char>(stored.size() >> 8);
  if (type == Compression::SNAPPY)
    return std::string(kSnappyMagic) + std::string(11, '\0') + high + low + stored;
  // Its size and checksum are wrong, which is found only after the block is decoded.
  if (type == Compression::LZ4)
    return std::string(kLz4Magic) + '\x25' + low + high + std::string(10, '\0') + stored;
  return stored;
}

void Check(std::string_view input) {
  const Compression::type codec = kCodecs[static_cast<uint8_t>(input[0]) % kCodecs.size()];
  input.remove_prefix(1);
  const auto read = [&](char* out, int64_t size) -> Result<int64_t> {
    const size_t count = input.copy(out, size);
    input.remove_prefix(count);
    return count;
  };
  RunBuilder builder;
  size_t text_bytes = 0;
  const ReadBytes text = Decompress(codec, read, kMostBlockBytes).ValueOrDie();
  const auto read_some = [&](char* out, int64_t size) -> Result<int64_t> {
    text_bytes += size;
    return text_bytes > kMostTextBytes ? 0 : text(out, size);
  };
  const Status status = ForEachLine(read_some, kMostLineBytes, [&](std::string_view line, bool is_whole) {
    return builder.AddLine(line, is_whole);
  });
  if (!status.ok() && !status.IsInvalid()) status.Abort();

  const Diagnosis diagnosis = Diagnose(builder.Finish());
  std::ostringstream json;
  WriteJson(diagnosis, json);
  if (!nlohmann::json::accept(json.str())) Status::Invalid("the JSON is broken").Abort();
  if (Contains(RenderPage(diagnosis), "<script")) Status::Invalid("text became markup").Abort();
  if (Contains(Summarize(diagnosis, 3), "\x1b")) Status::Invalid("text could drive the terminal").Abort();
}

}  // namespace
}  // namespace croupier::report

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  using namespace croupier::report;
  for (size_t codec = 0; codec < kCodecs.size(); ++codec)
    croupier::fuzzing::SaveSeed(static_cast<char>(codec) +
                                (codec == 0 ? ValidLog() : Compressed(kCodecs[codec], ValidLog())));
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size > 0) croupier::report::Check({reinterpret_cast<const char*>(data), size});
  return 0;
}
