"""What the extractor writes says what the page said: its formulas, code, scripts, lists and tables."""
# ruff: noqa: E501

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sakin import Document, Pipeline
from tests.samples import STORY, everything, html_page

PROGRAM = "def depth(x):\n    if x > 3:\n\n        return 40\n    return 25"
LINES = PROGRAM.replace(">", "&gt;").split("\n")


def markdown(markup):
    return everything(markup, markdown=True)


def each_line(template, between=""):
    return between.join(
        template.format(line=line, n=n, hard=line.replace(" ", "&nbsp;")) for n, line in enumerate(LINES, 1)
    )


def stacked(*layers):
    return f'<span class="vlist-t vlist-t2"><span class="vlist">{"".join(f"<span>{each}</span>" for each in layers)}</span></span>'


@pytest.mark.parametrize(
    ("markup", "tex"),
    [
        ('<math alttext="{\\displaystyle x^{2}}"><mi>x</mi></math>', "$x^{2}$"),
        ('<math display="block"><mi>y</mi><annotation encoding="TeX">a &lt; b</annotation></math>', "$$a < b$$"),
        ('<script type="math/tex; mode=display">% <![CDATA[\na<b %]]></script>', "$$a<b$$"),
        (
            '<span data-math="\\pi r^2"><span class="katex"><span class="katex-html">πr2</span></span></span>',
            "$\\pi r^2$",
        ),
        (
            '<span class="MathJax_Preview">x2</span><span class="MathJax"><nobr>x2</nobr></span><script type="math/tex">x^2</script>',
            "$x^2$",
        ),
        (
            '<span class="mwe-math-element"><span style="display: none"><math alttext="a_i"></math></span><img alt="a_i"></span>',
            "$a_i$",
        ),
        ('<span class="math">\\(a % why\n+ b\\)</span>', "$a + b$"),
        ('<span class="math">x^2</span>', "$x^2$"),
        ('<span class="math">\\(a\\) or \\(b\\)</span>', "$a$ or $b$"),
        ("[tex]\\alpha[/tex]", "$\\alpha$"),
        ('<img class="latex" alt="x+1" src="a.png">', "$x+1$"),
        ('<img alt="$\\pi r^2$" src="img12.png">', "$\\pi r^2$"),
        ('<img src="/cgi-bin/mimetex.cgi?\\Re(z)&lt;0">', "$\\Re(z)<0$"),
        ('<img src="https://s0.example/latex.php?latex=a%2Bb+%3D+c&bg=fff">', "$a+b = c$"),
        ('<img class="latex" alt="x_1"><noscript><img class="latex" alt="x_1"></noscript>', "$x_1$"),
        (
            "<math><mfrac><mn>1</mn><msup><mi>x</mi><mn>10</mn></msup></mfrac><mo>≤</mo><mi>π</mi><mi>r</mi></math>",
            "$\\frac{1}{x^{10}}\\leq\\pi r$",
        ),
        ("<m:math><m:mroot><m:mi>x</m:mi><m:mn>3</m:mn></m:mroot></m:math>", "$\\sqrt[3]{x}$"),
        (
            "<math><munderover><mo>∑</mo><mi>i</mi><mi>n</mi></munderover><mover><mi>v</mi><mo>→</mo></mover></math>",
            "$\\sum_i^n\\vec{v}$",
        ),
        (
            "<math><mtable><mtr><mtd><mn>1</mn></mtd><mtd><mi>sin</mi></mtd></mtr></mtable></math>",
            "$\\begin{matrix} 1 & \\sin \\end{matrix}$",
        ),
        (
            f'<span class="katex"><span class="katex-html"><span class="mord">x</span><span class="msupsub">{stacked("i", "2")}'
            f'</span><span class="mfrac">{stacked("b", "", "a")}</span></span></span>',
            "$x_i^2\\frac{a}{b}$",
        ),
    ],
)
def test_a_formula_becomes_its_tex_once(markup, tex):
    assert markdown(f"<p>So {markup} holds.") == f"So {tex} holds."


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('<img class="mathew" alt="A photo of the author" src="a.png">', "So holds."),
        ('<img alt="C:\\Users\\me\\photo.png">', "So holds."),
        ("\\(a\\|b\\)", "So \\(a\\|b\\) holds."),
        ('<span class="math">see the file my_notes there</span>', "So see the file my_notes there holds."),
    ],
)
def test_what_only_resembles_a_formula_is_none(markup, text):
    assert markdown(f"<p>So {markup} holds.") == text


