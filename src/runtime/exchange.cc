#include "runtime/exchange.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "base/metrics.h"
#include "columns/concatenate.h"
#include "columns/gather.h"
#include "runtime/key_sampler.h"
#include "runtime/scheduler.h"

namespace croupier {
namespace {

// A range's size is then within a few percent of its share.
constexpr int64_t kSamplesPerRange = 2000;
constexpr int64_t kMostSamples = 250'000;
constexpr int64_t kLeastSamplesPerRange = 10;
// Bounds may be cut anywhere and still order rows; longer keys only make them sharper.
constexpr size_t kMostSampleBytes = 256;

// Keeps one random row of every `stride`, and doubles the stride whenever it has too many, since a source's
// row count may be only a guess.
class Sampler final : public BatchSink {
 public:
  struct Sample {
    int64_t stride = 1;
    std::vector<std::string> keys;

    void Halve() {
      for (size_t i = 1; 2 * i < keys.size(); ++i) keys[i] = std::move(keys[2 * i]);
      keys.resize((keys.size() + 1) / 2);
      stride *= 2;
    }
  };

  Sampler(std::vector<SortKey> keys, size_t most_keys, uint64_t seed, Sample& sample)
      : keys_(std::move(keys)), most_keys_(most_keys), random_(seed), sample_(sample) {
    PickNext();
  }

  Status Add(Batch batch) override {
    PoolArray<uint32_t> rows;
    for (; next_ < seen_ + batch.num_rows; PickNext()) rows.push_back(static_cast<uint32_t>(next_ - seen_));
    seen_ += batch.num_rows;
    const Column encoded = EncodeKeys(Gather(batch, rows), keys_);
    const ByteValues values(*encoded);
    for (int64_t row = 0; row < encoded->length; ++row)
      sample_.keys.emplace_back(values[row].substr(0, kMostSampleBytes));
    while (sample_.keys.size() > most_keys_) sample_.Halve();
    return Status::OK();
  }

  Status Finish() override { return Status::OK(); }

 private:
  void PickNext() {
    next_ = stretch_end_ + static_cast<int64_t>(random_() % sample_.stride);
    stretch_end_ += sample_.stride;
  }

