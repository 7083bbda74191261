#include "base/storage_streams.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/util/io_util.h>

#include <algorithm>
#include <system_error>

namespace croupier {
namespace {

using BufferPtr = std::shared_ptr<arrow::Buffer>;

class WatchedInput final : public arrow::io::RandomAccessFile {
 public:
  WatchedInput(Job& job, std::string path, std::shared_ptr<RandomAccessFile> file)
      : job_(job), path_(std::move(path)), file_(std::move(file)) {}

  Status Close() override { return file_->Close(); }
  bool closed() const override { return file_->closed(); }
  Result<int64_t> Tell() const override { return file_->Tell(); }
  Status Seek(int64_t position) override { return file_->Seek(position); }
  Result<int64_t> GetSize() override { return file_->GetSize(); }

  Result<int64_t> Read(int64_t size, void* out) override {
    return Watch([&] { return file_->Read(size, out); });
  }
  Result<BufferPtr> Read(int64_t size) override {
    return Watch([&] { return file_->Read(size); });
  }
  using RandomAccessFile::ReadAt;
  Result<int64_t> ReadAt(int64_t position, int64_t size, bool allow_short_read, void* out) override {
    return Watch([&] { return file_->ReadAt(position, size, allow_short_read, out); });
  }
  Result<BufferPtr> ReadAt(int64_t position, int64_t size, bool allow_short_read) override {
    return Watch([&] { return file_->ReadAt(position, size, allow_short_read); });
  }

 private:
  template <typename Read>
  std::invoke_result_t<Read> Watch(const Read& read) {
    ARROW_RETURN_NOT_OK(About(path_, job_.BeforeIo("read", path_)));
    auto result = read();
    if (!result.ok()) return IoFailure(path_, "read", result.status());
    return result;
  }

  Job& job_;
  const std::string path_;
  const std::shared_ptr<RandomAccessFile> file_;
};

class WatchedOutput final : public arrow::io::OutputStream {
 public:
  WatchedOutput(Job& job, std::string path, std::shared_ptr<OutputStream> stream, int64_t part_bytes)
      : job_(job), path_(std::move(path)), stream_(std::move(stream)), part_bytes_(part_bytes) {}
  ~WatchedOutput() override {
    if (!stream_->closed()) std::ignore = stream_->Abort();
  }

  bool closed() const override { return stream_->closed(); }
  Result<int64_t> Tell() const override { return position_; }
  Status Abort() override { return stream_->Abort(); }

  Status Close() override {
    if (closed()) return Status::OK();
    ARROW_RETURN_NOT_OK(About(path_, job_.BeforeIo("close", path_)));
    return IoFailure(path_, "write", stream_->Close());
  }

  using OutputStream::Write;
  Status Write(const void* data, int64_t size) override {
    ARROW_RETURN_NOT_OK(About(path_, job_.BeforeIo("write", path_)));
    for (int64_t done = 0; done < size;) {
      int64_t slice = size - done;
      if (part_bytes_ > 0 && slice >= part_bytes_ - position_ % part_bytes_) {
        slice = part_bytes_ - position_ % part_bytes_;
        ARROW_RETURN_NOT_OK(IoFailure(path_, "write", stream_->Flush()));
      }
      ARROW_RETURN_NOT_OK(
          IoFailure(path_, "write", stream_->Write(static_cast<const char*>(data) + done, slice)));
      done += slice;
      position_ += slice;
    }
    return Status::OK();
  }

 private:
  Job& job_;
  const std::string path_;
  const std::shared_ptr<OutputStream> stream_;
  const int64_t part_bytes_;
  int64_t position_ = 0;
};

}  // namespace

Status IoFailure(std::string_view path, std::string_view verb, int error) {
  return Status::IOError(path, ": cannot ", verb, ": ", std::generic_category().message(error));
}

Status IoFailure(std::string_view path, std::string_view verb, const Status& status) {
  if (status.ok()) return status;
  if (const int error = arrow::internal::ErrnoFromStatus(status)) return IoFailure(path, verb, error);
  std::string cause = status.message();
  std::ranges::replace(cause, '\n', ' ');
  return status.WithMessage(path, ": cannot ", verb, ": ", cause);
}

std::shared_ptr<arrow::io::RandomAccessFile> WatchInput(Job& job, std::string path,
                                                        std::shared_ptr<arrow::io::RandomAccessFile> file) {
  return std::make_shared<WatchedInput>(job, std::move(path), std::move(file));
}

std::shared_ptr<arrow::io::OutputStream> WatchOutput(Job& job, std::string path,
                                                     std::shared_ptr<arrow::io::OutputStream> stream,
                                                     int64_t part_bytes) {
  return std::make_shared<WatchedOutput>(job, std::move(path), std::move(stream), part_bytes);
}

}  // namespace croupier
