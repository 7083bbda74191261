// Paths as Storage takes them: names joined by single slashes, with none at the end.
#pragma once

#include <string>
#include <string_view>

namespace croupier {

// Either part may be empty.
inline std::string ChildPath(std::string_view directory, std::string_view relative) {
  std::string path(directory);
  if (!path.empty() && !relative.empty() && path.back() != '/') path += '/';
  return path.append(relative);
}

// Empty for a bare name.
inline std::string ParentPath(std::string_view path) {
  const size_t slash = path.rfind('/');
  return slash == std::string_view::npos ? "" : std::string(path.substr(0, slash == 0 ? 1 : slash));
}

inline std::string LastName(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }

// Whether `path` is `directory` or lies below it.
inline bool IsWithin(std::string_view path, std::string_view directory) {
  return path == directory || (path.starts_with(directory) && path[directory.size()] == '/') ||
         directory == "/";
}

}  // namespace croupier
