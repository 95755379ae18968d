from fractions import Fraction

import av
import numpy as np
import PIL.Image
import pytest

from headturn.errors import HeadturnError
from headturn.sources.opening import open_source
from headturn.sources.video_writer import VideoWriter
from tests.recordings import write_sounding, write_video
from tests.sources.checks import difference, read_all, which

UNEVEN_TIMES_S = np.cumsum([0] + [0.02, 0.1, 0.05] * 6 + [0.04]).tolist()


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.mp4", "libx264"),
        ("a.mov", "libx265"),
        ("a.mkv", "libx264"),
        ("a.ts", "libx264"),
        ("a.h264", "libx264"),
        ("a.avi", "libx264"),
        ("a.avi", "mjpeg"),
        ("a.webm", "libvpx"),
    ],
)
def test_every_frame_comes_in_order_from_wherever_play_starts(faces, folder, name, codec, caplog):
    with open_source(str(write_video(folder / name, faces, codec=codec))) as source:
        assert (source.frame_count, source.live) == (20, False)
        for start in (0, 17, 7, 8, 9, 19, 20):
            frames = list(source.frames(start))
            assert [frame.number for frame in frames] == list(range(start, 20))
            assert [which(frame.rgb, faces) for frame in frames] == list(range(start, 20))
            assert [frame.time_s for frame in frames] == pytest.approx(np.arange(start, 20) / 30, abs=0.001)
    assert not caplog.records


def test_a_variable_rate_keeps_its_times(faces, folder):
    path = write_video(folder / "a.mp4", faces, UNEVEN_TIMES_S)
    assert [frame.time_s for frame in read_all(path)] == pytest.approx(UNEVEN_TIMES_S)
    assert which(read_all(path, start=13)[0].rgb, faces) == 13


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarter_turns", range(4))
def test_a_phone_video_plays_upright(faces, folder, quarter_turns, mirrored):
    stored = np.rot90(faces[0][:, ::-1] if mirrored else faces[0], -quarter_turns)
    path = write_video(folder / "a.mp4", [stored] * 2, rotation=90 * quarter_turns, mirrored=mirrored)
    rgb = read_all(path)[1].rgb
    assert difference(rgb, faces[0]) < 3
    assert rgb.flags.c_contiguous


def test_wide_pixels_become_square(faces, folder):
    with av.open(str(folder / "a.mp4"), "w") as container:
        stream = container.add_stream("libx264", 30, width=96, height=144)
        stream.cctx.sample_aspect_ratio = Fraction(2)
        container.mux(
            stream.encode(av.VideoFrame.from_ndarray(faces[0], format="rgb24")) + stream.encode(None)
        )
    assert difference(read_all(folder / "a.mp4")[0].rgb, faces[0]) < 5


def test_a_tag_that_is_not_utf8_does_not_stop_a_video(faces, folder):
    path = write_video(folder / "a.avi", faces)
    assert b"Lavf" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Lavf", "Café".encode("latin-1")))
    assert len(read_all(path)) == len(faces)


def test_a_gif_keeps_its_delays(faces, folder):
    first, *rest = map(PIL.Image.fromarray, faces[:4])
    first.save(folder / "a.gif", append_images=rest, duration=[100, 300, 50, 50])
    frames = read_all(folder / "a.gif")
    assert [frame.time_s for frame in frames] == pytest.approx([0, 0.1, 0.4, 0.45])
    assert difference(read_all(folder / "a.gif", start=2)[0].rgb, faces[2]) < 1


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.avi"])
def test_a_truncated_video_gives_what_it_has(faces, folder, name, caplog):
    path = write_video(folder / name, faces, options={"movflags": "faststart"} if name == "a.mp4" else {})
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    frames = read_all(path)
    assert 8 <= len(frames) < 20
    assert [which(frame.rgb, faces) for frame in frames[:8]] == list(range(8))
    assert len(caplog.records) <= 1


