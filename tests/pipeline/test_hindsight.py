"""Scanning and hiding, from files to files."""

import json

import av
import cv2
import numpy as np
import PIL.Image
import pytest
import typer
from typer.testing import CliRunner

from headturn.app.cli import recordings
from headturn.core.face import Box
from headturn.errors import HeadturnError
from headturn.outputs.stretches import write_clip, write_subtitles
from headturn.pipeline.hindsight.covers import COVER_RGB, VideoFaces, covers_of
from headturn.pipeline.hindsight.hiding import hide
from headturn.pipeline.hindsight.scanning import Scan, scan
from headturn.pipeline.hindsight.tracks import Hindsight, Sighting, Stretch, Track
from headturn.sources.frame import Frame
from headturn.sources.photo import load_photo
from scripts.peer import Peer
from tests.faces import name_of
from tests.recordings import beeps_in, scene, write_sounding, write_video
from tests.sources.checks import difference, read_all

ADA, STRANGER = 5, 22
SIZE_WH, LEFT_XY, RIGHT_XY = (400, 240), (100, 120), (300, 120)
WALL = np.full((240, 400, 3), (70, 80, 90), np.uint8)
LATE_AND_UNEVEN_S = (1.7 + np.cumsum([0] + [0.02, 0.1, 0.05] * 8)).round(3).tolist()[:24]


def pair(orl, count):
    """Ada on the left and a stranger on the right, who both drift."""
    left, right = scene(orl[ADA][1], (200, 240), scale=1.5), scene(orl[STRANGER][0], (200, 240), scale=1.5)
    return [np.roll(np.hstack([left, right]), number, axis=1) for number in range(count)]


def is_covered(rgb, centre_xy):
    x, y = centre_xy
    return np.abs(rgb[y - 40 : y + 50, x - 25 : x + 35].astype(int) - COVER_RGB).max() < 12


def run(*arguments):
    app = typer.Typer()
    app.command()(recordings.scan)
    app.command()(recordings.hide)
    return CliRunner().invoke(app, list(map(str, arguments)))


@pytest.fixture
def party(orl, tmp_path):
    """A take that is cut into two files, a photo of its stranger, and a damaged video."""
    (folder := tmp_path / "party").mkdir()
    frames = pair(orl, 16)
    write_video(folder / "a.mp4", frames[:10])
    write_video(folder / "b.mp4", frames[10:])
    PIL.Image.fromarray(scene(orl[STRANGER][1])).save(folder / "c.jpg")
    (folder / "aa.mp4").write_bytes(b"damaged")
    return folder


def test_scan_says_who_is_in_which_file_and_goes_on_past_a_damaged_one(party, enrolled_gallery, tmp_path):
    before = sorted(enrolled_gallery.iterdir())
    result = run("scan", party, "--json", "--csv", tmp_path / "a.csv", "--gallery", enrolled_gallery)
    lines = [tuple(json.loads(line).values()) for line in result.stdout.splitlines()]
    a, b, c = (str(party / name) for name in ("a.mp4", "b.mp4", "c.jpg"))
    assert set(lines) == {
        (a, name_of(ADA), None, 0, 0.333),
        (a, None, 1, 0, 0.333),
        (b, name_of(ADA), None, 0, 0.2),
        (b, None, 1, 0, 0.2),
        (c, None, 1, None, None),
    }
    assert (result.exit_code, "aa.mp4 is not a video" in result.stderr) == (1, True)
    assert len((tmp_path / "a.csv").read_text().splitlines()) == 6
    assert sorted(enrolled_gallery.iterdir()) == before


def test_naming_a_stranger_reaches_all_their_files(party, recogniser):
    found = Scan(recogniser, [party], faces=True)
    found.run()
    stranger = next(stretch.visitor for stretch in found.stretches() if stretch.stranger)
    found.hindsight.name(recogniser, stranger, "Ben")
    assert [stretch.file[-5:] for stretch in found.stretches("Ben")] == ["a.mp4", "b.mp4", "c.jpg"]
    assert not any(stretch.stranger for stretch in found.stretches())


