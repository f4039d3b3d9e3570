import shutil

import pytest
from conftest import jsonl, run_dmner
from hypothesis import given
from playwright.sync_api import sync_playwright
from test_convert import documents, tagged
from test_streams import on_terminal

from dmner_cli.viewing import marked, page
from dmner_cli.viewing.marks import pieces

RECORD = tagged(
    "Aspirin eased breast cancer pain.",
    ("Aspirin", "Chemical", ["MESH:D001241"]),
    ("breast cancer", "Disease", ["MESH:D001943"]),
    ("breast", "Anatomy", []),
    ("cancer pain", "Disease", ["MESH:D000072716"]),
)
RECORD["entities"][0] |= {"score": 0.6, "name": "Acetylsalicylic acid"}
OTHER = tagged("Breast tumours grew.", ("Breast tumours", "Disease", ["MESH:D001943"]))
GOLD = tagged(OTHER["text"], ("tumours", "Disease", []), annotated_types=["Disease"])


@given(documents())
def test_marks_nest_and_cover_just_their_own_text(record):
    document = marked(record)
    stack, covered, text = [], [""] * len(document.marks), ""
    for piece in pieces(document):
        if piece.step == "open":
            stack.append(piece.mark)
        elif piece.step == "close":
            assert stack.pop() == piece.mark
        text += piece.text
        for number in stack:
            covered[number] += piece.text
    assert (stack, text, covered) == ([], record["text"], [mark.entity["text"] for mark in document.marks])


def test_without_colour_mentions_are_bracketed(tmp_path):
    (tmp_path / "gold").write_text(jsonl(GOLD))
    result = run_dmner("view", "--gold", tmp_path / "gold", "--show-ids", stdin=jsonl(OTHER))
    assert result.stdout.decode() == (
        "d\n[Breast [tumours]{Disease, MISSED}]{Disease MESH:D001943, FALSE ALARM} grew.\n\n"
    )


def test_a_terminal_gets_colour_unless_told_not_to_and_never_the_text_s_escapes():
    record = jsonl(tagged("Gout \x1b[2J\x9b\r.", ("Gout", "Disease\x1b[1A", []), id="\x1b]0;x\x07"))
    coloured, plain = on_terminal("view", stdin=record), on_terminal("view", stdin=record, NO_COLOR="1")
    assert "\x1b[38;5;16;48;5;" in coloured and "\x1b[2J" not in coloured and "\x1b[1A" not in coloured
    assert plain.startswith("\\x1b]0;x\\x07\n[Gout]{Disease\\x1b[1A} \\x1b[2J\\x9b\\r.\n")


def test_the_page_is_whole_after_a_bad_record():
    result = run_dmner("view", "--html", stdin=jsonl(RECORD) + "{\n", status=1)
    assert b"Aspirin" in result.stdout and result.stdout.endswith(b"</html>\n") and "line 2" in result.error


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, tmp_path):
    """Open a page, which must ask for nothing but itself and log no error."""
    tab, noise = browser.new_page(offline=True), []
    tab.on("console", lambda message: noise.append(message.text))
    tab.on("pageerror", noise.append)
    tab.on("request", lambda request: noise.append(request.url))

    def show(documents, title="Review"):
        (tmp_path / "page.html").write_text("".join(page(documents, title)), encoding="utf-8")
        tab.goto((tmp_path / "page.html").as_uri())
        return tab

    yield show
    tab.close()
    assert noise == [(tmp_path / "page.html").as_uri()]


def highlighted(tab):
    return tab.locator("article:visible mark:not(.off)").all_text_contents()


def test_overlaps_filters_and_concepts(show):
    tab = show(map(marked, [RECORD, OTHER]))
    assert tab.locator("article p").first.text_content() == RECORD["text"]
    assert highlighted(tab) == ["Aspirin", "breast cancer", "breast", "cancer", " pain", "Breast tumours"]
    assert tab.locator("#concepts tbody tr").first.locator("td").all_text_contents()[1:] == ["2", "2"]
    underlines = tab.locator("#types mark").evaluate_all(
        "marks => marks.map(getComputedStyle).map(style => style.borderBottomStyle + style.borderBottomWidth)"
    )
    assert len(set(underlines)) == 3

    tab.locator("article mark").first.click()
    assert "Acetylsalicylic acid" in tab.inner_text("#card") and "score 0.6" in tab.inner_text("#card")
    assert tab.get_attribute("#card a", "href") == "https://meshb.nlm.nih.gov/record/ui?ui=D001241"

    tab.uncheck("#types input[value=Disease]")
    assert highlighted(tab) == ["Aspirin", "breast"]
    tab.click("#concepts button:has-text('Acetylsalicylic')")
    assert tab.inner_text("#summary") == "2 mentions in 1 of 2 documents"
    tab.click("#chosen button")
    tab.fill("#score", "0.7")
    assert highlighted(tab) == ["breast"]


def test_misses_and_false_alarms(show):
    tab = show([marked(RECORD, RECORD), marked(OTHER, GOLD)])
    assert tab.locator("#verdicts mark").all_text_contents() == ["4 right", "1 missed", "1 false alarm"]
    tab.check("#mistakes")
    assert highlighted(tab) == ["Breast tumours", "tumours"]


def test_markup_stays_text(show):
    markup = """</p></title></script><img src=x onerror="console.log(1)">'$script &amp;"""
    record = tagged(f"{markup} end", (markup, markup, [markup, "javascript:console.log(1)"]), id=markup)
    record["entities"][0] |= {"name": markup, "hgvs": markup}
    tab = show([marked(record)], markup)
    tab.locator("article mark").click()
    assert (tab.title(), tab.text_content("article p"), tab.text_content("h2")) == (
        markup,
        record["text"],
        markup,
    )
    assert tab.text_content("#card").count(markup) == 6
    assert tab.locator("img, a").count() == 0


def test_a_thousand_abstracts(show):
    words = [f"word{n:03}" for n in range(200)]
    record = tagged(" ".join(words), *((word, "Gene", [f"NCBIGene:{word[4:]}"]) for word in words[::8]))
    tab = show(marked(record) for _ in range(1000))
    assert tab.inner_text("#summary") == "25,000 mentions in 1,000 documents"
    tab.locator("article mark").last.click()
    assert "NCBIGene:192" in tab.inner_text("#card")
    tab.uncheck("#types input")
    assert tab.inner_text("#summary") == "0 mentions in 1,000 documents"