@pytest.mark.parametrize("zoom", [1, 7])  # large frames are decoded on several threads
@pytest.mark.parametrize(("name", "codec"), [("a.avi", "mjpeg"), ("a.mp4", "libx264")])
def test_a_damaged_frame_is_skipped_with_one_warning(faces, folder, caplog, name, codec, zoom):
    path = write_video(
        folder / name, [rgb.repeat(zoom, 0).repeat(zoom, 1) for rgb in faces[:12]], codec=codec
    )
    with av.open(str(path)) as container:
        packets = sorted((packet for packet in container.demux() if packet.size), key=lambda p: p.pts)
        path.write_bytes(path.read_bytes().replace(bytes(packets[1]), b"\x7f" * packets[1].size))
    with open_source(str(path)) as source:
        assert [frame.number for frame in source.frames()] == [0, *range(2, 12)]
    assert (source.skipped, len(caplog.records)) == (1, 1)


@pytest.mark.parametrize(("name", "text"), [("a.mp4", ""), ("a.mp4", "hello"), ("a.txt", "hello\n" * 500)])
def test_other_files_are_refused(folder, name, text):
    (folder / name).write_text(text)
    with pytest.raises(HeadturnError, match="is not a video"):
        open_source(str(folder / name))


@pytest.mark.parametrize("name", ["a.mp4", "a.MOV", "a.mkv"])
def test_a_written_video_keeps_frames_and_times_at_an_odd_size(faces, folder, name):
    with VideoWriter(folder / name) as writer:
        for rgb, time_s in zip(faces, UNEVEN_TIMES_S, strict=True):
            writer.write(rgb[:143, :189], time_s)
    frames = read_all(folder / name)
    assert [frame.time_s for frame in frames] == pytest.approx(UNEVEN_TIMES_S, abs=0.001)
    assert difference(frames[-1].rgb[:143, :189], faces[-1][:143, :189]) < 4


def test_colours_survive_each_matrix_and_range(folder):
    patches = np.array([[(220, 30, 30), (30, 200, 40), (20, 40, 230), (250, 250, 250), (8, 8, 8)]], np.uint8)
    rgb = patches.repeat(32, 0).repeat(32, 1)
    with VideoWriter(folder / "bt709.mp4") as writer:
        writer.write(rgb, 0)
    write_video(folder / "bt601.mp4", [rgb])
    write_video(folder / "full-range.avi", [rgb], codec="mjpeg")
    for path in folder.iterdir():
        assert read_all(path)[0].rgb[16::32, 16::32] == pytest.approx(patches.astype(int), abs=4)


def test_a_written_video_goes_on_when_the_source_changes(faces, folder):
    with VideoWriter(folder / "a.mp4") as writer:
        for rgb, time_s in [(faces[0], 0), (faces[1], 0.5), (np.rot90(faces[2]), 0), (faces[3][:50], 0.5)]:
            writer.write(rgb, time_s)
    times_s = [frame.time_s for frame in read_all(folder / "a.mp4")]
    assert times_s == pytest.approx([0, 0.5, 0.533, 1.033], abs=0.001)


@pytest.mark.parametrize(("name", "message"), [("gone/a.mp4", "cannot be written"), ("a.doc", r"in \.mp4")])
def test_a_bad_output_path_is_refused_at_once(folder, name, message):
    with pytest.raises(HeadturnError, match=message):
        VideoWriter(folder / name)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_full_disk_is_a_message_and_not_a_crash(faces, folder, name):
    def write_a_long_video():
        with VideoWriter(folder / name) as writer:
            for number, rgb in enumerate(faces * 10):
                writer.write(rgb, number / 30)

    (folder / name).symlink_to("/dev/full")
    with pytest.raises(HeadturnError, match="No space left"):
        write_a_long_video()


