"""Write a made-up corpus of charters, to try training on: python examples/make_charters.py FOLDER

The towns and their spelling habits are invented, so the corpus says nothing about any real language.
"""

import csv
import random
import sys
from pathlib import Path

# A capital stands for a sound that scribes spell in different ways.
CLAUSES = [
    "wI scepenen van der stat doen Kont allen lUden dI desen brIf sullen sIn of horen lesen",
    "dat vor ons Komen is een Goet man met sInen wIve ende hare Kinderen",
    "ende heeft verKocht een hUs met enen hove dat GeleGen is bI der KerKe",
    "om een somme Gelts dI hem wel betAlt is van enen jAre toten anderen",
    "dAr toe Gaf hI op al sIn reCt dat hI Aen dat lant hadde",
    "ende Geloofde dat te wAren jAr ende daC na der stat reCt",
    "wAre dat sAKe dat hI dAr in GebrAKe so maC men hem panden",
    "dese rente Sal men Geven alle jAr te mIdwinter Sonder verlet",
    "ooK So Sullen SI den weC ende den dIK maKen op haren eIGenen Kost",
    "hIr wAren bI ende over vele GOde lUde als GetUGen dAr toe GerOpen",
    "vort mAGen SI dat GOt GebrUKen ewelIK ende erfelIK tot haren wille",
    "in Kennisse der wArheIt hebben wI desen brIf beSeGelt met onsen SeGele",
]
TOWNS = {
    "Westhaven": ((51.0, 3.0), {"K": "c", "U": "ie", "S": "z", "C": "ch", "O": "ou", "I": "i"}),
    "Middelveld": ((51.3, 4.4), {"K": "c", "U": "u", "S": "s", "C": "ch", "O": "oe", "I": "ij"}),
    "Noordmolen": ((52.4, 4.9), {"K": "k", "U": "uy", "S": "s", "C": "gh", "O": "oe", "I": "y"}),
    "Oosterbrink": ((52.2, 6.3), {"K": "k", "U": "u", "S": "s", "C": "g", "O": "u", "I": "i"}),
}


def charter(habits, year, rng):
    lateness = (year - 1300) / 100
    usual = "".join(f"{clause} .\n" for clause in CLAUSES if rng.random() < 0.8)

    def spelled(letter):
        if letter == "A":
            return "ae" if rng.random() < lateness else "a"
        if letter == "G":
            return "gh" if rng.random() > lateness else "g"
        lapse = rng.random() < 0.15
        return (rng.choice(list(TOWNS.values()))[1] if lapse else habits).get(letter, letter)

    return "".join(map(spelled, usual))


def records(count=80, seed=0):
    rng = random.Random(seed)
    for number in range(count):
        place, ((lat, lon), habits) = list(TOWNS.items())[number % len(TOWNS)]
        year = rng.randint(1300, 1400)
        text = charter(habits, year, rng)
        yield {
            "id": f"charter{number:02}",
            "place": place,
            "year": year,
            "lat": lat,
            "lon": lon,
            "text": text,
        }


def write(folder, count=80, seed=0):
    folder.mkdir()
    with (folder / "metadata.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["file", "place", "date", "lat", "lon"])
        for record in records(count, seed):
            (folder / f"{record['id']}.txt").write_text(record["text"], encoding="utf-8")
            table.writerow([f"{record['id']}.txt", *(record[key] for key in ("place", "year", "lat", "lon"))])


if __name__ == "__main__":
    if len(sys.argv) != 2 or Path(sys.argv[1]).exists():
        sys.exit("Give the name of a new folder: python examples/make_charters.py FOLDER")
    write(Path(sys.argv[1]))