def test_a_name_covers_the_frames_before_it_was_earned_however_they_are_played(orl, recogniser):
    sharp = [scene(orl[ADA][1], SIZE_WH, (150 + 2 * number, 120), 1.5) for number in range(20)]
    rgbs = [cv2.GaussianBlur(rgb, (0, 0), max(9 - 0.6 * n, 0.1)) for n, rgb in enumerate(sharp)]
    frames, hindsight = (
        [Frame(n, n / 30, rgb) for n, rgb in enumerate(rgbs)],
        Hindsight(boxes=True),
    )
    for played in frames[:3], frames, frames[10:]:
        for result in recogniser.watch(played, live=False):
            hindsight.add(result, "a.mp4", (result.frame.number + 1) / 30)
        hindsight.break_off()
    (stretch,) = hindsight.stretches({person.id: person for person in recogniser.people()}.get)
    assert (stretch.name, stretch.start, stretch.end) == (name_of(ADA), 0, 20 / 30)
    assert [len(seen) for seen in hindsight.sightings.values()] == [1] * 20
    assert not hindsight.sightings["a.mp4", 0][0].is_named


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_subtitles_and_clips_line_up_when_the_picture_starts_late_at_an_uneven_rate(
    orl, recogniser, tmp_path, suffix
):
    times_s, frames = LATE_AND_UNEVEN_S, [WALL] * 7 + pair(orl, 11) + [WALL] * 6
    video = write_sounding(tmp_path / f"a{suffix}", frames, times_s, beeps_s=[1.0, times_s[10], times_s[20]])
    stretches = scan(recogniser, video).stretches(name_of(ADA))
    write_subtitles(stretches, tmp_path / "a.srt")
    with av.open(str(tmp_path / "a.srt")) as subtitles:
        cue = next(subtitles.demux())
    assert (cue.pts, cue.pts + cue.duration) == pytest.approx((1000 * times_s[7], 1000 * times_s[18]), abs=2)
    assert bytes(cue).decode() == name_of(ADA)

    write_clip(stretches * 2, clip := tmp_path / f"clip{suffix}")
    length_s, shown_s = times_s[18] - times_s[7], np.array(times_s[7:18]) - times_s[7]
    cut = read_all(clip)
    assert [frame.time_s for frame in cut] == pytest.approx([*shown_s, *shown_s + length_s], abs=0.002)
    assert max(difference(frame.rgb, rgb) for frame, rgb in zip(cut, frames[7:18] * 2, strict=True)) < 3
    assert beeps_in(clip) == pytest.approx([shown_s[3], shown_s[3] + length_s], abs=0.005)


def test_subtitles_keep_names_as_text_and_replace_nothing_unasked(tmp_path):
    stretches = [Stretch("a.mp4", 1, "<b>Ada", 0, 2), Stretch("a.mp4", 2, "Ben", 1, 3661)]
    assert write_subtitles(stretches, tmp_path / "a.srt") == 3
    text = (tmp_path / "a.srt").read_text()
    assert "<b>" not in text
    assert text.endswith("Ada, Ben\n\n3\n00:00:02,000 --> 01:01:01,000\nBen\n\n")
    with pytest.raises(HeadturnError, match="--force"):
        write_subtitles(stretches, tmp_path / "a.srt")


def test_a_hidden_video_keeps_one_person_its_times_and_its_sound_and_no_tag(orl, enrolled_gallery, tmp_path):
    times_s, tags = LATE_AND_UNEVEN_S[:10], {"location": "+48.8584+002.2945/", "title": "At home"}
    video = write_sounding(tmp_path / "a.mp4", pair(orl, 10), times_s, [0.5, 1.9], tags)
    result = run(
        "hide", video, copy := tmp_path / "b.mp4", "--keep", name_of(ADA), "--gallery", enrolled_gallery
    )
    assert (result.exit_code, f"{name_of(ADA)} can be seen" in result.stdout) == (0, True)
    frames = read_all(copy)
    assert [frame.time_s for frame in frames] == pytest.approx(times_s, abs=0.001)
    for frame, rgb in zip(frames, pair(orl, 10), strict=True):
        assert is_covered(frame.rgb, RIGHT_XY)
        assert difference(frame.rgb[:, :180], rgb[:, :180]) < 3
    assert beeps_in(copy) == pytest.approx([0.5, 1.9], abs=0.005)
    with av.open(str(copy)) as container:
        assert not container.metadata.keys() & tags


