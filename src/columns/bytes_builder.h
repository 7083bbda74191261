// Makes a string or binary column, row by row.
#pragma once

#include <stdexcept>
#include <string_view>

#include "base/pool_array.h"
#include "columns/batch.h"

namespace croupier {

class BytesBuilder {
 public:
  explicit BytesBuilder(int64_t expected_rows) : chars_(0) {
    offsets_.reserve(expected_rows + 1);
    offsets_.push_back(0);
  }

  // These add to the current row. They throw std::length_error rather than pass 2 GiB.
  void Append(std::string_view text) { Commit(std::copy(text.begin(), text.end(), Reserve(text.size()))); }
  // Room for `size` characters, of which Commit keeps those before `end`.
  char* Reserve(size_t size) {
    if (chars_.size() + size > INT32_MAX) [[unlikely]] {
      throw std::length_error("the strings of one batch would pass 2 GiB");
    }
    chars_.reserve(chars_.size() + size);
    return chars_.end();
  }
  void Commit(const char* end) { chars_.resize(end - chars_.data()); }

  int64_t bytes() const { return static_cast<int64_t>(chars_.size()); }

  void EndRow() { offsets_.push_back(static_cast<int32_t>(chars_.size())); }

  Column Finish(TypePtr type, BufferPtr validity) {
    const auto rows = static_cast<int64_t>(offsets_.size()) - 1;
    return MakeColumn(std::move(type), rows, {std::move(validity), offsets_.Finish(), chars_.Finish()});
  }

 private:
  PoolArray<int32_t> offsets_;
  PoolArray<char> chars_;
};

}  // namespace croupier
