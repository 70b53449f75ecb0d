"""A draft made by a model: the cast and the glossary first, and then the story."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from kowairo import files
from kowairo.align.records import Bead
from kowairo.analysis import Analysis, Progress
from kowairo.analysis.consultation import Consultation
from kowairo.book import Book, Chapter, Span, mended
from kowairo.corrections.consultation import recast
from kowairo.corrections.lines import touching
from kowairo.errors import KowairoError
from kowairo.patterns import regex
from kowairo.readers import parts
from kowairo.readers.blocks import one_line
from kowairo.readers.typography import annotated
from kowairo.translation import cast_file, casting, layout, replies
from kowairo.translation import glossary as glossaries
from kowairo.translation.batches import Translator, keys_of, needs_translating
from kowairo.translation.cache import Cache, key_of
from kowairo.translation.engine import ChatEngine, CutShort, Engine, Outage, Refusal
from kowairo.translation.glossary import Entry, Glossary
from kowairo.translation.notes import Annotator, settled_voices
from kowairo.translation.prompts import INTO_JAPANESE, NAMES, SourceParagraph
from kowairo.translation.records import MARK, Draft, Untranslated
from kowairo.translation.terms import find_names, find_terms
from kowairo.voices.file import VoicesFile
from kowairo.voices.inference import with_current_voices
from kowairo.voices.overrides import override

_ITALICS = regex(r"(?<!\w)_(?=\S)([^_]+)_")
_NOTABLE_MATTER = 300
_NAMES_SHOWN = 5

Checker = Callable[[Draft], Sequence[tuple[Span, str]]]
"""Returns the places in a draft that should be asked for again, and why."""


class Workfiles(NamedTuple):
    glossary: Path
    cast: Path
    cache: Path


class SourceText(NamedTuple):
    """Something to translate."""

    text: str
    block: layout.Block
    chapter: int | None
    """None for the book's title."""


