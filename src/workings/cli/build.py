"""`workings build`."""

from contextlib import suppress
from pathlib import Path

import click

from workings.errors import WorkingsError
from workings.limits import MAX_VARIANT_COUNT
from workings.sheets.loader import find_sheet_files, watch_sheet_files
from workings.sheets.output_names import OUTPUT_FORMATS
from workings.sheets.pdf import ENGINES, MISSING_ENGINE_MESSAGE, find_installed_engines
from workings.sheets.sheet import TEMPLATE_NAMES
lazy from workings.sheets.builder import BuildResult, SheetBuilder

MAX_LISTED_FILE_COUNT = 24


def _parse_formats(context: click.Context, option: click.Parameter, value: str) -> list[str]:
    return [click.Choice(OUTPUT_FORMATS).convert(name.strip().lower(), option, context) for name in value.split(",")]


@click.command("build")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--out",
    "output_directory",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    default="output",
    show_default=True,
    help="The output directory.",
)
@click.option(
    "--format",
    "formats",
    metavar="LIST",
    default=",".join(OUTPUT_FORMATS),
    show_default=True,
    callback=_parse_formats,
    help="The output formats, separated by commas.",
)
@click.option("--template", type=click.Choice(TEMPLATE_NAMES), help="The LaTeX template, which overrides each sheet's.")
@click.option(
    "--engine",
    type=click.Choice(ENGINES),
    help="The TeX engine. By default, the first of these on the PATH that can typeset the text.",
)
@click.option(
    "--variants",
    "variant_count",
    metavar="N",
    type=click.IntRange(1, MAX_VARIANT_COUNT),
    help="Make N versions, and a CSV of their answers.",
)
@click.option("--seed", type=int, default=1, show_default=True, help="The same seed draws the same numbers.")
@click.option("--watch", is_flag=True, help="Rebuild whenever a file is saved, until Ctrl-C.")
def run_build(
    paths: tuple[Path, ...],
    output_directory: Path,
    formats: list[str],
    template: str | None,
    engine: str | None,
    variant_count: int | None,
    seed: int,
    watch: bool,
) -> None:
    """Make the key and the handout of each sheet.

    A PATH is a sheet file, NAME.py, or a directory of them. The default is derivations/.
    """
    paths = paths or (Path("derivations"),)
    builder = SheetBuilder(
        output_directory, formats, (engine,) if engine else find_installed_engines(), template, variant_count, seed
    )
    if set(formats) == {"pdf"} and not builder.engines:
        raise WorkingsError(MISSING_ENGINE_MESSAGE)
    files = find_sheet_files(paths)
    if not watch:
        _print_result(builder.build_sheets(files), output_directory)
    if "pdf" in formats and not builder.engines:
        click.echo(MISSING_ENGINE_MESSAGE)
    if watch:
        with suppress(KeyboardInterrupt):
            _rebuild_on_change(builder, paths)


def _rebuild_on_change(builder: SheetBuilder, paths: tuple[Path, ...]) -> None:
    for _ in watch_sheet_files(paths):
        try:
            _print_result(builder.build_sheets(find_sheet_files(paths)), builder.output_directory)
        except WorkingsError as error:
            click.echo(f"Error: {error}", err=True)
        click.echo("Watching for changes. Press Ctrl-C to stop.")


def _print_result(result: BuildResult, output_directory: Path) -> None:
    for verb, paths in ("Removed", result.removed_paths), ("Wrote", result.written_paths):
        if len(paths) > MAX_LISTED_FILE_COUNT:
            click.echo(f"{verb} {len(paths)} files in {output_directory}, from {paths[0].name} to {paths[-1].name}")
        elif paths:
            click.echo("\n".join(f"{verb} {path}" for path in paths))
