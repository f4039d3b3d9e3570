"""The review page, in Chromium."""

import json
import random
import re
import shutil

import pytest
from conftest import run_dmner
from playwright.sync_api import expect, sync_playwright
from serving import TERMS, serving
from test_convert import tagged
from test_view import GOLD, OTHER, RECORD
from tiny import corpus, save_encoder

import dmner
from dmner_cli.pipeline import as_records
from dmner_cli.scoring import Criteria
from dmner_cli.viewing import marked, page

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def context():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        context = playwright.chromium.launch(executable_path=chromium).new_context()
        context.new_page()
        yield context


@pytest.fixture
def tab(context):
    """One tab serves every test, since a new one is a new process. No script may fail in it."""
    tab, errors = context.pages[0], []
    tab.on("pageerror", note := lambda error: errors.append(error))
    yield tab
    tab.remove_listener("pageerror", note)
    tab.evaluate("localStorage.clear()")
    assert errors == []


@pytest.fixture
def show(tab, tmp_path):
    """Open records as a file, which must ask for nothing but itself and log nothing."""
    noise, files = [], []
    listeners = {
        "console": lambda message: noise.append(message.text),
        "request": lambda r: noise.append(r.url),
    }

    def show(*documents, title="Review"):
        files.append(tmp_path / f"{len(files)}.html")
        documents = [marked(each) if isinstance(each, dict) else each for each in documents]
        files[-1].write_text("".join(page(documents, title)), encoding="utf-8")
        tab.goto(files[-1].as_uri())
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield show
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert {each.partition("#")[0] for each in noise} == {file.as_uri() for file in files}


def highlighted(tab):
    return tab.locator("article:visible mark").all_text_contents()


def choose(tab, text):
    tab.locator("article mark", has_text=text).first.click()


def enter(tab, field, value):
    tab.fill(field, value)
    tab.press(field, "Enter")


def select(tab, words):
    """Drag the pointer over some words."""
    left, right, middle = tab.evaluate(
        """words => {
            const nodes = document.createTreeWalker(document.querySelector("article"), NodeFilter.SHOW_TEXT);
            while (!nodes.nextNode().data.includes(words));
            const [range, start] = [new Range(), nodes.currentNode.data.indexOf(words)];
            range.setStart(nodes.currentNode, start);
            range.setEnd(nodes.currentNode, start + words.length);
            const box = range.getBoundingClientRect();
            return [box.left + 1, box.right - 1, box.top + box.height / 2];
        }""",
        words,
    )
    tab.mouse.move(left, middle)
    tab.mouse.down()
    tab.mouse.move(right, middle, steps=2)
    tab.mouse.up()


def export(tab):
    with tab.expect_download() as download:
        tab.click("#export")
    return download.value.path()


def exported(tab):
    return [json.loads(line) for line in export(tab).read_bytes().splitlines()]


def spans(record):
    return [(entity["text"], entity["type"]) for entity in record["entities"]]


def focused(tab):
    return tab.evaluate("document.activeElement.id || document.activeElement.textContent")


def test_overlaps_filters_and_concepts(show):
    tab = show(RECORD, OTHER)
    assert tab.locator("article p").first.text_content() == RECORD["text"]
    assert highlighted(tab) == ["Aspirin", "breast cancer", "breast", "cancer", " pain", "Breast tumours"]
    assert tab.locator("#concepts tbody tr").first.locator("td").all_text_contents()[1:] == ["2", "2"]
    choose(tab, "Aspirin")
    assert "Acetylsalicylic acid" in tab.inner_text("#card") and "score 0.6" in tab.text_content("#card")
    assert tab.get_attribute("#card a", "href") == "https://meshb.nlm.nih.gov/record/ui?ui=D001241"

    rows = tab.locator("#concepts tbody tr td:first-child")
    before = rows.all_text_contents(), rows.last.bounding_box()
    tab.dblclick("#concepts button:has-text('cancer pain')")
    assert (rows.all_text_contents(), rows.last.bounding_box()) == before
    assert tab.locator("article .chosen").all_text_contents() == ["cancer", " pain"]
    assert focused(tab) == "cancer pain"

    tab.fill("#score", "0.7")
    tab.uncheck("#types input[value=Anatomy]")
    tab.reload()
    assert tab.inner_text("#summary") == "2 mentions in 1 of 2 documents"
    tab.click("#chosen button")
    assert highlighted(tab) == ["breast cancer", "cancer", " pain", "Breast tumours"]


