"""A judge that runs an entailment model on this machine."""

import re
import threading
from collections.abc import Sequence
from typing import Any

from kb.checks.model import Judge
from kb.errors import KbError, MissingExtra, UsageError
from kb.text.size import estimate_tokens
from kb.text.words import terms

_BATCH = 4
_PREMISE_TOKENS = 300  # these models are trained on short premises, and grow slow and vague on long ones
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[.!?][\"'”’])\s+|(?<=。)|\n")


def local_judge(model_name: str) -> Judge:
    """Loads a Hugging Face model by name or folder: weights in safetensors only, and none of its code."""
    try:
        import torch
        import transformers
    except ImportError as error:
        raise MissingExtra("checks.nli_model", "nli") from error
    library: Any = transformers
    library.logging.disable_progress_bar()
    try:
        tokenizer = library.AutoTokenizer.from_pretrained(model_name, trust_remote_code=False)
        model = library.AutoModelForSequenceClassification.from_pretrained(
            model_name, trust_remote_code=False, use_safetensors=True
        )
    except (OSError, ValueError) as error:
        raise KbError(
            f"The model {model_name!r} does not load: {str(error).partition(chr(10))[0]} "
            "Set checks.nli_model to an entailment model with safetensors weights."
        ) from error
    model.float().eval()  # weights saved in half precision run many times slower on a CPU
    entailment = [n for n, label in model.config.id2label.items() if label.lower().startswith("entail")]
    if not entailment:
        raise UsageError(f'{model_name!r} has no "entailment" label. Set checks.nli_model to an NLI model.')
    window = min(tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", 512))
    lock = threading.Lock()  # a tokenizer must not be shared, and one batch already uses every core

    def judge(pairs: Sequence[tuple[str, str]]) -> list[bool]:
        texts = [(focus(premise, hypothesis), hypothesis) for premise, hypothesis in pairs]
        answers = [False] * len(texts)
        with lock, torch.inference_mode():
            sizes = [len(tokenizer(*pair, verbose=False)["input_ids"]) for pair in texts]
            # What does not fit is refused: cutting it could cut the "not".
            order = sorted((n for n, size in enumerate(sizes) if size <= window), key=sizes.__getitem__)
            for start in range(0, len(order), _BATCH):
                batch = order[start : start + _BATCH]
                inputs = tokenizer(
                    *map(list, zip(*(texts[n] for n in batch), strict=True)),
                    padding=True,
                    return_tensors="pt",
                )
                for n, chances in zip(batch, model(**inputs).logits.softmax(-1).tolist(), strict=True):
                    answers[n] = chances[entailment[0]] >= 0.5
        return answers

    return judge


def focus(premise: str, hypothesis: str) -> str:
    """The whole sentences of a long premise that bear most on the hypothesis, in their order."""
    if estimate_tokens(premise) <= _PREMISE_TOKENS:
        return premise
    sentences = [sentence for sentence in _SENTENCE_END.split(premise) if sentence.strip()]
    worth = dict.fromkeys(terms(hypothesis), 1.0)
    held = {n: worth.keys() & terms(sentence) for n, sentence in enumerate(sentences)}
    chosen: list[int] = []
    room = _PREMISE_TOKENS
    while held:
        best = max(
            held, key=lambda n: sum(worth[term] for term in held[n]) + 0.3 * (n == 0 or n + 1 in chosen)
        )
        room -= estimate_tokens(sentences[best])
        if chosen and room < 0:
            break
        chosen.append(best)
        for term in held.pop(best):
            worth[term] /= 3
    return " ".join(sentences[n] for n in sorted(chosen))
