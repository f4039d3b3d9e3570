"""A made-up corpus, and encoders small enough to learn it in a second."""

import random
import string

import torch
import transformers

DRUGS = ["zorbamil", "quetrix", "lomavudine", "dexaprol"]
ILLS = ["grey fever", "marsh cough", "tremor", "night blindness"]
FRAMES = ["We gave {} for {} today .", "Only {} can ease {} in adults .", "Then {} caused {} ."]
VOCABULARY = [
    *["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"],
    *sorted({word for text in DRUGS + ILLS + FRAMES for word in text.lower().split() if len(word) > 1}),
    *[prefix + letter for prefix in ("", "##") for letter in string.ascii_lowercase + "."],
]


def mention(text, name, kind):
    return {"start": text.index(name), "end": text.index(name) + len(name), "type": kind}


def corpus(size=64, seed=0, types=("Chemical", "Disease")):
    rng = random.Random(seed)
    records = []
    for number in range(size):
        drug, ill = rng.choice(DRUGS), rng.choice(ILLS)
        text = rng.choice(FRAMES).format(drug, ill)
        entities = [
            e for e in (mention(text, drug, "Chemical"), mention(text, ill, "Disease")) if e["type"] in types
        ]
        records.append(
            {"id": f"r{seed}-{number}", "text": text, "entities": entities, "annotated_types": types}
        )
    return records


def save_encoder(path, kind="bert", labels=None):
    """With `labels`, a token classifier."""
    torch.manual_seed(0)
    sizes = {
        "hidden_size": 64,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "vocab_size": len(VOCABULARY),
    }
    sizes["hidden_dim" if kind == "distilbert" else "intermediate_size"] = 128
    config = transformers.AutoConfig.for_model(kind, **sizes)
    if labels:
        config.id2label = dict(enumerate(labels))
    model = (transformers.AutoModelForTokenClassification if labels else transformers.AutoModel).from_config(
        config
    )
    tokenizer = transformers.BertTokenizer(vocab={piece: n for n, piece in enumerate(VOCABULARY)})
    model.save_pretrained(path)
    tokenizer.save_pretrained(path)
    return model, tokenizer