def test_an_article_that_says_it_has_maths_is_not_a_formula():
    assert markdown('<article data-math="true"><h1>Title</h1><p>Text</p></article>') == "# Title\n\nText"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("2<sup>n</sup> and e<sup>x+1</sup>, H<sub>2</sub>O", "2^n and e^{x+1}, H_{2}O"),
        (
            "5×10<sup>-3</sup> m<sup>2</sup> on the 1<sup>st</sup> by Acme<sup>®</sup>",
            "5×10^{-3} m^2 on the 1st by Acme®",
        ),
        ("3<sup>1</sup>/<sub>4</sub> pints", "3 1/4 pints"),
        (
            '<span class="frac">2<span class="sr-only">+</span><span>1</span>&frasl;<span>2</span></span> cups',
            "2 1/2 cups",
        ),
        (
            'in 1853<sup><a href="#n5">[5]</a></sup>, so<a href="#n6"><sup>6</sup></a> it is.<sup>7</sup>',
            "in 1853, so it is.",
        ),
        ("It is.<sup>[<i>citation needed</i>]</sup> argv[0] is a<sup>[l]</sup>", "It is. argv[0] is a^{[l]}"),
        ('森<img alt="鷗">外 <img alt="👩‍👩‍👧"><img alt="ホーム">', "森鷗外 👩‍👩‍👧"),
        ('npm i <a data-cfemail="21454855424961130f100f11">[email protected]</a>', "npm i ditch@2.1.0"),
        ("Pipes&ampDrains &notit; &nvlt;", "Pipes&Drains ¬it; <⃒"),
        ('a<span hidden>b</span><span class="sr-only">c</span> <span class="hidden md:inline">d</span>', "a d"),
        ('a <span class="tooltip">b<span class="tooltip-text">c</span></span>', "a b"),
        ("<code>a`b</code>, <code> c </code>d", "`` a`b ``, `c` d"),
        ('<strong>size</strong><span class="classifier">int</span>', "size: int"),
    ],
)
def test_inline_markup_changes_no_fact(markup, text):
    assert markdown(f"<p>{markup}") == text


@pytest.mark.parametrize(
    "markup",
    [
        f"<pre>\n{each_line('{line}', chr(10))}\n</pre>",
        f"<pre>{each_line('{line}', '<br>')}</pre>",
        f"<pre>{each_line('<div>{line}<br></div>')}</pre>",
        "<pre>" + each_line('<span class="line">{line}</span>', "\n") + "</pre>",
        "<pre>" + each_line('<span style="display:block">{line}</span>') + "</pre>",
        "<pre><code>" + each_line("<span data-line>{line}</span>") + "</code></pre>",
        "<pre>" + each_line('<span class="ln">{n}</span>{line}\n') + "</pre>",
        "<pre>" + each_line('<span style="user-select:none">{n} </span>{line}\n') + "</pre>",
        '<pre class="line-numbers"><button>Copy</button><span hidden>Copied</span><code class="copyable">' + each_line("{line}\n"),
        f"<pre>\n\t<code>\n\t\t<xmp>{PROGRAM}</xmp>\n\t</code></pre>",
        "<table><tr><td><pre>" + each_line("{n}\n") + "</pre><td><pre>" + each_line("{line}\n") + "</pre></table>",
        '<table class="highlight">\n' + each_line('  <tr>\n <td class="blob-num">{n}</td>\n <td>{line}</td>\n</tr>\n') + "</table>",
        '<table><tr><td class="gutter">' + each_line("<div>{n}</div>") + '</td><td class="code">'
        + each_line("<div><code>{hard}</code>&nbsp;</div>\n") + "</td></table>",
        '<div class="blockcode"><ol>' + each_line("\n  <li>{hard}<br></li>") + "</ol></div>",
        "<code>" + each_line("{hard}", "<br />\n") + "</code>",
        '<div style="white-space: pre">' + each_line("<div>{line}</div>") + "</div>",
    ],
)  # fmt: skip
def test_code_keeps_its_lines_and_loses_its_line_numbers(markup):
    assert markdown(markup) == f"```\n{PROGRAM}\n```"


