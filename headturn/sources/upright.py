"""FFmpeg's decoded pictures as a player would show them."""

import struct
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.filter import Graph
from av.video.reformatter import ColorRange, VideoReformatter

from headturn.core.arrays import Image

# Colour matrices, by their numbers in ITU-T H.273.
_BT709, _YCGCO, _BT2020 = 1, 8, 9
_CONVERTIBLE = {0, 1, 2, 4, 5, 6, 7, 9}
_YCGCO_TO_RGB = np.array([[1, -1, 1, 0], [1, 1, 0, -128], [1, -1, -1, 256]], np.float32)
_HDR_TRANSFERS = {16, 18}  # PQ and HLG

_hdr_lock = threading.Lock()


def main_picture(container: InputContainer) -> av.VideoStream | None:
    """The stream that FFmpeg would play, which a cover picture never is."""
    stream = container.streams.best("video")
    is_cover = stream and stream.disposition & av.stream.Disposition.attached_pic
    return stream if isinstance(stream, av.VideoStream) and not is_cover else None


def deinterlaced[Tag](pictures: Iterable[tuple[Tag, av.VideoFrame]]) -> Iterator[tuple[Tag, av.VideoFrame]]:
    """One picture for each, under its tag. From the first that is interlaced, they come one picture late."""
    graph: Graph | None = None
    waiting: deque[Tag] = deque()

    def filtered(graph: Graph, picture: av.VideoFrame | None) -> Iterator[tuple[Tag, av.VideoFrame]]:
        graph.vpush(picture)
        with suppress(av.BlockingIOError, av.EOFError):
            while waiting:
                whole = graph.vpull()
                yield waiting.popleft(), whole

    form = None
    for number, (tag, picture) in enumerate(pictures):
        if graph and form != _form(picture):  # a broadcast changes its size midway
            yield from filtered(graph, None)
            graph = None
        if not graph and picture.interlaced_frame:
            form = _form(picture)
            graph = _graph(form, ("bwdif", "mode=send_frame:deint=interlaced"))
        if graph:
            waiting.append(tag)
            picture.pts = number  # the filter drops a picture that has no stamp
            yield from filtered(graph, picture)
        else:
            yield tag, picture
    if graph:
        yield from filtered(graph, None)


class UprightRgb:
    """Converts the pictures of one stream to RGB, with square pixels and the right way up."""

    def __init__(self, stream: av.VideoStream) -> None:
        self._pixel_aspect = stream.sample_aspect_ratio or 1
        # Reusing one halves the cost. It follows each picture's colour matrix and range, as OpenCV does not.
        self._reformatter = VideoReformatter()
        self._turn: tuple[bool, bool, bool] | None = None

    def __call__(self, picture: av.VideoFrame) -> Image:
        width = round(picture.width * self._pixel_aspect)
        self._turn = self._turn or _display_turn(picture)
        rgb = self._rgb(picture, width)
        transpose, flip_x, flip_y = self._turn
        if transpose:
            rgb = cv2.transpose(rgb)
        if flip_x or flip_y:
            rgb = cv2.flip(rgb, -1 if flip_x and flip_y else int(flip_x))
        return np.ascontiguousarray(rgb, np.uint8)

    def _rgb(self, picture: av.VideoFrame, width: int) -> cv2.typing.MatLike:
        if picture.color_trc in _HDR_TRANSFERS:
            picture = _standard_range(picture)
        matrix = picture.colorspace
        if matrix not in _CONVERTIBLE:
            picture.colorspace = _BT2020 if matrix > _BT2020 else _BT709  # the nearest that FFmpeg has
        if matrix != _YCGCO:
            return self._reformatter.reformat(picture, width=width, format="rgb24", threads=1).to_ndarray()
        planes = self._reformatter.reformat(
            picture, width=width, format="yuv444p", dst_color_range=ColorRange.JPEG, threads=1
        )
        return cv2.transform(np.dstack(list(planes.to_ndarray())), _YCGCO_TO_RGB)


def _standard_range(picture: av.VideoFrame) -> av.VideoFrame:
    with _hdr_lock:
        graph = _hdr_graph(_form(picture), picture.color_trc, picture.color_primaries)
        graph.vpush(picture)
        return graph.vpull()


@lru_cache(maxsize=4)
def _hdr_graph(form: str, _transfer: int, _primaries: int) -> Graph:
    """Kept, since FFmpeg takes seconds over its colour table, and would again at every seek."""
    return _graph(form, ("scale", "out_transfer=bt709:out_primaries=bt709"), ("format", "rgb24"))


def _form(picture: av.VideoFrame) -> str:
    return (
        f"video_size={picture.width}x{picture.height}:pix_fmt={picture.format.name}"
        f":colorspace={picture.colorspace}:range={picture.color_range}"
    )


def _graph(form: str, *filters: tuple[str, str]) -> Graph:
    graph = Graph()
    nodes = [("buffer", f"{form}:time_base=1/1:pixel_aspect=1/1"), *filters, ("buffersink", None)]
    graph.link_nodes(*(graph.add(*node) for node in nodes)).configure()
    return graph


def _display_turn(picture: av.VideoFrame) -> tuple[bool, bool, bool]:
    """Whether to transpose, then flip x, then flip y. `picture.rotation` takes a mirror for a half turn."""
    matrix = picture.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return False, False, False
    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))  # (x, y) is shown at (a x + c y, b x + d y)
    return (True, c < 0, b < 0) if abs(b) > abs(a) else (False, a < 0, d < 0)
