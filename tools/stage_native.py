"""Lays out the native libraries as the plugin's jar carries them."""

import argparse
import platform
import shutil
from pathlib import Path

# The JVM's os.arch for each machine that it names differently.
JAVA_ARCHITECTURES = {"x86_64": "amd64"}


def stage(libraries: list[Path], resources: Path) -> None:
    machine = platform.machine()
    folder = resources / "croupier/native" / f"linux-{JAVA_ARCHITECTURES.get(machine, machine)}"
    shutil.rmtree(resources / "croupier/native", ignore_errors=True)
    folder.mkdir(parents=True)
    for library in libraries:
        shutil.copy2(library, folder)
    (folder / "libraries").write_text("".join(f"{library.name}\n" for library in libraries))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", type=Path, nargs="+", help="the plugin's, and those to put beside it")
    parser.add_argument("resources", type=Path, help="the folder that becomes the jar's root")
    options = parser.parse_args()
    stage(options.libraries, options.resources)


if __name__ == "__main__":
    main()
