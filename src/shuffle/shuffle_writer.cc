// The map side: a counting sort of each window of rows by group, kept as it is or packed into blocks.
#include <algorithm>
#include <numeric>

#include "columns/concatenate.h"
#include "columns/gather.h"
#include "columns/value_range.h"
#include "shuffle/shuffle_store.h"
#include "shuffle/spill_file.h"

namespace croupier {
namespace {

constexpr int64_t kBufferBytes = 512 * kKiB;
// Beyond this, output is packed into blocks even while it fits. They are a quarter of the size, and memory
// that a virtual machine has not touched lately costs more than packing does.
constexpr int64_t kMostUnpackedBytes = 256 * kMiB;
constexpr int64_t kRowsPerBlockInMemory = 2048;

class ShuffleWriter final : public BatchSink {
 public:
  ShuffleWriter(ShuffleStore& store, int64_t map, int64_t first_row, TaskContext& task)
      : store_(store),
        map_(map),
        next_row_(first_row),
        task_(task),
        windows_(kBatchRows * 3 / 4, task.batch_bytes() * 3 / 4),
        mappings_(store.schema()->num_fields()),
        sizes_(store.num_groups()),
        blocks_(SpillCodec(task.job.settings(), task.job.settings().shuffle_compress),
                BlockDictionaries::kShared) {}

  Status Add(Batch batch) override {
    const std::optional<Batch> window = windows_.Add(std::move(batch));
    return window ? AddWindow(*window) : Status::OK();
  }

  Status Finish() override {
    if (const std::optional<Batch> window = windows_.Flush()) ARROW_RETURN_NOT_OK(AddWindow(*window));
    ARROW_RETURN_NOT_OK(Pack());
    store_.CommitMap(map_, std::move(runs_), sizes_);
    return Status::OK();
  }

 private:
  struct Mapping {
    Column dictionary;
    std::optional<PoolArray<Code>> codes;
  };

  Status AddWindow(const Batch& window) {
    if (window.num_rows == 0) return Status::OK();
    PoolArray<uint32_t> ids(window.num_rows);
    ARROW_RETURN_NOT_OK(AssignChecked(store_.partitioner(), window, next_row_, ids));
    next_row_ += window.num_rows;

    Run run;
    const PoolArray<uint32_t> order = OrderByGroup(ids, run.segments);
    const bool moves = run.segments.size() > 1 || RetainedBytes(window) > 2 * DecodedBytes(window);
    run.batch = moves ? Gather(window, order) : window;
    Column id_column;
    if (store_.two_levels()) {
      id_column = Gather(MakeColumn(arrow::uint32(), window.num_rows, {nullptr, ids.Finish()}), order);
    }
    Measure(run, id_column);
    ShareDictionaries(run.batch);
    if (id_column != nullptr) run.batch.columns.push_back(std::move(id_column));
    return Keep(std::move(run));
  }

  PoolArray<uint32_t> OrderByGroup(const PoolArray<uint32_t>& ids, std::vector<Segment>& segments) const {
    const int shift = store_.group_shift();
    PoolArray<uint32_t> order(ids.size());
    const auto [lowest, highest] = RangeOf(ids.data(), ids.size());
    if (lowest >> shift == highest >> shift) {
      segments.push_back({.group = lowest >> shift, .rows = static_cast<uint32_t>(ids.size())});
      std::iota(order.begin(), order.end(), 0U);
      return order;
    }
    PoolArray<uint32_t> heads(store_.num_groups(), 0);
    uint32_t* __restrict head = heads.data();
    for (const uint32_t id : ids) ++head[id >> shift];
    segments.reserve(heads.size() - std::ranges::count(heads, 0U));
    for (uint32_t group = 0, start = 0; group < heads.size(); ++group) {
      const uint32_t rows = std::exchange(head[group], start);
      if (rows > 0) segments.push_back({.group = group, .rows = rows, .offset = start});
      start += rows;
    }
    uint32_t* __restrict out = order.data();
    uint32_t row = 0;
    for (const uint32_t id : ids) out[head[id >> shift]++] = row++;
    return order;
  }

