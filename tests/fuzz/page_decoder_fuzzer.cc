// An input is a ChunkHeader, then pages, each a PageHeader and its bytes. Thrift and the codecs are
// libparquet's and would only hide our decoder from the fuzzer, so pages are framed this simpler way.
#include <arrow/array/util.h>
#include <arrow/io/memory.h>
#include <arrow/memory_pool.h>
#include <arrow/table.h>
#include <parquet/arrow/writer.h>
#include <parquet/encoding.h>
#include <parquet/file_reader.h>

#include "columns/byte_codec.h"
#include "fuzzing.h"
#include "parquet/page_decoder.h"
#include "parquet/stored_values.h"

namespace croupier::fuzzing {
namespace {

using parquet::Encoding;
using parquet::PageType;

struct ChunkHeader {
  uint8_t column;
  uint8_t batch_rows;
  uint8_t batch_bytes;
  uint8_t skipped_rows;
  uint16_t rows;
};

struct PageHeader {
  uint8_t type;
  uint8_t encoding;
  int16_t values;
  int16_t level_bytes;
  uint16_t bytes;
};

class FramedPages final : public parquet::PageReader {
 public:
  explicit FramedPages(ByteReader in) : in_(in) {}

  void set_max_page_header_size(uint32_t /*size*/) override {}

  std::shared_ptr<parquet::Page> NextPage() override {
    while (!in_.rest().empty()) {
      const auto header = in_.Read<PageHeader>();
      const std::span<const uint8_t> bytes = in_.Take(std::min<size_t>(header.bytes, in_.rest().size()));
      // A copy of the exact size, so that the sanitizer sees any read past the page.
      const BufferPtr body = arrow::Buffer::FromVector(std::vector(bytes.begin(), bytes.end()));
      const auto encoding = static_cast<Encoding::type>(header.encoding % (Encoding::BYTE_STREAM_SPLIT + 1));
      if (header.type == PageType::DICTIONARY_PAGE)
        return std::make_shared<parquet::DictionaryPage>(body, header.values, encoding);
      Require(header.values >= 0, "libparquet refuses this itself");
      if (data_page_filter_ && data_page_filter_({nullptr, header.values, std::nullopt})) continue;
      if (header.type == PageType::DATA_PAGE_V2) {
        return std::make_shared<parquet::DataPageV2>(body, header.values, 0, header.values, encoding,
                                                     header.level_bytes, 0, body->size());
      }
      return std::make_shared<parquet::DataPageV1>(body, header.values, encoding, Encoding::RLE,
                                                   Encoding::RLE, body->size());
    }
    return nullptr;
  }

 private:
  ByteReader in_;
};

enum class Storage { kUsual, kInt96, kIntegerDecimal, kBinary };

struct Sample {
  TypePtr type;
  std::string_view values;
  Storage storage = Storage::kUsual;
  bool nullable = false;
  std::shared_ptr<parquet::FileMetaData> footer;