@pytest.mark.parametrize(
    ("markup", "language"),
    [
        ('<pre><code class="hljs language-Rust">a</code></pre>', "rust"),
        ('<div class="highlight-python3 notranslate"><div class="highlight"><pre>a</pre></div></div>', "python3"),
        ('<pre class="brush: c++; gutter: false">a</pre>', "c++"),
        ('<pre data-lang="sh">a</pre>', "sh"),
        ('<div class="highlight-default" lang="en"><pre class="language-none">a</pre></div>', ""),
    ],
)
def test_a_fence_has_the_language_that_the_page_gives(markup, language):
    assert markdown(markup) == f"```{language}\na\n```"


def test_running_text_in_a_pre_or_a_highlighted_box_is_not_code():
    assert markdown(f"<pre>{STORY}</pre>") == STORY
    assert (
        markdown('<div class="highlight"><p>Mind this.</p><p>And this (too).</p></div>')
        == "Mind this.\n\nAnd this (too)."
    )


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>Pros:<ul><li>a</ul><p>Cons:<ul><li>b</ul>", "Pros:\n\n- a\n\nCons:\n\n- b"),
        ("<ol reversed><li>a<li>b</ol><ol start=0><li>c<li value=7>d</ol>", "2. a\n1. b\n\n0. c\n7. d"),
        ("<ol><li><p>Run:<pre> a</pre><li><p>b<p>c<br>d</ol>", "1. Run:\n\n```\n a\n```\n\n2. b\n\n   c\n   d"),
        (
            "<p>He said, at some length:<blockquote>a<blockquote>b</blockquote></blockquote>",
            "He said, at some length:\n\n> a\n\n> > b",
        ),
        (
            '<h2>A <a href="#a">¶</a></h2><h3>B [<a href="?e">edit</a>]</h3><h4>C<a href="/c">#</a></h4>',
            "## A\n\n### B\n\n#### C#",
        ),
        (
            '<table><tr><th>a|b<th>c<tr><td><math alttext="|x|"></math><td><pre>ls</pre></table>',
            "| a\\|b | c |\n| --- | --- |\n| $|x|$ | `ls` |",
        ),
    ],
)
def test_structure_is_markdown(markup, text):
    assert markdown(markup) == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("2<sup>2<sup>n</sup></sup> and a<sub>i<sub>j</sub></sub>", "2^{2^n} and a_{i_j}"),
        ('2<span class="sup"><sup>n</sup></span>', "2^n"),
        ("the layer a<sup>[1]</sup> is known<sup>[2]</sup>", "the layer a^{[1]} is known"),
        ('√<span style="border-top:1px solid">x + 1</span>', "√(x + 1)"),
        ('0.<span style="text-decoration:overline">3</span> <b style="border-top:0">of</b>', "0.3\u0305 of"),
        ('<span class="sfrac"><span class="num">a</span><span class="den">2c</span></span>', "a/(2c)"),
        ('On <s>Monday</s> <i style="text-decoration: line-through">Friday</i> Sunday', "On Sunday"),
        ("<pre><del>- a = 5</del>\n<ins>+ a = 30</ins></pre>", "```\n- a = 5\n+ a = 30\n```"),
        ('<pre><code class="language-js">f()</code></pre><pre><code>2</code></pre>', "```js\nf()\n```\n\n```\n2\n```"),
        ("<pre>[1]:\n</pre><pre>x = 3\n</pre>", "```\nx = 3\n```"),
        (
            '<table class="js-file-line-container"><tr>\n<td class="blob-num"></td>\n<td>if x:</td>\n</tr>\n'
            '<tr>\n<td class="blob-num"></td>\n<td>    go</td>\n</tr></table>',
            "```\nif x:\n    go\n```",
        ),
        ('<ol type="a"><li>One<li>Two</ol><ol type="I" start="4"><li>Four</ol>', "- a. One\n- b. Two\n\n- IV. Four"),
        (
            '<table><tr><td>Export<td><img alt="No"><td><img alt="Yes"><img alt="No image"></table>',
            "| Export | No | Yes |\n| --- | --- | --- |",
        ),
    ],
)
def test_what_only_layout_shows_is_written_out(markup, text):
    assert markdown(markup) == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (
            "<p>In HTML, &lt;b&gt;this&lt;/b&gt; is bold and &amp;amp; is a sign.</p>",
            "<b>this</b> is bold and &amp; is",
        ),
        ('<pre>assert fix("cafÃ©") == "café"</pre>', 'fix("cafÃ©")'),
    ],
)
def test_examples_of_markup_and_mojibake_stay(web, markup, text):
    assert text in through(web, markup)


