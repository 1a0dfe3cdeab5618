"""Loads a backtag `lample` model into PyTorch, from the model file alone.

  load_in_pytorch.py MODEL SENTENCES.json     prints the emissions of a list of token lists, as JSON

`Lample(path)` is an ordinary module, to train further or to copy from.
"""
import json, re, sys, unicodedata

import torch
from safetensors import safe_open
from torch import nn
from torch.nn.utils.rnn import pack_sequence

END_LENGTH = 32  # of a very long token, the character LSTM reads this many characters from each end

INVISIBLE = re.compile(r"[\u00ad\u061c\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]|(?<!\S)[\u200c\u200d]")
MARKS = {"'": "‘’‚‛ʼ′´", '"': "“”„‟«»″", "-": "\u2010\u2011\u2012\u2013\u2212"}
PLAIN_MARKS = {ord(mark): plain for plain, marks in MARKS.items() for mark in marks}


def plain_token(token):
    """A token in plain typography, as packages/corpus/src/text/typography.ts makes it."""

    def is_idle_joiner(i):  # one that comes before no letter, mark or picture
        after = unicodedata.category(token[i + 1]) if i + 1 < len(token) else "Cc"
        return token[i] in "\u200c\u200d" and after[0] not in "LM" and after != "So"

    hidden = {found.start() for found in INVISIBLE.finditer(token)}
    visible = "".join(c for i, c in enumerate(token) if i not in hidden and not is_idle_joiner(i))
    return re.sub("[—―]", "-", unicodedata.normalize("NFKC", visible.translate(PLAIN_MARKS))) or token


def word_key(token):
    return re.sub("[0-9]", "0", token.lower())


def tag_sharing(tags, amount):
    """[tags, tags]: each tag keeps its own score, and gains some of its relatives'."""

    def kinship(a, b):
        return 0 if "O" in (a, b) else 1 + (a[2:] == b[2:]) + 2 * (a[0] == b[0])

    return torch.tensor([[(a == b) + float(amount) * kinship(a, b) for b in tags] for a in tags])


class Crf(nn.Module):
    """The CRF's scores: transitions[from][to], start and end. backtag adds the BIOES rules when it decodes."""

    def __init__(self, tags):
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros(tags, tags))
        self.start, self.end = nn.Parameter(torch.zeros(tags)), nn.Parameter(torch.zeros(tags))


def unpack(codes, scales, size):
    """Pretrained vectors, from five bits for each number and a scale for each row."""
    first = 5 * torch.arange(size)
    padded = nn.functional.pad(codes, (0, 1)).int()
    pairs = padded[:, first // 8] | padded[:, first // 8 + 1] << 8
    return ((pairs >> first % 8 & 31) - 15) * scales[:, None]


class Lample(nn.Module):
    def __init__(self, path):
        super().__init__()
        with safe_open(path, "pt") as file:
            metadata = file.metadata()
            weights = {name.removeprefix("network."): file.get_tensor(name) for name in file.keys()}
        settings = json.loads(metadata["settings"])
        if settings["model"] != "lample":
            raise SystemExit(f"{path}: this is not a lample model")
        if "vectors.codes" in weights:
            packed = weights.pop("vectors.codes"), weights.pop("vectors.scales")
            weights["vectors.weight"] = unpack(*packed, int(metadata["vectorSize"]))
        self.tags = ["O"] + [f"{prefix}-{kind}" for kind in json.loads(metadata["types"]) for prefix in "BIES"]
        # Row 0 of each table is the unknown entry, and is not listed.
        self.ids = {name: {entry: row for row, entry in enumerate(entries, 1)}
                    for name, entries in json.loads(metadata["vocabularies"]).items()}
        # A model of format 1 learned some words as they were typeset, and goes on seeing those so.
        self.typeset = {word for word in self.ids["word"] if plain_token(word) != word}
        for word, row in list(self.ids.get("vectors", {}).items()):  # a file of vectors may have “ and lack "
            self.ids["vectors"].setdefault(plain_token(word), row)
        self.register_buffer("sharing", tag_sharing(self.tags, settings.get("tagSharing", 0)), persistent=False)

        def embedding(name):
            return nn.Embedding(*weights[f"{name}.weight"].shape) if name in self.ids else None

        def bilstm(name):
            gates, inputs = weights[f"{name}.weight_ih_l0"].shape
            layers = sum(bool(re.fullmatch(rf"{name}\.weight_ih_l\d+", key)) for key in weights)
            return nn.LSTM(inputs, gates // 4, layers, bidirectional=True)

        self.word, self.char, self.vectors = embedding("word"), embedding("char"), embedding("vectors")
        self.char_lstm = bilstm("char_lstm") if self.char else None
        self.lstm = bilstm("lstm")
        self.output = nn.Linear(2 * self.lstm.hidden_size, len(self.tags))
        self.crf = Crf(len(self.tags))
        self.load_state_dict(weights)  # strict: every name and shape must fit

    def rows(self, table, keys):
        return torch.tensor([self.ids[table].get(key, 0) for key in keys])

    def forward(self, tokens):
        """The emissions of one sentence: [tokens, tags]."""
        tokens = [token if word_key(token) in self.typeset else plain_token(token) for token in tokens]
        x = self.word(self.rows("word", map(word_key, tokens)))
        if self.vectors:  # frozen; the word embedding is a trained correction to them
            known = self.ids["vectors"]
            x = x + self.vectors(self.rows("vectors", [token if token in known else token.lower() for token in tokens]))
        if self.char:
            ends = [t if len(t) <= 2 * END_LENGTH else t[:END_LENGTH] + t[-END_LENGTH:] for t in tokens]
            spellings = pack_sequence([self.char(self.rows("char", token)) for token in ends], enforce_sorted=False)
            _, (last, _) = self.char_lstm(spellings)
            x = torch.cat([x, last[0], last[1]], 1)
        return self.output(self.lstm(x)[0]) @ self.sharing


if __name__ == "__main__":
    model = Lample(sys.argv[1])
    with open(sys.argv[2], encoding="utf-8") as file, torch.inference_mode():
        print(json.dumps([model(tokens).tolist() for tokens in json.load(file)]))
