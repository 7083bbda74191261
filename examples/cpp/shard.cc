// Makes orders with SQL, shards them by a rule of its own, and passes one shard on as an Arrow stream.
// Usage: shard OUTPUT_DIRECTORY
#include <croupier/croupier.h>

#include <iostream>

namespace {

// Customers 0 to 99 go to the first shard, 100 to 199 to the second, and so on.
void ByHundreds(const ArrowSchema& /*schema*/, const ArrowArray& rows, std::span<uint32_t> ids) {
  const ArrowArray& column = *rows.children[0];
  const int64_t* customers = static_cast<const int64_t*>(column.buffers[1]) + column.offset;
  for (size_t row = 0; row < ids.size(); ++row) ids[row] = static_cast<uint32_t>(customers[row] / 100);
}

void Shard(const std::string& output) {
  const croupier::Context context({.memory = "512m"});
  const croupier::DataFrame orders =
      context.Sql("SELECT id, id % 400 AS customer, id % 7 AS amount FROM range(100000)");
  const croupier::CustomPartitioner shards{.partitions = 4, .columns = {"customer"}, .assign = ByHundreds};

  const croupier::Partitions partitions = orders.PartitionBy(shards);
  for (int64_t shard = 0; shard < partitions.size(); ++shard)
    std::cout << "shard " << shard << ": " << partitions.num_rows(shard) << " rows\n";

  // Any library that speaks Arrow could take this stream, or supply one.
  ArrowArrayStream stream{};
  partitions.Export(3, &stream);
  const croupier::DataFrame totals =
      context.Import(&stream).Aggregate({"customer"}, {"sum(amount) AS total"});

  for (const croupier::OutputFile& file : totals.Write(output, {.by = "customer", .partitions = 2}))
    std::cout << file.path << ": " << file.rows << " rows\n";
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: shard OUTPUT_DIRECTORY\n";
    return 2;
  }
  try {
    Shard(argv[1]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
