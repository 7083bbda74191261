"""Fills the wheel with the built programs, a private copy of Arrow, the plugin's jar and the licences.

Arrow's libraries and all of their symbols are renamed. They export OpenSSL, Thrift and more beside Arrow itself,
so the dynamic loader would otherwise mix them with those of pyarrow, Hadoop or another plugin.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import Distribution, distribution, distributions
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LINKED_LIBRARIES = ["arrow", "arrow_compute", "parquet"]
# Loaded on first use. The plugin leaves remote files to Hadoop, so only the wheel has it.
S3_LIBRARY = "arrow_s3"
SYMBOLS_FOUND_BY_NAME = {"arrow_filesystem_get_registry"}
LICENCE_PREFIXES = ("LICENSE", "LICENCE", "COPYING", "NOTICE")


def private_name(library: Path) -> str:
    return "libcroupier_" + library.name.removeprefix("lib")


def symbols(nm: str, files: list[Path], *flags: str) -> set[str]:
    listing = subprocess.check_output([nm, "--dynamic", "--portability", *flags, *files], text=True)
    return {line.split()[0] for line in listing.splitlines() if line and not line.endswith(":")}


def private_symbols(nm: str, arrow: list[Path], ours: list[Path]) -> set[str]:
    # Arrow repeats a few functions of the standard library. A reference with a version means the system's.
    versioned = {name.split("@")[0] for name in symbols(nm, [*arrow, *ours]) if "@" in name}
    return symbols(nm, arrow, "--defined-only") - versioned - SYMBOLS_FOUND_BY_NAME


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
    arrow = [next(options.arrow.glob(f"lib{name}.so.*")) for name in [*LINKED_LIBRARIES, S3_LIBRARY]]
    ours = [file for file in [options.command, options.module, options.plugin] if file]
    renames = scratch / "renames"
    names = sorted(private_symbols(options.nm, arrow, ours))
    renames.write_text("".join(f"{name} croupier_{name}\n" for name in names))

    def install(source: Path, target: Path, search_path: str = "$ORIGIN") -> Path:
        subprocess.check_call([options.strip, "--strip-unneeded", "-o", target, source])
        target.chmod(0o755)
        edits = [["--rename-dynamic-symbols", str(renames)], ["--set-rpath", search_path, "--force-rpath"]]
        edits += [[word for old in arrow for word in ("--replace-needed", old.name, private_name(old))]]
        edits += [["--set-soname", target.name]] if source in arrow else []
        for edit in edits:
            subprocess.check_call([options.patchelf, *edit, target])
        return target

    bundle = options.package / "bundle"
    bundle.mkdir(parents=True, exist_ok=True)
    *linked, _s3 = [install(library, bundle / private_name(library)) for library in arrow]
    install(options.command, bundle / options.command.name)
    install(options.module, options.package / options.module.name, "$ORIGIN/bundle")
    copy_licences(options, options.metadata / "licenses")

    if options.plugin:
        resources = scratch / "jar"
        plugin = install(options.plugin, scratch / options.plugin.name)
        subprocess.check_call([sys.executable, ROOT / "tools/stage_native.py", *linked, plugin, resources])
        copy_licences(options, resources / "META-INF/licenses")
        shutil.copyfile(ROOT / "LICENSE", resources / "META-INF/LICENSE")
        subprocess.check_call([ROOT / "dev", "jar", resources, bundle / "croupier.jar"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for tool in ["nm", "strip", "patchelf"]:
        parser.add_argument(f"--{tool}", required=True)
    parser.add_argument("--arrow", type=Path, required=True, help="the pyarrow folder")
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
