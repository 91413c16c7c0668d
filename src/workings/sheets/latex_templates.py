"""The LaTeX templates: `article`, `exam`, `beamer`, and a `fragment` to include in another document."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from workings.answer import Step
from workings.answer.latex import render_latex
from workings.answer.steps import sentence_to_latex
from workings.sheets.characters import make_font_preamble
from workings.sheets.document import (
    SheetDocument,
    TaskResponse,
    enumerate_parts,
    format_heading,
    format_points,
    insert_points,
)
from workings.sheets.sheet import SheetProblem, SheetRemark
from workings.sheets.tasks import Task

_PACKAGES = r"""\usepackage{iftex}
\ifPDFTeX
  \usepackage[T1]{fontenc}
\fi
\usepackage{lmodern}
\usepackage{amsmath, amssymb, pgfplots}
\pgfplotsset{compat=1.16}
\renewcommand{\arraystretch}{1.2}
\setlength{\emergencystretch}{6em}"""
_PAGE_LAYOUT = r"""\usepackage[textwidth=6.5in, vmargin=0.9in]{geometry}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.35em}
\raggedbottom"""
_DISPLAY_SPACING = r"""\setlength{\abovedisplayskip}{6pt plus 2pt minus 1pt}
\setlength{\belowdisplayskip}{6pt plus 2pt minus 1pt}
\setlength{\abovedisplayshortskip}{0pt plus 2pt}
\setlength{\belowdisplayshortskip}{5pt plus 2pt minus 1pt}"""


class FragmentDocument(SheetDocument):
    """The problems without a preamble, for a host document that loads amsmath, amssymb and pgfplots."""

    width = 32.0

    def render_source(self) -> str:
        source = "\n".join(filter(None, [self.render_header(), *self.render_entries(), self.render_footer()])) + "\n"
        # The AMS fonts have ⊮ in the slot of a double-struck 1, so it is set in bold, as a working sets an indicator.
        source = source.replace(r"\mathbb{1}", r"\mathbf{1}")
        if not (font_preamble := make_font_preamble(source)):
            return source
        before, packages, after = source.partition(_PACKAGES)
        # A fragment has no preamble. Its host chooses the fonts, and must report a missing character.
        return f"{before}{packages}\n{font_preamble}{after}" if packages else f"\\tracinglostchars=3\n{source}"

    def render_entries(self) -> Iterator[str]:
        for number, entry in self.enumerate_entries():
            if isinstance(entry, str):
                yield self.render_section(entry)
            elif isinstance(entry, SheetRemark):
                yield self.render_remark(entry.title, self.get_remark_steps(entry))
            else:
                yield self.render_problem(number, entry)

    def render_response(self, response: TaskResponse) -> str:
        if response.solution:
            return self.render_solution(response.solution)
        return self.render_space(response.space_cm) if response.space_cm else ""

    def render_header(self) -> str:
        return r"% To be \input in a document that loads amsmath, amssymb and pgfplots."

    def render_footer(self) -> str:
        return ""

    def render_section(self, title: str) -> str:
        return f"\n\\section*{{{self.render_sentence(title)}}}"

    def render_remark(self, title: str, steps: Sequence[Step]) -> str:
        heading = rf"\subsection*{{{self.render_sentence(title)}}}" if title else r"\medskip\noindent"
        return f"\n{heading}\n{self.render_steps(steps)}"

    def render_problem(self, number: int, problem: SheetProblem) -> str:
        points = rf" \textnormal{{\normalsize({format_points(problem.points)})}}" if problem.points else ""
        heading = self.render_sentence(format_heading(number, problem))
        return f"\n\\subsection*{{{heading}{points}}}\n{self.render_tasks(problem)}"

    def render_tasks(self, problem: SheetProblem) -> str:
        parts = [self.render_part(letter, part) for letter, part in enumerate_parts(problem.parts)]
        response = self.render_response(self.get_opening_response(problem))
        return "\n\n".join(filter(None, [self.render_steps(problem.opening.question), response, *parts]))

    def render_part(self, letter: str, part: Task) -> str:
        response = self.render_response(self.get_response(part))
        return f"\\medskip\\noindent\\textbf{{({letter})}} {self.render_steps(insert_points(part))}\n{response}"

    def render_solution(self, steps: Sequence[Step]) -> str:
        return "\\par\\nopagebreak\\noindent\\textit{Solution.}\n" + self.render_steps(steps)

    def render_space(self, space_cm: Decimal) -> str:
        return rf"\par\nopagebreak\rule{{0pt}}{{{space_cm}cm}}\par"

    def render_sentence(self, sentence: str) -> str:
        return sentence_to_latex(sentence, self.page.style)

    def render_steps(self, steps: Sequence[Step]) -> str:
        return render_latex(steps, self.page)


class ArticleDocument(FragmentDocument):
    width = 42.0
    document_class = "article"

    def render_header(self) -> str:
        details = r" \quad\textperiodcentered\quad ".join(map(self.render_sentence, self.header_details))
        lines = [
            rf"\documentclass[11pt, {self.sheet.paper}paper]{{{self.document_class}}}",
            _PACKAGES,
            _PAGE_LAYOUT,
            self.render_class_settings(),
            r"\begin{document}",
            _DISPLAY_SPACING,
            r"\begin{center}",
            rf"{{\LARGE\bfseries {self.render_sentence(self.sheet.title)}\par}}",
            details and rf"\smallskip {details}",
            r"\end{center}",
            "" if self.has_solutions else r"\medskip Name: \rule{7cm}{0.4pt}",
        ]
        return "\n".join(filter(None, lines))

    def render_class_settings(self) -> str:
        return ""

    def render_footer(self) -> str:
        return "\n\\end{document}"


class ExamDocument(ArticleDocument):
    width = 37.0
    document_class = "exam"

    def render_class_settings(self) -> str:
        """Print solutions without the `exam` class's frame, which breaks badly across pages."""
        unframed = r"\renewenvironment{TheSolution}{\par\nopagebreak\solutiontitle\ignorespaces}{\par\medskip}"
        return f"\\printanswers\n{unframed}" if self.has_solutions else ""

    def render_problem(self, number: int, problem: SheetProblem) -> str:
        own_points = problem.opening.points * (not any(part.points for part in problem.parts))
        title = rf" \textbf{{{self.render_sentence(problem.title)}}}\par\nopagebreak" if problem.title else r"\relax"
        parts = [self.render_part(letter, part) for letter, part in enumerate_parts(problem.parts)]
        lines = [
            f"\n\\begin{{questions}}\\setcounter{{question}}{{{number - 1}}}",
            rf"\question{_format_points_option(own_points)}{title}",
            self.render_steps(problem.opening.question),
            self.render_response(self.get_opening_response(problem)),
            *([r"\begin{parts}", *parts, r"\end{parts}"] if parts else []),
            r"\end{questions}",
        ]
        return "\n".join(filter(None, lines))

    def render_part(self, letter: str, part: Task) -> str:
        response = self.render_response(self.get_response(part))
        return f"\\part{_format_points_option(part.points)} \\leavevmode {self.render_steps(part.question)}\n{response}"

    def render_solution(self, steps: Sequence[Step]) -> str:
        return f"\\begin{{solution}}\\leavevmode\n{self.render_steps(steps)}\n\\end{{solution}}"


