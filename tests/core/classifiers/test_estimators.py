import numpy as np
import pytest
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from headturn.core.classifiers.estimators import CRC, ESRC, LRC, SRC, URC, WSRC, SetHull, TwoDLDAFusion

SHAPE = (14, 12)
ESTIMATORS = [CRC(), LRC(), URC(), SRC(), WSRC(), ESRC(), SetHull(SHAPE), TwoDLDAFusion(SHAPE, 6)]


@pytest.fixture(scope="module")
def labelled(shrunk_faces):
    return shrunk_faces(*SHAPE).reshape(130, -1), np.repeat(list("abcdefghijklm"), 10)


@pytest.mark.parametrize(
    "estimator",
    [CRC(), LRC(), URC(), TwoDLDAFusion(), *(kind(max_steps=20) for kind in (SRC, WSRC, ESRC, SetHull))],
    ids=repr,
)
def test_estimators_pass_scikit_learns_checks(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert [result["check_name"] for result in results if result["status"] == "failed"] == []


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_estimators_name_real_faces_in_cross_validation(estimator, labelled):
    assert cross_val_score(estimator, *labelled, cv=2).mean() > 0.85


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_people_may_have_uneven_shuffled_and_repeated_photos(estimator, labelled):
    rows = [20, 0, 21, 10, 11, 22, 10, 23]
    samples, names = (array[rows] for array in labelled)
    assert list(clone(estimator).fit(samples, names).predict(samples)) == list(names)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_one_photo_a_person_is_enough_to_fit(estimator, labelled):
    samples, names = (array[::10] for array in labelled)
    assert clone(estimator).fit(samples, names).score(samples, names) == 1


def test_a_pipeline_can_be_tuned_by_grid_search(labelled):
    search = GridSearchCV(make_pipeline(PCA(30), SRC()), {"src__solver": ["dalm", "homotopy"]}, cv=2)
    assert search.fit(*labelled).best_score_ > 0.85


def test_a_set_of_photos_gets_one_name(labelled):
    samples, names = labelled
    hull = SetHull(SHAPE).fit(samples[::5], names[::5])
    assert [hull.predict_set(samples[at + 1 : at + 5]) for at in (0, 40, 90)] == ["a", "e", "j"]


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (SRC(solver="simplex"), "choose one of dalm"),
        (CRC(ridge=-1), "ridge == -1, must be > 0"),
        (URC(n_components=0), "n_components == 0, must be > 0"),
        (SetHull((10, 10)), "holds 100 pixels, but each sample has 168"),
    ],
)
def test_bad_settings_are_refused_by_fit(estimator, message, labelled):
    with pytest.raises(ValueError, match=message):
        estimator.fit(*labelled)
