"""Writes the C++ source that defines zone_files.h, from Python's tzdata package."""

import sys
from importlib.resources import files
from pathlib import Path


def literal(data: bytes) -> str:
    return '"' + "".join(f"\\{byte:o}" for byte in data) + '"sv'


tzdata = files("tzdata")
zones = {name: (tzdata / "zoneinfo" / name).read_bytes() for name in (tzdata / "zones").read_text().split()}
rows = "\n".join(f'{{"{name}"sv, {literal(data)}}},' for name, data in zones.items())
Path(sys.argv[1]).write_text(f"""#include "zone_files.h"
using namespace std::literals;
static constexpr croupier::ZoneFile kFiles[] = {{{rows}}};
std::span<const croupier::ZoneFile> croupier::ZoneFiles() {{ return kFiles; }}
""")
