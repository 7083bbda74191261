#include "columns/dictionary.h"

#include <xxhash.h>

#include "columns/gather.h"
#include "columns/raw_bytes.h"

namespace croupier {
namespace {

constexpr uint32_t kCodeMask = (1U << 17) - 1;

template <typename Word>
struct WordKeys {
  const uint8_t* values = nullptr;

  std::string_view operator[](int64_t row) const {
    return {reinterpret_cast<const char*>(values) + row * sizeof(Word), sizeof(Word)};
  }
  static uint64_t Hash(std::string_view key) {
    const auto product =
        static_cast<__uint128_t>(Load<Word>(key.data()) ^ 0x2d358dccaa6c78a5U) * 0x9e3779b97f4a7c15U;
    return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
  }
  static bool Equal(std::string_view key, const char* entries, const int32_t*, uint32_t code) {
    return Load<Word>(key.data()) == Load<Word>(entries + code * sizeof(Word));
  }
};

struct WideKeys {
  const uint8_t* values = nullptr;
  size_t width = 0;

  std::string_view operator[](int64_t row) const {
    return {reinterpret_cast<const char*>(values) + row * width, width};
  }
  static uint64_t Hash(std::string_view key) { return XXH3_64bits(key.data(), key.size()); }
  static bool Equal(std::string_view key, const char* entries, const int32_t*, uint32_t code) {
    return key == std::string_view(entries + code * key.size(), key.size());
  }
};

struct StringKeys : ByteValues {
  using ByteValues::ByteValues;

  static uint64_t Hash(std::string_view key) { return WideKeys::Hash(key); }
  static bool Equal(std::string_view key, const char* entries, const int32_t* offsets, uint32_t code) {
    return key == std::string_view(entries + offsets[code], offsets[code + 1] - offsets[code]);
  }
};

uint32_t TagOf(uint64_t hash) { return static_cast<uint32_t>(hash >> 32) & ~kCodeMask; }

}  // namespace

bool DictionaryBuilder::Supports(const arrow::DataType& type) {
  return ShapeOf(type) == Shape::kBytes || (ShapeOf(type) == Shape::kFixed && type.byte_width() > 0);
}

DictionaryBuilder::DictionaryBuilder(TypePtr type, int64_t max_bytes)
    : type_(std::move(type)),
      width_(type_->byte_width()),
      max_bytes_(max_bytes),
      offsets_(1, 0),
      slots_(64, 0) {}

bool DictionaryBuilder::Intern(const arrow::ArrayData& values, Code* codes, int64_t max_entries) {
  max_entries = std::min(max_entries, kMaxDictionaryEntries);
  if (width_ < 0) return InternKeys(StringKeys(values), values, codes, max_entries);
  if (!IsWordWidth(width_)) {
    return InternKeys(WideKeys{FixedValues(values), static_cast<size_t>(width_)}, values, codes, max_entries);
  }
  return WithUnsigned(width_, [&](auto word) {
    return InternKeys(WordKeys<decltype(word)>{FixedValues(values)}, values, codes, max_entries);
  });
}

template <typename Keys>
bool DictionaryBuilder::InternKeys(const Keys& keys, const arrow::ArrayData& values, Code* codes,
                                   int64_t max_entries) {
  const Validity valid(values);
  const int64_t length = values.length;
  for (int64_t row = 0; row < length; ++row) {
    if (!valid[row]) {
      codes[row] = 0;
      continue;
    }
    const std::string_view key = keys[row];
    const uint64_t hash = Keys::Hash(key);
    const uint32_t tag = TagOf(hash);
    const size_t mask = slots_.size() - 1;
    size_t at = hash & mask;
    uint32_t slot = slots_[at];
    while (slot != 0 && ((slot & ~kCodeMask) != tag || !Keys::Equal(key, bytes_.data(), offsets_.data(),
                                                                    (slot & kCodeMask) - 1))) [[unlikely]] {
      at = (at + 1) & mask;
      slot = slots_[at];
    }
    if (slot == 0) [[unlikely]] {
      if (size_ >= max_entries || static_cast<int64_t>(bytes_.size() + key.size()) > max_bytes_) return false;
      bytes_.Append(key.data(), key.size());
      if (width_ < 0) offsets_.push_back(static_cast<int32_t>(bytes_.size()));
      slot = slots_[at] = tag | static_cast<uint32_t>(++size_);
      // A sparse table keeps the probe loop predictable; a large one is kept denser to stay in cache.
      if (static_cast<size_t>(size_) * (size_ < 2048 ? 8 : 3) > slots_.size()) Grow<Keys>();
    }
    codes[row] = static_cast<Code>((slot & kCodeMask) - 1);
  }
  return true;
}

template <typename Keys>
void DictionaryBuilder::Grow() {
  slots_ = PoolArray<uint32_t>(slots_.size() * 4, 0);
  const size_t mask = slots_.size() - 1;
  for (int64_t code = 0; code < size_; ++code) {
    const uint64_t hash = Keys::Hash(Entry(code));
    size_t at = hash & mask;
    while (slots_[at] != 0) at = (at + 1) & mask;
    slots_[at] = TagOf(hash) | static_cast<uint32_t>(code + 1);
  }
}

std::string_view DictionaryBuilder::Entry(int64_t code) const {
  if (width_ >= 0) return {bytes_.data() + code * width_, static_cast<size_t>(width_)};
  return {bytes_.data() + offsets_[code], static_cast<size_t>(offsets_[code + 1] - offsets_[code])};
}

int64_t DictionaryBuilder::memory_bytes() const {
  return static_cast<int64_t>(bytes_.capacity_bytes() + offsets_.capacity_bytes() + slots_.capacity_bytes());
}

Column DictionaryBuilder::Entries(int64_t count) const {
  PoolArray<char> bytes;
  bytes.Append(bytes_.data(), width_ < 0 ? offsets_[count] : count * width_);
  if (width_ >= 0) return MakeColumn(type_, count, {nullptr, bytes.Finish()});
  PoolArray<int32_t> offsets;
  offsets.Append(offsets_.data(), count + 1);
  return MakeColumn(type_, count, {nullptr, offsets.Finish(), bytes.Finish()});
}

Column TrimDictionary(const arrow::ArrayData& column) {
  const Code* codes = column.GetValues<Code>(1);
  const int64_t length = column.length;
  PoolArray<Code> mapping(column.dictionary->length, 0);
  const Validity valid(column);
  if (valid.all_valid()) {
    for (int64_t row = 0; row < length; ++row) mapping[codes[row]] = 1;
  } else {
    for (int64_t row = 0; row < length; ++row)
      mapping[codes[row]] |= Code{GetBit(valid.bits, valid.offset + row)};
  }
  PoolArray<uint32_t> used;
  for (uint32_t code = 0; code < mapping.size(); ++code) {
    if (mapping[code] == 0) continue;
    mapping[code] = static_cast<Code>(used.size());
    used.push_back(code);
  }
  if (used.size() == mapping.size()) return column.Copy();
  if (used.empty()) used.push_back(0);
  PoolArray<Code> renumbered(length);
  MapCodes(codes, length, mapping.data(), renumbered.data());
  return MakeEncodedColumn(Gather(column.dictionary, used), length, ValidityBuffer(column),
                           renumbered.Finish());
}

}  // namespace croupier
