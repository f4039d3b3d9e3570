from conftest import jsonl, run_dmner
from hypothesis import given
from test_convert import documents, tagged
from test_streams import on_terminal

from dmner_cli.viewing import highlighted, marked, page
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


def test_a_wrong_id_is_told_apart_from_a_right_one():
    text = "Gout, acne, mumps and pain."
    gold = tagged(text, *((name, "Disease", ["D000001"]) for name in ("Gout", "acne", "mumps", "pain")))
    found = [("Gout", ["MESH:D000001"]), ("acne", ["MESH:D000002"]), ("mumps", []), ("pain", [])]
    record = tagged(text, *((name, "Disease", ids) for name, ids in found))
    del record["entities"][3]["ids"]
    assert "".join(highlighted([marked(record, gold)], colour=False)) == (
        "d\n[Gout]{Disease}, [acne]{Disease, WRONG ID: gold D000001}, "
        "[mumps]{Disease, NO ID: gold D000001} and [pain]{Disease}.\n\n"
    )


def test_the_terminal_shows_context_and_what_is_known_of_a_link():
    record = tagged("No Trp53 or gout.", ("Trp53", "Gene", ["NCBIGene:22059"]), ("gout", "Disease", []))
    cues = [{"start": 0, "end": 2, "context": "negated"}, None, {"start": "0", "context": "negated"}]
    record["entities"][0] |= {
        "id_score": 0.97,
        "ortholog": "NCBIGene:7157",
        "context": ["negated"],
        "cues": cues,
    }
    record["entities"][1] |= {"id_score": "high", "ortholog": {}, "context": "negated", "cues": 3}
    assert "".join(highlighted([marked(record)], colour=False, ids=True)) == (
        'd\nNo [Trp53]{Gene NCBIGene:22059 0.97, ortholog NCBIGene:7157, negated "No"} '
        "or [gout]{Disease}.\n\n"
    )


def test_the_page_can_be_read_without_scripts():
    drawn = "".join(page([marked(OTHER | {"id": "</noscript>"}, GOLD)]))
    assert '<h2>&lt;/noscript&gt;</h2><p><mark class="t2" data-verdict="false alarm">Breast <mark' in drawn
