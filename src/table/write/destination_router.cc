#include "table/write/destination_router.h"

#include "columns/dictionary.h"
#include "columns/gather.h"
#include "shuffle/shuffle.h"
#include "table/write/directory_name.h"

namespace croupier {
namespace {

constexpr int kFieldBits = 20;
constexpr uint64_t kFieldMask = (uint64_t{1} << kFieldBits) - 1;
static_assert(kMaxPartitions <= kFieldMask && kMaxDestinations <= kFieldMask);

// The distinct combinations of values among some rows, so that names and shared tables are consulted once
// for each. REQUIRES: at most kMaxDictionaryEntries rows
class Combinations {
 public:
  explicit Combinations(int64_t rows) : numbers_(rows, 0) {}

  void Add(const Column& column) {
    const Column values = IsEncoded(*column) ? column : Encode(column);
    const Code* codes = values->GetValues<Code>(1);
    const auto count = static_cast<uint32_t>(values->dictionary->length + 1);
    const Validity valid(*values);
    Refine(count, [&](size_t row) { return valid[row] ? codes[row] + 1U : 0U; });
  }

  Status Add(const Partitioner& partitioner, const Batch& batch, int64_t first_row,
             PoolArray<uint32_t>& ids) {
    ids.resize(batch.num_rows);
    ARROW_RETURN_NOT_OK(AssignChecked(partitioner, batch, first_row, ids));
    Refine(partitioner.num_partitions(), [&](size_t row) { return ids[row]; });
    return Status::OK();
  }

  // By row.
  const PoolArray<uint32_t>& numbers() const { return numbers_; }
  // By combination: a row that has it.
  const PoolArray<uint32_t>& examples() const { return examples_; }

 private:
  static Column Encode(Column column) {
    if (!DictionaryBuilder::Supports(*column->type))
      column = EncodeKeys({column->length, {column}}, std::array{SortKey{}});
    DictionaryBuilder builder(column->type, INT32_MAX);
    PoolArray<Code> codes(column->length);
    builder.Intern(*column, codes.data());
    return MakeEncodedColumn(builder.Entries(builder.size()), column->length, ValidityBuffer(*column),
                             codes.Finish());
  }

  template <typename ValueOf>
  void Refine(uint64_t values, ValueOf value_of) {
    const size_t rows = numbers_.size();
    uint32_t* numbers = numbers_.data();
    uint64_t possible = values * std::max<size_t>(examples_.size(), 1);
    if (possible <= 4 * static_cast<uint64_t>(kMaxDictionaryEntries)) {
      for (size_t row = 0; row < rows; ++row) numbers[row] = numbers[row] * values + value_of(row);
    } else {
      PoolArray<uint64_t> pairs(rows);
      for (size_t row = 0; row < rows; ++row) pairs[row] = numbers[row] * values + value_of(row);
      const Column encoded =
          Encode(MakeColumn(arrow::uint64(), static_cast<int64_t>(rows), {nullptr, pairs.Finish()}));
      std::copy_n(encoded->GetValues<Code>(1), rows, numbers);
      possible = encoded->dictionary->length;
    }
    PoolArray<uint32_t> renumbered(possible, kNullRow);
    examples_.clear();
    for (uint32_t row = 0; row < rows; ++row) {
      uint32_t& number = renumbered[numbers[row]];
      if (number == kNullRow) [[unlikely]] {
        number = static_cast<uint32_t>(examples_.size());
        examples_.push_back(row);
      }
      numbers[row] = number;
    }
  }

