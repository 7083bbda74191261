from collections.abc import Mapping

__version__: str

class Engine:
    @staticmethod
    def make(options: Mapping[str, object], dry_run: bool, /) -> Engine: ...
    @property
    def threads(self) -> int: ...
