"""One measurement in a process of its own. It prints how many files it has done of each folder, as soon as it has."""

import json
import logging
import os
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.overall.features import FEATURES


def texts_in(file):
    text = file.read_text("utf-8")
    return [json.loads(line)["text"] for line in text.splitlines()] if file.suffix == ".jsonl" else [text]


def api(feature, *_):
    model = feature.load()
    return lambda path: feature.api(path, model)


def through_spacy(feature, *_):
    import spacy

    language, component, settings = feature.spacy
    nlp = spacy.blank(language)
    nlp.add_pipe(component, config=settings)
    return lambda file: list(nlp.pipe(texts_in(file)))


def web(feature, scratch, stack):
    from benchmarks.overall.server import Server

    (route, settings), server = feature.web, stack.enter_context(Server(scratch / "project.review"))
    if route != "documents":
        return lambda file: [server.ask(route, {"text": text, **settings}) for text in texts_in(file)]
    server.finish(server.ask("project/models", settings, "PUT"))
    return lambda file: server.ask("words", document=server.upload(file)[0], limit=1500)


def main(name, way, models, scratch, most_seconds, *folders):
    logging.disable(logging.WARNING)
    feature = FEATURES[name]
    with ExitStack() as stack:
        if way in feature.peers:
            from benchmarks.overall.peers import PEERS, model_path

            work = PEERS[way][0](model_path(way, Path(models)))
        else:
            work = {"API": api, "spaCy": through_spacy, "web": web}[way](feature, Path(scratch), stack)
        for folder in map(Path, folders):
            files, done, end = sorted(folder.glob("[!.]*")), 0, time.perf_counter() + float(most_seconds)
            for path in [folder] if feature.whole else files:
                work(path)
                done += len(files) if feature.whole else 1
                if time.perf_counter() > end:
                    break
            os.write(1, b"done %d\n" % done)  # in one piece


if __name__ == "__main__":
    main(*sys.argv[1:])
