"""The paper's encoders, or any other pair of BERTs, by their names on the Hugging Face hub."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoModelForMaskedLM, AutoTokenizer

from kowairo.arrays import Ints
from kowairo.japanese.masks import Mask, Masked
from kowairo.japanese.morphology import Word
from kowairo.training.voices.corpus import Dataset
from kowairo.training.voices.english import EnglishEncoder
from kowairo.training.voices.japanese import JapaneseEncoder
from kowairo.voices.model import Contexts, parts_of

_LEARNING_RATE = 3e-5
_MAX_TOKENS = 512
_WORD_TOKENS = 4
"""The tokens kept of a word, so that a part of a speech fits in BERT."""
_EMPTY = "[unused0]"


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

    learning_rate, batch = _LEARNING_RATE, 512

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

    def prepare(self, speeches: Iterable[Masked]) -> Contexts:
        return Contexts.of(map(self._encoded, parts_of(speeches)), 1)

    def _encoded(self, part: Sequence[Word | Mask]) -> tuple[list[int], list[int]]:
        """Tokens count from 1 here, since 0 is padding."""
        tokenizer = self.tokenizer
        tokens, places = [tokenizer.cls_token_id], []
        for piece in part:
            if isinstance(piece, Mask):
                places.append(len(tokens))
                tokens.append(tokenizer.mask_token_id)
            else:
                tokens += tokenizer.encode(piece.surface, add_special_tokens=False)[:_WORD_TOKENS]
        return [token + 1 for token in (*tokens, tokenizer.sep_token_id)], places

    def read(self, prepared: Contexts, batch: Ints) -> Tensor:
        pieces, places = map(torch.as_tensor, prepared.inputs(batch))
        tokens = pieces[:, :, 0] - 1
        states = self.body(input_ids=tokens.clamp(0), attention_mask=tokens >= 0).last_hidden_state
        return states.flatten(0, 1)[places]  # type: ignore[no-any-return]


class _Answers(nn.Module):
    def __init__(self, head: nn.Module, tokens: list[int]) -> None:
        super().__init__()
        self.head, self.tokens = head, tokens

    def forward(self, outputs: Tensor) -> Tensor:
        return self.head(outputs)[:, self.tokens]  # type: ignore[no-any-return]
