"""Expand a document's macros and included files."""

import re
from collections import Counter
from collections.abc import Callable

from workings.errors import LimitError
from workings.limits import MAX_MACRO_CALL_TOKENS, MAX_TOTAL_MACRO_TOKENS
from workings.notation.documents.files import DocumentFiles
from workings.notation.source import ReadingError
from workings.notation.tokens import RECURSIVE_MACRO, Macro, TexToken, TokenStream, tokenize_latex, tokens_to_text

# Marker tokens for the start of a problem and for an included file that was not found.
PROBLEM = r"\problem "
MISSING_FILE = r"\missing "
_PROBLEM_COMMAND = re.compile(r"\\(begin\{)?(new|hw|homework|titled)?(problem|question|exercise|task)\*?\}?", re.I)
# Definitions of these are ignored: they use TeX's drawing primitives, and their meaning is built in.
_BUILT_IN = frozenset(
    {r"\indep", r"\independent", r"\Perp", r"\widebar", r"\widecheck", r"\defeq", r"\item", r"\section"}
)


class MacroExpander:
    def __init__(self, files: DocumentFiles) -> None:
        self.files = files
        self.macros: dict[str, Macro] = {}
        self.aliases: dict[str, str] = {}
        self.starred: set[str] = set()
        self.token_counts: Counter[int] = Counter()
        self.total_token_count = 0
        self.handlers: dict[str, Callable[[TexToken, TokenStream], None]] = {
            **dict.fromkeys(
                (r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand"), self.define_command
            ),
            **dict.fromkeys((r"\newenvironment", r"\renewenvironment"), self.define_environment),
            **dict.fromkeys((r"\NewDocumentCommand", r"\RenewDocumentCommand"), self.define_document_command),
            **dict.fromkeys((r"\def", r"\gdef", r"\edef"), self.define_tex_macro),
            **dict.fromkeys((r"\input", r"\include", r"\subfile"), self.include_file),
            **dict.fromkeys((r"\usepackage", r"\RequirePackage"), self.include_package),
            r"\DeclareMathOperator": self.define_operator,
            r"\DeclarePairedDelimiter": self.define_delimiters,
            r"\let": self.define_alias,
        }

    def expand_tokens(self, tokens: list[TexToken]) -> list[TexToken]:
        stream, expanded = TokenStream(tokens), []
        while stream:
            token = stream.take_token()
            text = token.text
            if text[0] != "\\":
                expanded.append(token)
                continue
            if _PROBLEM_COMMAND.fullmatch(text):
                expanded.append(TexToken(PROBLEM, token.position))
            try:
                if text in self.macros:
                    self.expand_call(token, stream)
                elif text in self.handlers:
                    self.handlers[text](token, stream)
                else:
                    expanded.append(TexToken(self.aliases[text], token.position) if text in self.aliases else token)
            except ReadingError:
                # The search for a closing brace scanned all remaining tokens, which counts towards the limit.
                self.count_tokens(token, stream.remaining_count)
                expanded.append(token)
        return expanded

    def expand_call(self, call: TexToken, stream: TokenStream) -> None:
        if self.token_counts[call.position] > MAX_MACRO_CALL_TOKENS:
            stream.push_tokens([TexToken(RECURSIVE_MACRO, call.position)])
            return
        if call.text in self.starred and not stream.accept_token("*"):
            stream.take_optional_argument()
        body = self.macros[call.text].expand_call(call, stream)
        self.count_tokens(call, len(body) + 1)
        stream.push_tokens(body)

    def count_tokens(self, call: TexToken, token_count: int) -> None:
        self.token_counts[call.position] += token_count
        self.total_token_count += token_count
        if self.total_token_count > (limit := MAX_TOTAL_MACRO_TOKENS + 2 * self.files.length):
            raise LimitError(f"The macros expand to more than {limit:,} tokens. Check the definition of {call.text}.")

    def define_macro(self, name: str, macro: Macro) -> None:
        if name not in _BUILT_IN:
            self.macros[name] = macro

    def define_command(self, token: TexToken, stream: TokenStream) -> None:
        name = _take_name(token, stream)
        macro = _take_definition(token, stream)
        if token.text != r"\providecommand" or name not in self.macros:
            self.define_macro(name, macro)

    def define_environment(self, token: TexToken, stream: TokenStream) -> None:
        name = _take_name(token, stream)
        self.define_macro(rf"\begin{{{name}}}", _take_definition(token, stream))
        self.define_macro(rf"\end{{{name}}}", Macro(stream.take_argument(token)))

    def define_document_command(self, token: TexToken, stream: TokenStream) -> None:
        name, signature, body = (
            _take_name(token, stream),
            tokens_to_text(stream.take_argument(token)),
            stream.take_argument(token),
        )
        if simple := re.fullmatch(r"\s*(?:O\{([^{}]*)\})?([m\s]*)", signature):
            default = None if simple[1] is None else tokenize_latex(simple[1])
            self.define_macro(name, Macro(body, simple[2].count("m") + (default is not None), default))

    def define_tex_macro(self, token: TexToken, stream: TokenStream) -> None:
        name = _take_name(token, stream)
        parameters: list[str] = []
        while stream and stream.peek_text() != "{" and len(parameters) < 30:
            parameters.append(stream.take_token().text)
        body = stream.take_argument(token)
        if re.fullmatch(r"\s*(#\d)*\s*", "".join(parameters)):
            self.define_macro(name, Macro(body, "".join(parameters).count("#")))

    def define_operator(self, token: TexToken, stream: TokenStream) -> None:
        name = _take_name(token, stream)
        self.define_macro(
            name, Macro([*tokenize_latex(r"\operatorname{"), *stream.take_argument(token), *tokenize_latex("}")])
        )

    def define_delimiters(self, token: TexToken, stream: TokenStream) -> None:
        name = _take_name(token, stream)
        self.define_macro(
            name, Macro([*stream.take_argument(token), TexToken("#1", 0), *stream.take_argument(token)], 1)
        )
        self.starred.add(name)

    def define_alias(self, token: TexToken, stream: TokenStream) -> None:
        name = _take_name(token, stream)
        stream.accept_token("=")
        target = _take_name(token, stream)
        self.macros.pop(name, None)
        if target in self.macros:
            self.define_macro(name, self.macros[target])
        elif target and target not in (r"\relax", r"\undefined"):
            self.aliases[name] = self.aliases.get(target, target)

    def include_file(self, token: TexToken, stream: TokenStream) -> None:
        name = tokens_to_text(stream.take_argument(token)) if stream.peek_nonspace() == "{" else _take_file_name(stream)
        tokens = self.files.include_file(name, ".tex")
        stream.push_tokens([TexToken(MISSING_FILE + name, token.position)] if tokens is None else tokens)

    def include_package(self, token: TexToken, stream: TokenStream) -> None:
        stream.take_optional_argument()
        for name in tokens_to_text(stream.take_argument(token)).split(","):
            if name not in [source.name.removesuffix(".sty") for source in self.files.sources]:
                self.expand_tokens(self.files.include_file(name, ".sty") or [])


def _take_name(token: TexToken, stream: TokenStream) -> str:
    stream.accept_token("*")
    return tokens_to_text(stream.take_argument(token)).strip()


def _take_file_name(stream: TokenStream) -> str:
    stream.skip_spaces()
    name = ""
    while stream and not stream.peek_text().isspace() and len(name) < 200:
        name += stream.take_token().text
    return name


def _take_definition(token: TexToken, stream: TokenStream) -> Macro:
    count, default = tokens_to_text(stream.take_optional_argument() or []).strip(), stream.take_optional_argument()
    return Macro(stream.take_argument(token), int(count) if re.fullmatch("[0-9]", count) else 0, default)
