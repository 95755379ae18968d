"""Faces of every size and every way up, among other faces and things."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from headturn import Frame, HeadturnError
from headturn.core.decision import Reason
from headturn.models.detectors import YuNet
from headturn.pipeline.faces.tiles import tiles_of
from headturn.pipeline.tracks.scheduler import PRESSED, USUAL, Scheduler
from headturn.sources.photo import load_photo
from tests.recordings import scene


def watch(recogniser, images):
    return list(recogniser.watch((Frame(n, n / 30, rgb) for n, rgb in enumerate(images)), live=False))


@pytest.mark.parametrize("quarter_turns", [1, 2, 3])
def test_a_photo_and_a_camera_are_read_whichever_way_up(recogniser, orl, quarter_turns):
    def turned(photo):
        return np.rot90(scene(photo), quarter_turns)

    assert [face.name for face in recogniser.identify(turned(orl[6][1]))] == ["ORL 6"]
    empty_room = [np.full_like(turned(orl[6][1]), 80)] * 3
    assert [face.name for face in watch(recogniser, empty_room + [turned(orl[6][1])] * 33)[-1].faces] == [
        "ORL 6"
    ]
    recogniser.enrol("New", turned(orl[22][0]))
    assert [recogniser.identify(photo)[0].name for photo in (orl[22][1], turned(orl[35][0]))] == ["New", None]


@pytest.mark.parametrize("degrees", [60, 90, 270])
def test_a_head_on_its_side_is_named_beside_an_upright_one(recogniser, orl, degrees):
    upright, other = (scene(orl[person][1], (320, 320), scale=1.4) for person in (5, 6))
    turned = cv2.warpAffine(other, cv2.getRotationMatrix2D((160, 160), degrees, 1), (320, 320), borderMode=1)
    both = np.hstack([upright, turned])
    assert [face.name for face in recogniser.identify(both)] == ["ORL 5", "ORL 6"]
    assert {face.name for face in watch(recogniser, [both] * 5)[-1].faces} == {"ORL 5", "ORL 6"}


def test_small_faces_are_found_all_over_a_panorama(finder, orl):
    panorama = np.full((500, 6000, 3), 120, np.uint8)
    for place, photos in enumerate(orl.values()):
        small = cv2.resize(load_photo(photos[0]), None, fx=0.3, fy=0.3, interpolation=cv2.INTER_AREA)
        panorama[30 * place + 20 :, 455 * place + 9 :][: len(small), : small.shape[1]] = small
    assert len(finder.find(panorama)) == len(orl)


def test_the_tiles_grow_no_faster_than_the_pixels():
    small, large = (len(tiles_of(YuNet, side, side)) for side in (1000, 8000))
    assert large < 64 * small


def test_late_frames_share_a_large_search_and_leave_no_tile_out():
    tiles = tiles_of(YuNet, 2160, 3840, 2560)
    scheduler, searches = Scheduler(tiles, PRESSED), []
    for number in range(8):
        scheduler.advance(np.full((2160, 3840, 3), 80 + 20 * (number % 2), np.uint8), 2.0 * number)
        searches.append(scheduler.due([]))
    assert max(map(len, searches)) == PRESSED.most_tiles < len(tiles)
    assert {*search for search in searches} == set(tiles)
    assert all(tiles[1] in search for search in searches[3:])  # the whole picture, once all have had a turn


def test_a_blurred_photo_is_not_enrolled(recogniser, orl):
    with pytest.raises(HeadturnError, match=r"blurred|may not be"):
        recogniser.enrol("Blurred", cv2.GaussianBlur(scene(orl[22][0]), (0, 0), 7))


def test_one_name_goes_to_one_face_unless_both_are_plainly_them(recogniser, orl):
    own, matcher = scene(orl[5][0], (300, 300)), recogniser.matcher
    first, second = recogniser.identify(np.hstack([own, own[:, ::-1]]))
    assert [first.name, second.name] == ["ORL 5"] * 2
    barely = first.match.candidates[0]._replace(similarity=first.decision.threshold)
    match = replace(first.match, candidates=[barely])
    lookalike = replace(first, match=match, decision=matcher.decide(match))
    assert lookalike.name == "ORL 5"
    faces = matcher.one_face_a_name([lookalike, second])
    assert [face.decision.reason for face in faces] == [Reason.TAKEN, Reason.CLEAR]


def test_no_box_stays_behind_when_a_face_has_gone(recogniser, orl):
    room = cv2.resize(np.random.default_rng(0).integers(0, 255, (24, 32, 3), np.uint8), (640, 480))
    occupied = room.copy()
    occupied[180:292, 270:362] = load_photo(orl[5][1])
    results = watch(recogniser, [occupied] * 5 + [room] * 5)
    assert [len(result.faces) for result in results] == [1] * 5 + [0] * 5


def test_only_what_has_changed_is_searched_again():
    tiles, room = tiles_of(YuNet, 1080, 1920), np.zeros((1080, 1920, 3), np.uint8)
    scheduler, searched = Scheduler(tiles, USUAL), []
    for number in range(30):
        room[700:724, 1000:1024] = 200 * (number >= 15)
        scheduler.advance(room, number / 30)
        searched.append(scheduler.due([]))
    assert searched[0] == tiles
    assert not any(searched[1:15])
    again = [tile.region for some in searched[15:] for tile in some]
    assert again
    assert all(abs(x - 1012) < side / 2 + 12 and abs(y - 712) < side / 2 + 12 for x, y, side, _ in again)


def test_a_restless_room_is_searched_less_until_someone_comes():
    random, scheduler = np.random.default_rng(0), Scheduler(tiles_of(YuNet, 480, 640), USUAL)
    room = cv2.resize(random.integers(0, 200, (6, 8, 3), np.uint8), (640, 480))

    def searched_in(second):
        for number in range(30):
            scheduler.advance(room + random.integers(0, 40, room.shape, np.uint8), second + number / 30)
            yield from scheduler.due([])

    _, quiet = (len(list(searched_in(second))) for second in (0, 1))
    scheduler.expect_more()
    assert len(list(searched_in(2))) > 2 * quiet > 0


def test_a_cut_is_told_from_a_jolt_and_from_a_change_of_light(orl):
    shot, other = (
        cv2.resize(load_photo(orl[5][0])[rows], (640, 480)) for rows in (slice(60), slice(60, None))
    )
    frames = shot, np.roll(shot, 24, axis=1), shot // 2, other
    scheduler = Scheduler([], USUAL)
    assert [scheduler.advance(rgb, n / 30) for n, rgb in enumerate(frames)] == [True, False, False, True]
