"""Hugging Face's Transformers, as the baseline for a pretrained encoder. MODEL is a folder or a name on the hub.

  transformer_peer.py tune MODEL TRAIN TEST   fine-tunes all the weights for NER, and then tags TEST
  transformer_peer.py states MODEL SENTENCES  the pieces and the states of sentences, which are JSON lists of tokens
  transformer_peer.py fetch MODEL             only downloads, so that no download is timed

Each prints one last line of JSON.
"""
import time

BEGAN = time.perf_counter()  # The imports count, as they do for backtag.

import argparse, itertools, json, math, random

import torch
import transformers
from torch.nn.utils.rnn import pad_sequence
from torch_peer import report

NO_LABEL = -100
BATCH_SIZE, TAGGING_BATCH_SIZE = 8, 32
LEAST_STEPS, LEAST_EPOCHS = 250, 3
LEARNING_RATE = 5e-5


def load_tokenizer(model):
    return transformers.AutoTokenizer.from_pretrained(model, add_prefix_space=True)


def read(path):
    """The words and the BIO tags of each sentence, from a file with two columns."""
    blocks = open(path, encoding="utf-8").read().strip().split("\n\n")
    sentences = [[line.split() for line in block.splitlines()] for block in blocks]
    return [([word for word, _ in rows], [tag for _, tag in rows]) for rows in sentences]


class Example:
    """A sentence in pieces. A word's tag belongs to its first piece."""

    def __init__(self, words, tags, tokenizer, tag_names, longest):
        encoding = tokenizer(words, is_split_into_words=True, truncation=True, max_length=longest)
        self.tags = tags
        self.pieces = torch.tensor(encoding.input_ids)
        self.labels = torch.full_like(self.pieces, NO_LABEL)
        self.places = {}
        for place, word in enumerate(encoding.word_ids()):
            if word is not None and word not in self.places:
                self.places[word] = place
                self.labels[place] = tag_names.index(tags[word]) if tags[word] in tag_names else NO_LABEL


def in_batches(examples, size, jitter=0.0):
    """Sentences of like length go together, so that little is padding."""
    ordered = sorted(examples, key=lambda example: len(example.pieces) * (1 + random.uniform(-jitter, jitter)))
    return [ordered[first:first + size] for first in range(0, len(ordered), size)]


def forward(model, batch, bf16):
    def padded(rows, filler):
        return pad_sequence(rows, batch_first=True, padding_value=filler)

    with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
        return model(input_ids=padded([example.pieces for example in batch], model.config.pad_token_id),
                     attention_mask=padded([torch.ones_like(example.pieces) for example in batch], 0),
                     labels=padded([example.labels for example in batch], NO_LABEL))


def training_batches(examples, epochs):
    for _ in range(epochs):
        batches = in_batches(examples, BATCH_SIZE, jitter=0.2)
        random.shuffle(batches)
        yield from batches


def fit(model, examples, flags):
    """Gives the steps that were taken, those of a whole run, and the seconds that the steps left out would take."""
    steps_in_epoch = math.ceil(len(examples) / BATCH_SIZE)
    epochs = max(LEAST_EPOCHS, math.ceil(LEAST_STEPS / steps_in_epoch))
    all_steps = epochs * steps_in_epoch
    optimizer = torch.optim.AdamW(model.parameters(), LEARNING_RATE, fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(optimizer, all_steps // 10, all_steps)
    model.train()
    ends = []
    for batch in itertools.islice(training_batches(examples, epochs), flags.steps):
        optimizer.zero_grad()
        forward(model, batch, flags.bf16).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        ends.append(time.perf_counter())
    # The first step also allocates the optimiser's state, so it says nothing about the later ones.
    step_seconds = (ends[-1] - ends[0]) / (len(ends) - 1)
    return len(ends), all_steps, step_seconds * (all_steps - len(ends))


@torch.inference_mode()
def tag(model, examples, tag_names, bf16):
    """Gives each example its `found` tags."""
    model.eval()
    for batch in in_batches(examples, TAGGING_BATCH_SIZE):
        for example, best in zip(batch, forward(model, batch, bf16).logits.argmax(-1).tolist()):
            places = [example.places.get(word) for word in range(len(example.tags))]
            example.found = ["O" if place is None else tag_names[best[place]] for place in places]


def tune(flags):
    train, test = read(flags.train), read(flags.test)
    tag_names = sorted({tag for _, tags in train for tag in tags})
    tokenizer = load_tokenizer(flags.model)
    model = transformers.AutoModelForTokenClassification.from_pretrained(
        flags.model, num_labels=len(tag_names), ignore_mismatched_sizes=True)
    longest = min(512, model.config.max_position_embeddings - 2)
    train, test = ([Example(*sentence, tokenizer, tag_names, longest) for sentence in part] for part in (train, test))
    steps, all_steps, seconds_left_out = fit(model, train, flags)
    trained = time.perf_counter()
    tag(model, test, tag_names, flags.bf16)
    tokens_per_second = sum(len(example.tags) for example in test) / (time.perf_counter() - trained)
    report(steps=steps, all_steps=all_steps, seconds=trained - BEGAN + seconds_left_out,
           tokens_per_second=tokens_per_second, tags=[example.found for example in test])


@torch.inference_mode()
def states(flags):
    tokenizer = load_tokenizer(flags.model)
    model = transformers.AutoModel.from_pretrained(flags.model, dtype=torch.float32).eval()
    results = []
    for words in json.load(open(flags.sentences, encoding="utf-8")):
        pieces = tokenizer(words, is_split_into_words=True).input_ids
        layers = model(torch.tensor([pieces]), output_hidden_states=True).hidden_states
        results.append({"pieces": pieces, "states": [layer.flatten().tolist() for layer in layers]})
    print(json.dumps(results))


def fetch(flags):
    load_tokenizer(flags.model)
    transformers.AutoModel.from_pretrained(flags.model)
    report()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    for run, arguments in ((fetch, []), (states, ["sentences"]), (tune, ["train", "test"])):
        command = commands.add_parser(run.__name__)
        command.set_defaults(run=run)
        for name in ["model", *arguments]:
            command.add_argument(name)
    tuning = commands.choices["tune"]
    tuning.add_argument("--steps", type=int, help="stop after this many steps, at least 2, and scale the time up")
    tuning.add_argument("--bf16", action="store_true", help="multiply in bfloat16, if the processor can")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    torch.set_num_threads(1)
    torch.manual_seed(1)
    random.seed(1)
    flags = parser.parse_args()
    flags.run(flags)
