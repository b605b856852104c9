"""What the tests of report's formats share."""

from html.parser import HTMLParser

HOSTILE = (
    "=1+1;@SUM(A1) <script>alert(1)</script><img src=x onerror=alert(1)>\"' &amp; ]]> *a* _b_ "
    "~~c~~ [d](http://example.com) www.example.com e@example.com @f #12 `g` ``` "
    "a\\|b \\ $h$ :x: \033[2J \u202e \uffff\n# i"
)

USERS_TEXT = {"gpu", "file", "text", "function", "library", "name", "message", "advice", "reason"}
USERS_TEXT |= {"id", "marker", "strategy", "scenario", "variant", "title", "summary", "note"}


def poisoned(value, key=None):
    """The report with HOSTILE before each text that a program or a user could have chosen."""
    if isinstance(value, dict):
        return {name: poisoned(child, name) for name, child in value.items()}
    if isinstance(value, list):
        return [poisoned(child, key) for child in value]
    return HOSTILE + value if isinstance(value, str) and key in USERS_TEXT else value


class Html(HTMLParser):
    """A page's tags, its attributes' names, and its text outside the title and the figures."""

    APART = {"head", "h1", "figure"}

    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.prose, self.depth = set(), set(), "", 0
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)
        self.depth += tag in self.APART

    def handle_endtag(self, tag):
        self.depth -= tag in self.APART

    def handle_data(self, data):
        if self.depth == 0:
            self.prose += data
