"""A sheet as one printable HTML file that needs no network."""

lazy from markupsafe import Markup

from workings.answer.html import CSS, render_html, sentence_to_html
from workings.sheets.document import SheetDocument, enumerate_parts, format_heading, format_points, insert_points
from workings.sheets.html_templates import render_html_template


class HtmlDocument(SheetDocument):
    width = 38.0

    def render_source(self) -> str:
        return render_html_template(
            "sheets/sheet.html.jinja",
            document=self,
            working_css=Markup(CSS),
            render_sentence=lambda sentence: Markup(sentence_to_html(sentence, self.page.style)),
            render_steps=lambda steps: Markup(render_html(steps, self.page)),
            enumerate_parts=enumerate_parts,
            format_heading=format_heading,
            format_points=format_points,
            insert_points=insert_points,
        )
