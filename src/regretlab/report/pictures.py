"""Cuts a figure that is too tall for a page between its rows of panels."""

from pathlib import Path

import numpy as np
from PIL import Image

# The most height for a width that leaves room for a caption. Paper figures stand in two columns.
_PAGE_ASPECT = {"screen": 1.45, "paper": 2.3}


def slices(picture: Path, folder: Path, stem: str, style: str) -> list[str]:
    """Put the picture into the folder, in as many files as it takes, and name them."""
    with Image.open(picture) as image:
        page, cuts = int(image.width * _PAGE_ASPECT[style]), [0]
        if image.height <= page:
            (folder / f"{stem}.png").write_bytes(picture.read_bytes())
            return [f"{stem}.png"]
        inked = np.flatnonzero(np.asarray(image.convert("L")).min(axis=1) < 255)
        gaps, middles = np.diff(inked), (inked[1:] + inked[:-1]) // 2
        while image.height - cuts[-1] > page:
            near = (middles > cuts[-1] + page // 2) & (middles <= cuts[-1] + page)
            widest = np.flatnonzero(near & (gaps >= 0.7 * gaps[near].max(initial=0)))
            cuts.append(int(middles[widest[-1]]) if len(widest) else cuts[-1] + page)
        names = [f"{stem}-{i}.png" for i in range(len(cuts))]
        for name, top, bottom in zip(names, cuts, [*cuts[1:], image.height], strict=True):
            image.crop((0, top, image.width, bottom)).save(folder / name, compress_level=3)
    return names
