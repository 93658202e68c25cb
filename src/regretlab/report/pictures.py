"""Cuts a figure that is too tall for a page between its rows of panels."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

_PAGE_ASPECT = 1.28  # the most height for the text's width that leaves room for a caption
_WIDEST, _SHARE_AN_INCH = 0.88, 0.18  # of the text's width; a column's figure is a little enlarged


def picture(file: Path, folder: Path, stem: str) -> dict[str, Any]:
    """Put it into the folder, in as many files as it takes; name them, and say how wide to be."""
    with Image.open(file) as image:
        share = round(min(_WIDEST, _SHARE_AN_INCH * image.width / image.info["dpi"][0]), 2)
        files = _slices(image, file, int(image.width / share * _PAGE_ASPECT), folder / stem)
    return {"files": files, "share": share}


def _slices(image: Image.Image, file: Path, page: int, stem: Path) -> list[str]:
    if image.height <= page:
        return [Path(shutil.copy(file, f"{stem}.png")).name]
    cuts = [0]
    inked = np.flatnonzero(np.asarray(image.convert("L")).min(axis=1) < 255)
    gaps, middles = np.diff(inked), (inked[1:] + inked[:-1]) // 2
    while image.height - cuts[-1] > page:
        near = (middles > cuts[-1] + page // 2) & (middles <= cuts[-1] + page)
        widest = np.flatnonzero(near & (gaps >= 0.7 * gaps[near].max(initial=0)))
        cuts.append(int(middles[widest[-1]]) if len(widest) else cuts[-1] + page)
    names = [f"{stem.name}-{i}.png" for i in range(len(cuts))]
    for name, top, bottom in zip(names, cuts, [*cuts[1:], image.height], strict=True):
        image.crop((0, top, image.width, bottom)).save(stem.with_name(name))
    return names
