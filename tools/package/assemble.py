"""Fills the wheel with the built programs, a private copy of Arrow, the plugin's jar and the licences."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import Distribution, distribution, distributions
from pathlib import Path

from private_arrow import PrivateArrow, add_arguments

ROOT = Path(__file__).resolve().parents[2]
LICENCE_PREFIXES = ("LICENSE", "LICENCE", "COPYING", "NOTICE")


def licences_of(package: Distribution) -> list[Path]:
    return [Path(file.locate()) for file in package.files or [] if ".dist-info/licenses/" in str(file)]


def copy_licences(options: argparse.Namespace, destination: Path) -> None:
    pyarrow = next(iter(distributions(name="pyarrow", path=[str(options.arrow.parent)])))
    licences = {"arrow": licences_of(pyarrow)}
    licences |= {name: licences_of(distribution(name)) for name in ["nanobind", "tzdata"]}
    for name, source in (entry.split("=", 1) for entry in options.source):
        licences[name] = [
            file
            for file in Path(source).iterdir()
            if file.is_file() and file.name.startswith(LICENCE_PREFIXES)
        ]
    for name, files in licences.items():
        if not files:
            sys.exit(f"found no licence of {name}")
        (destination / name).mkdir(parents=True, exist_ok=True)
        for file in files:
            shutil.copyfile(file, destination / name / file.name)


def assemble(options: argparse.Namespace, scratch: Path) -> None:
    ours = [file for file in [options.command, options.module, options.plugin] if file]
    arrow = PrivateArrow(options, ours)
    bundle = options.package / "bundle"
    linked = arrow.install_libraries(bundle)
    arrow.install(options.command, bundle / options.command.name)
    arrow.install(options.module, options.package / options.module.name, "$ORIGIN/bundle")
    copy_licences(options, options.metadata / "licenses")

    if options.plugin:  # it leaves S3 to Hadoop
        resources = scratch / "jar"
        plugin = arrow.install(options.plugin, scratch / options.plugin.name)
        subprocess.check_call([sys.executable, ROOT / "tools/stage_native.py", *linked, plugin, resources])
        copy_licences(options, resources / "META-INF/licenses")
        shutil.copyfile(ROOT / "LICENSE", resources / "META-INF/LICENSE")
        subprocess.check_call([ROOT / "dev", "jar", resources, bundle / "croupier.jar"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--source", action="append", default=[], help="NAME=FOLDER of a library linked in")
    parser.add_argument("--command", type=Path, required=True)
    parser.add_argument("--module", type=Path, required=True)
    parser.add_argument("--plugin", type=Path, help="without it the wheel has no jar")
    parser.add_argument("--metadata", type=Path, required=True, help="the wheel's dist-info folder")
    parser.add_argument("package", type=Path, help="the wheel's croupier folder")
    with tempfile.TemporaryDirectory() as scratch:
        assemble(parser.parse_args(), Path(scratch))


if __name__ == "__main__":
    main()
