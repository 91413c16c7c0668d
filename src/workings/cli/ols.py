"""`workings ols`: a regression on a data file."""

import json

import click

lazy from workings.regression.fitting import ols
lazy from workings.regression.fitting.records import fit_to_record


@click.command("ols")
@click.argument("data")
@click.argument("formula")
@click.option("--json", "as_json", is_flag=True, help="Print the exact results as JSON.")
@click.option("--robust", is_flag=True, help="Use robust (HC1) standard errors.")
@click.option(
    "--working", type=click.Choice(["text", "latex"]), is_flag=False, flag_value="text", help="Show the steps."
)
@click.option("--sheet", help="The sheet of a workbook, if several have the columns.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, if the file is ambiguous.")
def run_ols(
    data: str, formula: str, as_json: bool, robust: bool, working: str | None, sheet: str | None, decimal: str | None
) -> None:
    """Fit FORMULA, such as 'y ~ x1 + x2', to the CSV, TSV, Excel, Stata, SPSS or SAS file DATA, exactly."""
    if as_json and working:
        raise click.UsageError("--json and --working are mutually exclusive. Pass only one of them.")
    fit = ols(formula, data, sheet=sheet, decimal=decimal)
    if as_json:
        click.echo(json.dumps(fit_to_record(fit, robust), indent=2))
    elif working == "latex":
        click.echo(fit.latex())
    else:
        table = repr(fit.table(robust=robust))
        if working:
            fit.show()
            click.echo()
        click.echo(table)