  const parquet::ColumnDescriptor& column() const { return *footer->schema()->Column(0); }
};

std::unique_ptr<parquet::ParquetFileReader> WriteSample(const Sample& sample, Encoding::type encoding,
                                                        bool version_2) {
  const TypePtr type = sample.storage == Storage::kBinary ? arrow::binary() : sample.type;
  const Column values = Repeated(type, std::string(sample.values) + (sample.nullable ? ", null" : ""), 50);
  const auto table = arrow::Table::Make(arrow::schema({arrow::field("x", type, sample.nullable)}),
                                        {arrow::MakeArray(values)});
  parquet::WriterProperties::Builder properties;
  properties.write_batch_size(70)->data_pagesize(1);
  if (encoding != Encoding::RLE_DICTIONARY) properties.disable_dictionary()->encoding(encoding);
  using Version = parquet::ParquetDataPageVersion;
  properties.data_page_version(version_2 ? Version::V2 : Version::V1);
  if (sample.storage == Storage::kIntegerDecimal) properties.enable_store_decimal_as_integer();
  parquet::ArrowWriterProperties::Builder conversion;
  if (sample.storage == Storage::kInt96) conversion.enable_deprecated_int96_timestamps();
  const auto file = arrow::io::BufferOutputStream::Create().ValueOrDie();
  const Status written = parquet::arrow::WriteTable(*table, arrow::system_memory_pool(), file, values->length,
                                                    properties.build(), conversion.build());
  if (!written.ok()) written.Abort();
  return parquet::ParquetFileReader::Open(
      std::make_shared<arrow::io::BufferReader>(file->Finish().ValueOrDie()));
}

std::vector<Sample> MakeSamples() {
  constexpr std::string_view kIntegers = "1, 100, 7";
  constexpr std::string_view kDecimals = R"("1.25", "-70.00", "0.01")";
  constexpr std::string_view kStrings = R"("abc", "abd", "xyz")";
  const std::vector<Sample> kinds = {
      {arrow::boolean(), "true, true, false"},
      {arrow::int8(), kIntegers},
      {arrow::uint16(), kIntegers},
      {arrow::int32(), kIntegers},
      {arrow::int64(), "1, -9000000000000000000, 9000000000000000000"},
      {arrow::float32(), kIntegers},
      {arrow::float64(), kIntegers},
      {arrow::binary(), kStrings},
      {arrow::utf8(), R"("", "a longer string", "a longer one")"},
      {arrow::fixed_size_binary(3), kStrings},
      {arrow::timestamp(arrow::TimeUnit::MICRO, "UTC"), kIntegers, Storage::kInt96},
      {arrow::timestamp(arrow::TimeUnit::NANO, "UTC"), kIntegers, Storage::kInt96},
      {arrow::decimal64(9, 2), kDecimals, Storage::kIntegerDecimal},
      {arrow::decimal64(18, 2), kDecimals, Storage::kIntegerDecimal},
      {arrow::decimal64(5, 2), kDecimals},
      {arrow::decimal128(30, 2), kDecimals},
      {arrow::decimal64(9, 2), kStrings, Storage::kBinary},
      {arrow::decimal128(30, 2), kStrings, Storage::kBinary}};
  std::vector<Sample> samples;
  for (Sample sample : kinds) {
    for (const bool nullable : {false, true}) {
      sample.nullable = nullable;
      sample.footer = WriteSample(sample, Encoding::PLAIN, false)->metadata();
      if (!HasNativePages(sample.column(), *sample.type))
        Status::Invalid(sample.type->ToString(), " is not ours").Abort();
      samples.push_back(sample);
    }
  }
  return samples;
}

const std::vector<Sample>& Samples() {
  static const std::vector<Sample> samples = MakeSamples();
  return samples;
}

template <typename T>
std::string BytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

void Decode(std::span<const uint8_t> input) {
  int64_t done = 0;
  ByteReader in(input);
  const auto header = in.Read<ChunkHeader>();
  const Sample& sample = Samples()[header.column % Samples().size()];
  PageDecoder decoder(sample.column(), sample.type, std::make_unique<FramedPages>(in), header.rows);
  if (header.skipped_rows < header.rows) decoder.Skip(done = header.skipped_rows);
  while (done < header.rows) {
    const int64_t wanted = std::min<int64_t>(header.rows - done, header.batch_rows * 16 + 13);
    const Column column = decoder.Next(wanted, header.batch_bytes * 256 + 200);
    CheckColumn(column, *sample.type, std::clamp<int64_t>(column->length, 1, wanted));
    done += column->length;
  }
}

void SaveChunk(uint8_t index, Encoding::type encoding, bool version_2) {
  const auto file = WriteSample(Samples()[index], encoding, version_2);
  const auto rows = static_cast<uint16_t>(file->metadata()->num_rows());
  std::string seed = BytesOf(ChunkHeader{index, 3, 1, static_cast<uint8_t>(version_2 ? 80 : 0), rows});
  const auto pages = file->RowGroup(0)->GetColumnPageReader(0);
  while (const auto page = pages->NextPage()) {
    PageHeader header{.type = static_cast<uint8_t>(page->type()),
                      .bytes = static_cast<uint16_t>(page->size())};
    if (page->type() == PageType::DICTIONARY_PAGE) {
      header.values = static_cast<const parquet::DictionaryPage&>(*page).num_values();
    } else {
      header.values = static_cast<const parquet::DataPage&>(*page).num_values();
      header.encoding = static_cast<const parquet::DataPage&>(*page).encoding();
      if (version_2)
        header.level_bytes = static_cast<const parquet::DataPageV2&>(*page).definition_levels_byte_length();
    }
    seed += BytesOf(header) + page->buffer()->ToString();
  }
  Decode({reinterpret_cast<const uint8_t*>(seed.data()), seed.size()});  // a valid chunk must not throw
  SaveSeed(seed);
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  for (size_t index = 0; index < Samples().size(); ++index) {
    const parquet::ColumnDescriptor& column = Samples()[index].column();
    std::vector<Encoding::type> encodings = parquet::SupportedEncodings(column.physical_type());
    encodings.push_back(Encoding::RLE_DICTIONARY);
    for (const Encoding::type encoding : encodings) {
      if (!PageDecoder::Supports(encoding, column)) continue;
      for (const bool version_2 : {false, true}) SaveChunk(index, encoding, version_2);
    }
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    Decode({data, size});
  } catch (const DamagedData&) {
    return 0;
  }
  return 0;
}

}  // namespace croupier::fuzzing