class BeamerDocument(FragmentDocument):
    """One frame per problem. Long frames break automatically, and in the key each part starts a new slide."""

    width = 39.0
    height = 16.0

    def render_header(self) -> str:
        details = r" \\{} ".join(map(self.render_sentence, self.header_details))
        lines = [
            r"\documentclass[10pt, aspectratio=169, t]{beamer}",
            _PACKAGES,
            r"\splitmaxdepth=2pt % Count the lower half of a table when a frame is broken.",
            r"\usefonttheme[onlymath]{serif}",
            r"\setbeamertemplate{navigation symbols}{}",
            r"\setbeamertemplate{footline}{\hfill\insertpagenumber\quad\vskip4pt}",
            r"\setbeamertemplate{frametitle continuation}[from second][(continued)]",
            r"\begin{document}",
            self.render_title_frame(
                rf"{{\LARGE\structure{{{self.render_sentence(self.sheet.title)}}}\par}}\bigskip {details}"
            ),
        ]
        return "\n".join(lines)

    def render_footer(self) -> str:
        return "\n\\end{document}"

    def render_section(self, title: str) -> str:
        return f"\n\\section*{{{self.render_sentence(title)}}}\n" + self.render_title_frame(
            rf"\Large\structure{{{self.render_sentence(title)}}}"
        )

    def render_remark(self, title: str, steps: Sequence[Step]) -> str:
        return f"\n\\subsection*{{{self.render_sentence(title)}}}" * bool(title) + self.render_frame(
            self.render_sentence(title or self.sheet.title), self.render_steps(steps)
        )

    def render_problem(self, number: int, problem: SheetProblem) -> str:
        title = self.render_sentence(format_heading(number, problem))
        points = f" ({format_points(problem.points)})" if problem.points else ""
        return f"\n\\subsection*{{{title}}}" + self.render_frame(title + points, self.render_tasks(problem))

    def render_part(self, letter: str, part: Task) -> str:
        return "\\framebreak\n" * (self.has_solutions and letter != "a") + super().render_part(letter, part)

    def render_space(self, space_cm: Decimal) -> str:
        return ""

    def render_title_frame(self, content: str) -> str:
        return f"\\begin{{frame}}[c, plain]\n\\centering {content}\n\\end{{frame}}"

    def render_frame(self, title: str, body: str) -> str:
        return f"\n\\begin{{frame}}[allowframebreaks=0.98]\n\\frametitle{{{title}}}\n{body}\n\\end{{frame}}"


def _format_points_option(points: Decimal) -> str:
    return f"[{points.normalize():f}]" if points else ""


TEMPLATES: frozendict[str, type[FragmentDocument]] = frozendict(
    article=ArticleDocument, exam=ExamDocument, beamer=BeamerDocument, fragment=FragmentDocument
)
