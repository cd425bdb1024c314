"""The `sitecrawl` command. This file loads no library before it is ready for Ctrl-C."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

__all__ = ["command", "main"]

_INTERRUPTED = 130


def command() -> int:
    """As `main`, for a process that then exits with the result. It does so without freeing each of its objects."""
    import atexit
    import os
    import sys

    status = None

    def exit_at_once() -> None:
        try:
            sys.stdout.flush()
            sys.stderr.flush()
        except (AttributeError, OSError, ValueError):
            return  # Python's own way out deals with a stream that is missing, broken or closed
        if status is not None:
            os._exit(status)

    atexit.register(exit_at_once)  # first, so that it runs last
    status = main()
    return status


def main(argv: "Sequence[str] | None" = None) -> int:
    """Do what the words after `sitecrawl` ask, and return the exit status. Without `argv`, they are the process's."""
    try:
        if argv is None:
            _exit_on_ctrl_c()
            import gc

            gc.disable()  # imports make objects that live for good, so collecting during them is wasted
        from sitecrawl.cli.dispatch import dispatch

        return dispatch(argv)
    except KeyboardInterrupt:
        return _INTERRUPTED


def _exit_on_ctrl_c() -> None:
    """An import may swallow a KeyboardInterrupt, or turn it into another error. A run sets its own handler."""
    import os
    import signal

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, lambda *_: os._exit(_INTERRUPTED))
