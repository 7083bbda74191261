#include "cli/progress_bar.h"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>

#include "api/job_text.h"

namespace croupier {
namespace {

constexpr auto kRedrawInterval = std::chrono::milliseconds(100);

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
  const std::string line = FormatProgress(job_.progress(), job_.elapsed_seconds());
  if (line.empty()) return;
  fmt::print(stderr, "\r{}\x1b[K", line);
  drawn_ = true;
}

void ProgressBar::Erase() {
  if (std::exchange(drawn_, false)) fmt::print(stderr, "\r\x1b[K");
}

}  // namespace croupier
