"""The command line."""

import io
import sys

import click

from workings.cli.build import run_build
from workings.cli.check import run_check
from workings.cli.new import run_new
from workings.cli.ols import run_ols
from workings.errors import INTERRUPTED_STATUS, WorkingsError


class InvalidInputError(click.ClickException):
    """A `WorkingsError`, which Click prints without a traceback."""

    exit_code = 2


class CommandGroup(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # A pipe on Windows cannot encode Greek letters.
        try:
            return super().invoke(ctx)
        except WorkingsError as error:
            raise InvalidInputError(str(error)) from error
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED_STATUS)


@click.group(
    cls=CommandGroup,
    commands=[run_build, run_check, run_new, run_ols],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="workings", prog_name="workings")
def main() -> None:
    """Exact probability and regression that shows its work, and checks yours."""
