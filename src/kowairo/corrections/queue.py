"""What is most worth a reviewer's time: questions about the cast, then doubtful lines.

A duplicate speaker's lines look sure, since a tag names them, so one of them is queued as well.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from kowairo.analysis import Analysis, Character, Question, Quote
from kowairo.corrections.edits import Add, Assign, Edit, Merge
from kowairo.corrections.heirs import SURE_LINE, converse, is_described, names
from kowairo.corrections.lines import open_speeches
from kowairo.dialogue import conversations

# The chance that a minor speaker is a duplicate, and the lines at which it has fallen by half.
_DESCRIBED, _NAMED = (0.25, 32), (0.1, 16)
_FEW_LINES = 10


def open_questions(analysis: Analysis) -> list[Question]:
    """Return the doubts about the cast that the user has not answered, one way or another."""
    facts = analysis.corrections
    settled = {(trait, record.id) for record in facts.cast for trait in record.settled}

    def is_answered(question: Question) -> bool:
        if question.kind == "duplicate":
            return any({question.character, question.other} == {*pair} for pair in facts.distinct)
        if question.kind == "narrator":
            return not _open_chapters(analysis, question)
        return (question.kind, question.character) in settled

    return [
        replace(question, chapters=_open_chapters(analysis, question))
        for question in analysis.questions
        if not is_answered(question)
    ]


def _open_chapters(analysis: Analysis, question: Question) -> tuple[int, ...]:
    narrated = analysis.corrections.narrated
    return tuple(i for i in question.chapters if analysis.chapters[i].span.start not in narrated)


def probes(analysis: Analysis) -> Iterator[tuple[int, float]]:
    """Yield each unchecked speaker's surest line, and the errors that it may bring to light."""
    quotes = analysis.quotes
    spoken: defaultdict[str | None, list[int]] = defaultdict(list)
    for index, quote in enumerate(quotes):
        spoken[quote.speaker].append(index)
    for character in analysis.characters:
        own = spoken[character.id]
        if len(own) > 1 and not any(quotes[index].confirmed for index in own):
            usual, half = _DESCRIBED if character.name[:1].islower() else _NAMED
            chance = usual / (1 + (len(own) / half) ** 2)
            at_stake = sum(len(quotes[i].spans) * quotes[i].confidence for i in own) - 1
            # The merge that follows is one more action.
            yield max(own, key=lambda i: quotes[i].confidence), chance * at_stake / (1 + chance)


def suggested_merge(before: Analysis, edit: Edit, after: Analysis) -> Merge | None:
    """Return the merge that an edit hints at, by taking lines from a speaker never confirmed."""
    if not isinstance(edit, Assign | Add):
        return None
    moves = {(before.quotes[index].speaker, after.quotes[index].speaker) for index in edit.quotes}
    loser, gainer = moves.pop() if len(moves) == 1 else (None, None)
    if loser is None or gainer is None or loser == gainer:
        return None
    left = [quote for quote in after.quotes if quote.speaker == loser]
    if _are_plainly_two(after, {loser, gainer}) or not _may_be_duplicate(left):
        return None
    if len(left) <= max(_FEW_LINES, sum(quote.speaker == gainer for quote in after.quotes)):
        return Merge([loser], into=gainer)
    # A leading speaker often has a line that is someone else's, so more evidence is needed.
    major, minor = (next(c for c in after.characters if c.id == id) for id in (loser, gainer))
    if any(before.quotes[index].confidence <= SURE_LINE for index in edit.quotes):
        return None
    if is_described(major):
        return Merge([loser], into=gainer)
    return Merge([gainer], into=loser) if _words(major) & _words(minor) else None


def _words(character: Character) -> set[str]:
    """Return the words that end a character's names, which leaves their titles out."""
    return {word for name in names(character) for word in name.split()[-1:]}


def _are_plainly_two(analysis: Analysis, pair: set[str]) -> bool:
    """Whether the user has said so, their genders differ, or each surely speaks to the other."""
    if any(pair == set(known) for known in analysis.corrections.distinct):
        return True
    genders = {character.gender for character in analysis.characters if character.id in pair}
    return genders == {"female", "male"} or converse(analysis.quotes, *pair)


def _may_be_duplicate(quotes: list[Quote]) -> bool:
    return (
        sum(len(quote.spans) for quote in quotes) > 1
        and any(quote.confidence > SURE_LINE for quote in quotes)
        and not any(quote.confirmed for quote in quotes)
    )


_SURE = 0.98
_SHARPNESS = 1.3
"""An exponent on a line's doubt: nearly sure lines are wrong less often than predicted."""
_SHARED = [0.34 * 0.85**distance for distance in range(1, 12)]
"""At each distance, the part of two lines' common doubt that checking either one settles."""


def queue(analysis: Analysis) -> list[int]:
    """Return the indexes of the unconfirmed quotes worth checking, the most useful first.

    A line is worth the errors that checking it is expected to remove: its own, those of the
    lines that are decided again with it, and those of a speaker who proves to be a duplicate.
    A speech of several paragraphs is listed once.
    """
    quotes, worth = analysis.quotes, _errors_nearby(analysis)
    wanted = {index for index, quote in enumerate(quotes) if quote.confidence < _SURE}
    for index, errors in probes(analysis):
        worth[index] += errors
        wanted.add(index)
    speeches = list(filter(wanted.intersection, open_speeches(quotes)))
    speeches.sort(key=lambda speech: -sum(worth[index] for index in speech))
    return [speech.start for speech in speeches]


def _errors_nearby(analysis: Analysis) -> list[float]:
    quotes = analysis.quotes
    doubts = [max(1 - quote.confidence, 0) ** _SHARPNESS for quote in quotes]
    sizes = [len(quote.spans) for quote in quotes]
    errors = [doubt * size for doubt, size in zip(doubts, sizes, strict=True)]
    for conversation in conversations(analysis):
        for index in conversation:
            for later, share in zip(range(index + 1, conversation.stop), _SHARED, strict=False):
                if quotes[later].confirmed:
                    break
                common = share * min(doubts[index], doubts[later])
                errors[index] += common * sizes[later]
                errors[later] += common * sizes[index]
    return errors
