"""The exceptions that lanekit raises."""


class Error(Exception):
    """Any failure of the library. Its text names the cause."""


class InvalidArgumentError(Error, ValueError):
    pass


class CompileError(Error):
    """Its text has all that the compiler said."""


class KernelError(Error):
    """The checker found a bug, or an assertion failed. The whole report is on standard error."""


def error_for(status: str, cause: str, messages: str) -> Error:
    if status == "invalid argument" and " does not compile: " in cause:
        return CompileError(f"{cause}\n\n{messages}")
    kinds = {"invalid argument": InvalidArgumentError, "kernel error": KernelError}
    return kinds.get(status, Error)(cause)
