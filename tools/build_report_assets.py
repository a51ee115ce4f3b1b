"""Rebuild the reports' map and font: python tools/build_report_assets.py NATURAL_EARTH JUNICODE

NATURAL_EARTH is a folder with the 1:10m physical shapefiles, as in conda-forge's cartopy_offlinedata.
JUNICODE is the regular face, as in Debian's fonts-junicode. This needs pyshp, shapely, fonttools and brotli.
"""

import sys
from pathlib import Path

import numpy as np
import shapefile
from fontTools import subset
from shapely.geometry import shape
from shapely.geometry.polygon import orient

ASSETS = Path(__file__).parents[1] / "varkit" / "report" / "assets"
STEPS_PER_DEGREE = 200
TOLERANCE = 0.008  # degrees
LAYERS = {"land": "ne_10m_land", "lakes": "ne_10m_lakes", "rivers": "ne_10m_rivers_lake_centerlines"}
MODERN = ("Reservoir", "Canal")


def lines(path):
    for record in shapefile.Reader(path, encodingErrors="replace"):
        if record.shape.points and record.record["featurecla"] not in MODERN:
            whole = shape(record.shape).simplify(TOLERANCE)
            for part in getattr(whole, "geoms", [whole]):
                rings = [orient(part).exterior, *orient(part).interiors] if part.area else [part]
                yield from (np.round(np.array(ring.coords) * STEPS_PER_DEGREE).astype(np.int32) for ring in rings)


def build_map(folder):
    arrays = {"steps_per_degree": STEPS_PER_DEGREE}
    for layer, name in LAYERS.items():
        found = list(lines(folder / name))
        arrays[layer] = np.diff(np.concatenate(found), axis=0, prepend=0).T.astype(np.int32, order="C")
        arrays[f"{layer}_starts"] = np.cumsum([0, *map(len, found)], dtype=np.int32)
    np.savez_compressed(ASSETS / "natural-earth.npz", **arrays)


def build_font(path):
    """Every letter, without the alternative shapes. Figures need the one file, and pages the other."""
    options = [str(path), "--unicodes=*", "--layout-features=ccmp,mark,mkmk,kern", "--no-hinting", "--name-IDs=*"]
    subset.main([*options, f"--output-file={ASSETS / 'junicode.otf'}"])
    subset.main([*options, "--flavor=woff2", "--desubroutinize", f"--output-file={ASSETS / 'junicode.woff2'}"])


if __name__ == "__main__":
    build_map(Path(sys.argv[1]))
    build_font(Path(sys.argv[2]))
