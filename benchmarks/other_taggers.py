"""The tagger's peers, from varkit[peers]."""

import random
from collections.abc import Callable
from typing import NamedTuple

PASSES, SPACY_SENTENCES = 6, 8


class Word(NamedTuple):
    form: str
    tag: str
    lemma: str


class Peer(NamedTuple):
    """`train` takes sentences of words, a path and a number of passes. `load` gives a function from sentences of forms
    to tags and lemmas."""

    train: Callable
    load: Callable


def _conllu(sentences):
    rows = (
        "".join(f"{n}\t{w.form}\t{w.lemma or '_'}\t_\t{w.tag or '_'}\t_\t_\t_\t_\t_\n" for n, w in enumerate(words, 1))
        for words in sentences
    )
    return "\n".join(rows) + "\n"


def _train_udpipe(sentences, path, passes):
    from ufal import udpipe as u

    reader, training, error = u.InputFormat.newConlluInputFormat(), u.Sentences(), u.ProcessingError()
    reader.setText(_conllu(sentences))
    while reader.nextSentence(sentence := u.Sentence(), error):
        training.push_back(sentence)
    options = f"iterations={passes}"
    trained = u.Trainer.train("morphodita_parsito", training, u.Sentences(), "none", options, "none", error)
    if error.occurred():
        raise RuntimeError(error.message)
    path.write_bytes(trained)


def _load_udpipe(path):
    from ufal import udpipe as u

    model = u.Model.load(str(path))

    def tag(texts):
        found = []
        for forms in texts:
            sentence = u.Sentence()
            for form in forms:
                sentence.addWord(form)
            model.tag(sentence, u.Model.DEFAULT)
            found += [(word.xpostag, word.lemma) for word in list(sentence.words)[1:]]
        return found

    return tag


def _train_spacy(sentences, path, passes):
    """Its tagger and trainable lemmatiser on one shared encoder, as `spacy init config` sets them up for speed."""
    import spacy
    from spacy.cli.init_config import init_config
    from spacy.tokens import Doc
    from spacy.training import Example

    spacy.util.fix_random_seed(0)
    config = init_config(lang="xx", pipeline=["tagger", "trainable_lemmatizer"], optimize="efficiency")
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    examples = [
        Example.from_dict(
            Doc(nlp.vocab, [word.form for word in words]),
            {"tags": [word.tag for word in words], "lemmas": [word.lemma for word in words]},
        )
        for words in sentences
    ]
    optimiser = nlp.initialize(lambda: examples)
    for epoch in range(passes):
        random.Random(epoch).shuffle(examples)
        for start in range(0, len(examples), SPACY_SENTENCES):
            nlp.update(examples[start : start + SPACY_SENTENCES], sgd=optimiser, drop=0.1)
    nlp.to_disk(path)


def _load_spacy(path):
    import spacy
    from spacy.tokens import Doc

    nlp = spacy.load(path)
    return lambda texts: [(t.tag_, t.lemma_) for doc in nlp.pipe(Doc(nlp.vocab, own) for own in texts) for t in doc]


PEERS = {"spaCy": Peer(_train_spacy, _load_spacy), "UDPipe": Peer(_train_udpipe, _load_udpipe)}
