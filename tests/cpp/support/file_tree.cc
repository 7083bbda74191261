#include "support/file_tree.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <sstream>

namespace croupier::testing {

namespace fs = std::filesystem;

TreeRoot::TreeRoot(const FileTree& files) {
  const fs::path parent = access("/dev/shm", W_OK) == 0 ? "/dev/shm" : fs::temp_directory_path();
  std::string name = parent / "croupier-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
  path_ = fs::canonical(name);
  Write(files);
}

TreeRoot::~TreeRoot() { fs::remove_all(path_); }

void TreeRoot::Write(const FileTree& files) const {
  for (const auto& [relative, content] : files) {
    fs::create_directories((path_ / relative).parent_path());
    if (!relative.ends_with('/')) std::ofstream(path_ / relative) << content;
  }
}

FileTree TreeRoot::Read() const {
  FileTree files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path_)) {
    const std::string relative = entry.path().lexically_relative(path_);
    if (entry.is_symlink()) {
      files[relative] = "-> " + fs::read_symlink(entry).string();
    } else if (!entry.is_directory()) {
      files[relative] = (std::ostringstream() << std::ifstream(entry.path()).rdbuf()).str();
    } else if (fs::is_empty(entry)) {
      files[relative + "/"] = "";
    }
  }
  return files;
}

IoHook Lacking(std::string operation, IoHook next) {
  return [lacking = std::move(operation), next = std::move(next)](std::string_view operation,
                                                                  std::string_view path) {
    if (operation == lacking) return Status::NotImplemented("not on this file system");
    return next ? next(operation, path) : Status::OK();
  };
}

bool KillAt(int point, const std::function<void(IoHook)>& work) {
  const pid_t child = fork();
  if (child == 0) {
    std::atomic<int> count = 0;
    work([&](std::string_view, std::string_view) {
      if (count++ >= point) raise(SIGKILL);
      return Status::OK();
    });
    _exit(0);
  }
  int outcome = 0;
  waitpid(child, &outcome, 0);
  if (outcome != 0 && WTERMSIG(outcome) != SIGKILL) throw std::runtime_error("the child crashed");
  return outcome != 0;
}

}  // namespace croupier::testing