@pytest.fixture(scope="module")
def web():
    return Pipeline(set={"dedup.enabled": False})


def through(pipeline, markup):
    (document,) = pipeline.clean([Document(html=html_page(STORY).replace("</p>", f"</p>{markup}", 1))])
    return document.text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>Pass <code>argv[0]</code> and <code>{name}</code> to it.", "Pass `argv[0]` and `{name}` to it."),
        ("<p>Her niece wrote a JavaScript program that draws the field.", "Her niece wrote a JavaScript program"),
        (
            "<p>Write to <code>anna</code>@example.org or call <code>312-555-0147</code>.",
            "Write to [EMAIL] or call `[PHONE]`.",
        ),
        ("<p>Bring these.<ul><li>Spade<li>Boots</ul>", "Bring these.\n\n- Spade\n- Boots"),
        ("<p>“Will it hold?” she asked.<p>“No.”<p>“Then dig deeper.”", "\n\n“No.”\n\n"),
        ('<p><math display="block" alttext="\\frac{Q}{A}<b>&amp;c;"></math>', "$$\\frac{Q}{A}<b>&c;$$"),
        (
            "<p>It didnâ€™t rain.Â\xa0 We dug for 10Â\xa0hours in Ã…land.Â\xa0</p>",
            "It didn’t rain.\xa0 We dug for 10\xa0hours in Åland.",
        ),
        (
            '<p>Write to <a data-cfemail="107f7e75507568717d607c753e7f6277">[email protected]</a> soon.',
            "Write to [EMAIL] soon.",
        ),
    ],
)
def test_the_default_recipe_keeps_what_the_page_said(web, markup, text):
    assert text in through(web, markup)


@pytest.mark.parametrize(
    "markup",
    [
        '<div class="cookie-notice"><p>We use cookies to give you the best experience on this site of ours.</p></div>',
        "<noscript><p>Please enable JavaScript in your browser to see the rest of this page.</p></noscript>",
        '<p style="display:none">The society would like you to know about the cheapest loans in town.</p>',
    ],
)
def test_notices_and_hidden_text_are_left_out(web, markup):
    assert through(web, markup) == through(web, "")


def test_a_page_that_is_hidden_until_a_script_runs_keeps_its_text(web):
    (document,) = web.clean([Document(html=html_page(STORY).replace("<main>", "<main hidden>"))])
    assert document.text.split() == STORY.split()


PIECES = [
    *["<math>", "</math>", "<mfrac>", "<mi>", "<mover>", "<mmultiscripts>", "<mfenced>", "<mtable>", "<sup>", "<sub>"],
    *["</sup>", '<span class="katex">', '<span class="katex-html">', '<span class="msupsub">', '<span class="vlist">'],
    *['<span class="mfrac">', '<span class="sqrt">', '<span class="op-limits">', '<span class="frac">', "</span>"],
    *["<pre>", "</pre>", "<code>", "</code>", '<div class="code">', "</div>", "<br>", "<li>", "<table><td>", "<td>"],
    *[
        '<img alt="\\a">',
        '<a data-cfemail="0">',
        "<h2>",
        '<a href="#">',
        "1",
        "x",
        " ",
        "\n",
        "\x01",
        "(){};",
        "\\(",
        "$",
    ],
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_no_markup_breaks_the_writer_or_leaves_a_marker(markup):
    assert not set(markdown(markup)) & set(map(chr, range(8)))