  void Measure(Run& run, const Column& id_column) {
    int64_t fixed_bytes = 0;
    std::vector<const arrow::ArrayData*> varying;
    for (const Column& column : run.batch.columns) {
      const Shape shape = ShapeOf(*ValueType(*column));
      if (shape == Shape::kFixed || shape == Shape::kBits) {
        fixed_bytes += DecodedBytes(*column, 0, 1);
      } else {
        varying.push_back(column.get());
      }
    }
    const uint32_t* ids = id_column != nullptr ? id_column->GetValues<uint32_t>(1) : nullptr;
    const uint32_t place_mask = (1U << store_.group_shift()) - 1;
    for (Segment& segment : run.segments) {
      std::vector<RowsAndBytes>& sizes = sizes_[segment.group];
      const int64_t segment_end = segment.offset + segment.rows;
      for (int64_t begin = segment.offset, end = 0; begin < segment_end; begin = end) {
        end = ids != nullptr ? begin + 1 : segment_end;
        while (end < segment_end && ids[end] == ids[begin]) ++end;
        int64_t bytes = fixed_bytes * (end - begin);
        for (const arrow::ArrayData* column : varying) bytes += DecodedBytes(*column, begin, end - begin);
        const uint32_t place = ids != nullptr ? ids[begin] & place_mask : 0;
        if (place >= sizes.size()) sizes.resize(place + 1);
        sizes[place] += {end - begin, bytes};
        segment.bytes += bytes;
      }
      task_.metrics.shuffle_write_bytes += segment.bytes;
    }
  }

  // Leaves each encoded column as bare shared codes, or decodes it if the shared dictionary is full.
  void ShareDictionaries(Batch& batch) {
    for (size_t index = 0; index < batch.columns.size(); ++index) {
      Column& column = batch.columns[index];
      if (!IsEncoded(*column)) continue;
      Mapping& mapping = mappings_[index];
      if (mapping.dictionary != column->dictionary) {
        mapping = {column->dictionary, store_.growing_dictionaries().Map(index, *column->dictionary)};
      }
      if (!mapping.codes) {
        column = Decode(column);
        continue;
      }
      PoolArray<Code> codes(column->length);
      MapCodes(column->GetValues<Code>(1), column->length, mapping.codes->data(), codes.data());
      column = MakeColumn(column->type, column->length, {ValidityBuffer(*column), codes.Finish()});
    }
  }

  // Some of the budget is left for smaller users, such as broadcast tables and encoded row groups.
  bool Reserve(int64_t bytes, Run& run) const {
    MemoryBudget& budget = store_.job().shared_memory();
    std::optional<Reservation> memory = budget.TryReserve(bytes, budget.limit() / 8);
    if (memory) run.memory.push_back(std::move(*memory));
    return memory.has_value();
  }

  Status Keep(Run run) {
    const int64_t bytes =
        RetainedBytes(run.batch) + static_cast<int64_t>(run.segments.size() * sizeof(Segment));
    const MemoryBudget& budget = store_.job().shared_memory();
    const bool stays_unpacked =
        !store_.job().settings().shuffle_compress ||
        budget.bytes_in_use() + bytes <= std::min(kMostUnpackedBytes, budget.limit() / 4);
    if (waiting_.empty() && stays_unpacked && Reserve(bytes, run)) {
      runs_.push_back(std::move(run));
      return Status::OK();
    }
    waiting_size_ += {run.batch.num_rows, bytes};
    const bool fills_blocks =
        !spills_ && waiting_size_.rows >= kRowsPerBlockInMemory * std::ssize(run.segments);
    waiting_.push_back(std::move(run));
    return fills_blocks || waiting_size_.bytes + 2 * task_.batch_bytes() > task_.sink_memory() ? Pack()
                                                                                               : Status::OK();
  }

