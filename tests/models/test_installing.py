import shutil
from dataclasses import replace

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from headturn.errors import HeadturnError
from headturn.models import installing
from headturn.models.downloads import digest
from headturn.models.face_networks import SFACE_NETWORK
from headturn.models.installing import holds_models, install_models
from headturn.models.store import SFACE, YUNET, find_model, model_path
from tests.recordings import scene


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    """A folder with both of OpenCV's models, and no model installed."""
    (tmp_path / "downloads" / "deep").mkdir(parents=True)
    for model in SFACE, YUNET:
        shutil.copy(model_path(model), tmp_path / "downloads" / "deep")
    monkeypatch.setenv("HEADTURN_MODELS", str(tmp_path / "models"))
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")
    return tmp_path / "downloads"


def test_a_folder_gives_its_models_and_keeps_them(downloads):
    (downloads / "other.onnx").write_bytes(b"another network")
    assert holds_models(downloads)
    assert install_models([downloads]) == {model: find_model(model) for model in (SFACE, YUNET)}
    assert len(list(downloads.rglob("*.onnx"))) == 3


def test_a_file_is_known_by_its_content_whatever_its_name(downloads):
    renamed = (downloads / "deep" / YUNET.file_name).rename(downloads / "model (1).bin")
    assert install_models([renamed])[YUNET].name == YUNET.file_name


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"version https://git-lfs.github.com/spec/v1", "LFS pointer"),
        (b"", "not a model"),
        (None, "check the path"),
    ],
)
def test_a_wrong_file_is_explained_and_nothing_is_installed(downloads, tmp_path, content, advice):
    if content is not None:
        (tmp_path / SFACE.file_name).write_bytes(content)
    with pytest.raises(HeadturnError, match=advice):
        install_models([downloads, tmp_path / SFACE.file_name])
    assert find_model(YUNET) is None


def as_f32(path):
    """The graph that OpenCV compressed: each weight is a plain constant again, and opset 11 is enough."""
    model = onnx.load(path)
    graph, stored = model.graph, {t.name: numpy_helper.to_array(t) for t in model.graph.initializer}
    nodes = []
    for node in graph.node:
        if node.op_type == "DequantizeLinear":
            levels, scales, zeros = (stored.pop(name) for name in node.input)
            fields = {attribute.name: attribute.i for attribute in node.attribute}
            axis = fields.get("axis", 1)
            blocks = np.arange(levels.shape[axis]) // fields["block_size"]
            scales, zeros = scales.take(blocks, axis), zeros.take(blocks, axis)
            stored[node.output[0]] = (levels.astype(np.float32) - zeros) * scales
        elif node.op_type == "Reshape" and node.input[0] in stored:
            stored[node.output[0]] = stored.pop(node.input[0]).reshape(stored.pop(node.input[1]))
        elif node.op_type != "Constant":
            del node.input[1 if node.op_type == "Dropout" else len(node.input) :]
            nodes.append(node)
    weights = [numpy_helper.from_array(array, name) for name, array in stored.items()]
    inputs = [each for each in graph.input if each is graph.input[0] or each.name in stored]
    plain = onnx.helper.make_graph(nodes, "f32", inputs, graph.output, weights)
    return onnx.helper.make_model(plain, opset_imports=[onnx.helper.make_opsetid("", 11)], ir_version=6)


def test_sface_in_f32_is_installed_found_and_gives_the_same_embeddings(downloads, orl, monkeypatch):
    compressed = downloads / "deep" / SFACE.file_name
    content = as_f32(compressed).SerializeToString()
    (downloads / "mine.onnx").write_bytes(content)
    model = replace(SFACE, f32_sha256=digest(content))
    monkeypatch.setattr(installing, "MODELS", [model])
    install_models([downloads / "mine.onnx"])
    assert model_path(model).name == "face_recognition_sface_2021dec.onnx"
    face = scene(orl[5][0], (112, 112), scale=1)
    usual, own = (SFACE_NETWORK.load(path).embed(face) for path in (compressed, model_path(model)))
    assert own @ usual / np.linalg.norm(own) / np.linalg.norm(usual) > 0.95
