"""Text that tries to be markup, and what a real parser makes of a document."""

import re
from html.parser import HTMLParser

from hypothesis import strategies
from markdown_it import MarkdownIt

PIECES = [
    *"`*_~[]()<>|\\&#!@:$-+=.\"'{}%, \n\r\t\x1b\u202e\u2028a1é",
    *("```", "\n```\n", "~~~", "---", "1. ", "- ", "# ", "    ", "\n\n", "&lt;", "<!--", "-->", "[^1]", "[a]: b"),
    *("@octocat", "#12", "GH-3", "www.evil.test", "https://evil.test", "a@evil.test", ":tada:", "![x](y)", "[x](y)"),
    *("<script>alert(1)</script>", "</details>", "<img src=x>", "::error::", "##[error]"),
]
texts = strategies.lists(strategies.sampled_from(PIECES), max_size=12).map("".join)
NASTY = (
    '</details><script>alert(1)</script><img src=x onerror="alert(1)"> ![i](https://evil.test/i.png) '
    "[l](https://evil.test) www.evil.test @octocat #12 | {0} 100% \x1b[31m\u202e ##[error]x\n::error::y\n# H\n```"
)
LIVE = re.compile(r"@\w|#\d|GH-\d|://|www\.|:tada:")


def rendered(markdown):
    """GitHub links only what has a scheme, `www.` or `@`, all of which LIVE looks for; this parser would guess more."""
    parser = MarkdownIt("gfm-like")
    parser.linkify.set({"fuzzy_link": False})
    return Page(parser.render(markdown))


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text, self.prose, self._in_code = [], set(), "", "", 0
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}
        self._in_code += tag == "code"

    def handle_endtag(self, tag):
        self._in_code -= tag == "code"

    def handle_data(self, data):
        self.text += data
        self.prose += " " if self._in_code else data