  // Gives the blocks in `buffer`, which are the run's segments from `first` on, a place in memory or on disk.
  Status Place(const PoolArray<uint8_t>& buffer, Run& run, size_t first) {
    const auto placed = std::span(run.segments).subspan(first);
    spills_ = !Reserve(std::ssize(buffer) + static_cast<int64_t>(placed.size_bytes()), run);
    if (spills_) {
      ARROW_ASSIGN_OR_RAISE(const int64_t offset, store_.AppendSpill(buffer));
      for (Segment& segment : placed) segment.offset += offset;
      task_.metrics.spill_bytes += std::ssize(buffer);
    } else {
      for (Segment& segment : placed) segment.buffer = static_cast<int32_t>(run.buffers.size());
      run.buffers.emplace_back().Append(buffer.data(), buffer.size());
    }
    return task_.job.CheckCancelled();
  }

  // Joins each group's rows from the waiting runs into blocks.
  Status Pack() {
    if (waiting_.empty()) return Status::OK();
    const std::vector<Column> dictionaries = store_.growing_dictionaries().Snapshot();
    for (Run& run : waiting_) AttachDictionaries(run.batch, dictionaries);

    Run packed{.has_blocks = true};
    PoolArray<uint8_t> buffer;
    size_t first_buffered = 0;
    const auto flush = [&]() -> Status {
      ARROW_RETURN_NOT_OK(Place(buffer, packed, std::exchange(first_buffered, packed.segments.size())));
      buffer.clear();
      return Status::OK();
    };
    std::vector<BatchRange> parts;
    Segment block;
    const auto write_block = [&]() -> Status {
      if (parts.empty()) return Status::OK();
      block.offset = std::ssize(buffer);
      ARROW_RETURN_NOT_OK(blocks_.Write(Concatenate(parts), buffer));
      block.stored_bytes = std::ssize(buffer) - block.offset;
      packed.segments.push_back(std::exchange(block, {}));
      parts.clear();
      return std::ssize(buffer) >= kBufferBytes ? flush() : Status::OK();
    };

    std::vector<size_t> next_segment(waiting_.size(), 0);
    for (uint32_t group = 0; group < store_.num_groups(); ++group) {
      for (size_t index = 0; index < waiting_.size(); ++index) {
        const Run& run = waiting_[index];
        if (next_segment[index] == run.segments.size() || run.segments[next_segment[index]].group != group)
          continue;
        const Segment& segment = run.segments[next_segment[index]++];
        if (block.rows + segment.rows > kBatchRows || block.bytes + segment.bytes > task_.batch_bytes()) {
          ARROW_RETURN_NOT_OK(write_block());
        }
        parts.push_back({&run.batch, segment.offset, segment.rows});
        block = {.group = group, .rows = block.rows + segment.rows, .bytes = block.bytes + segment.bytes};
      }
      ARROW_RETURN_NOT_OK(write_block());
    }
    if (!buffer.empty()) ARROW_RETURN_NOT_OK(flush());
    packed.segments.shrink_to_fit();
    runs_.push_back(std::move(packed));
    waiting_.clear();
    waiting_size_ = {};
    return Status::OK();
  }

  ShuffleStore& store_;
  const int64_t map_;
  int64_t next_row_;
  TaskContext& task_;
  BatchCoalescer windows_;
  std::vector<Mapping> mappings_;
  PartitionSizeTable sizes_;
  std::vector<Run> runs_;
  std::vector<Run> waiting_;  // to be packed; held in the task's own memory
  RowsAndBytes waiting_size_;
  bool spills_ = false;  // whether the budget refused the last blocks
  BlockWriter blocks_;
};

}  // namespace

SinkPtr MakeShuffleWriter(ShuffleStore& store, int64_t map, int64_t first_row, TaskContext& task) {
  return std::make_unique<ShuffleWriter>(store, map, first_row, task);
}

}  // namespace croupier
