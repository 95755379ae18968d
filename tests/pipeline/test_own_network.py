"""A recognition network of the user's own, and each built-in one by itself."""

import shutil

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from headturn import HeadturnError, Recogniser, Settings
from headturn.folders import models_folder
from headturn.models.registry import LANDMARKS, MBF, MFN, SFACE, YUNET
from headturn.models.store import model_path
from scripts.peer import write_sface
from tests.faces import ENROLLED, STRANGERS, name_of


@pytest.fixture(autouse=True)
def _no_calibration_yet(tmp_path, monkeypatch):
    monkeypatch.setattr("headturn.pipeline.own_network.cache_folder", lambda: tmp_path / "cache")


def assert_names_only_the_enrolled(recogniser, orl):
    people = ENROLLED + STRANGERS
    names = [faces[0].name for faces in recogniser.identify_many(orl[person][2] for person in people)]
    assert names == [name_of(person) if person in ENROLLED else None for person in people]


def dense(path, shape=(1, 3, 112, 112), **saving):
    """A random projection of the pixels, which tells one camera's faces apart a little."""
    weights = np.random.default_rng(0).normal(size=(int(np.prod(shape[1:])), 64)).astype(np.float32)
    nodes = [helper.make_node("Flatten", ["x"], ["flat"]), helper.make_node("MatMul", ["flat", "w"], ["y"])]
    ends = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, s)] for name, s in (("x", shape), ("y", None))
    )
    graph = helper.make_graph(nodes, "dense", *ends, [numpy_helper.from_array(weights, "w")])
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)]), path, **saving)
    return path


def test_a_network_that_wants_other_pixels_is_worked_out_once(enrolled_gallery, orl, tmp_path):
    model = onnx.load(write_sface(tmp_path))  # it takes RGB from 0 to 255; here, BGR with any batch size
    (image,) = model.graph.input
    model.graph.initializer.append(numpy_helper.from_array(np.array([2, 1, 0]), "order"))
    model.graph.node.insert(0, helper.make_node("Gather", ["bgr", "order"], [image.name], axis=1))
    image.name, image.type.tensor_type.shape.dim[0].dim_param = "bgr", "batch"
    onnx.save(model, path := tmp_path / "mine.onnx")
    for tasks_wanted in {"Calibrating mine.onnx", "Preparing faces"}, set():
        tasks = set()
        with Recogniser(
            enrolled_gallery, Settings(network=path), lambda task, *_, t=tasks: t.add(task)
        ) as mine:
            assert_names_only_the_enrolled(mine, orl)
            assert mine.descriptor.strong[0].means["convention"].tolist() == [0, 1, True]
        assert tasks == tasks_wanted


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (dense, "does not tell faces apart"),
        (lambda path: dense(path, (1, 300)), "does not take one picture"),
        (lambda path: dense(path, save_as_external_data=True, location="other"), "in other files"),
        (lambda path: path.write_text("<net></net>"), "not an ONNX network"),
        (lambda path: path.touch(), "not an ONNX network|does not take"),
        (lambda path: shutil.copy(model_path(YUNET), path), "does not"),
        (lambda path: path.open("wb").truncate(2**30 + 1), "limit of 1 GB"),
        (lambda path: None, "cannot be read"),
    ],
)
def test_what_is_no_face_network_is_refused_with_the_reason(tmp_path, make, words):
    make(path := tmp_path / "mine.onnx")
    with pytest.raises(HeadturnError, match=words):
        Recogniser(tmp_path / "gallery", Settings(network=path))


@pytest.mark.parametrize("model", [SFACE, MBF, MFN], ids=lambda model: model.file_name)
def test_each_built_in_network_works_alone_and_what_is_lost_is_said(
    espressif, enrolled_gallery, orl, tmp_path, monkeypatch, model
):
    for kept in LANDMARKS, YUNET, model:
        shutil.copy(models_folder() / kept.file_name, tmp_path)
    monkeypatch.setenv("HEADTURN_MODELS", str(tmp_path))
    monkeypatch.setattr("headturn.models.store._spare_folder", lambda: tmp_path)
    with Recogniser(enrolled_gallery) as recogniser:
        assert_names_only_the_enrolled(recogniser, orl)
        assert str(recogniser.fallback).count("model is missing") == 2
