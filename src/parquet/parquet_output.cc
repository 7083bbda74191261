#include "parquet/parquet_output.h"

#include <arrow/io/memory.h>
#include <arrow/type_traits.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/file_writer.h>
#include <parquet/metadata.h>

#include "base/memory_pool.h"
#include "base/pool_array.h"
#include "columns/engine_types.h"
#include "parquet/encoded_chunk.h"
#include "parquet/field_marks.h"
#include "parquet/library_encoder.h"
#include "parquet/library_errors.h"
#include "parquet/page_encoder.h"
#include "parquet/stored_values.h"

namespace croupier {
namespace {

constexpr std::string_view kMagic = "PAR1";
// A chunk's entry in the footer, without its name and bounds.
constexpr int64_t kChunkFooterBytes = 72;
// Smaller pages are gathered, to spare system calls.
constexpr int64_t kDirectWriteBytes = 64 * kKiB;

// What encoders and writers need of their output.
struct FileDesign {
  SchemaPtr schema;
  StoredSchema stored;
  std::shared_ptr<parquet::WriterProperties> properties;
  ParquetOutputOptions options;
  SchemaPtr declared;
  std::vector<int> first_leaves;  // by top-level column
  int64_t row_group_footer_bytes = 0;

  EncodedRowGroup Assemble(int64_t num_rows, EncodedChunks chunks) const {
    int64_t bytes = row_group_footer_bytes;
    for (const auto& chunk : chunks) {
      bytes +=
          chunk->compressed_bytes + std::ssize(chunk->statistics.min()) + std::ssize(chunk->statistics.max());
    }
    return {num_rows, bytes, std::move(chunks)};
  }
};

class Encoder final : public RowGroupEncoder {
 public:
  explicit Encoder(const FileDesign& design)
      : design_(design), packer_(*design.stored.descriptor->Column(0), design.properties) {
    for (int index = 0; index < design.schema->num_fields(); ++index) {
      const auto& field = design.schema->field(index);
      const parquet::ColumnDescriptor& leaf = *design.stored.descriptor->Column(design.first_leaves[index]);
      const bool native = design.options.native_pages && HasNativePages(leaf, *field->type());
      // Arrow cannot read delta-coded strings into a column that is declared as a dictionary.
      const bool deltas = design.options.delta_encodings &&
                          design.declared->field(index)->type()->id() != arrow::Type::DICTIONARY;
      columns_.push_back(native ? MakePageEncoder(leaf, field->type(), packer_, deltas)
                                : MakeLibraryEncoder(field, design.properties));
    }
  }

  Status Add(const Batch& batch) override {
    num_rows_ += batch.num_rows;
    return ForEachColumn([&](size_t index) { return columns_[index]->Add(batch.columns[index]); });
  }

  int64_t encoded_bytes() const override {
    return design_.row_group_footer_bytes + Sum(&ColumnEncoder::encoded_bytes);
  }
  int64_t memory_bytes() const override { return Sum(&ColumnEncoder::memory_bytes); }

  Result<EncodedRowGroup> Finish() override {
    EncodedChunks chunks;
    if (num_rows_ == 0) return EncodedRowGroup{};
    ARROW_RETURN_NOT_OK(ForEachColumn([&](size_t index) { return columns_[index]->Finish(chunks); }));
    return design_.Assemble(std::exchange(num_rows_, 0), std::move(chunks));
  }

 private:
  Status ForEachColumn(const std::function<Status(size_t)>& work) {
    size_t index = 0;
    const Status status = CatchExceptions([&] {
      for (; index < columns_.size(); ++index) ARROW_RETURN_NOT_OK(work(index));
      return Status::OK();
    });
    return status.ok()
               ? status
               : About("column '" + design_.schema->field(static_cast<int>(index))->name() + "'", status);
  }

  int64_t Sum(int64_t (ColumnEncoder::*measure)() const) const {
    int64_t total = 0;
    for (const auto& column : columns_) total += (*column.*measure)();
    return total;
  }

