#include "cli/progress_bar.h"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>

namespace croupier {
namespace {

constexpr auto kRedrawInterval = std::chrono::milliseconds(100);
constexpr int64_t kBarCells = 20;

}  // namespace

ProgressBar::ProgressBar(Job& job, bool visible) : job_(job) {
  if (!visible || isatty(STDERR_FILENO) == 0) return;
  job.progress().on_stage_end = [this] {
    const std::scoped_lock lock(mutex_);
    Erase();
  };
  painter_ = std::jthread([this](const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (!stopped_.wait_for(lock, stop, kRedrawInterval, [&] { return stop.stop_requested(); })) Draw();
  });
}

ProgressBar::~ProgressBar() {
  painter_ = {};
  job_.progress().on_stage_end = nullptr;
  Erase();
}

void ProgressBar::Say(const std::string& line) {
  const std::scoped_lock lock(mutex_);
  Erase();
  fmt::print(stderr, "{}\n", line);
}

void ProgressBar::Draw() {
  const Progress& progress = job_.progress();
  const int64_t tasks = progress.tasks;
  if (tasks == 0) return;
  const int64_t done = std::min<int64_t>(progress.tasks_done, tasks);
  const int64_t filled = done * kBarCells / tasks;
  fmt::print(stderr, "\rstage {} [{:#<{}}{:.<{}}] {}/{} tasks, {}, {:.1f} s\x1b[K", progress.stage.load(), "",
             filled, "", kBarCells - filled, done, tasks, FormatCount(progress.rows, "row"),
             job_.elapsed_seconds());
  drawn_ = true;
}

void ProgressBar::Erase() {
  if (std::exchange(drawn_, false)) fmt::print(stderr, "\r\x1b[K");
}

}  // namespace croupier
