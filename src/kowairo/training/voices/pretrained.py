"""The paper's encoders, or any other pair of BERTs, by their names on the Hugging Face hub."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoModelForMaskedLM, AutoTokenizer

from kowairo.arrays import Ints
from kowairo.japanese.masks import Mask, Masked
from kowairo.training.voices.corpus import Dataset
from kowairo.training.voices.english import EnglishEncoder
from kowairo.training.voices.japanese import JapaneseEncoder

_LEARNING_RATE = 3e-5
_MAX_TOKENS = 512
_CHUNK_WORDS, _WORD_TOKENS = 120, 4
"""Words in a chunk of speech, and tokens kept of a word, so that a chunk fits in BERT."""
_EMPTY = "[unused0]"

Place = tuple[tuple[int, ...], int]
"""The tokens of a chunk of speech, and the place of one mask among them."""


class BertEnglish(EnglishEncoder):
    """The [CLS] vector of the first 512 tokens of a character's quotes and subject sentences."""

    learning_rate = _LEARNING_RATE

    def __init__(self, name: str, width: int) -> None:
        super().__init__()
        self.tokenizer, self.bert = (
            AutoTokenizer.from_pretrained(name),
            AutoModel.from_pretrained(name),
        )
        own = self.bert.config.hidden_size
        self.projection = nn.Identity() if own == width else nn.Linear(own, width)

    def read(self, dataset: Dataset, characters: Tensor) -> Tensor:
        texts = [self.tokenizer.sep_token.join(dataset.texts[c]) for c in characters.tolist()]
        inputs = self.tokenizer(
            texts, padding=True, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt"
        )
        return self.projection(self.bert(**inputs).last_hidden_state[:, 0])  # type: ignore[no-any-return]


class BertJapanese(JapaneseEncoder):
    """A masked language model. An answer that is not one of its tokens is given a new one."""

    learning_rate, batch = _LEARNING_RATE, 64

    def __init__(self, name: str, answers: Sequence[str]) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        bert = AutoModelForMaskedLM.from_pretrained(name)
        tokens = self.tokenizer.get_vocab()
        size = bert.config.vocab_size
        new = [answer for answer in answers if (answer or _EMPTY) not in tokens]
        tokens |= {answer or _EMPTY: size + number for number, answer in enumerate(new)}
        bert.resize_token_embeddings(size + len(new), mean_resizing=False)
        # The head shares its matrix with the body's input, and could not be frozen apart from it.
        output = bert.get_output_embeddings()
        output.weight = nn.Parameter(output.weight.detach().clone())
        self.width, self.body = bert.config.hidden_size, bert.base_model
        head = next(part for part in bert.children() if part is not self.body)
        self.head = _Answers(head, [tokens[answer or _EMPTY] for answer in answers])

    def prepare(self, speeches: Iterable[Masked]) -> list[Place]:
        tokenizer = self.tokenizer
        places: list[Place] = []
        for speech in speeches:
            pieces = speech.pieces()
            for start in range(0, len(pieces), _CHUNK_WORDS):
                tokens, masks = [tokenizer.cls_token_id], []
                for piece in pieces[start : start + _CHUNK_WORDS]:
                    if isinstance(piece, Mask):
                        masks.append(len(tokens))
                        tokens.append(tokenizer.mask_token_id)
                    else:
                        encoded = tokenizer.encode(piece.surface, add_special_tokens=False)
                        tokens += encoded[:_WORD_TOKENS]
                chunk = (*tokens, tokenizer.sep_token_id)
                places += [(chunk, at) for at in masks]
        return places

    def read(self, prepared: list[Place], masks: Ints) -> Tensor:
        rows: dict[tuple[int, ...], int] = {}
        places = [(rows.setdefault(prepared[m][0], len(rows)), prepared[m][1]) for m in masks]
        inputs: Any = self.tokenizer.pad({"input_ids": list(map(list, rows))}, return_tensors="pt")
        return self.body(**inputs).last_hidden_state[tuple(torch.tensor(places).T)]  # type: ignore[no-any-return]


class _Answers(nn.Module):
    def __init__(self, head: nn.Module, tokens: list[int]) -> None:
        super().__init__()
        self.head, self.tokens = head, tokens

    def forward(self, outputs: Tensor) -> Tensor:
        return self.head(outputs)[:, self.tokens]  # type: ignore[no-any-return]
