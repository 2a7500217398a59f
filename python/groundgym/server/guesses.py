"""Guesses at a reply's next tokens. Checking several in one pass costs little more than computing one."""

#: A guess follows from so many tokens before it, tried in this order.
CONTEXTS = (4, 2)
MOST_REMEMBERED = 200_000


class Guesses:
    """What followed each short run of tokens, the last time that it was seen."""

    def __init__(self) -> None:
        self.after: dict[tuple[int, ...], int] = {}

    def learn(self, tokens: list[int]) -> None:
        if len(self.after) > MOST_REMEMBERED:
            self.after.clear()
        for size in CONTEXTS:
            for at in range(size, len(tokens)):
                self.after[tuple(tokens[at - size : at])] = tokens[at]


def guess(tokens: list[int], sources: list[Guesses], most: int) -> list[int]:
    """Up to `most` tokens that may follow. Of two sources that know as long a context, the first decides."""
    guessed: list[int] = []
    while len(guessed) < most:
        contexts = [tuple((tokens + guessed)[-size:]) for size in CONTEXTS]
        known = [source.after[context] for context in contexts for source in sources if context in source.after]
        if not known:
            break
        guessed.append(known[0])
    return guessed
