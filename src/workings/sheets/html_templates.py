"""Rendering of the Jinja2 templates that ship in the `workings` package."""

import html
from functools import cache

lazy import jinja2
lazy from markupsafe import Markup


def render_html_template(template_path: str, **context: object) -> str:
    """Render the template at `template_path`, relative to the package. Every value but a `Markup` is escaped."""
    return _get_environment().get_template(template_path).render(context)


@cache
def _get_environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader("workings", ""),
        autoescape=True,
        finalize=_escape_value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )


def _escape_value(value: object) -> Markup:
    """Escape `value` with the entities that the HTML of a working uses: `&quot;`, where Jinja2 writes `&#34;`."""
    return value if isinstance(value, Markup) else Markup(html.escape(str(value)))