  const FileDesign& design_;
  PagePacker packer_;
  std::vector<std::unique_ptr<ColumnEncoder>> columns_;
  int64_t num_rows_ = 0;
};

class Writer final : public ParquetFileWriter {
 public:
  Writer(const FileDesign& design, std::shared_ptr<arrow::io::OutputStream> out)
      : design_(design),
        out_(std::move(out)),
        footer_(parquet::FileMetaDataBuilder::Make(design.stored.descriptor.get(), design.properties)) {
    gathered_.Append(kMagic.data(), kMagic.size());
  }

  Status Append(const EncodedRowGroup& row_group) override {
    if (row_group.num_rows == 0) return Status::OK();
    return Guarded([&] {
      parquet::RowGroupMetaDataBuilder* entry = footer_->AppendRowGroup();
      entry->set_num_rows(row_group.num_rows);
      int64_t uncompressed_bytes = 0;
      for (const auto& chunk : row_group.chunks) {
        Describe(*chunk, *entry->NextColumnChunk());
        for (const PoolArray<uint8_t>& pages : chunk->pages) ARROW_RETURN_NOT_OK(Write(pages));
        offset_ += chunk->compressed_bytes;
        uncompressed_bytes += chunk->uncompressed_bytes;
      }
      entry->Finish(uncompressed_bytes);
      return Status::OK();
    });
  }

  Status Finish() override {
    return Guarded([&]() -> Status {
      ARROW_ASSIGN_OR_RAISE(const auto tail, arrow::io::BufferOutputStream::Create(4 * kKiB, EnginePool()));
      const auto& entries = design_.stored.footer_metadata;
      parquet::WriteFileMetaData(*footer_->Finish(entries->size() > 0 ? entries : nullptr), tail.get());
      ARROW_ASSIGN_OR_RAISE(const BufferPtr bytes, tail->Finish());
      ARROW_RETURN_NOT_OK(Write(bytes->span_as<uint8_t>()));
      return Flush();
    });
  }

 private:
  void Describe(const EncodedChunk& chunk, parquet::ColumnChunkMetaDataBuilder& entry) const {
    parquet::EncodedStatistics statistics = chunk.statistics;
    statistics.set_is_signed(entry.descr()->sort_order() == parquet::SortOrder::SIGNED);
    if (statistics.is_set()) entry.SetStatistics(statistics);
    if (chunk.sizes && chunk.sizes->is_set()) entry.SetSizeStatistics(*chunk.sizes);
    const bool has_dictionary = chunk.dictionary_bytes > 0;
    entry.Finish(chunk.num_values, has_dictionary ? offset_ : 0, -1, offset_ + chunk.dictionary_bytes,
                 chunk.compressed_bytes, chunk.uncompressed_bytes, has_dictionary,
                 has_dictionary && chunk.data_pages.size() > 1, chunk.dictionary_pages, chunk.data_pages);
  }

  Status Write(std::span<const uint8_t> bytes) {
    if (std::ssize(bytes) < kDirectWriteBytes) {
      gathered_.Append(bytes.data(), bytes.size());
      return std::ssize(gathered_) >= 4 * kDirectWriteBytes ? Flush() : Status::OK();
    }
    ARROW_RETURN_NOT_OK(Flush());
    return out_->Write(bytes.data(), std::ssize(bytes));
  }

  Status Flush() {
    if (!gathered_.empty()) ARROW_RETURN_NOT_OK(out_->Write(gathered_.data(), std::ssize(gathered_)));
    gathered_.clear();
    return Status::OK();
  }

  const FileDesign& design_;
  const std::shared_ptr<arrow::io::OutputStream> out_;
  const std::unique_ptr<parquet::FileMetaDataBuilder> footer_;
  PoolArray<uint8_t> gathered_;
  int64_t offset_ = kMagic.size();
};

class Output final : public ParquetOutput {
 public:
  explicit Output(FileDesign design) : design_(std::move(design)) {}

  Status MeasureEmptyFile() {
    const auto counter = std::make_shared<arrow::io::MockOutputStream>();
    ARROW_RETURN_NOT_OK(Writer(design_, counter).Finish());
    empty_file_bytes_ = counter->GetExtentBytesWritten();
    return Status::OK();
  }

  int64_t empty_file_bytes() const override { return empty_file_bytes_; }

  Result<std::unique_ptr<RowGroupEncoder>> NewEncoder() const override {
    return Guarded(
        [&]() -> Result<std::unique_ptr<RowGroupEncoder>> { return std::make_unique<Encoder>(design_); });
  }

