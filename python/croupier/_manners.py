"""What the native module calls to reach the user: exceptions, warnings and the progress bar."""


def error_for(kind: str, message: str) -> Exception:
    return OSError(message) if kind == "IOError" else ValueError(message)


def notify(text: str) -> None:
    import warnings

    warnings.warn(text, stacklevel=2)


class ProgressBar:
    def draw(self, line: str, seconds: float) -> None: ...
    def erase(self) -> None: ...