class ModelDraft:
    """Call `cast`, and then `draft` with the analysis that it returns."""

    def __init__(self, engine: Engine, paths: Workfiles) -> None:
        self._engine, self._paths = engine, paths
        self._chat = engine if isinstance(engine, ChatEngine) else None
        self.glossary = Glossary()
        if paths.glossary.exists():
            glossaries.check_extensible(paths.glossary)
            self.glossary = glossaries.load(paths.glossary)
        self._cast: Consultation | None = None
        self._orders: dict[tuple[str, str | None], list[str]] = {}
        self._notes: list[str] = []
        self._settled: list[str] = []

    def cast(self, analysis: Analysis, voices: VoicesFile, progress: Progress) -> Analysis:
        """Settle who everyone is and how names are spelled, within what `voices` has settled."""
        terms, self._settled = voices.terms, list(settled_voices(voices))
        self.glossary = self.glossary.with_terms(terms)
        progress("Casting", 0)
        if self._chat and self._paths.cast.exists():
            self._cast = self._load_cast(analysis)
        before = {} if self._cast else self._keys(analysis)
        finished = self._cache.get(list(before.values()))
        if not before or len(finished) < len(set(before.values())):
            entries = self._ask(analysis, partial(progress, "Casting"))
            self.glossary = glossaries.extend(self._paths.glossary, entries).with_terms(terms)
        if self._cast:
            analysis = self._recast(analysis, self._cast)
        if finished:
            # New terms and merged speakers change the keys, but what is paid for stays translated.
            after = self._keys(analysis)
            self._cache.put({after[i]: finished[k] for i, k in before.items() if k in finished})
        return analysis

    @cached_property
    def _cache(self) -> Cache:
        return Cache(self._paths.cache)

    @property
    def notes(self) -> list[str]:
        cast = f", and the cast is described in {self._paths.cast}" * bool(self._cast)
        return [f"Names are spelled as in {self._paths.glossary}{cast}; edit freely.", *self._notes]

    def translator(self, analysis: Analysis, within: Sequence[Span] | None = None) -> Translator:
        """Return the translator of the whole story, or of the blocks within some spans."""
        items = list(story_items(analysis))
        wanted = [
            index
            for index, (_, block, chapter) in enumerate(items)
            if within is None
            or (chapter is not None and any(a <= block.span.start < b for a, b in within))
        ]
        task = INTO_JAPANESE
        about = [_credit(analysis), self._cast.setting if self._cast else ""]
        task = task._replace(system="\n".join(filter(None, [task.system, " ".join(about).strip()])))
        return Translator(self._passages(analysis, items), task, self._engine, self._cache, wanted)

    def draft(
        self, analysis: Analysis, within: Sequence[Span] | None, check: Checker, progress: Progress
    ) -> Draft:
        progress("Translating", 0)
        translator, items = self.translator(analysis, within), list(story_items(analysis))
        outcome = translator.translate(partial(progress, "Translating"))
        chosen = {index: items[index] for index in translator.wanted}
        untranslated = (
            Untranslated(items[i].block.span, str(f)) for i, f in outcome.failures.items()
        )
        draft = as_draft(analysis, chosen, outcome.translations)
        if self._chat:
            self._chat.flush()
            progress("Checking", 0)
            faults: dict[int, list[str]] = {}
            for span, reason in check(draft):
                index = translator.wanted[draft.book.text.count("\n\n", 0, span.start)]
                faults.setdefault(index, []).append(reason)
            revised = translator.revise({i: " ".join(dict.fromkeys(r)) for i, r in faults.items()})
            self._chat.flush()
            draft = as_draft(analysis, chosen, outcome.translations | revised)
        notes = [*self.notes, *_on_matter(analysis)]
        return replace(draft, untranslated=tuple(untranslated), notes=tuple(notes))

    def _keys(self, analysis: Analysis) -> dict[int, str]:
        passages = self._passages(analysis, list(story_items(analysis)))
        keys = keys_of(passages, INTO_JAPANESE, self._engine)
        return {i: key for i, key in enumerate(keys) if needs_translating(passages[i].text)}

    def _passages(self, analysis: Analysis, items: Sequence[SourceText]) -> list[SourceParagraph]:
        profiles = (self._cast.profiles if self._cast else ()) if self._chat else None
        annotator = Annotator(analysis, self.glossary, profiles, self._orders)
        breaks = {span.start for span in analysis.scene_breaks}
        english = analysis if analysis.emphasis else annotated(analysis)
        passages: list[SourceParagraph] = []
        for previous, item in zip([None, *items], items, strict=False):
            passage = annotator.annotated(item.text, item.block.span)
            is_chapter = previous is None or previous.chapter != item.chapter
            # Seams do not depend on who speaks, so a correction does not move them.
            is_pause = not any(
                touching(analysis.quotes, i.block.span) for i in (item, previous or item)
            )
            seam = 3 if is_chapter else 2 if item.block.span.start in breaks else int(is_pause)
            credit = [_credit(analysis)] * bool(analysis.title and not self._chat)
            notes, italics = (*credit, *passage.notes), _italics(english, item.block.span)
            passages.append(replace(passage, seam=seam, notes=notes, italics=italics))
        return passages

    def _ask(self, analysis: Analysis, progress: Callable[[float], None]) -> list[Entry]:
        """Return the new entries of the glossary. A general model also describes the cast."""
        names = {
            n: example for n, example in find_names(analysis).items() if n not in self.glossary
        }
        if not self._chat:
            return self._spell(names, progress)
        terms = names | {
            t: use for t, use in find_terms(analysis).items() if t not in self.glossary
        }
        # An answer is cached, so that no word is asked about twice, even if it proves ordinary.
        keys = {term: key_of(self._engine.name, "term", term) for term in terms}
        cached = self._cache.get(list(keys.values()))
        known = {term: cached[key].partition("\t") for term, key in keys.items() if key in cached}
        entries = [Entry(t, new, kind=kind) for t, (new, _, kind) in known.items() if new]
        terms = {term: example for term, example in terms.items() if term not in known}
        said = self._cast or analysis.corrections.consultation
        answer = self._cast_round(analysis, terms, not (said and said.profiles), progress)
        if answer.profiles and not (said and said.profiles):
            said = Consultation(model="", setting=answer.setting, profiles=answer.profiles)
        if said and said.profiles and not self._paths.cast.exists():
            text = cast_file.render(analysis, said)
            self._cache.put({key_of("cast", analysis.title): text})
            files.write_bytes(self._paths.cast, text.encode())
            self._cast = cast_file.parse(text, analysis)
        answers = dict.fromkeys(answer.declined, "")
        answers |= {entry.name: f"{entry.spelling}\t{entry.kind}" for entry in answer.entries}
        if answer.failure:
            self._notes.append(f"The model could not describe the cast: {answer.failure}.")
            unspelled = {n: names[n] for n in names if n in terms and n not in answers}
            entries += self._spell(unspelled, progress)
        self._cache.put({keys[term]: text for term, text in answers.items()})
        return [*entries, *answer.entries]

    def _cast_round(
        self,
        analysis: Analysis,
        terms: Mapping[str, str],
        with_people: bool,
        progress: Callable[[float], None],
    ) -> casting.Casting:
        assert self._chat is not None
        spelled = (f"{name} is {ways[0]}" for name, ways in self.glossary.terms().items())
        settled = [*self._settled, *spelled]
        for room in (casting.ROOM, casting.LITTLE_ROOM):
            requests = casting.cast_requests(
                analysis, terms, with_people=with_people, room=room, settled=settled
            )
            answer = casting.cast_round(analysis, self._chat, requests, list(terms), progress)
            if not isinstance(answer.failure, CutShort | Refusal):
                break
        if type(answer.failure) is Outage:
            raise KowairoError(f"Nothing could be translated: {answer.failure}.")
        return answer

    def _spell(self, names: Mapping[str, str], progress: Callable[[float], None]) -> list[Entry]:
        passages = [
            SourceParagraph(text=name, notes=(f'{name} is a name, as in "{example}".',))
            for name, example in names.items()
        ]
        outcome = Translator(passages, NAMES, self._engine, self._cache).translate(progress)
        if self._chat:
            self._chat.flush()
        if missing := [passages[index].text for index in outcome.failures]:
            rest = f" and {len(missing) - _NAMES_SHOWN} more" * (len(missing) > _NAMES_SHOWN)
            shown = ", ".join(missing[:_NAMES_SHOWN])
            self._notes.append(f"The model could not spell {shown}{rest}.")
        # The user can fill in a blank spelling, and the model is not asked for it again.
        blanks = {i: "" for i, cause in outcome.failures.items() if not isinstance(cause, Outage)}
        spelled = sorted((outcome.translations | blanks).items())
        return [Entry(passages[index].text, spelling) for index, spelling in spelled]

    def _load_cast(self, analysis: Analysis) -> Consultation:
        cast = cast_file.load(self._paths.cast, analysis)
        if casting.speakers(analysis) and not cast.profiles:
            raise KowairoError(f"{self._paths.cast} describes nobody in this book; move it away.")
        return cast

    def _recast(self, analysis: Analysis, cast: Consultation) -> Analysis:
        """Follow the cast file. What differs from the model's own answer is the user's order."""
        key = key_of("cast", analysis.title)
        written = self._cache.get([key]).get(key)
        if written is None:
            self._cache.put({key: cast_file.render(analysis, cast)})
        original = cast if written is None else cast_file.parse(written, analysis)
        settings, self._orders = cast_file.edits(analysis, original, cast)
        new = recast(analysis, cast.profiles)
        if new.characters != analysis.characters:
            new = with_current_voices(replace(new, stale_voices=True))
        return override(new, settings)