  Result<std::unique_ptr<ParquetFileWriter>> OpenFile(
      std::shared_ptr<arrow::io::OutputStream> out) const override {
    return std::make_unique<Writer>(design_, std::move(out));
  }

  bool CanCopy(const ParquetFooter& footer, int row_group) const override {
    const auto can_copy = [&]() -> Result<bool> {
      if (!SameColumns(*footer.metadata()->schema())) return false;
      const auto chunks = footer.metadata()->RowGroup(row_group);
      for (int leaf = 0; leaf < chunks->num_columns(); ++leaf) {
        const auto chunk = chunks->ColumnChunk(leaf);
        if (chunk->compression() != design_.options.codec || !IsCopyable(*chunk)) return false;
      }
      return true;
    };
    return Guarded(can_copy).ValueOr(false);
  }

  Result<EncodedRowGroup> Copy(arrow::io::RandomAccessFile& file, const ParquetFooter& footer,
                               int row_group) const override {
    return Guarded([&]() -> Result<EncodedRowGroup> {
      const auto source = footer.metadata()->RowGroup(row_group);
      EncodedChunks chunks;
      for (int leaf = 0; leaf < source->num_columns(); ++leaf) {
        ARROW_ASSIGN_OR_RAISE(chunks.emplace_back(), CopyChunk(file, *source->ColumnChunk(leaf)));
      }
      return design_.Assemble(source->num_rows(), std::move(chunks));
    });
  }

 private:
  // Writers name the root as they like, so it is left out.
  bool SameColumns(const parquet::SchemaDescriptor& other) const {
    const parquet::schema::GroupNode& ours = *design_.stored.descriptor->group_node();
    const parquet::schema::GroupNode& theirs = *other.group_node();
    bool same = ours.field_count() == theirs.field_count();
    for (int index = 0; same && index < ours.field_count(); ++index)
      same = ours.field(index)->Equals(theirs.field(index).get());
    return same;
  }

  const FileDesign design_;
  int64_t empty_file_bytes_ = 0;
};

}  // namespace

Result<std::unique_ptr<ParquetOutput>> ParquetOutput::Make(const SchemaPtr& schema,
                                                           ParquetOutputOptions options) {
  return Guarded([&]() -> Result<std::unique_ptr<ParquetOutput>> {
    if (schema->num_fields() == 0) return Status::Invalid("Parquet needs at least one column");
    FileDesign design{.schema = schema, .declared = DeclaredSchema(*schema)};
    int leaves = 0;
    for (const auto& field : schema->fields()) {
      design.first_leaves.push_back(std::exchange(leaves, leaves + CountLeaves(*field->type())));
    }
    std::vector<parquet::SortingColumn> sorting;
    for (const SortKey& key : options.sorted_by) {
      if (arrow::is_nested(schema->field(key.column)->type()->id())) break;
      sorting.push_back({design.first_leaves[key.column], key.descending, key.nulls_first});
    }
    design.properties =
        parquet::WriterProperties::Builder()
            .memory_pool(EnginePool())
            // Java readers ignore string statistics unless this has the form that they know.
            ->created_by(options.writer_name + " version " CROUPIER_VERSION " (build release)")
            ->compression(options.codec)
            ->compression_level(options.codec_level.value_or(arrow::util::kUseDefaultCompressionLevel))
            ->max_row_group_length(INT64_MAX)
            ->enable_store_decimal_as_integer()
            ->disable_write_page_index()
            ->set_sorting_columns(std::move(sorting))
            ->build();
    ARROW_ASSIGN_OR_RAISE(design.stored, ToStoredSchema(*schema, options.root_name, *design.properties));
    for (const auto& [key, value] : options.footer_metadata)
      design.stored.footer_metadata->Append(key, value);
    for (int leaf = 0; leaf < leaves; ++leaf) {
      design.row_group_footer_bytes +=
          kChunkFooterBytes + std::ssize(design.stored.descriptor->Column(leaf)->path()->ToDotString());
    }
    design.options = std::move(options);
    auto output = std::make_unique<Output>(std::move(design));
    ARROW_RETURN_NOT_OK(output->MeasureEmptyFile());
    return output;
  });
}

}  // namespace croupier
