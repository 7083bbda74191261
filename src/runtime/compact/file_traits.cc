#include "runtime/compact/file_traits.h"

#include <arrow/adapters/orc/adapter.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/message.h>
#include <parquet/metadata.h>

#include <map>
#include <mutex>

#include "base/memory_pool.h"
#include "parquet/parquet_input.h"
#include "table/read/declared_layout.h"
#include "table/read/detect_format.h"
#include "table/read/table.h"

namespace croupier {
namespace {

using Codec = arrow::Compression;
using InputPtr = std::shared_ptr<arrow::io::RandomAccessFile>;

// Writers may leave small columns uncompressed.
Codec::type CodecOf(const parquet::RowGroupMetaData& row_group) {
  for (int leaf = 0; leaf < row_group.num_columns(); ++leaf) {
    const Codec::type codec = row_group.ColumnChunk(leaf)->compression();
    if (codec != Codec::UNCOMPRESSED) return codec;
  }
  return Codec::UNCOMPRESSED;
}

// The order that other writers declare in Parquet's own way, as far as it is of top-level columns.
std::vector<SortColumn> OrderOf(const parquet::RowGroupMetaData& row_group) {
  std::vector<SortColumn> order;
  for (const parquet::SortingColumn& key : row_group.sorting_columns()) {
    if (key.column_idx < 0 || key.column_idx >= row_group.num_columns()) break;
    const auto path = row_group.schema()->Column(key.column_idx)->path();
    if (path->ToDotVector().size() > 1) break;
    order.push_back({path->ToDotString(), key.descending, key.nulls_first});
  }
  return order;
}

Result<Codec::type> OrcCodec(const InputPtr& input) {
  ARROW_ASSIGN_OR_RAISE(const auto reader, arrow::adapters::orc::ORCFileReader::Open(input, EnginePool()));
  return reader->GetCompression();
}

// Arrow's reader does not tell the codec. A compressed body begins with a length, then the codec's magic.
Result<Codec::type> ArrowCodec(const InputPtr& input, int64_t size) {
  ARROW_ASSIGN_OR_RAISE(const BufferPtr head, input->ReadAt(0, std::min<int64_t>(size, 8)));
  const int64_t start = std::string_view(*head).starts_with("ARROW1") ? head->size() : 0;
  ARROW_ASSIGN_OR_RAISE(const auto stream,
                        arrow::io::RandomAccessFile::GetStream(input, start, size - start));
  ARROW_RETURN_NOT_OK(arrow::ipc::ReadMessage(stream.get(), EnginePool()));  // the schema
  ARROW_ASSIGN_OR_RAISE(const auto batch, arrow::ipc::ReadMessage(stream.get(), EnginePool()));
  if (batch == nullptr || batch->body() == nullptr || batch->body()->size() < 12) return Codec::UNCOMPRESSED;
  const std::string_view magic = std::string_view(*batch->body()).substr(8, 4);
  return magic == "\x04\x22\x4d\x18"           ? Codec::LZ4_FRAME
         : WrappingCodec(magic) == Codec::ZSTD ? Codec::ZSTD
                                               : Codec::UNCOMPRESSED;
}

// Thread-safe for Parquet. Other formats go through Table, which uses the job's threads itself.
class TraitReader {
 public:
  TraitReader(Job& job, std::shared_ptr<Storage> storage) : job_(job), storage_(std::move(storage)) {}

  Status Read(Format format, const FileEntry& file, FileTraits& traits) {
    const std::optional<uint32_t> hive_bucket = HiveBucketOf(file.path);
    traits.kind.bucket = hive_bucket ? hive_bucket : SparkBucketOf(file.path);
    traits.kind.named_for_hive = hive_bucket.has_value();
    return About(storage_->Display(file.path), CatchExceptions([&] {
                   ARROW_ASSIGN_OR_RAISE(const InputPtr input, storage_->OpenInput(file));
                   if (format == Format::kParquet) return ReadParquet(input, traits);
                   ARROW_ASSIGN_OR_RAISE(const auto table, Table::OpenFiles(job_, storage_, {file}));
                   traits.rows = table->size().rows;
                   ARROW_ASSIGN_OR_RAISE(traits.kind.codec, format == Format::kOrc
                                                                ? OrcCodec(input)
                                                                : ArrowCodec(input, file.size));
                   return ReadSchema(*table->schema(), traits.kind);
                 }));
  }

 private:
  Status ReadParquet(const InputPtr& input, FileTraits& traits) {
    const std::shared_ptr<const ParquetFooter> like = latest_;
    ARROW_ASSIGN_OR_RAISE(const auto footer, ParquetFooter::Read(input, like.get()));
    latest_ = footer;
    ARROW_RETURN_NOT_OK(ReadSchema(*footer->schema(), traits.kind));
    for (int index = 0; index < footer->num_row_groups(); ++index)
      traits.rows += footer->RowGroupSize(index, {}).rows;
    if (footer->num_row_groups() == 0) return Status::OK();
    const auto first = footer->metadata()->RowGroup(0);
    traits.kind.codec = CodecOf(*first);
    if (traits.kind.layout.sort_by.empty()) traits.kind.layout.sort_by = OrderOf(*first);
    return Status::OK();
  }

  Status ReadSchema(const arrow::Schema& schema, FileKind& kind) {
    std::string columns;
    for (const auto& field : schema.fields()) {
      columns += field->name() + '\0' + field->type()->fingerprint() + (IsInt96(*field) ? "96" : "") + '\0';
    }
    ARROW_ASSIGN_OR_RAISE(kind.layout, DeclaredLayoutOf(schema));
    const std::scoped_lock lock(mutex_);
    kind.columns = known_columns_.try_emplace(std::move(columns), known_columns_.size()).first->second;
    return Status::OK();
  }

  Job& job_;
  const std::shared_ptr<Storage> storage_;
  std::atomic<std::shared_ptr<const ParquetFooter>> latest_;
  std::mutex mutex_;
  std::map<std::string, size_t> known_columns_;
};

}  // namespace

Result<std::vector<FileTraits>> ReadTraits(Job& job, const std::shared_ptr<Storage>& storage, Format format,
                                           const std::vector<FileEntry>& files) {
  TraitReader reader(job, storage);
  std::vector<FileTraits> traits(files.size());
  const auto read = [&](int64_t i) { return reader.Read(format, files[i], traits[i]); };
  if (format == Format::kParquet) {
    ARROW_RETURN_NOT_OK(job.ParallelFor(std::ssize(files), read));
  } else {
    for (int64_t i = 0; i < std::ssize(files); ++i) ARROW_RETURN_NOT_OK(read(i));
  }
  return traits;
}

}  // namespace croupier
