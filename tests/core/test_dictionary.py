import numpy as np
import pytest

from headturn.core.classifiers.rls_cr import represent
from headturn.core.dictionary import Dictionary
from headturn.core.lattice import Cell
from headturn.pipeline.loading import load_descriptor
from headturn.sources.photo import load_photo
from tests.faces import ENROLLED, name_of


@pytest.fixture(scope="module", params=["learned", "texture", "pixels"])
def dictionary(request, finder, orl):
    descriptor = load_descriptor(request.param)
    photos = [load_photo(orl[person][0]) for person in ENROLLED]
    templates = np.concatenate([descriptor.template(rgb, finder.find(rgb)[0]) for rgb in photos])
    return Dictionary.of_names(descriptor, templates, [name_of(person) for person in ENROLLED])


def probe_of(dictionary, finder, photo):
    rgb = load_photo(photo)
    face = finder.find(rgb)[0]
    return dictionary.descriptor.probe(rgb, face.embedded(rgb, dictionary.descriptor.networks)), Cell.nearest(
        face.pose
    )


def block_of(dictionary, cell):
    measure = dictionary.descriptor.measure
    return dictionary.descriptor.block(dictionary.templates, cell, measure.shares(measure.weights))


def papers_residuals(block, y, ridge):
    """x = (A'A + lambda I)^-1 A'y, then |y - A_i x_i| / |x_i|."""
    a = block.reshape(-1, block.shape[2]).T.astype(float)
    x = np.linalg.inv(a.T @ a + ridge * np.eye(a.shape[1])) @ a.T @ y
    own = [slice(27 * i, 27 * i + 27) for i in range(len(block))]
    return np.array([np.linalg.norm(y - a[:, i] @ x[i]) / np.linalg.norm(x[i]) for i in own])


def test_the_exact_solve_is_the_papers_formula_on_each_part(dictionary, finder, orl):
    descriptor = dictionary.descriptor
    probe, cell = probe_of(dictionary, finder, orl[12][3])
    block = descriptor.block(dictionary.templates, cell, probe.shares)
    ridge = descriptor.ridge_per_atom * 27 * len(ENROLLED)
    block, scaled = (
        block * descriptor.parts**0.5,
        probe.fused() * descriptor.parts**0.5,
    )  # parts of about length 1
    parts = zip(np.split(block, descriptor.parts, axis=2), np.split(scaled, descriptor.parts), strict=True)
    expected = 1 / np.mean([1 / papers_residuals(atoms, y, ridge) for atoms, y in parts], axis=0)
    found = {c.name: c.residual for c in dictionary.match(probe, cell, exact=True).candidates}
    assert [found[photo.name] for photo in dictionary.photos] == pytest.approx(expected, rel=2e-3)


def test_the_shortlist_names_the_same_people_as_the_exact_solve(dictionary, finder, orl):
    probes = [probe_of(dictionary, finder, photo) for person in ENROLLED for photo in orl[person][1:4]]
    fast, exact = ([dictionary.match(*p, exact=e).candidates[0].name for p in probes] for e in (False, True))
    assert np.mean(np.equal(fast, exact)) >= 0.9


@pytest.mark.parametrize("cell", [Cell(0, 0, 0), Cell(30, -5, 10), Cell(90, 90, 90), Cell(-90, -90, -90)])
def test_every_cell_has_27_unit_atoms_a_person(dictionary, cell):
    block = block_of(dictionary, cell)
    assert block.shape[:2] == (len(ENROLLED), 27)
    assert np.linalg.norm(block, axis=2) == pytest.approx(1, abs=1e-3)


def test_the_27_atoms_of_a_block_all_differ(dictionary):
    assert len(np.unique(block_of(dictionary, Cell(20, 10, 0))[0], axis=0)) == 27


def test_a_persons_negative_is_no_match():
    block = np.eye(4)[:2, None]
    probe = np.array([-0.9, 0.3, 0.3, 0.1])
    assert represent(block, probe, 1.0, signed=False).residuals.argmin() == 0
    assert represent(block, probe, 1.0).residuals.argmin() == 1