def test_search_and_the_way_through_the_mentions(show):
    first = tagged(
        "𝛼 Gout (acute) or acne.", ("Gout", "Disease", ["X:1"]), ("acne", "Disease", ["X:2"]), id="one"
    )
    second = tagged("Pain and mumps.", ("Pain", "Disease", []), ("mumps", "Disease", ["X:3"]), id="two")
    for entity, sure in zip([*first["entities"], second["entities"][1]], [0.9, 0.2, 0.5], strict=True):
        entity |= {"id_score": sure, "name": f"Name {sure}"}
    tab = show(first, second)

    def visited(keys):
        return [tab.keyboard.press(key) or focused(tab) for key in keys]

    assert visited("nnnpn") == ["Gout", "acne", "Pain", "acne", "Pain"]
    tab.check("#doubtful")
    assert (tab.inner_text("[aria-current]"), tab.inner_text("#position")) == ("acne", "1 of 4")
    assert visited("ann") == ["mumps", "Gout", "Pain"]
    for words, found in {"TWO": ["two"], "x:2": ["one"], "name 0.5": ["two"], "(acute": ["one"]}.items():
        tab.fill("#search", words)
        assert tab.locator("article:visible h2").all_text_contents() == found
    assert tab.inner_text(".hit") == "(acute"


def test_mistakes_and_the_gold_id(show):
    gold = json.loads(json.dumps(RECORD))
    gold["entities"][0]["ids"], gold["entities"][2]["ids"] = ["D000002"], ["D001943"]
    tab = show(marked(RECORD, gold), marked(OTHER, GOLD))
    verdicts = tab.locator("#verdicts mark")
    assert verdicts.all_text_contents() == ["3 right", "1 missed", "1 false alarm", "1 wrong ID"]
    tab.check("#mistakes")
    assert highlighted(tab) == ["Aspirin", "Breast tumours", "tumours"]
    choose(tab, "Aspirin")
    assert "gold ID MESH:D000002" in tab.text_content("#card")
    choose(tab, re.compile("^tumours"))
    tab.click("#accept")
    assert verdicts.all_text_contents()[1] == "0 missed"


@pytest.mark.parametrize("match", ["exact", "boundary", "overlap"])
def test_the_slider_counts_as_filter_and_score_do(show, match):
    rng = random.Random(0)

    def record(number, **fields):
        entities = [
            {
                "start": start,
                "end": start + rng.randint(1, 3),
                "type": rng.choice("AB"),
                "score": rng.random(),
            }
            for start in rng.choices(range(6), k=8)
        ]
        return next(as_records({"id": f"r{number}", "text": "abcdefghi", "entities": entities, **fields}))

    gold = [record(n, annotated_types=["A", "B"][: 1 + n % 2]) for n in range(12)]
    predicted = [record(n) for n in range(12)]
    tab = show(*(marked(ours, theirs, Criteria(match)) for ours, theirs in zip(predicted, gold, strict=True)))
    for least in "0", "0.4", "0.8":
        tab.fill("#score", least)
        right, missed, false = (
            int(n.split()[0]) for n in tab.locator("#verdicts mark").all_text_contents()[:3]
        )
        kept = dmner.Filter(min_score=float(least))(predicted)
        assert (right, false, missed) == dmner.score(gold, kept, match=match).overall


def test_the_keyboard_reaches_everything_in_order(show):
    tab = show(tagged("Gout and acne.", ("Gout", "Disease", ["MESH:D006073"]), ("acne", "Disease", [])))

    def press(*keys):
        return [tab.keyboard.press(key) or focused(tab) for key in keys]

    assert press("Tab", "Enter", "Tab") == ["skip", "documents", "Gout"]
    assert press("Enter", "Tab", "Escape", "Tab") == ["card", "MESH:D006073", "Gout", "acne"]
    assert press("d", "u", "Tab", "Tab", "Enter") == [
        "acne",
        "acne",
        "2 concepts",
        "Add a mention",
        "new-text",
    ]
    tab.keyboard.type("and\n")
    assert (focused(tab), highlighted(tab)) == ("and", ["Gout", "and", "acne"])
    assert "discard" in press(*["Tab"] * 20)


