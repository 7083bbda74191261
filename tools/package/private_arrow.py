"""Installs a program or library beside a private copy of Arrow.

Arrow's libraries and all of their symbols are renamed. They export OpenSSL, Thrift and more beside Arrow
itself, so the dynamic loader would otherwise mix them with those of pyarrow, Hadoop or another plugin.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

LINKED_LIBRARIES = ["arrow", "arrow_compute", "parquet"]
S3_LIBRARY = "arrow_s3"  # loaded on first use
SYMBOLS_FOUND_BY_NAME = {"arrow_filesystem_get_registry"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for tool in ["nm", "strip", "patchelf"]:
        parser.add_argument(f"--{tool}", required=True)
    parser.add_argument("--arrow", type=Path, required=True, help="the pyarrow folder")


def private_name(library: Path) -> str:
    return "libcroupier_" + library.name.removeprefix("lib")


class PrivateArrow:
    def __init__(self, options: argparse.Namespace, users: list[Path]) -> None:
        """`users` are all the files that will be installed against this copy."""
        self.tools = options
        self.libraries = [
            next(options.arrow.glob(f"lib{name}.so.*")) for name in [*LINKED_LIBRARIES, S3_LIBRARY]
        ]
        # Arrow repeats a few functions of the standard library. A name with a version means the system's.
        versioned = {name.split("@")[0] for name in self.symbols([*self.libraries, *users]) if "@" in name}
        private = self.symbols(self.libraries, "--defined-only") - versioned - SYMBOLS_FOUND_BY_NAME
        self.renames = "".join(f"{name} croupier_{name}\n" for name in sorted(private))

    def symbols(self, files: list[Path], *flags: str) -> set[str]:
        listing = subprocess.check_output([self.tools.nm, "--dynamic", "--portability", *flags, *files])
        return {line.split()[0] for line in listing.decode().splitlines() if line and not line.endswith(":")}

    def install(self, source: Path, target: Path, search_path: str = "$ORIGIN") -> Path:
        target.parent.mkdir(parents=True, exist_ok=True)
        subprocess.check_call([self.tools.strip, "--strip-unneeded", "-o", target, source])
        target.chmod(0o755)
        with tempfile.NamedTemporaryFile() as renames:
            Path(renames.name).write_text(self.renames)
            edits = [
                ["--rename-dynamic-symbols", renames.name],
                ["--set-rpath", search_path, "--force-rpath"],
                [
                    word
                    for old in self.libraries
                    for word in ("--replace-needed", old.name, private_name(old))
                ],
            ]
            if source in self.libraries:
                edits.append(["--set-soname", target.name])
            for edit in edits:
                subprocess.check_call([self.tools.patchelf, *edit, target])
        return target

    def install_libraries(self, folder: Path) -> list[Path]:
        """Returns those that are needed without S3."""
        installed = [self.install(library, folder / private_name(library)) for library in self.libraries]
        return installed[: len(LINKED_LIBRARIES)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--bundle", type=Path, required=True, help="where Arrow's libraries go")
    parser.add_argument(
        "--search-path", required=True, help="that folder as the target sees it, from $ORIGIN"
    )
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path)
    options = parser.parse_args()
    arrow = PrivateArrow(options, [options.source])
    arrow.install_libraries(options.bundle)
    arrow.install(options.source, options.target, options.search_path)


if __name__ == "__main__":
    main()
