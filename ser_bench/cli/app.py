"""The application, the options that commands share, and how errors end a command."""

import errno
import inspect
import json
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

import ser_bench
from ser_bench.errors import InputError, SerbenchError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
WORK = ("data", "cache", "jobs", "set", "backend", "scheduler")
RecipeArgument = Annotated[str, typer.Argument(metavar="RECIPE", help="A YAML file, or the name of a shipped recipe.")]
_DATA = typer.Option(metavar="DIR", help="Holds emodb/ and other corpora. Or SERBENCH_DATA.")
_CACHE = typer.Option(metavar="DIR", help="Holds extracted features. Or SERBENCH_CACHE.")


class Backend(StrEnum):
    local = "local"
    dask = "dask"


@dataclass
class Shared:
    data: Annotated[Path | None, _DATA] = None
    cache: Annotated[Path | None, _CACHE] = None
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where results go.")] = Path("results")
    jobs: Annotated[int | None, typer.Option(metavar="N", help="Cores to use. By default, all that are usable.")] = None
    set: Annotated[list[str] | None, typer.Option(metavar="KEY=VALUE", help="Change the recipe. Repeatable.")] = None
    backend: Annotated[Backend, typer.Option(help="Where the work runs.")] = Backend.local
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="The Dask scheduler.")] = None
    json: Annotated[bool, typer.Option("--json", help="Print only JSON on standard output.")] = False
    debug: Annotated[bool, typer.Option("--debug", help="Show a traceback with an error.")] = False
    progress: Any = field(default=None, init=False)

    @property
    def where(self) -> dict[str, Any]:
        """The keyword arguments of the Python functions."""
        from ser_bench.cli.progress import Bars

        if (self.backend == Backend.dask) != bool(self.scheduler):
            raise InputError("--backend dask and --scheduler ADDRESS go together.")
        self.progress = self.progress or Bars()
        return {name: getattr(self, name) for name in ("data", "cache", "out", "jobs", "scheduler", "progress")}

    def finish(self, content: Any, show: Callable[[], None]) -> None:
        """Print a command's result, as JSON or for people."""
        self.hide_progress()
        if self.json:
            print(json.dumps(content, indent=1, default=str))
        else:
            show()

    def hide_progress(self) -> None:
        if self.progress:
            self.progress.close()

    def complain(self, error: Exception) -> tuple[str, int]:
        """Print an error on standard error. Returns its message and exit status."""
        from ser_bench.cli.output import printable

        self.hide_progress()
        if self.debug:
            traceback.print_exception(error)
        if isinstance(error, SerbenchError):
            message = str(error)
        elif isinstance(error, OSError) and error.strerror:
            mend = " Free some space and rerun: extracted features are kept." if error.errno == errno.ENOSPC else ""
            message = f"{error.filename or 'Cannot write'}: {error.strerror}.{mend}"
        else:
            first_line = str(error).partition("\n")[0]
            message = f"{type(error).__name__}: {first_line} (--debug shows where)"
        print(f"error: {printable(message)}", file=sys.stderr)
        return message, getattr(error, "exit_status", 1)


def command(name: str, *options: str) -> Callable[[Callable[..., Any]], None]:
    """Add a command. Its first argument gets the shared `options`; what it returns is the exit status."""
    chosen = [option for option in fields(Shared) if option.name in (*options, "json", "debug")]

    def add(function: Callable[..., Any]) -> None:
        def call(**given: Any) -> None:
            shared = Shared(**{option.name: given.pop(option.name) for option in chosen})
            try:
                status = function(shared, **given)
            except KeyboardInterrupt:
                shared.hide_progress()
                print("Stopped. Run it again to resume from any finished features and folds.", file=sys.stderr)
                status = 130
            except BrokenPipeError:
                raise
            except Exception as error:
                message, status = shared.complain(error)
                shared.finish({"error": message, "status": status}, lambda: None)
            raise typer.Exit(status or 0)

        # typer reads a command's options from its signature.
        _, *parameters = inspect.signature(function).parameters.values()
        for option in chosen:
            kind = inspect.Parameter.KEYWORD_ONLY
            parameters.append(inspect.Parameter(option.name, kind, default=option.default, annotation=option.type))
        call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        app.command(name, help=function.__doc__)(call)

    return add


def _version(asked: bool) -> None:
    if asked:
        print(f"serbench {ser_bench.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Show the version.")] = False,
) -> None:
    """An experiment runner for speech emotion recognition. Try: serbench run demo"""
