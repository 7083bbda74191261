#include <arrow/io/interfaces.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/schema.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>
#include <parquet/size_statistics.h>

#include <array>

#include "base/memory_pool.h"
#include "columns/engine_types.h"
#include "parquet/field_marks.h"
#include "parquet/footer_columns.h"
#include "parquet/library_errors.h"

namespace croupier {
namespace {

// Nanoseconds since 1970 fit 64 bits only between these Julian days.
constexpr uint32_t kFirstNanosecondDay = 2'333'837;
constexpr uint32_t kLastNanosecondDay = 2'547'338;

// INT96 holds both nanoseconds and distant years, and no Arrow timestamp does. Only the values can tell
// which this file uses, unless Spark wrote it, which has no nanoseconds.
Result<arrow::TimeUnit::type> Int96Unit(const std::shared_ptr<arrow::io::RandomAccessFile>& file,
                                        const std::shared_ptr<parquet::FileMetaData>& metadata) {
  const auto& entries = metadata->key_value_metadata();
  if (entries != nullptr && entries->Contains("org.apache.spark.version")) return arrow::TimeUnit::MICRO;
  bool has_nanoseconds = false;
  std::string distant_column;
  for (int leaf = 0; leaf < metadata->num_columns(); ++leaf) {
    if (metadata->schema()->Column(leaf)->physical_type() != parquet::Type::INT96) continue;
    parquet::ReaderProperties properties = BaseReaderProperties();
    properties.enable_buffered_stream();
    properties.set_buffer_size(256 * kKiB);
    const auto reader = parquet::ParquetFileReader::Open(file, properties, metadata);
    for (int row_group = 0; row_group < metadata->num_row_groups(); ++row_group) {
      const auto chunk =
          std::static_pointer_cast<parquet::Int96Reader>(reader->RowGroup(row_group)->Column(leaf));
      constexpr int kStep = 2048;
      std::array<parquet::Int96, kStep> values;
      std::array<int16_t, kStep> definitions;
      std::array<int16_t, kStep> repetitions;
      for (int64_t count = 0;
           chunk->ReadBatch(kStep, definitions.data(), repetitions.data(), values.data(), &count) > 0;) {
        for (const parquet::Int96& value : std::span(values).first(count)) {
          has_nanoseconds |= (uint64_t{value.value[1]} << 32 | value.value[0]) % 1000 != 0;
          if (value.value[2] < kFirstNanosecondDay || value.value[2] > kLastNanosecondDay) {
            distant_column = metadata->schema()->GetColumnRoot(leaf)->name();
          }
        }
      }
    }
  }
  if (has_nanoseconds && !distant_column.empty()) {
    return Status::NotImplemented("column '", distant_column,
                                  "' has INT96 timestamps outside the years 1678 to 2261 ",
                                  "in a file that also uses nanoseconds; no timestamp type holds both");
  }
  return has_nanoseconds ? arrow::TimeUnit::NANO : arrow::TimeUnit::MICRO;
}

bool SameEntries(const parquet::FileMetaData& a, const parquet::FileMetaData& b) {
  const auto& ours = a.key_value_metadata();
  const auto& theirs = b.key_value_metadata();
  return ours == nullptr || theirs == nullptr ? ours == theirs : ours->Equals(*theirs);
}

void CollectLeaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const parquet::arrow::SchemaField& child : field.children) CollectLeaves(child, leaves);
}

int64_t EstimateDecodedBytes(const parquet::ColumnChunkMetaData& chunk,
                             const parquet::ColumnDescriptor& column) {
  if (column.physical_type() == parquet::Type::BYTE_ARRAY) {
    const auto sizes = chunk.size_statistics();
    if (sizes != nullptr && sizes->unencoded_byte_array_data_bytes) {
      return *sizes->unencoded_byte_array_data_bytes + 4 * chunk.num_values();
    }
    constexpr int64_t kTypicalEncodedString = 12;
    return std::max(chunk.total_uncompressed_size(), kTypicalEncodedString * chunk.num_values());
  }
  const bool sized = column.physical_type() == parquet::Type::FIXED_LEN_BYTE_ARRAY;
  return chunk.num_values() *
         (sized ? column.type_length() : parquet::GetTypeByteSize(column.physical_type()));
}

}  // namespace

parquet::ReaderProperties BaseReaderProperties() {
  parquet::ReaderProperties properties(EnginePool());
  properties.set_page_checksum_verification(true);
  // A list or a map takes two of Parquet's levels; the engine's own limit gives the clearer message.
  properties.set_schema_depth_limit(4 * kMaxNestingDepth);
  return properties;
}

