"""Text to HTML that runs no script and loads nothing."""

import html
import re
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import tostring

import nh3
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

MOST_FORMATTED = 20_000  # Longer text is shown unformatted, which takes no time.
MOST_SHOWN = 200_000
_MOST_IN_FORMULA = 1000

_MATH_TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "mstyle", "msub"),
    *("msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd", "mpadded", "mphantom"),
}
_MATH_ATTRIBUTES = {
    *("display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent", "linethickness"),
    *("movablelimits", "width"),
}
_TABLE_TAGS = {"table", "thead", "tbody", "tr", "th", "td"}
_SPANS = {tag: {"colspan", "rowspan"} for tag in ("th", "td")}
# A macro can expand to any size.
_DEFINES_MACRO = re.compile(r"\\(?:(?:re)?new(?:command|environment)|def|DeclareMathOperator)")


def _embedded_images_only(tag: str, attribute: str, value: str) -> str | None:
    embedded = value.startswith(("data:image/png;", "data:image/jpeg;"))
    if attribute == "src":
        return value if embedded else None
    return None if attribute == "href" and not value.startswith(("http://", "https://")) else value


_PROSE = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | _MATH_TAGS,
    attributes={
        "a": {"href"},
        "img": {"src", "alt"},
        "ol": {"start"},
        **_SPANS,
        **dict.fromkeys(_MATH_TAGS, _MATH_ATTRIBUTES),
    },
    url_schemes={"http", "https", "data"},
    attribute_filter=_embedded_images_only,
)
_TABLE = nh3.Cleaner(tags=_TABLE_TAGS, attributes=_SPANS)
_LEXER = PythonLexer()
_FORMATTER = HtmlFormatter(nowrap=True)


def _formula(latex: str, options: dict[str, Any]) -> str:
    as_typed = f"<code>{html.escape(latex)}</code>"
    if len(latex) > _MOST_IN_FORMULA or _DEFINES_MACRO.search(latex):
        return as_typed
    try:
        tree = convert_to_element(latex, display="block" if options["display_mode"] else "inline")
    except Exception:
        return as_typed
    # The library's own serialiser unescapes its output, which would turn \text{<b>} into a tag.
    for element in tree.iter():
        element.text = html.unescape(element.text or "")
    return tostring(tree, encoding="unicode", short_empty_elements=False)


def _parser(**options: bool) -> MarkdownIt:
    return (
        MarkdownIt("commonmark", options)
        .enable(["table", "strikethrough"])
        # "$145 against $312" is money, not a formula.
        .use(
            dollarmath_plugin,
            allow_labels=False,
            allow_space=False,
            allow_digits=False,
            double_inline=True,
            renderer=_formula,
        )
    )


_COURSE_PARSER = _parser(html=True)
_STUDENT_PARSER = _parser(html=False, breaks=True).disable(["link", "image", "autolink", "reference"])


@lru_cache(maxsize=1024)
def course_text(source: str) -> Markup:
    """The instructor's Markdown. Its harmless HTML and its links are kept."""
    return Markup(_PROSE.clean(_COURSE_PARSER.render(source)))


def student_text(source: str) -> Markup:
    """Markdown in which HTML, links and images stand as they were typed."""
    if len(source) > MOST_FORMATTED:
        return preformatted(source)
    return Markup(_PROSE.clean(_STUDENT_PARSER.render(_encodable(source))))


def student_cell(source: str) -> Markup:
    return Markup('<div class="prose">{}</div>').format(student_text(source))


def message(text: str) -> Markup:
    """Plain text, with `backticks` around code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


def code(source: str) -> Markup:
    return preformatted(source) if len(source) > MOST_FORMATTED else _highlighted(source)


@lru_cache(maxsize=512)
def _highlighted(source: str) -> Markup:
    return Markup(f'<pre class="code">{highlight(source, _LEXER, _FORMATTER).rstrip()}</pre>')


def preformatted(text: str, most: int = MOST_SHOWN) -> Markup:
    rest = f"\n… and {len(text) - most:,} more characters" if len(text) > most else ""
    return Markup("<pre>{}{}</pre>").format(text[:most].rstrip(), rest)


def table(source: str) -> Markup:
    """The rows and cells of an HTML table, and nothing else."""
    return Markup(f'<div class="frame">{_TABLE.clean(_encodable(source))}</div>')


def image(encoded: str, description: str, kind: str = "image/png") -> Markup:
    return Markup('<img class="plot" alt="{}" src="data:{};base64,{}">').format(description, kind, encoded)


def points(value: float) -> str:
    return f"{round(value, 2) + 0:g}"


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
