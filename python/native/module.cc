#include "native/module.h"

#include <nanobind/stl/shared_ptr.h>

#include "api/job_text.h"
#include "native/options.h"

namespace croupier::python {
namespace {

std::vector<void (*)(nb::module_&)>& Binders() {
  static std::vector<void (*)(nb::module_&)> binders;
  return binders;
}

class PythonErrorDetail final : public arrow::StatusDetail {
 public:
  explicit PythonErrorDetail(nb::python_error&& error) : error_(std::move(error)) {}

  const char* type_id() const override { return "croupier.python"; }
  std::string ToString() const override { return "a Python exception"; }
  const nb::python_error& error() const { return error_; }

 private:
  const nb::python_error error_;
};

// None once Python has let go of it.
nb::object OwnerOf(Engine& engine) {
  const nb::object owner = nb::find(engine);
  return owner ? owner : nb::none();
}

nb::object Manners(const char* name) { return nb::module_::import_("croupier._manners").attr(name); }

}  // namespace

bool RegisterBindings(void (*bind)(nb::module_&)) noexcept {
  Binders().push_back(bind);
  return true;
}

Status StatusOf(nb::python_error&& error) {
  return {arrow::StatusCode::UnknownError, "a Python function failed",
          std::make_shared<PythonErrorDetail>(std::move(error))};
}

void Check(const Status& status) {
  if (status.ok()) return;
  if (const auto* detail = dynamic_cast<const PythonErrorDetail*>(status.detail().get()))
    throw nb::python_error(detail->error());
  const char* kind = status.IsAlreadyExists() ? "exists"
                     : status.IsIOError()     ? "storage"
                     : status.IsOutOfMemory() ? "memory"
                                              : "invalid";
  const nb::object error = Manners("error_for")(kind, FromText(status.message()));
  PyErr_SetObject(error.type().ptr(), error.ptr());
  throw nb::python_error();
}

void Watch(Engine& engine, const std::function<Status(const Engine::Watcher&)>& work) {
  const double start = engine.job().elapsed_seconds();
  nb::object bar;
  Status interruption;
  const Engine::Watcher watcher = [&] {
    const nb::gil_scoped_acquire gil;
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      const double seconds = engine.job().elapsed_seconds() - start;
      if (!bar) bar = Manners("ProgressBar")(OwnerOf(engine));
      bar.attr("draw")(FromText(FormatProgress(engine.job().progress(), seconds)), seconds);
    } catch (nb::python_error& error) {
      interruption = StatusOf(std::move(error));
    }
    return interruption.ok();
  };
  Status status;
  {
    const nb::gil_scoped_release no_gil;
    status = CatchExceptions([&] { return work(watcher); });
  }
  if (bar) bar.attr("erase")();
  Check(interruption);
  for (const std::string& notice : engine.TakeNotices()) Manners("notify")(OwnerOf(engine), FromText(notice));
  Check(status);
}

std::string ToText(nb::handle text) {
  const auto bytes = nb::steal<nb::bytes>(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape"));
  if (!bytes.is_valid()) throw nb::python_error();
  return {bytes.c_str(), bytes.size()};
}

nb::str FromText(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), text.size(), "surrogateescape");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

}  // namespace croupier::python

NB_MODULE(_native, module) {
  using namespace croupier;
  using namespace croupier::python;
  // Sessions are commonly still open when the interpreter exits.
  nb::set_leak_warnings(false);
  module.attr("__version__") = CROUPIER_VERSION;
  nb::class_<Engine>(module, "Engine", nb::dynamic_attr())
      .def_static("make", [](const nb::dict& options,
                             bool dry_run) { return Check(Engine::Make(JobOptionsIn(options), dry_run)); })
      .def_prop_ro("threads", [](Engine& engine) { return engine.job().threads(); });
  for (const auto bind : Binders()) bind(module);
}