@pytest.mark.parametrize(
    ("scheme", "forced"), [("light", "none"), ("dark", "none"), ("light", "active"), ("dark", "active")]
)
def test_types_and_verdicts_are_legible_and_differ_in_more_than_colour(show, scheme, forced):
    kinds = ["Gene", "Variant", "Disease", "Species", "Chemical", "CellLine"]
    record = tagged(" ".join(kinds), *((kind, kind, ["X:1"]) for kind in kinds))
    gold = tagged(record["text"], ("Gene", "Gene", ["X:2"]), ("Variant", "Variant", []), ("Cell", "Gene", []))
    tab = show(marked(record, gold))
    tab.emulate_media(color_scheme=scheme, forced_colors=forced)
    looks = tab.locator("article mark").evaluate_all(
        """marks => {
            const canvas = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
            const light = (colour) => {
                canvas.fillStyle = colour;
                canvas.fillRect(0, 0, 1, 1);
                const [r, g, b] = Array.from(canvas.getImageData(0, 0, 1, 1).data, (n) => (n / 255) ** 2.2);
                return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
            };
            return marks.map((mark) => {
                const [own, label] = [getComputedStyle(mark), getComputedStyle(mark.lastChild, "::after")];
                const [ground, ...inks] = [own.backgroundColor, own.color, label.color].map(light);
                return {
                    contrast: Math.min(...inks.map((ink) => Math.max(ink / ground, ground / ink))),
                    dark: ground < inks[0],
                    underline: own.borderBottomStyle + own.borderBottomWidth,
                    frame: own.borderTopStyle,
                };
            });
        }"""
    )
    tab.emulate_media(color_scheme="light", forced_colors="none")
    assert min(look["contrast"] for look in looks) >= 4.5
    assert {look["dark"] for look in looks} == {scheme == "dark"}
    assert [len({look[cue] for look in looks}) for cue in ("underline", "frame")] == [6, 4]


def test_markup_and_formulas_stay_text(show):
    markup = (
        """=cmd()</p></title></script></noscript><!--<img src=x onerror="console.log(1)">'$script &amp;"""
    )
    record = tagged(
        f"{markup}\0\r\n\u2028", (markup, markup, [markup, "javascript:console.log(1)"]), id=markup
    )
    record["entities"][0] |= {"name": markup, "hgvs": markup}
    tab = show(record, title=markup)
    tab.locator("article mark").click()
    assert (tab.title(), tab.text_content("article mark"), tab.text_content("h2")) == (markup,) * 3
    assert tab.text_content("#facts").count(markup) == 6
    assert tab.locator("img, a").count() == 0
    assert exported(tab) == [record | {"annotated_types": []}]


def test_the_new_fields_are_shown_and_other_shapes_pass(show):
    ours = tagged("No Trp53 in gout.", ("Trp53", "Gene", ["NCBIGene:22059"]), ("gout", "Disease", ["X:1"]))
    cue = {"start": 0, "end": 2, "context": "negated"}
    ours["entities"][0] |= {
        "id_score": 0.97,
        "ortholog": "NCBIGene:7157",
        "context": ["negated"],
        "cues": [cue],
    }
    ours["relations"] = [{"type": "Association", "ids": ["NCBIGene:22059", "X:1"], "score": 0.8}]
    theirs = tagged("Acne.", ("Acne", "Disease", []), context="ward", relations=[None, 3, {"ids": 1}])
    theirs["entities"][0] |= {"id_score": "high", "context": {"a": 1}, "cues": [None], "candidates": "none"}
    tab = show(ours, theirs, OTHER | {"relations": {"a": 1}})
    choose(tab, "Trp53")
    assert tab.text_content("#facts dl") == "id_score 0.97ortholog NCBIGene:7157negated “No”"
    assert (tab.inner_text(".cue"), tab.get_attribute("article i", "data-label")) == ("No", "Gene, negated")
    tab.click("summary")
    expect(tab.locator("details[open] li").last).to_have_text("Trp53 and gout Association 0.8")
    choose(tab, "Acne")
    tab.focus("#ids")
    assert exported(tab) == [
        each | {"annotated_types": []} for each in (ours, theirs, OTHER | {"relations": {"a": 1}})
    ]


