#include <arrow/io/compressed.h>
#include <arrow/util/compression.h>
#include <fmt/format.h>

#include "base/memory_pool.h"
#include "base/storage_path.h"
#include "runtime/scheduler.h"
#include "runtime/workers/chunks.h"
#include "runtime/workers/text_files.h"
#include "table/commit/table_commit.h"

namespace croupier {
namespace {

class TextFileSink final : public BatchSink {
 public:
  static Result<SinkPtr> Open(const Location& directory, arrow::Compression::type codec, WrittenFile& file) {
    auto sink = std::make_unique<TextFileSink>(file);
    ARROW_ASSIGN_OR_RAISE(sink->stream_, directory.storage->OpenOutput(ChildPath(directory.path, file.path)));
    if (codec != arrow::Compression::UNCOMPRESSED) {
      ARROW_ASSIGN_OR_RAISE(sink->codec_, arrow::util::Codec::Create(codec));
      ARROW_ASSIGN_OR_RAISE(sink->stream_, arrow::io::CompressedOutputStream::Make(
                                               sink->codec_.get(), sink->stream_, EnginePool()));
    }
    return sink;
  }

  explicit TextFileSink(WrittenFile& file) : file_(file) {}

  Status Add(Batch batch) override {
    const std::string_view text = JoinedChunks(batch);
    file_.rows += std::ranges::count(text, '\n');
    return stream_->Write(text);
  }

  Status Finish() override { return stream_->Close(); }

 private:
  WrittenFile& file_;
  std::unique_ptr<arrow::util::Codec> codec_;
  std::shared_ptr<arrow::io::OutputStream> stream_;
};

std::string_view ExtensionOf(arrow::Compression::type codec) {
  switch (codec) {
    case arrow::Compression::GZIP:
      return ".gz";
    case arrow::Compression::BZ2:
      return ".bz2";
    case arrow::Compression::ZSTD:
      return ".zst";
    default:
      return "";
  }
}

}  // namespace

Status SaveTextFiles(Job& job, const SourcePtr& source, const std::string& output,
                     arrow::Compression::type codec) {
  const Result<std::unique_ptr<TableCommit>> begun = TableCommit::Begin(job, {output});
  if (begun.status().IsAlreadyExists())
    return Status::AlreadyExists(output, ": the output already exists; remove it, or name another directory");
  ARROW_RETURN_NOT_OK(begun);
  TableCommit& commit = **begun;
  std::vector<WrittenFile> files(source->num_splits());
  ARROW_RETURN_NOT_OK(RunStage(job, {"saveAsTextFile", source, [&](TaskContext& task) {
                                       WrittenFile& file = files[task.index];
                                       file.path =
                                           fmt::format("part-{:05}{}", task.index, ExtensionOf(codec));
                                       return TextFileSink::Open(commit.staging(), codec, file);
                                     }}));
  ARROW_RETURN_NOT_OK(job.CheckCancelled());
  return commit.Publish(files);
}

}  // namespace croupier
