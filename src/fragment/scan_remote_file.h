// A file that the scheduler reads for us, through its own file system and with its user's credentials.
#pragma once

#include <arrow/io/interfaces.h>

#include <vector>

#include "base/pool_array.h"
#include "fragment/step.h"

namespace croupier {

// Used on the task's thread.
class RemoteFile final : public arrow::io::RandomAccessFile {
 public:
  RemoteFile(Service& service, int64_t size) : service_(service), size_(size) {}

  // Says which ranges are about to be read, each from start to end. Every request may be a round trip, so
  // they are fetched in as few as `memory` allows. It replaces the ranges given before.
  void Expect(std::vector<arrow::io::ReadRange> ranges, int64_t memory);

  Status Close() override { return Status::OK(); }
  bool closed() const override { return false; }
  Result<int64_t> GetSize() override { return size_; }

  using RandomAccessFile::ReadAt;
  Result<int64_t> ReadAt(int64_t position, int64_t size, bool allow_short_read, void* out) override;
  Result<BufferPtr> ReadAt(int64_t position, int64_t size, bool allow_short_read) override;

  Result<int64_t> Tell() const override { return position_; }
  Status Seek(int64_t position) override {
    position_ = position;
    return Status::OK();
  }
  Result<int64_t> Read(int64_t size, void* out) override { return ReadAt(position_, size, true, out); }
  Result<BufferPtr> Read(int64_t size) override { return ReadAt(position_, size, true); }

 private:
  struct Window {
    int64_t start = 0;
    int64_t end = 0;
    int64_t most_bytes = 0;
    int64_t held_start = 0;
    PoolArray<uint8_t> held;
  };

  Status Fetch(int64_t position, std::span<uint8_t> bytes);

  Service& service_;
  const int64_t size_;
  int64_t position_ = 0;         // the end of the latest read
  std::vector<Window> windows_;  // ascending
};

}  // namespace croupier
