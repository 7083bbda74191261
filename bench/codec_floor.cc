// The least that rewriting a Parquet table with its own encodings can cost: decompress every page, compress
// it with Snappy and write it, on all cores, with Arrow's codecs. Usage: codec_floor INPUT_DIR OUTPUT_DIR
#include <arrow/util/compression.h>
#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <thread>
#include <vector>

namespace {

void Recompress(const std::filesystem::path& input, std::ofstream& out) {
  const auto codec = arrow::util::Codec::Create(arrow::Compression::SNAPPY).ValueOrDie();
  const auto file = parquet::ParquetFileReader::OpenFile(input);
  std::vector<uint8_t> compressed;
  for (int row_group = 0; row_group < file->metadata()->num_row_groups(); ++row_group) {
    for (int leaf = 0; leaf < file->metadata()->num_columns(); ++leaf) {
      const auto pages = file->RowGroup(row_group)->GetColumnPageReader(leaf);
      while (const auto page = pages->NextPage()) {
        compressed.resize(
            std::max<size_t>(compressed.size(), codec->MaxCompressedLen(page->size(), page->data())));
        const int64_t size =
            codec->Compress(page->size(), page->data(), std::ssize(compressed), compressed.data())
                .ValueOrDie();
        out.write(reinterpret_cast<const char*>(compressed.data()), size);
      }
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  std::vector<std::filesystem::path> inputs;
  for (const auto& entry : std::filesystem::directory_iterator(argv[1])) {
    if (entry.path().extension() == ".parquet") inputs.push_back(entry.path());
  }
  const std::filesystem::path output = argv[2];
  std::filesystem::create_directories(output);
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> threads;
  threads.reserve(std::thread::hardware_concurrency());
  for (unsigned thread = 0; thread < std::thread::hardware_concurrency(); ++thread) {
    threads.emplace_back([&, thread] {
      std::ofstream out(output / std::to_string(thread), std::ios::binary);
      for (size_t index = next++; index < inputs.size(); index = next++) Recompress(inputs[index], out);
    });
  }
}
