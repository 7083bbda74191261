#include "base/storage_lease.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <fstream>
#include <random>
#include <thread>

#include "base/storage_path.h"

namespace croupier {
namespace {

using Clock = std::chrono::system_clock;  // unlike the steady clock, it runs while the machine sleeps

constexpr std::chrono::seconds kRenewEvery(5);
constexpr std::chrono::seconds kTrustedFor(45);
constexpr std::chrono::seconds kExpiresAfter(60);

// "lock-v1-BOOT-NAMESPACE-": the same for processes that can see each other's ids. The id follows it.
std::string NeighbourPrefix() {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  struct stat process_ids = {};
  if (boot.empty() || stat("/proc/self/ns/pid", &process_ids) != 0)
    boot = std::to_string(std::random_device()());
  return fmt::format("{}-v1-{}-{}-", Storage::kLockName, boot, process_ids.st_ino);
}

bool HolderHasEnded(const std::string& name) {
  const std::string prefix = NeighbourPrefix();
  if (!name.starts_with(prefix)) return false;
  const auto process = static_cast<pid_t>(std::strtol(name.c_str() + prefix.size(), nullptr, 10));
  return process > 0 && kill(process, 0) != 0 && errno == ESRCH;
}

class Lease final : public StorageLock {
 public:
  Lease(Storage& storage, const std::string& directory)
      : storage_(storage),
        path_(ChildPath(directory,
                        fmt::format("{}{}-{:x}", NeighbourPrefix(), getpid(), std::random_device()()))) {}

  ~Lease() override {
    renewer_ = {};
    // The directory goes while this lease still keeps others out, or it could take theirs with it.
    const std::string directory = ParentPath(path_);
    const auto entries = storage_.List(directory);
    const bool alone = entries.ok() && entries->size() == 1 && entries->front().path == path_;
    for (int tries = 0; alone && tries < 2; ++tries) {
      if (storage_.RemoveTree(directory).ok()) return;
    }
    std::ignore = storage_.RemoveFile(path_);
  }

  Result<bool> Take() {
    ARROW_RETURN_NOT_OK(Renew());
    ARROW_ASSIGN_OR_RAISE(const auto entries, storage_.List(ParentPath(path_)));
    const auto own = std::ranges::find(entries, path_, &FileEntry::path);
    if (own == entries.end()) return false;
    for (const FileEntry& entry : entries) {
      const std::string name = LastName(entry.path);
      if (entry.path == path_ || !name.starts_with(Storage::kLockName)) continue;
      // Both times are the server's, so the clocks of the two machines do not matter.
      const std::chrono::nanoseconds age(own->modified_nanos - entry.modified_nanos);
      if (age < kExpiresAfter && !HolderHasEnded(name)) return false;
      ARROW_RETURN_NOT_OK(storage_.RemoveFile(entry.path));
    }
    renewer_ = std::jthread([this](const std::stop_token& stop) { KeepRenewing(stop); });
    return true;
  }

  Status CheckHeld() override {
    if (Clock::now() - renewed_.load() > kTrustedFor) lost_ = true;
    if (!lost_) return Status::OK();
    return Status::IOError(storage_.Display(ParentPath(path_)), ": the lock could not be renewed for ",
                           kTrustedFor.count(),
                           " seconds, so another job may hold it; run the command again");
  }

 private:
  Status Renew() {
    const Clock::time_point started = Clock::now();
    ARROW_RETURN_NOT_OK(storage_.WriteText(path_, ""));
    ARROW_RETURN_NOT_OK(CheckHeld());
    renewed_ = started;
    return Status::OK();
  }

  void KeepRenewing(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    while (!stopped.wait_for(lock, stop, kRenewEvery, [&] { return stop.stop_requested(); }) &&
           CheckHeld().ok()) {
      std::ignore = Renew();
    }
  }

  Storage& storage_;
  const std::string path_;
  std::atomic<Clock::time_point> renewed_ = Clock::now();
  std::atomic<bool> lost_ = false;
  std::jthread renewer_;
};

}  // namespace

Result<std::unique_ptr<StorageLock>> TryLease(Storage& storage, const std::string& directory) {
  auto lease = std::make_unique<Lease>(storage, directory);
  ARROW_ASSIGN_OR_RAISE(const bool taken, lease->Take());
  if (!taken) return nullptr;
  return lease;
}

}  // namespace croupier
