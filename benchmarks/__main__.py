"""Every feature through every interface, cold and warm, at three sizes, beside the peers: python -m benchmarks"""

import argparse
import compileall
import tempfile
from pathlib import Path

import varkit
from benchmarks.overall import installation, measuring, texts
from benchmarks.overall.features import FEATURES


def chosen(name, offered):
    return {
        "nargs": "+",
        "choices": list(offered),
        "default": list(offered),
        "metavar": name,
        "help": ", ".join(offered),
    }


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", **chosen("FEATURE", [*FEATURES, "installation"]))
    parser.add_argument("--sizes", **chosen("SIZE", texts.SIZES))
    parser.add_argument("--through", **chosen("WAY", measuring.WAYS))
    parser.add_argument(
        "--most-seconds", type=float, default=1e9, help="stop the API, spaCy, the web and a peer after so long"
    )
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the texts and the peers' models, to use again")
    options = parser.parse_args()
    compileall.compile_dir(Path(varkit.__file__).parent, quiet=1)  # as an installer does
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        print(measuring.HEADER, flush=True)
        for name in [name for name in options.only if name in FEATURES]:
            for size in [size for size in options.sizes if size in FEATURES[name].sizes]:
                for row in measuring.rows(name, size, options.through, folder.resolve(), options.most_seconds):
                    print(row, flush=True)
        if "installation" in options.only:
            print("", *installation.rows(Path(scratch)), sep="\n")


if __name__ == "__main__":
    main()
