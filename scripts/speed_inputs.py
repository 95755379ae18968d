"""The galleries and recordings that scripts/speed.py times."""

import math
import shutil
from itertools import islice

import av
import cv2
import numpy as np
import PIL.Image

from headturn import Recogniser, Settings
from headturn.gallery.records import NewPhoto
from headturn.gallery.store import Gallery
from headturn.pipeline.loading import recipe_of
from headturn.sources.opening import open_source
from headturn.sources.photo import load_photo
from headturn.sources.photo_folders import photo_files

BIWI_NAME = "Biwi 19"


def lfw_people(data):
    """Each person's photos; those with two come first."""
    people = {folder.name: photo_files(folder) for folder in sorted((data / "lfw").iterdir())}
    return dict(sorted(people.items(), key=lambda person: -len(person[1])))


def people_folder(data, folder, count):
    """Biwi 19's first frame, and the first photo of count - 1 people from LFW."""
    folder.mkdir()
    shutil.copy(photo_files(data / "biwi/19")[0], folder / f"{BIWI_NAME}.jpg")
    for name, photos in list(lfw_people(data).items())[: count - 1]:
        shutil.copy(photos[0], folder / f"{name}.jpg")
    return folder


def padded_gallery(original, folder, count):
    """The original's people, then copies with features flipped at random: the same work as strangers."""
    shutil.copytree(original, folder)
    random = np.random.default_rng(0)
    with Recogniser(folder, Settings("learned")) as recogniser:
        dictionary, recipe = recogniser.refresh(), recipe_of(recogniser.descriptor, recogniser.finder)
        crop = recogniser.gallery.photos(BIWI_NAME)[0].crop

    def stand_in(number):
        template = dictionary.templates[[number % len(dictionary)]]
        signs = random.choice([-1, 1], template["photo"].shape[-1])
        template["photo"], template["atoms"] = template["photo"] * signs, template["atoms"] * signs
        return f"Stand-in {number}", NewPhoto(crop, {recipe: template.tobytes()})

    with Gallery(folder) as gallery:
        gallery.add_all(map(stand_in, range(count - len(dictionary))))
    return folder


def biwi_images(data):
    with open_source(str(data / "biwi/19")) as source:
        yield from (frame.rgb for frame in source.frames())


def biwi_as_png(data, folder):
    folder.mkdir()
    for path in (data / "biwi/19").iterdir():
        if path.suffix == ".jpg":
            PIL.Image.fromarray(load_photo(path)).save(folder / f"{path.stem}.png", compress_level=3)
        else:
            shutil.copy(path, folder)
    return folder


def television(data, path, first=906, frames=400):
    """The stretch that shows the most faces."""
    with open_source(str(data / "clips/sitcom.mp4")) as source:
        return write_h264(path, (frame.rgb for frame in islice(source.frames(first), frames)), fps=24)


def empty_room(data, seconds):
    """At 640x480 and 15 FPS: the doorway before anyone comes, with a sensor's noise; and then its crowd."""
    random = np.random.default_rng(0)
    with open_source(str(data / "doorway/doorway.mp4")) as source:
        images = [cv2.resize(frame.rgb, (640, 480)) for frame in islice(source.frames(), 0, 100, 2)]
    for _ in range(15 * seconds):
        yield np.clip(images[0] + random.normal(0, 2, images[0].shape), 0, 255).astype(np.uint8)
    yield from images


def write_h264(path, images, fps=30):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", fps, {"crf": "20", "preset": "veryfast"})
        for number, rgb in enumerate(images):
            if not number:
                stream.cctx.height, stream.cctx.width = rgb.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, format="rgb24")))
        container.mux(stream.encode(None))
    return path


def crowd(photos, size_wh, frames, last_enters_at=0):
    """Photos in two rows, each swaying and tilting all the time."""
    width, height = size_wh
    columns = math.ceil(len(photos) / 2)
    side = min(width // columns, height // 2)
    tiles = [load_photo(photo) for photo in photos]
    for number in range(frames):
        rgb = np.full((height, width, 3), 90, np.uint8)
        for place, tile in enumerate(tiles if number >= last_enters_at else tiles[:-1]):
            sway = math.sin(number / 8 + place)
            placing = cv2.getRotationMatrix2D((len(tile) / 2,) * 2, 10 * sway, 1.2 * side / len(tile))
            placing[:, 2] += (side - len(tile)) / 2 + np.array([0.08 * side * sway, 0])
            top, left = place // columns * side, place % columns * side
            rgb[top : top + side, left : left + side] = cv2.warpAffine(tile, placing, (side, side))
        yield rgb


def clear_portraits(data, finder, count):
    """Second photos of LFW's first people, where they show nobody else: {name: photo}."""
    alone = (
        (name, photos[1])
        for name, photos in lfw_people(data).items()
        if len(finder.find(load_photo(photos[1]))) == 1
    )
    return dict(next(alone) for _ in range(count))