def test_whoever_takes_the_kept_ones_place_at_a_cut_is_hidden_in_every_frame(orl, recogniser, tmp_path):
    who = [STRANGER] * 8 + [ADA] * 14 + [STRANGER] * 8
    frames = [scene(orl[person][1], (200, 240), (96 + n % 8, 120), 1.5) for n, person in enumerate(who)]
    hide(recogniser, write_video(tmp_path / "a.mp4", frames), tmp_path / "b.mp4", name_of(ADA))
    hidden = [is_covered(frame.rgb, LEFT_XY) for frame in read_all(tmp_path / "b.mp4")]
    assert hidden[:8] + hidden[22:] == [True] * 16
    assert not any(hidden[11:22])


def test_by_default_everyone_is_hidden_at_any_size_and_a_stopped_run_leaves_nothing(
    orl, recogniser, tmp_path
):
    (folder := tmp_path / "videos").mkdir()
    first, *rest = (PIL.Image.fromarray(rgb[:239, :399]) for rgb in pair(orl, 3))
    first.save(folder / "a.gif", append_images=rest, duration=50)

    def stop(task, done, _total):
        if (task, done) == ("Hiding faces", 2):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        hide(recogniser, folder / "a.gif", folder / "b.mp4", progress=stop)
    assert [file.name for file in folder.iterdir()] == ["a.gif"]
    for _ in range(2):  # its own copy may be replaced
        hide(recogniser, folder / "a.gif", folder / "b.mp4")
    for frame in read_all(folder / "b.mp4"):
        assert (frame.rgb.shape, is_covered(frame.rgb, LEFT_XY)) == ((239, 399, 3), True)


def test_a_hidden_photo_is_upright_and_has_no_tags(orl, recogniser, tmp_path):
    exif = PIL.Image.Exif()
    exif[0x0112], exif[0x010E] = 6, "At home"
    PIL.Image.fromarray(np.rot90(pair(orl, 1)[0])).save(photo := tmp_path / "a.jpg", exif=exif)
    for name in "b.jpg", "b.png", "b.jpg":
        assert hide(recogniser, photo, tmp_path / name, keep=name_of(ADA)).kept == [name_of(ADA)]
        rgb = load_photo(tmp_path / name)
        assert (is_covered(rgb, LEFT_XY), is_covered(rgb, RIGHT_XY)) == (False, True)
        assert b"At home" not in (tmp_path / name).read_bytes()
    for output, keep, message in [
        (photo, (), "also a source"),
        (tmp_path / "c.mp4", (), "no name for a photo"),
        (tmp_path / "c.jpg", "Nobody", "Nobody called"),
    ]:
        with pytest.raises(HeadturnError, match=message):
            hide(recogniser, photo, output, keep, force=True)


@pytest.mark.data
def test_faces_too_small_to_follow_are_hidden_too(data, recogniser, tmp_path):
    photo = data / "groups/8.jpg"
    hide(recogniser, photo, tmp_path / "a.png")
    small = [box for box, sure in Peer().detections(load_photo(photo)) if box.height < 16 and sure > 0.7]
    rgb = load_photo(tmp_path / "a.png")
    assert len(small) > 3
    assert {tuple(rgb[round(box.centre[1]), round(box.centre[0])]) for box in small} == {COVER_RGB}


def test_covers_bridge_gaps_and_spare_a_face_only_while_it_is_surely_the_kept_one():
    ada, stranger, here = Track(person_id=1), Track(), Box(0, 0, 10, 10)
    sightings = {number: [] for number in range(100)}
    for number in [*range(10), *range(60, 64)]:  # named from her sixth frame, and never after she comes back
        sightings[number].append(Sighting(ada, here, is_named=5 <= number < 10))
    for number, x in (30, 100), (40, 200):
        sightings[number].append(Sighting(stranger, here._replace(x=x)))
    covers = covers_of(VideoFaces(np.arange(100) / 30, sightings, {7: [here], 90: [here]}, cuts={43}), {1})
    assert not any(covers[number] for number in [*range(20), 43])
    assert covers[35].guessed == [here._replace(x=150)]
    assert all(covers[number] for number in (28, 42, 60, 63, 89, 90, 91))