def _italics(book: Book, span: Span) -> str:
    runs = book.runs(span)
    marked = "".join(f"*{run.text}*" if run.emphasised else run.text for run in runs)
    return one_line(marked) * any(run.emphasised for run in runs)


def _credit(book: Book) -> str:
    credit = " by ".join(filter(None, (book.title, book.author)))
    return f"The text is from {credit}." * bool(book.title)


def _on_matter(book: Book) -> list[str]:
    """The title is translated. An analysis by the first release does not list what it left out."""
    if book.left_out:
        title = book.title.casefold().split()
        rest = [p for p in book.left_out if p.span.of(book.text).casefold().split() != title]
        return [parts.describe(replace(book, left_out=tuple(rest)))] if rest else []
    matter = [b.span for part in layout.parts(book) if not part.is_chapter for b in part.blocks]
    left = sum(end - start for start, end in matter)
    return [
        f"Only the story is translated: {left:,} characters around it, such as a "
        "contents list, a preface or a licence, are left out."
    ] * (left > _NOTABLE_MATTER)


def story_items(analysis: Analysis) -> Iterator[SourceText]:
    if analysis.title:
        yield SourceText(one_line(analysis.title), layout.Block(Span(0, 0), "heading"), None)
    chapters = (part for part in layout.parts(analysis) if part.is_chapter)
    for number, (title, blocks, _) in enumerate(chapters):
        if title and blocks[0].kind != "heading":
            # An EPUB may name a chapter only in its navigation.
            at = blocks[0].span.start
            yield SourceText(one_line(title), layout.Block(Span(at, at), "heading"), number)
        for block in blocks:
            text = one_line(mended(analysis.text, block.span, analysis.artifacts))
            if text or block.kind == "paragraph":
                yield SourceText(_ITALICS.sub(r"\1", text), block, number)


def as_draft(
    analysis: Analysis, items: Mapping[int, SourceText], texts: Mapping[int, str]
) -> Draft:
    lines: list[str] = []
    emphasis: list[Span] = []
    chapters: dict[int, list[layout.Block]] = {}
    at = 0
    for index, item in items.items():
        line, stressed = replies.with_stress(item.text, texts.get(index, MARK + item.text))
        lines.append(line)
        emphasis += [Span(at + start, at + end) for start, end in stressed]
        if item.chapter is not None:
            block = item.block._replace(span=Span(at, at + len(line)))
            chapters.setdefault(item.chapter, []).append(block)
        at += len(line) + 2
    text = "\n\n".join(lines) + "\n"
    book = Book(
        text=text,
        title=texts.get(0, analysis.title) if analysis.title else "",
        author=analysis.author,
        language="ja",
        chapters=tuple(_chapter(text, blocks) for blocks in chapters.values()),
        paragraphs=tuple(b.span for bs in chapters.values() for b in bs if b.kind == "paragraph"),
        emphasis=tuple(emphasis),
    )
    places = (range(at, at + 1) for at in range(len(book.paragraphs)))
    return Draft(book=book, beads=tuple(Bead(place, place) for place in places))


def _chapter(text: str, blocks: Sequence[layout.Block]) -> Chapter:
    headings = [block.span for block in blocks if block.kind == "heading"]
    heading = Span(headings[0].start, headings[-1].end) if headings else None
    span = Span(blocks[0].span.start, blocks[-1].span.end)
    return Chapter(title=one_line(heading.of(text)) if heading else "", span=span, heading=heading)
