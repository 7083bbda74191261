// The extension module croupier._native: how a file adds bindings to it, and how they call the engine.
#pragma once

#include <nanobind/nanobind.h>

#include <functional>
#include <string>
#include <type_traits>

#include "api/engine.h"

namespace croupier::python {

namespace nb = nanobind;

// Each file registers its own: `const bool kRegistered = RegisterBindings(Bind);`. They run in no fixed
// order, after the class Engine is bound. Take one as `const EnginePtr&`, with nanobind/stl/shared_ptr.h.
bool RegisterBindings(void (*bind)(nb::module_&)) noexcept;

// Carries a Python exception through the engine, so that Check raises that very exception. Needs the GIL.
Status StatusOf(nb::python_error&& error);

// Raises the exception that suits a failure. Needs the GIL.
void Check(const Status& status);
template <typename T>
T Check(Result<T> result) {
  Check(result.status());
  return result.MoveValueUnsafe();
}

// Calls `work` on this thread without the GIL. Its watcher runs Python's signal handlers and draws the
// progress bar. Afterwards notices become warnings, and a failure or a handler's exception is raised.
void Watch(Engine& engine, const std::function<Status(const Engine::Watcher&)>& work);

// Engine::Run under Watch: `work` runs on another thread, without the GIL, and Ctrl-C cancels its job.
// It returns a Status, or a Result whose value is passed on.
template <typename Work>
auto Run(Engine& engine, const Work& work) {
  if constexpr (std::is_same_v<decltype(work()), Status>) {
    Watch(engine, [&](const Engine::Watcher& watcher) { return engine.Run(work, watcher); });
  } else {
    decltype(work()) result;
    Run(engine, [&] { return (result = work()).status(); });
    return result.MoveValueUnsafe();
  }
}

// Text that may hold bytes which are not UTF-8, as paths do. They pass as surrogates.
std::string ToText(nb::handle text);
nb::str FromText(std::string_view text);

}  // namespace croupier::python
