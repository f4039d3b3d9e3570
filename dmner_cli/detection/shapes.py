"""What a word's spelling says, apart from any dictionary."""

SHAPE_FEATURES = 8


def shape(word: str, *, spaced: bool) -> tuple[bool, ...]:
    has_digit = any(map(str.isdigit, word))
    return (
        word.islower(),
        word.isupper(),
        word[:1].isupper(),
        word[1:] != word[1:].lower(),
        has_digit,
        has_digit and not word.isdigit(),
        word.isalnum() and len(word) <= 3,
        spaced,
    )
