import os
import subprocess
import sys

import cv2
import numpy as np
import pytest

from headturn.core.arrays import unit
from headturn.core.warp import Square
from headturn.errors import HeadturnError
from headturn.models import compiled_cache
from headturn.models.detectors import BlazeFace
from headturn.models.face_networks import MBF_NETWORK, MFN_NETWORK, SFACE_NETWORK
from headturn.models.landmarks import Landmarker
from headturn.models.runtime import openvino_core
from headturn.models.store import BLAZEFACE, LANDMARKS, SFACE, model_path
from headturn.pipeline.faces.finder import FaceFinder
from headturn.sources.photo import load_photo
from tests.recordings import scene


@pytest.mark.parametrize(("machine", "least"), [("x86_64", 0.97), ("aarch64", 0.9999), ("arm64", 0.9999)])
def test_sface_agrees_with_the_file_as_published_and_on_arm_loses_nothing(orl, monkeypatch, machine, least):
    monkeypatch.setattr("platform.machine", lambda: machine)
    faces = [cv2.resize(load_photo(photos[0])[15:107], (112, 112)) for photos in orl.values()]
    published = openvino_core().compile_model(model_path(SFACE), "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    expected = unit(
        np.array([published({0: face.transpose(2, 0, 1)[None].astype("f4")})[0][0] for face in faces])
    )
    found = unit(np.array([SFACE_NETWORK.load(model_path(SFACE)).embed(face) for face in faces]))
    assert (found * expected).sum(axis=1).min() > least


@pytest.mark.data
@pytest.mark.parametrize("built_in", [MBF_NETWORK, MFN_NETWORK], ids=["mbf", "mfn"])
@pytest.mark.parametrize(("machine", "least"), [("x86_64", 0.92), ("arm64", 0.9999)])
def test_espressifs_files_are_read_as_another_reader_reads_them(
    data, orl, monkeypatch, built_in, machine, least
):
    monkeypatch.setattr("platform.machine", lambda: machine)
    faces = [cv2.resize(load_photo(photos[0])[15:107], (112, 112)) for photos in orl.values()]
    converted = data / f"networks/{built_in.name}_float.onnx"
    other = openvino_core().compile_model(converted, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    network = built_in.load(model_path(built_in.model))
    expected = np.array(
        [other(face.transpose(2, 0, 1)[None] / np.float32(127.5) - 1)[0].ravel() for face in faces]
    )
    expected = unit(expected @ network.means.get("projection", np.eye(512)))
    assert (unit(np.array([network.embed(face) for face in faces])) * expected).sum(axis=1).min() > least


def test_the_8_bit_network_runs_on_a_cpu_without_avx512():
    code = (
        "import numpy; from headturn.models import face_networks, store;"
        "network = face_networks.SFACE_NETWORK.load(store.model_path(store.SFACE));"
        "print(network.embed(numpy.zeros((112, 112, 3), 'u1')).shape)"
    )
    environment = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    assert (
        subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).strip() == "(128,)"
    )


@pytest.mark.parametrize("with_yunet", [True, False])
@pytest.mark.parametrize(
    ("size_wh", "scale"), [((92, 112), 1), ((640, 480), 4), ((640, 480), 0.5), ((1920, 1080), 1.5)]
)
def test_tight_close_and_distant_faces_are_found(finder, orl, with_yunet, size_wh, scale):
    if not with_yunet:
        finder = FaceFinder(Landmarker(model_path(LANDMARKS)), BlazeFace(model_path(BLAZEFACE)))
    (face,) = finder.find(scene(orl[11][0], size_wh, scale=scale))
    assert face.box.contains(size_wh[0] / 2, size_wh[1] / 2)


@pytest.mark.parametrize("shape", [(1, 1), (3, 2000), (2000, 2), (480, 640)])
def test_nothing_is_found_in_a_blank_or_a_sliver(finder, shape):
    assert finder.find(np.full((*shape, 3), 120, np.uint8)) == []


def test_one_photo_always_gives_the_same_landmarks(finder, orl):
    rgb = load_photo(orl[5][0])
    assert len({finder.find(rgb)[0].landmarks.tobytes() for _ in range(5)}) == 1


def test_an_unknown_device_is_refused_with_the_choices(monkeypatch):
    monkeypatch.setenv("HEADTURN_DEVICE", "ABACUS")
    with pytest.raises(HeadturnError, match=r"ABACUS.*CPU"):
        Landmarker(model_path(LANDMARKS)).locate(np.zeros((9, 9, 3), np.uint8), Square(4, 4, 9))


@pytest.mark.parametrize(
    "damage", [lambda blob: blob[: len(blob) // 2], lambda blob: blob[:-1] + b"!", lambda _: b""]
)
def test_a_damaged_compiled_network_is_never_loaded(damage, tmp_path, monkeypatch):
    monkeypatch.setattr(compiled_cache, "cache_folder", lambda: tmp_path)
    compiled_cache.save_compiled("net", "this processor", b"compiled code")
    assert compiled_cache.read_compiled("net", "this processor") == b"compiled code"
    assert compiled_cache.read_compiled("net", "another processor") is None
    (path,) = tmp_path.glob("*/*")
    path.write_bytes(damage(path.read_bytes()))
    assert compiled_cache.read_compiled("net", "this processor") is None
