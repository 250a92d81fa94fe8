"""A Marian checkpoint's folder, as transformers saves it: its config, languages and licence."""

import json
import math
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, PositiveInt, ValidationError

from pocketmt.config.model import ModelSettings
from pocketmt.corpus.languages import base_code, is_language, language_name
from pocketmt.errors import InputError
from pocketmt.storage.files import damage_explained
from pocketmt.text.quantities import locale_of

CONFIG = "config.json"
REQUIRED_FILES = ("source.spm", "target.spm", "vocab.json")
OPTIONAL_FILES = ("tokenizer_config.json", "target_vocab.json", "README.md")
WEIGHT_FILES = ("model.safetensors", "tf_model.h5")
PICKLE = "pytorch_model.bin"
CURE = "Download or copy the model again."

_CONVERT = (
    "import sys, transformers as t; [x.from_pretrained(sys.argv[1]).save_pretrained(sys.argv[2]) "
    "for x in (t.MarianMTModel, t.MarianTokenizer)]"
)
_LANGUAGE_TOKEN = re.compile(r">>([\w-]+)<<")
_LICENCE = re.compile(r"""^license: *["']?([\w.+-]+)""", re.MULTILINE)
_LISTED_LANGUAGES = 12


class MarianConfig(BaseModel):
    """What config.json says of the network. The defaults are those of transformers."""

    d_model: PositiveInt
    encoder_layers: PositiveInt
    decoder_layers: PositiveInt
    encoder_attention_heads: PositiveInt
    decoder_attention_heads: PositiveInt
    encoder_ffn_dim: PositiveInt
    decoder_ffn_dim: PositiveInt
    activation_function: Literal["relu", "swish", "silu", "gelu"] = "gelu"
    scale_embedding: bool = False
    eos_token_id: int = 0
    decoder_start_token_id: int
    normalize_before: Literal[False] = False
    normalize_embedding: Literal[False] = False
    static_position_embeddings: Literal[True] = True
    tie_word_embeddings: Literal[True] = True


@dataclass(frozen=True)
class Checkpoint:
    """A folder whose small files have been checked. Its weights are read later."""

    folder: Path
    config: MarianConfig
    weights: Path
    source_ids: dict[str, int]
    """The checkpoint's id of each piece."""
    target_ids: dict[str, int]
    stated_languages: tuple[str, str]

    @classmethod
    def open(cls, folder: Path) -> "Checkpoint":
        """Raises InputError if the folder is no whole Marian checkpoint."""
        config = read_config(folder / CONFIG, str(folder))
        if missing := [name for name in REQUIRED_FILES if not (folder / name).is_file()]:
            raise InputError(
                f"{folder} has no {missing[0]}. Save the model's tokenizer into the same folder."
            )
        weights = next(filter(Path.is_file, (folder / name for name in WEIGHT_FILES)), None)
        if not weights and (folder / PICKLE).exists():
            raise only_a_pickle(str(folder), str(folder))
        if not weights:
            raise InputError(f"{folder} has no {' or '.join(WEIGHT_FILES)}. {CURE}")
        described = folder / "tokenizer_config.json"
        options = _read_object(described) if described.exists() else {}
        names = (
            "vocab.json",
            "target_vocab.json" if options.get("separate_vocabs") else "vocab.json",
        )
        source, target = (_read_ids(folder / name) for name in names)
        if target.get("</s>") != config.eos_token_id:
            raise InputError(
                f"{folder / names[1]} and {CONFIG} give the stop token different ids, so they are "
                f"of different models. {CURE}"
            )
        stated = str(options.get("source_lang") or ""), str(options.get("target_lang") or "")
        return cls(folder, config, weights, source, target, stated)

    @property
    def files(self) -> list[Path]:
        """Those that are read, config.json first."""
        paths = (self.folder / name for name in (CONFIG, *REQUIRED_FILES, *OPTIONAL_FILES))
        return [*filter(Path.is_file, paths), self.weights]

    @property
    def shape(self) -> ModelSettings:
        """The network. Zeros pad a feed-forward size that is no multiple of the width."""
        config = self.config
        hidden = max(config.encoder_ffn_dim, config.decoder_ffn_dim)
        activation = config.activation_function
        return ModelSettings(
            architecture="marian",
            width=config.d_model,
            heads=config.encoder_attention_heads,
            encoder_layers=config.encoder_layers,
            decoder_layers=config.decoder_layers,
            feed_forward_ratio=math.ceil(hidden / config.d_model),
            activation="swish" if activation == "silu" else activation,
            scale_embeddings=config.scale_embedding,
        )

    @property
    def licence(self) -> str | None:
        """From the front matter of its README."""
        readme = self.folder / "README.md"
        found = readme.is_file() and _LICENCE.search(readme.read_text("utf-8", "replace"))
        return found[1] if found else None

    def translates(self, source: str, target: str) -> bool:
        """False only if it states other languages."""
        tokens = self._language_tokens()
        writes = any(base_code(tag) == base_code(target) for tag in tokens)
        stated = self.stated_languages
        return _covers(stated[0], source) and (
            writes or (len(tokens) < 2 and _covers(stated[1], target))
        )

    def require_pair(self, source: str, target: str, name: str) -> None:
        """Refuse another language pair. `name` is what the user called the model."""
        if self.translates(source, target):
            return
        reads, writes = self.stated_languages
        if len(tags := sorted(self._language_tokens())) > 1:
            writes = ", ".join(tags[:_LISTED_LANGUAGES]) + "…" * (len(tags) > _LISTED_LANGUAGES)
        raise InputError(
            f"{name} translates {language_name(reads) or 'an unstated language'} to "
            f"{language_name(writes) or 'an unstated language'}, not {language_name(source)} to "
            f"{language_name(target)}. Check --source and --target, or choose another model."
        )

    def language_token(self, target: str) -> str | None:
        """The token that asks for `target`, such as `>>por<<`, if it has several targets."""
        tags = self._language_tokens()
        own = [tag for tag in tags if base_code(tag) == base_code(target)]
        if len(tags) < 2 or not own:
            return None
        locale = locale_of(target)
        wanted = {locale.script, locale.territory}
        best = min(own, key=lambda tag: (tag.partition("_")[2] not in wanted, len(tag), tag))
        return f">>{best}<<"

    def _language_tokens(self) -> list[str]:
        return [found[1] for found in map(_LANGUAGE_TOKEN.fullmatch, self.source_ids) if found]


