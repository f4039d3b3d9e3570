"""The model that a run starts from, grown to fit its types and dictionaries."""

from collections.abc import Mapping, Set
from typing import NamedTuple

import torch
from torch import nn

from dmner_cli.detection import huggingface
from dmner_cli.detection.folder import ModelFolder, find_folder
from dmner_cli.detection.inputs import TextEncoder
from dmner_cli.detection.lexicon import EMPTY
from dmner_cli.detection.model import UNTYPED, Scheme
from dmner_cli.detection.user_lexicons import extended
from dmner_cli.errors import DmnerError
from dmner_cli.formats import ReadOptions
from dmner_cli.training.export import load_model
from dmner_cli.training.network import MAX_CONVENTIONS, Model, Tagger
from dmner_cli.training.recipe import NO_DICTIONARY, Recipe


class Start(NamedTuple):
    model: Model
    known_types: int
    """How many of the model's first types the base could already tag."""
    teacher: nn.Module | None = None
    """The base itself, where it is another library's tagger that the first phase distils."""


def start(
    recipe: Recipe, found: Set[str], reading: ReadOptions, short_forms: Mapping[str, str] | None = None
) -> Start:
    """`found` holds the types of the mentions to be learnt."""
    distilling = recipe.phases[0].objective == "distill"
    path = find_folder(recipe.base)
    base = load_model(ModelFolder.open(path)) if path else None
    foreign = huggingface.ForeignTagger(recipe.base) if distilling and not base else None
    if base:
        encoder, tokenizer, mask_piece = base.tagger.encoder, base.text.tokenizer, base.mask_piece
        lexicon, window, question = base.text.lexicon, base.text.window, base.text.question
        sources, before = recipe.dictionaries or (), base.scheme
        if recipe.new_lexicon:
            lexicon = lexicon.emptied()
    else:
        encoder = (
            huggingface.without_pooler(foreign.classifier.base_model)
            if foreign
            else huggingface.load_encoder(recipe.base)
        )
        tokenizer, mask_piece = huggingface.load_tokenizer(recipe.base)
        lexicon, window, question = EMPTY, huggingface.WINDOW, ""
        sources = ("default",) if recipe.dictionaries is None else recipe.dictionaries
        before = foreign.scheme if foreign else Scheme("flat", ())

    head = recipe.head or before.head
    continues = head == before.head and (before.types == (UNTYPED,)) == recipe.untyped
    known = before.types if continues or distilling else ()
    types = known if distilling else (UNTYPED,) if recipe.untyped else (*known, *sorted(found - set(known)))
    if not found and not recipe.untyped and not distilling:
        raise DmnerError(
            "the training records have no mentions; give annotated ones, or label them with `dmner label`"
        )
    scheme = Scheme(head, types)

    sources = tuple(source for source in sources if source != NO_DICTIONARY)
    lexicon = extended(
        lexicon, sources, type_map=reading.type_map, encoding=reading.dictionary_encoding, new_types=True
    )
    question = question if recipe.question is None else recipe.question
    window = huggingface.fitting_window(
        encoder.config, recipe.window or window, len(tokenizer.encode(question).ids)
    )
    if short_forms is None and base:
        short_forms = base.text.short_forms
    text = TextEncoder(tokenizer, lexicon, window, question, short_forms=short_forms)
    tagger = Tagger(encoder, text.feature_count, scheme)
    if base:
        with torch.no_grad():
            tagger.features.weight[:, : base.text.feature_count] = base.tagger.features.weight
            tagger.conventions.weight.copy_(base.tagger.conventions.weight)
        if known:
            tagger.head.start_from(base.tagger.head)  # type: ignore[arg-type]
    learnt = base.conventions if base else ("",)
    if recipe.convention not in learnt:
        raise DmnerError(
            f"{recipe.base} has learnt no convention {recipe.convention!r}; "
            + (f"name one of {', '.join(learnt[1:])}" if learnt[1:] else "leave it out")
        )
    tagger.adopt_convention(learnt.index(recipe.convention))
    named = (corpus.convention for phase in recipe.phases for corpus in phase.corpora)
    conventions = tuple(dict.fromkeys((*learnt, *named)))
    if len(conventions) > MAX_CONVENTIONS:
        raise DmnerError(f"a model has {MAX_CONVENTIONS} conventions at most, with its base's; merge some")
    return Start(Model(tagger, scheme, text, mask_piece, conventions), len(known), foreign)
