"""Writes a tiny random checkpoint of each family, and what Transformers computes from it.

Run `python make.py` with torch and transformers installed. Each folder gets the four files of a checkpoint, and two
for the tests: expected.json has pieces and sequences, and expected.safetensors has states and gradients.
"""

import json
import shutil
from pathlib import Path

import torch
import transformers as hf
from safetensors.torch import save_file
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers

TEXT = """Ada Lovelace met Charles Babbage in London in 1833 . She wrote the first program for his engine .
Marie Curie was born in Warsaw , and worked in Paris with Pierre Curie . The river runs through the city .
Alan Turing didn't work for Acme Corp in New York ; he was at the University of Manchester .
Zoë drank a café crème in Zürich and São Paulo . 北京 是 中国 的 首都 。 Москва стоит на реке . ΟΔΟΣ οδος
a b c d e f g h i j k l m n o p q r s t u v w x y z A B C D E F G H I J K L M N O P Q R S T U V W X Y Z
abcdefghijklmnopqrstuvwxyz xABCDEFGHIJKLMNOPQRSTUVWXYZ x0123456789 0 1 2 3 4 5 6 7 8 9 [ ] < > / - ! ? @ # $ % & ( ) : \"""".split("\n")
TOKENS = [
    *"Ada Lovelace lovelace LONDON didn't 1833 3.14 U.S. e-mail @ada #tag http://a.b/c?d=1 ##ing Ġthe ▁the".split(),
    *"Zoë Zoe\u0308 CAFÉ São İstanbul ΟΔΟΣ ﬁrst Ａｄａ Москва 北京 北京Ada 𠮷田 𠮷𠮷 😀 a😀😀b 👩‍🔬".split(),
    *["", " ", "\u200b", "\u00ad", "\ufeff", "a\u200bb", "New York", "New\u00a0York", "a" * 101],
    *["constructor", "__proto__"],
]
SENTENCES = ["Ada met Charles in London .", "Paris", "She was in 北京 .", "The river runs ."]
MAX_PIECES = 24


def word_piece(lowercase):
    tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=lowercase)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.decoder = decoders.WordPiece()
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    tokenizer.train_from_iterator(TEXT, trainers.WordPieceTrainer(vocab_size=260, special_tokens=special))
    tokenizer.post_processor = processors.TemplateProcessing("[CLS] $A [SEP]", None, [("[CLS]", 2), ("[SEP]", 3)])
    return tokenizer, {"do_lower_case": lowercase}


def byte_pairs():
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    special, alphabet = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"], pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=380, special_tokens=special, initial_alphabet=alphabet)
    tokenizer.train_from_iterator([" " + line for line in TEXT], trainer)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
    return tokenizer, {}


def unigram():
    tokenizer = Tokenizer(models.Unigram())
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
    tokenizer.decoder = decoders.Metaspace()
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    trainer = trainers.UnigramTrainer(vocab_size=260, special_tokens=special, unk_token="<unk>")
    tokenizer.train_from_iterator(TEXT * 3, trainer)
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", None, [("<s>", 0), ("</s>", 2)])
    return tokenizer, {}


def older_name(name):
    return name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta")


def write(family, tokenizer, settings, sizes, head=hf.AutoModelForTokenClassification, dtype=torch.float32, rename=str):
    folder = Path(__file__).parent / family
    config = hf.AutoConfig.for_model(family, vocab_size=tokenizer.get_vocab_size(), **sizes)
    config.save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    (folder / "tokenizer_config.json").write_text(json.dumps({**settings, "model_max_length": MAX_PIECES}) + "\n")

    torch.manual_seed(len(family))
    weights = {}
    for name, weight in head.from_config(config).state_dict().items():
        weights[rename(name)] = (0.3 * torch.randn(weight.shape) + (name.endswith("orm.weight"))).to(dtype)
    if family == "bert":
        weights["bert.embeddings.position_ids"] = torch.arange(MAX_PIECES)[None]
    save_file(weights, folder / "model.safetensors", {"format": "pt"})

    # From here on, Transformers reads the folder as it would read any other.
    reader = hf.AutoTokenizer.from_pretrained(folder, add_prefix_space=True)
    model = hf.AutoModel.from_pretrained(folder, dtype=torch.float64).eval()
    # A real XLM-RoBERTa removes a byte-order mark with its table of characters, which is too large to keep here.
    tokens = [token for token in TOKENS if (family, token) != ("xlm-roberta", "\ufeff")]
    pieces = [[token, reader([token], is_split_into_words=True, add_special_tokens=False).input_ids] for token in tokens]
    sentences = [sentence.split() for sentence in SENTENCES]
    batch = reader(sentences, is_split_into_words=True, padding=True, return_tensors="pt")
    real = batch.attention_mask.bool()
    assert real.shape[1] <= MAX_PIECES
    states = [state[real] for state in model(**batch, output_hidden_states=True).hidden_states]
    (states[-1].flatten() * torch.arange(states[-1].numel()).cos()).sum().backward()

    # The gradients are a checkpoint themselves, with the states beside them.
    tensors = {name: weight.grad for name, weight in model.named_parameters() if weight.grad is not None}
    tensors["states"] = torch.stack(states).detach()
    save_file({name: tensor.float() for name, tensor in tensors.items()}, folder / "expected.safetensors")
    sequences = [ids[mask].tolist() for ids, mask in zip(batch.input_ids, real)]
    expected = {"pieces": pieces, "sentences": sentences, "sequences": sequences}
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")


SIZES = {"hidden_size": 12, "num_hidden_layers": 3, "num_attention_heads": 3, "intermediate_size": 20}
BERT = {**SIZES, "max_position_embeddings": MAX_PIECES}
ROBERTA = {**SIZES, "max_position_embeddings": MAX_PIECES + 2, "type_vocab_size": 1, "layer_norm_eps": 1e-5}
DISTILBERT = {"dim": 12, "n_layers": 3, "n_heads": 3, "hidden_dim": 20, "max_position_embeddings": MAX_PIECES}

# Between them, the four have every way of storing weights: old names, no prefix, and both kinds of half precision.
write("bert", *word_piece(lowercase=False), BERT, rename=older_name)
write("distilbert", *word_piece(lowercase=True), DISTILBERT, dtype=torch.float16)
write("roberta", *byte_pairs(), ROBERTA)
write("xlm-roberta", *unigram(), ROBERTA, head=hf.AutoModel, dtype=torch.bfloat16)

# The examples are published without the tests, so they have a copy of their own.
here = Path(__file__).resolve().parent
copy = here.parents[3] / "examples/data/tiny-bert"
shutil.copytree(here / "bert", copy, ignore=shutil.ignore_patterns("expected.*"), dirs_exist_ok=True)