def test_each_correction_is_exported_less_what_it_makes_stale(show, tmp_path):
    names = ["Aspirin", "gout", "TNF", "renal", "pain"]
    record = tagged(
        "𝛼𝛽 Aspirin, gout, TNF, renal failure, pain and 😀 acne.",
        *((name, "Disease", [f"X:{name}"]) for name in names),
        mine={"big": 2**70 + 1, "whole": 1.0, "__proto__": [1e-07, "1.0"]},
        relations=[{"type": "Bind", "ids": ["X:Aspirin", f"X:{name}"]} for name in names[1:]],
    )
    linked = {"name": "N", "similarity": 1.0, "id_score": 0.5, "xrefs": ["Y:1"], "ortholog": "Y:2"}
    record["entities"] = [each | {"score": 0.9, "note": 2.0} | linked for each in record["entities"]]
    tab = show(record, OTHER | {"annotated_types": ["Disease"]})
    choose(tab, "Aspirin")
    tab.click("#accept")
    choose(tab, "gout")
    enter(tab, "#ids", "podagra")
    assert "not changed" in tab.inner_text("#notice")
    tab.fill("#ids", "MESH:D001943")
    choose(tab, "TNF")
    tab.select_option("#type", "Gene")
    choose(tab, "renal")
    tab.click("[data-edge=end][data-by='1']")
    choose(tab, "pain")
    tab.click("#delete")
    select(tab, "acne")
    tab.click("#add")
    tab.select_option("#type", label="A new type…")
    enter(tab, "#type-name", "Skin")
    tab.locator("footer input").first.check()

    file = export(tab)
    ours, other = dmner.load(file)
    aspirin, gout, tnf, renal, _ = (
        {key: each[key] for key in ("start", "end", "text", "type", "ids", "note")}
        | {"curation": "corrected"}
        for each in record["entities"]
    )
    assert ours == record | {
        "entities": [
            aspirin | linked | {"score": 0.9, "curation": "accepted"},
            gout | {"score": 0.9, "ids": ["MESH:D001943"]},
            tnf | {"type": "Gene", "ids": []},
            renal | {"end": 36, "text": "renal failure", "name": "N", "xrefs": ["Y:1"], "ortholog": "Y:2"},
            {"start": 49, "end": 53, "text": "acne", "type": "Skin", "ids": [], "curation": "added"},
        ],
        "relations": [record["relations"][2]],
        "annotated_types": ["Disease", "Gene", "Skin"],
        "curation": "reviewed",
    }
    assert '"whole":1.0' in file.read_text() and other == OTHER | {"annotated_types": []}
    assert dmner.score([ours, other], [record, OTHER]).overall == (2, 3, 3)
    (dictionary := tmp_path / "corrected.jsonl").write_bytes(file.read_bytes())
    run_dmner("index", dictionary, "-o", tmp_path / "lab.idx")
    assert dmner.match_names("gout", dictionaries=tmp_path / "lab.idx")[0]["entities"][0]["ids"] == [
        "MESH:D001943"
    ]
    assert show(ours).is_checked("footer input")


def test_edges_follow_a_selection_or_typed_words(show):
    tab = show(tagged("𝛼 BRAFV600E, then BRAF.", ("BRAFV600E", "Gene", [])))
    select(tab, "V600E")
    tab.click("#move")
    assert highlighted(tab) == ["V600E"]
    enter(tab, "#wording", "brafv6")
    assert [(each["start"], each["end"]) for each in exported(tab)[0]["entities"]] == [(2, 8)]


def test_a_change_is_applied_to_all_like_it_and_undone_as_one(show):
    texts = ["A cat has acne.", "😀 Cat acne, not acnes.", "CAT gene.", "The cat."]
    tab = show(*(tagged(text, (re.search("(?i)cat", text)[0], "Gene", [])) for text in texts))
    tab.locator("article mark").last.click()
    tab.click("#accept")
    choose(tab, "cat")
    tab.select_option("#type", "Species")
    tab.click("#spread")
    select(tab, "acne")
    tab.select_option("#new-type", "Disease")
    tab.click("#add")
    tab.click("#spread")
    changed = [[("cat", "Species"), ("acne", "Disease")], [("Cat", "Species"), ("acne", "Disease")]]
    assert list(map(spans, exported(tab))) == [*changed, [("CAT", "Gene")], [("cat", "Gene")]]
    for _ in range(3):
        tab.click("#undo")
    tab.click("#redo")
    assert list(map(spans, exported(tab)))[:2] == [[("cat", "Species")], [("Cat", "Species")]]


def test_a_document_is_reviewed_only_for_what_was_in_view(show):
    tab = show(RECORD, OTHER)
    tab.fill("#score", "0.7")
    tab.locator("footer input").first.click()
    assert "the filters hide 1 mention" in tab.inner_text("#notice")
    tab.uncheck("#types input[value=Chemical]")
    tab.locator("footer input").first.check()
    tab.select_option("#scope", "reviewed")
    assert [record["annotated_types"] for record in exported(tab)] == [["Anatomy", "Disease"]]