  const std::vector<SortKey> keys_;
  const size_t most_keys_;
  std::mt19937_64 random_;
  Sample& sample_;
  int64_t seen_ = 0;
  int64_t next_ = 0;
  int64_t stretch_end_ = 0;
};

// Thins all samples to the widest stride, so that every key stands for the same number of rows.
Column PoolSamples(std::vector<Sampler::Sample>& samples) {
  int64_t stride = 1;
  for (const Sampler::Sample& sample : samples) stride = std::max(stride, sample.stride);
  PoolArray<int32_t> offsets(1, 0);
  PoolArray<char> bytes;
  for (Sampler::Sample& sample : samples) {
    while (sample.stride < stride) sample.Halve();
    for (const std::string& key : std::exchange(sample.keys, {})) {
      bytes.Append(key.data(), key.size());
      offsets.push_back(static_cast<int32_t>(bytes.size()));
    }
  }
  const int64_t count = std::ssize(offsets) - 1;
  return MakeColumn(arrow::binary(), count, {nullptr, offsets.Finish(), bytes.Finish()});
}

void NoteExchange(Job& job, const Shuffle& shuffle, const KeySampler& sampler) {
  constexpr size_t kMostHotKeys = 10;
  constexpr size_t kMostKeyCharacters = 200;
  ExchangeMetrics exchange{.keys = sampler.names()};
  for (const PartitionSize& partition : shuffle.PartitionSizes())
    exchange.bytes += exchange.partition_bytes.emplace_back(partition.size.bytes);
  for (const HotKey& hot : sampler.Hottest()) {
    if (exchange.hot_keys.size() == kMostHotKeys) break;
    exchange.hot_keys.push_back(
        {DescribeKey(hot.key, job.settings().time_zone, kMostKeyCharacters), hot.share});
  }
  job.metrics().NoteExchange(std::move(exchange));
}

}  // namespace

Result<std::shared_ptr<const Shuffle>> RunShuffle(Job& job, std::string name, const SourcePtr& source,
                                                  PartitionerPtr partitioner, std::vector<int> keys,
                                                  std::vector<HotKey>* hot_keys) {
  auto shuffle =
      std::make_shared<Shuffle>(job, source->schema(), std::move(partitioner), source->num_splits());
  std::vector<int64_t> first_rows(source->num_splits(), 0);
  for (int64_t split = 1; split < source->num_splits(); ++split) {
    // Without exact counts, any spread of starts keeps round-robin from favouring the first partitions.
    constexpr int64_t kSpread = 1'000'003;
    first_rows[split] =
        first_rows[split - 1] + (source->has_exact_rows() ? source->size(split - 1).rows : kSpread);
  }
  KeySampler sampler(*source, std::move(keys));
  const auto open_sink = [&](TaskContext& task) {
    const int64_t first_row = first_rows[task.index];
    return sampler.Watch(shuffle->OpenWriter(task.index, first_row, task), first_row);
  };
  ARROW_RETURN_NOT_OK(RunStage(job, {std::move(name), source, open_sink}));
  NoteExchange(job, *shuffle, sampler);
  if (hot_keys != nullptr) *hot_keys = sampler.Hottest();
  return shuffle;
}

Result<SourcePtr> Materialize(Job& job, std::string name, const SourcePtr& source) {
  ARROW_ASSIGN_OR_RAISE(auto shuffle, RunShuffle(job, std::move(name), source, MakeRoundRobinPartitioner(1)));
  std::vector<ShuffleRange> ranges;
  ranges.reserve(source->num_splits());
  for (int64_t map = 0; map < source->num_splits(); ++map) ranges.push_back({0, 1, map, map + 1});
  return MakeShuffleSource(std::move(shuffle), std::move(ranges));
}

Result<RangePartitionerPtr> SampleRanges(Job& job, SourcePtr& source, const std::vector<SortKey>& keys,
                                         uint32_t most_partitions) {
  ARROW_RETURN_NOT_OK(CheckOrderable(*source->schema(), keys));
  if (most_partitions == 1) return MakeRangePartitioner(keys, MakeNullColumn(arrow::binary(), 0), 1);
  std::vector<int> columns;
  std::vector<SortKey> narrowed_keys;
  for (SortKey key : keys) {
    const auto place = std::ranges::find(columns, key.column) - columns.begin();
    if (place == std::ssize(columns)) columns.push_back(key.column);
    key.column = static_cast<int>(place);
    narrowed_keys.push_back(key);
  }
  SourcePtr key_source = source->Reread(columns);
  if (key_source == nullptr) {
    ARROW_ASSIGN_OR_RAISE(source, Materialize(job, "keep rows for sampling", source));
    key_source = source->Reread(columns);
  }

  const RowsAndBytes total = key_source->total_size();
  const int64_t key_bytes =
      std::min<int64_t>(total.bytes / std::max<int64_t>(total.rows, 1), kMostSampleBytes);
  const int64_t wanted =
      std::min(std::max(std::min(kSamplesPerRange * most_partitions, kMostSamples),
                        kLeastSamplesPerRange * most_partitions),
               std::max<int64_t>(job.task_memory() / (2 * (key_bytes + 64)), 2 * int64_t{most_partitions}));
  const int64_t stride = std::max<int64_t>(total.rows / wanted, 1);
  std::vector<Sampler::Sample> samples(key_source->num_splits(), {stride, {}});
  ARROW_RETURN_NOT_OK(
      RunStage(job, {"sample range keys", key_source, [&](TaskContext& task) -> SinkPtr {
                       const int64_t expected = key_source->size(task.index).rows / stride;
                       const int64_t most = 2 * std::max(expected, wanted / std::ssize(samples)) + 16;
                       return std::make_unique<Sampler>(narrowed_keys, most, task.index, samples[task.index]);
                     }}));
  return MakeRangePartitioner(keys, PoolSamples(samples), most_partitions);
}

}  // namespace croupier