def read_config(path: Path, name: str) -> MarianConfig:
    """Read config.json, and refuse any network that `marian` would not compute exactly."""
    if not path.exists():
        raise InputError(f"{name} has no {CONFIG}, so it is no Marian model, and it is no release.")
    content = _read_object(path)
    if (kind := content.get("model_type")) != "marian":
        raise InputError(
            f"{name} is a model of the kind {str(kind)[:40]!r}, and only Marian models, such as "
            "OPUS-MT's, can be imported."
        )
    try:
        config = MarianConfig.model_validate(content)
    except ValidationError as error:
        key = str(error.errors()[0]["loc"][0])
        state = f"has {key}={content[key]!r:.40}" if key in content else f"lacks {key}"
        raise InputError(f"{name} cannot be imported: its {CONFIG} {state}.") from None
    heads = config.encoder_attention_heads
    if heads != config.decoder_attention_heads or config.d_model % math.lcm(heads, 2):
        raise InputError(
            f"{name} cannot be imported: its encoder and decoder must have the same number of "
            "heads, which must divide d_model."
        )
    return config


def only_a_pickle(name: str, folder: str) -> InputError:
    """The error for a model whose only weights are a pickle. `folder` is where to convert it to."""
    command = shlex.join(["python", "-c", _CONVERT, name, folder])
    return InputError(
        f"{name} has its weights only in {PICKLE}, a pickle, which can run code when it is read. "
        f"If you trust it, convert it where transformers and PyTorch are installed: {command}"
    )


def _covers(stated: str, language: str) -> bool:
    """A group of languages, such as `ROMANCE` or `mul`, may hold any."""
    names = stated.split("+")
    is_group = not all(map(is_language, names)) or "mul" in names
    return is_group or base_code(language) in map(base_code, names)


def _read_object(path: Path) -> dict[str, Any]:
    with damage_explained(path, CURE):
        return {**json.loads(path.read_bytes())}


def _read_ids(path: Path) -> dict[str, int]:
    ids = _read_object(path)
    if not (
        {"<unk>", "</s>"} <= ids.keys() and all(type(x) is int and x >= 0 for x in ids.values())
    ):
        raise InputError(f"{path} does not map pieces, <unk> and </s> among them, to ids. {CURE}")
    return ids