def test_work_survives_and_is_never_lost_in_silence(show, context):
    tab = show(RECORD, OTHER)
    choose(tab, "Aspirin")
    tab.keyboard.press("d")
    with tab.expect_event("dialog", lambda dialog: dialog.accept() or dialog.type == "beforeunload"):
        tab.reload()
    assert "Aspirin" not in highlighted(tab) and "1 to export" in tab.inner_text("#progress")

    with context.new_page() as second:
        second.goto(tab.url)
        choose(second, "Breast tumours")
        second.keyboard.press("d")
        expect(tab.locator("article del")).to_have_text(["Aspirin", "Breast tumours"])

    show(OTHER, RECORD | {"entities": []})
    assert highlighted(tab) == [] and "another tagging of 1 document" in tab.inner_text("#warning")
    tab.evaluate(
        "() => { Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') } }"
    )
    tab.locator("footer input").first.check()
    assert "cannot keep your work" in tab.inner_text("#warning")
    tab.evaluate("Object.keys(localStorage).forEach((key) => { localStorage[key] = '{' })")
    assert "damaged" in show(OTHER).inner_text("#warning")


def test_in_a_notebook_s_frame_corrections_can_be_exported(tab, tmp_path):
    (tmp_path / "notebook.html").write_text(dmner.view(OTHER)._repr_html_(), encoding="utf-8")
    tab.goto((tmp_path / "notebook.html").as_uri())
    frame = tab.frame_locator("iframe")
    frame.locator("footer input").check()
    expect(frame.locator("#warning")).to_contain_text("cannot keep your work")
    with tab.expect_download() as download:
        frame.locator("#export").click()
    assert dmner.load(download.value.path())[0]["annotated_types"] == ["Disease"]


def test_a_thousand_abstracts(show):
    words = [f"word{n:03}" for n in range(200)]
    record = tagged(" ".join(words), *((word, "Gene", [f"NCBIGene:{word[4:]}"]) for word in words[::8]))
    tab = show(*[record] * 1000)
    assert tab.inner_text("#summary") == "25,000 mentions in 1,000 documents"
    tab.keyboard.press("p")
    assert "NCBIGene:192" in tab.inner_text("#card")
    expect(tab.locator("article:last-child [aria-current]")).to_be_in_viewport()
    tab.keyboard.type("dl")
    assert tab.inner_text("#summary") == "24,000 mentions in 1,000 documents"


def test_the_served_page_tags_what_is_pasted_or_dropped(tab, tmp_path):
    (tmp_path / "terms.tsv").write_text(TERMS)
    with serving("-m", "fast", "-d", tmp_path / "terms.tsv", DMNER_TOKEN="secret") as server:
        tab.goto(f"http://127.0.0.1:{server.port}/")
        tab.fill("#pasted", "𝛼 Aspirin eased\nthe migraine.")
        tab.click("#annotate")
        tab.fill("#token", "secret")
        tab.click("#annotate")
        choose(tab, "migraine")
        tab.fill("#ids", "Gout")
        expect(tab.locator("#suggestions option")).to_have_attribute("value", "LAB:3")
        enter(tab, "#ids", "LAB:3")
        tab.evaluate(
            """() => {
                const dataTransfer = new DataTransfer();
                dataTransfer.items.add(new File(["%PDF-1.4"], "paper.pdf"));
                dataTransfer.items.add(new File(["id,text\\nx,Aspirin works."], "Notes.CSV"));
                document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
            }"""
        )
        expect(tab.locator("article h2")).to_have_text(["pasted-1", "x"])
        assert "paper.pdf" in tab.inner_text("#warning")
        tab.reload()
        expect(tab.locator("article")).to_have_count(2)
        migraine = exported(tab)[0]["entities"][1]
        assert (migraine["start"], migraine["ids"], migraine["name"]) == (20, ["LAB:3"], "gout")
        tab.once("dialog", lambda dialog: dialog.accept())
        tab.click("#clear")
        expect(tab.locator("#summary")).to_have_text("0 mentions in 0 documents")


def test_a_correction_on_the_page_reaches_a_newly_trained_model(show, tmp_path):
    records = list(as_records(corpus()))
    sentence = "Only quetrix can ease marsh cough in adults ."
    tab = show(*records)
    choose(tab, "quetrix")
    tab.select_option("#type", "Gene")
    tab.click("#spread")
    tab.check("#unreviewed")
    tab.locator("article mark").first.click()
    tab.keyboard.type("r" * len(records))
    assert tab.inner_text("#progress").startswith(f"{len(records)} reviewed")
    save_encoder(tmp_path / "encoder")
    quick = ["--base", tmp_path / "encoder", "-d", "none", "--epochs", "12", "--learning-rate", "0.003"]
    assert run_dmner("train", export(tab), *quick, "-o", tmp_path / "model").stderr == ""
    found = dmner.detect([sentence, sentence.replace("quetrix", "dexaprol")], model=tmp_path / "model")
    assert [spans(record)[0] for record in found] == [("quetrix", "Gene"), ("dexaprol", "Chemical")]