@pytest.mark.parametrize("first_s", [0, 100])  # FFmpeg reads a step of over a minute as the clock wrapping
def test_a_clock_that_steps_back_gives_steady_times_and_exact_seeking(faces, tmp_path, first_s):
    parts = [
        write_video(tmp_path / f"{start}.ts", faces[start : start + 10], [zero_s + n / 25 for n in range(10)])
        for start, zero_s in ((0, first_s + 1.01), (10, 1))
    ]
    (tmp_path / "joined.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    frames = read_all(tmp_path / "joined.ts")
    assert [frame.number for frame in frames] == [which(frame.rgb, faces) for frame in frames] == [*range(20)]
    assert [frame.time_s for frame in frames] == pytest.approx([n / 25 for n in range(20)], abs=0.02)
    assert [which(frame.rgb, faces) for frame in read_all(tmp_path / "joined.ts", 18)] == [18, 19]


@pytest.mark.parametrize(
    ("matrix", "levels", "rgb"),
    [
        (8, (120, 108, 168), (180, 100, 100)),
        (10, (120, 128, 128), (120, 120, 120)),
        (14, (9, 128, 128), (9, 9, 9)),
    ],
    ids=["YCgCo", "BT.2020 constant luminance", "ICtCp"],
)
def test_colour_matrices_that_ffmpeg_cannot_convert_still_play(tmp_path, matrix, levels, rgb):
    with av.open(str(tmp_path / "a.mkv"), "w") as container:
        stream = container.add_stream("libx264", 30, {"qp": "0"}, width=64, height=48, pix_fmt="yuv444p")
        planes = np.full((48, 64, 3), levels, np.uint8).transpose(2, 0, 1).copy()
        picture = av.VideoFrame.from_ndarray(planes, format="yuv444p")
        for tagged in stream.cctx, picture:
            tagged.colorspace, tagged.color_range = matrix, 2
        container.mux(stream.encode(picture) + stream.encode(None))
    (frame,) = read_all(tmp_path / "a.mkv")
    assert frame.rgb[20, 20].tolist() == pytest.approx(rgb, abs=2)


def test_a_cover_picture_that_comes_first_is_passed_over(faces, tmp_path):
    with av.open(str(tmp_path / "a.mkv"), "w") as container:
        cover = container.add_stream("mjpeg", 30, width=64, height=48, pix_fmt="yuvj420p")
        video = container.add_stream("libx264", 30, width=192, height=144)
        video.disposition = av.stream.Disposition.default
        for stream, frames in ((cover, faces[:1]), (video, faces)):
            for rgb in frames:
                container.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, format="rgb24")))
            container.mux(stream.encode(None))
    assert [which(frame.rgb, faces) for frame in read_all(tmp_path / "a.mkv")] == list(range(20))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_a_picture_that_starts_after_its_sound_has_the_times_that_a_player_shows(faces, tmp_path, name):
    times_s = [1.7 + n / 25 for n in range(20)]
    frames = read_all(write_sounding(tmp_path / name, faces, times_s, beeps_s=[]))
    assert [frame.time_s for frame in frames] == pytest.approx(times_s, abs=0.025)


def test_hdr_is_shown_in_natural_colour(tmp_path):
    skin = np.array([200, 140, 110])
    bt709_to_bt2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
    light = (bt709_to_bt2020 @ (skin / 255) ** 2.4 * 203 / 10_000) ** 0.1593  # PQ, with white at 203 nits
    signal = ((0.8359 + 18.8516 * light) / (1 + 18.6875 * light)) ** 78.8438
    picture = av.VideoFrame.from_ndarray(np.full((48, 64, 3), signal * 65535, np.uint16), format="rgb48le")
    picture = picture.reformat(format="yuv420p10le", dst_colorspace=9, dst_color_range=1)
    with av.open(str(tmp_path / "a.mkv"), "w") as container:
        stream = container.add_stream("libx264", 30, width=64, height=48, pix_fmt="yuv420p10le")
        for tagged in stream.cctx, picture:
            tagged.colorspace, tagged.color_primaries, tagged.color_trc = 9, 9, 16
        container.mux(stream.encode(picture) + stream.encode(None))
    assert read_all(tmp_path / "a.mkv")[0].rgb[20, 20] == pytest.approx(skin, abs=10)


def test_interlaced_video_has_no_combing_and_keeps_its_frames(faces, tmp_path):
    woven = [rgb.copy() for rgb in faces[::2]]
    for rgb, later in zip(woven, faces[1::2], strict=True):
        rgb[1::2] = later[1::2]
    with av.open(str(tmp_path / "a.ts"), "w") as container:
        stream = container.add_stream(
            "libx264", 30, {"x264opts": "tff=1", "crf": "10"}, width=192, height=144
        )
        for rgb in woven:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, format="rgb24")))
        container.mux(stream.encode(None))
    frames = read_all(tmp_path / "a.ts")
    assert [frame.number for frame in frames] == list(range(10))
    combing = [difference(rgb[::2], rgb[1::2]) for rgb in (frames[5].rgb, faces[10], woven[5])]
    assert combing[0] < 1.2 * combing[1] < combing[2]
    assert [frame.number for frame in read_all(tmp_path / "a.ts", 8)] == [8, 9]
