// What the classes of the public C++ API hold, and how they turn the engine's failures into exceptions.
#pragma once

#include <exception>
#include <type_traits>
#include <vector>

#include "api/frame.h"
#include "croupier/croupier.h"

namespace croupier {

struct Context::State {
  EnginePtr engine;
};

struct DataFrame::State {
  Frame frame;
};

struct Partitions::State {
  EnginePtr engine;
  SourcePtr rows;  // kept, with exact counts
};

// Carries what a user's function threw through the engine, so that Check throws that very exception.
Status StatusOfException(std::exception_ptr exception);

void Check(const Status& status);
template <typename T>
T Check(Result<T> result) {
  Check(result.status());
  return result.MoveValueUnsafe();
}

// Takes the engine's turn. `work` returns a Status, or a Result whose value is passed on.
template <typename Work>
auto Call(Engine& engine, const Work& work) {
  if constexpr (std::is_same_v<decltype(work()), Status>) {
    Check(engine.Run([&] {
      engine.job().Resume();
      return work();
    }));
  } else {
    decltype(work()) result;
    Call(engine, [&] { return (result = work()).status(); });
    return result.MoveValueUnsafe();
  }
}

std::vector<OutputFile> FilesOf(const WriteOutcome& outcome);

// Empty for 0, which stands for an option that was left out.
std::string OptionText(int64_t number);

// Fails if the partitioner is incomplete, or names a column that `schema` lacks.
Result<PartitionerPtr> AdaptPartitioner(const CustomPartitioner& custom, const arrow::Schema& schema);

}  // namespace croupier
