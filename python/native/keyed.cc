// What keyed collections ask of the engine: to store chunks, and to run stages on worker processes.
#include <arrow/util/compression.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "base/machine.h"
#include "native/module.h"
#include "native/options.h"
#include "runtime/query/run_query.h"
#include "runtime/workers/chunks.h"
#include "runtime/workers/text_files.h"
#include "runtime/workers/worker_source.h"

namespace croupier::python {
namespace {

struct Chunks {
  EnginePtr engine;
  SourcePtr source;
};

std::string_view ViewOf(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }
nb::bytes BytesOf(std::string_view bytes) { return nb::bytes(bytes.data(), bytes.size()); }

struct WorkerTasks {
  EnginePtr engine;
  std::shared_ptr<WorkerSource> source;

  nb::list Collect() const {
    std::vector<Batch> batches = Run(*engine, [&] { return CollectRows(engine->job(), source); });
    nb::list chunks;
    for (Batch& batch : batches) {
      chunks.append(BytesOf(JoinedChunks(batch)));
      batch = {};
    }
    return chunks;
  }

  Chunks Shuffle(const std::string& name, uint32_t partitions) const {
    return {engine, Run(*engine, [&] { return ShuffleChunks(engine->job(), name, source, partitions); })};
  }

  void SaveText(nb::handle path, const std::string& codec_name) const {
    const std::string output = ToText(path);
    const auto codec = Check(arrow::util::Codec::GetCompressionType(codec_name));
    Run(*engine, [&] { return SaveTextFiles(engine->job(), source, output, codec); });
  }
};

struct ChunkEngine {
  EnginePtr engine;

  const Settings& settings() const { return engine->job().settings(); }

  Chunks OpenText(const nb::list& paths, int64_t least_splits, const std::string& encoding,
                  bool must_be_text) const {
    const std::vector<std::string> inputs = TextsOf(paths);
    const TextFileOptions options{least_splits, encoding, must_be_text};
    return {engine, Run(*engine, [&] { return OpenTextFiles(engine->job(), inputs, options); })};
  }

  // Keeps the GIL: nearly all of the work is the iterator's.
  Chunks Store(uint32_t partitions, const nb::iterable& chunks) const {
    const nb::iterator rest = nb::iter(chunks);
    nb::bytes held;
    const auto next = [&]() -> std::optional<Chunk> {
      const nb::object item = nb::steal(PyIter_Next(rest.ptr()));
      if (PyErr_Occurred() != nullptr) throw nb::python_error();
      if (!item.is_valid()) return std::nullopt;
      held = nb::cast<nb::bytes>(item[1]);
      return Chunk{nb::cast<uint32_t>(item[0]), ViewOf(held)};
    };
    return {engine, Check(StoreChunks(engine->job(), partitions, next))};
  }

  WorkerTasks Tasks(const nb::bytes& program, const std::vector<Chunks>& inputs,
                    std::vector<uint32_t> partitions, std::vector<int> workers) const {
    WorkerStage stage{std::string(ViewOf(program)), {}, std::move(partitions), std::move(workers)};
    for (const Chunks& input : inputs) stage.inputs.push_back(input.source);
    return {engine, std::make_shared<WorkerSource>(std::move(stage))};
  }
};

void Bind(nb::module_& module) {
  nb::class_<Chunks>(module, "Chunks").def_prop_ro("partitions", [](const Chunks& chunks) {
    return chunks.source->num_splits();
  });
  nb::class_<WorkerTasks>(module, "WorkerTasks")
      .def("collect", &WorkerTasks::Collect)
      .def("shuffle", &WorkerTasks::Shuffle)
      .def("save_text", &WorkerTasks::SaveText)
      .def_prop_ro("raised", [](const WorkerTasks& tasks) { return BytesOf(tasks.source->raised()); });
  nb::class_<ChunkEngine>(module, "ChunkEngine")
      .def(nb::init<EnginePtr>())
      .def("open_text", &ChunkEngine::OpenText)
      .def("store", &ChunkEngine::Store)
      .def("tasks", &ChunkEngine::Tasks)
      .def_prop_ro("threads", [](const ChunkEngine& self) { return self.engine->job().threads(); })
      .def_prop_ro("cores",
                   [](const ChunkEngine& self) {
                     return self.settings().threads > 0 ? self.settings().threads : UsableCores();
                   })
      .def_prop_ro("configured_parallelism",
                   [](const ChunkEngine& self) { return self.settings().default_parallelism; });
}

const bool kRegistered = RegisterBindings(Bind);

}  // namespace
}  // namespace croupier::python
