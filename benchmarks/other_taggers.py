"""The tagger's peers. Each trains on sentences of words, and returns a function from sentences to tags and lemmas."""

import random
import tempfile
from pathlib import Path

UDPIPE_ITERATIONS, SPACY_EPOCHS, SPACY_SENTENCES = 6, 6, 8


def _conllu(sentences):
    rows = (
        "".join(f"{n}\t{w.form}\t{w.lemma or '_'}\t_\t{w.tag or '_'}\t_\t_\t_\t_\t_\n" for n, w in enumerate(words, 1))
        for words in sentences
    )
    return "\n".join(rows) + "\n"


def udpipe(sentences):
    from ufal import udpipe as u

    reader, training, error = u.InputFormat.newConlluInputFormat(), u.Sentences(), u.ProcessingError()
    reader.setText(_conllu(sentences))
    while reader.nextSentence(sentence := u.Sentence(), error):
        training.push_back(sentence)
    options = f"iterations={UDPIPE_ITERATIONS}"
    trained = u.Trainer.train("morphodita_parsito", training, u.Sentences(), "none", options, "none", error)
    if error.occurred():
        raise RuntimeError(error.message)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "model").write_bytes(trained)
        model = u.Model.load(str(Path(folder, "model")))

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


def spacy_tagger(sentences):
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
    for epoch in range(SPACY_EPOCHS):
        random.Random(epoch).shuffle(examples)
        for start in range(0, len(examples), SPACY_SENTENCES):
            nlp.update(examples[start : start + SPACY_SENTENCES], sgd=optimiser, drop=0.1)
    return lambda texts: [(t.tag_, t.lemma_) for doc in nlp.pipe(Doc(nlp.vocab, own) for own in texts) for t in doc]


PEERS = {"spaCy": spacy_tagger, "UDPipe": udpipe}