Result<std::shared_ptr<const ParquetFooter>> ParquetFooter::Read(
    const std::shared_ptr<arrow::io::RandomAccessFile>& file, const ParquetFooter* like, Types types) {
  return Guarded([&]() -> Result<std::shared_ptr<const ParquetFooter>> {
    parquet::ReaderProperties properties = BaseReaderProperties();
    // Small files often come in thousands, and most of such a file is not footer.
    ARROW_ASSIGN_OR_RAISE(const int64_t file_bytes, file->GetSize());
    if (file_bytes < kMiB) properties.set_footer_read_size(8 * kKiB);
    auto footer = std::make_shared<ParquetFooter>();
    const auto metadata = footer->metadata_ = parquet::ParquetFileReader::Open(file, properties)->metadata();
    for (int index = 0; index < metadata->num_row_groups(); ++index) {
      const auto row_group = metadata->RowGroup(index);
      if (row_group->num_rows() < 0 || row_group->num_columns() != metadata->num_columns()) {
        return Status::Invalid("the footer is damaged: row group ", index, " does not match the schema");
      }
    }

    const bool as_stored = types == Types::kStored;
    ARROW_ASSIGN_OR_RAISE(const arrow::TimeUnit::type int96_unit,
                          as_stored ? arrow::TimeUnit::MICRO : Int96Unit(file, metadata));
    if (like != nullptr && like->columns_->arrow_properties.coerce_int96_timestamp_unit() == int96_unit &&
        metadata->schema()->Equals(*like->metadata_->schema()) && SameEntries(*metadata, *like->metadata_)) {
      footer->schema_ = like->schema_;
      footer->columns_ = like->columns_;
      return footer;
    }

    const auto columns = std::make_shared<Columns>();
    columns->arrow_properties.set_pre_buffer(false);
    columns->arrow_properties.set_arrow_extensions_enabled(true);
    columns->arrow_properties.set_coerce_int96_timestamp_unit(int96_unit);
    parquet::arrow::SchemaManifest manifest;
    ARROW_RETURN_NOT_OK(parquet::arrow::SchemaManifest::Make(
        metadata->schema(), as_stored ? nullptr : metadata->key_value_metadata(), columns->arrow_properties,
        &manifest));
    arrow::FieldVector declared;
    for (const parquet::arrow::SchemaField& field : manifest.schema_fields) {
      declared.push_back(field.field);
      CollectLeaves(field, columns->leaves.emplace_back());
    }
    ARROW_ASSIGN_OR_RAISE(const SchemaPtr schema, EngineSchema(arrow::Schema(std::move(declared))));
    footer->schema_ = MarkFields(*schema, *metadata->schema(), metadata->key_value_metadata().get())
                          ->WithMetadata(metadata->key_value_metadata());
    footer->columns_ = columns;
    return footer;
  });
}

std::shared_ptr<const ParquetFooter> ParquetFooter::Narrowed(SchemaPtr schema,
                                                             std::vector<std::vector<int>> leaves) const {
  auto narrow = std::make_shared<ParquetFooter>();
  narrow->metadata_ = metadata_;
  narrow->schema_ = std::move(schema);
  narrow->columns_ = std::make_shared<Columns>(Columns{std::move(leaves), columns_->arrow_properties});
  return narrow;
}

int ParquetFooter::num_row_groups() const { return metadata_->num_row_groups(); }

const std::vector<int>& ParquetFooter::leaves(int column) const { return columns_->leaves[column]; }

RowsAndBytes ParquetFooter::RowGroupSize(int row_group, const std::vector<int>& columns) const {
  const auto chunks = metadata_->RowGroup(row_group);
  RowsAndBytes size{chunks->num_rows(), 0};
  // A damaged chunk spoils only an estimate here; reading it reports the damage.
  std::ignore = CatchExceptions([&] {
    for (const int column : columns) {
      const arrow::DataType& type = *schema_->field(column)->type();
      if (ShapeOf(type) == Shape::kFixed) {
        size.bytes += size.rows * type.byte_width();
        continue;
      }
      for (const int leaf : leaves(column)) {
        size.bytes += EstimateDecodedBytes(*chunks->ColumnChunk(leaf), *metadata_->schema()->Column(leaf));
      }
    }
    return Status::OK();
  });
  size.bytes = std::max<int64_t>(size.bytes, 0);
  return size;
}

}  // namespace croupier