  PoolArray<uint32_t> numbers_;
  PoolArray<uint32_t> examples_;
};

}  // namespace

DestinationRouter::DestinationRouter(Job& job, const arrow::Schema& schema,
                                     std::vector<int> directory_columns, PartitionerPtr partitions,
                                     PartitionerPtr buckets)
    : job_(job),
      directory_columns_(std::move(directory_columns)),
      partitions_(std::move(partitions)),
      buckets_(std::move(buckets)),
      ids_per_group_(PartitionsPerGroup(kMaxDestinations, job.settings())) {
  for (const int column : directory_columns_) directory_names_.push_back(schema.field(column)->name());
}

const Partitioner* DestinationRouter::only_partitioner() const {
  if (!directory_columns_.empty() || (partitions_ != nullptr && buckets_ != nullptr)) return nullptr;
  return partitions_ != nullptr ? partitions_.get() : buckets_.get();
}

uint32_t DestinationRouter::num_partitions() const {
  return only_partitioner() != nullptr ? only_partitioner()->num_partitions() : kMaxDestinations;
}

Status DestinationRouter::Assign(const Batch& batch, int64_t first_row, std::span<uint32_t> ids) const {
  if (only_partitioner() != nullptr) return only_partitioner()->Assign(batch, first_row, ids);
  for (int64_t offset = 0; offset < batch.num_rows; offset += kMaxDictionaryEntries) {
    const int64_t length = std::min(kMaxDictionaryEntries, batch.num_rows - offset);
    ARROW_RETURN_NOT_OK(
        AssignSome(batch.Slice(offset, length), first_row + offset, ids.subspan(offset, length)));
  }
  return Status::OK();
}

Status DestinationRouter::AssignSome(const Batch& batch, int64_t first_row, std::span<uint32_t> ids) const {
  Combinations combinations(batch.num_rows);
  const Batch values = batch.Select(directory_columns_);
  for (const Column& column : values.columns) combinations.Add(column);
  const std::array<uint32_t, 1> first = {0};
  const Batch examples =
      Gather(values, values.columns.empty() ? first : std::span<const uint32_t>(combinations.examples()));
  ARROW_ASSIGN_OR_RAISE(std::vector<std::string> names, DirectoryNames(job_, directory_names_, examples));
  // Until they are replaced, `ids` says which of the names each row has.
  std::ranges::copy(combinations.numbers(), ids.begin());

  PoolArray<uint32_t> partitions;
  PoolArray<uint32_t> buckets;
  if (partitions_ != nullptr)
    ARROW_RETURN_NOT_OK(combinations.Add(*partitions_, batch, first_row, partitions));
  if (buckets_ != nullptr) ARROW_RETURN_NOT_OK(combinations.Add(*buckets_, batch, first_row, buckets));

  PoolArray<uint32_t> directories;
  PoolArray<uint32_t> found;
  {
    const std::scoped_lock lock(mutex_);
    for (std::string& name : names) {
      const auto [entry, added] = directory_numbers_.try_emplace(std::move(name), directories_.size());
      if (added) directories_.push_back(&entry->first);
      directories.push_back(entry->second);
    }
    const uint32_t groups = kMaxDestinations / ids_per_group_;
    for (const uint32_t row : combinations.examples()) {
      const uint64_t key =
          (uint64_t{directories[ids[row]]} << kFieldBits | (partitions.empty() ? 0 : partitions[row]))
              << kFieldBits |
          (buckets.empty() ? 0 : buckets[row]);
      const auto [entry, added] = numbers_.try_emplace(key, keys_.size());
      if (added) keys_.push_back(key);
      if (keys_.size() > kMaxDestinations) return TooMany();
      found.push_back(entry->second % groups * ids_per_group_ + entry->second / groups);
    }
  }
  for (size_t row = 0; row < ids.size(); ++row) ids[row] = found[combinations.numbers()[row]];
  return Status::OK();
}

Status DestinationRouter::TooMany() const {
  return Status::CapacityError(
      "the layout needs more than ", FormatCount(kMaxDestinations),
      " files, one for each directory, partition and bucket; give --partition-by columns "
      "with fewer values, or fewer partitions or buckets");
}

Destination DestinationRouter::DestinationOf(uint32_t id) const {
  if (only_partitioner() != nullptr)
    return partitions_ != nullptr ? Destination{.partition = id} : Destination{.bucket = id};
  const uint64_t key = keys_[id % ids_per_group_ * (kMaxDestinations / ids_per_group_) + id / ids_per_group_];
  return {.directory = *directories_[key >> 2 * kFieldBits],
          .partition = static_cast<uint32_t>(key >> kFieldBits & kFieldMask),
          .bucket = buckets_ != nullptr ? std::optional<uint32_t>(key & kFieldMask) : std::nullopt};
}

}  // namespace croupier
