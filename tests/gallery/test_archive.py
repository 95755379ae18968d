import io
import json
import os
import tempfile
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from headturn.errors import HeadturnError
from headturn.gallery import Counts, Gallery, NewPhoto, archive_format, export_gallery, import_gallery
from headturn.gallery.archive_format import header_line, photo_line

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=120)


def picture(grey=0, size=(16, 16), kind="JPEG", mode="RGB"):
    output = io.BytesIO()
    Image.new("L", size, grey).convert(mode).save(output, kind)
    return output.getvalue()


def export_of(*photos):
    return header_line(len(photos)) + b"".join(photo_line(name, [len(name)], crop) for name, crop in photos)


def contents(gallery):
    return [(name, gallery.photo(photo_id).crop) for photo_id, _, name, _ in gallery.listing()]


PHOTOS = [("Zoë", picture(10)), ("../李", picture(90)), ("Zoë", picture(200))]
GOOD = export_of(*PHOTOS)
CLAIMS_TO_BE_HUGE = picture().replace(b"\x08\x00\x10\x00\x10", b"\x08\xff\x00\xff\x00")


@pytest.fixture
def file(tmp_path):
    (tmp_path / "export").write_bytes(GOOD)
    return tmp_path / "export"


def test_export_then_import_carries_names_and_crops_but_no_cache(gallery, tmp_path):
    gallery.add_all((name, NewPhoto(crop, {"a:1": b"entry"})) for name, crop in PHOTOS)
    copy, file, reports = Gallery(tmp_path / "copy"), tmp_path / "out", []
    assert export_gallery(gallery, file, lambda *report: reports.append(report)) == Counts(2, 3)
    assert import_gallery(copy, file, progress=lambda *report: reports.append(report)) == Counts(2, 3)
    assert contents(copy) == PHOTOS
    assert list(copy.cached("a:1")) == []
    assert reports == [(1, 3), (2, 3), (3, 3)] * 2
    assert os.name == "nt" or file.stat().st_mode & 0o777 == 0o600


def test_import_merges_and_a_second_one_changes_nothing(gallery, file):
    gallery.add("ZOË", [NewPhoto(picture(10)), NewPhoto(picture(50))])
    assert import_gallery(gallery, file) == Counts(people=1, photos=2)
    revision = gallery.revision()
    assert import_gallery(gallery, file) == Counts(0, 0)
    assert (gallery.revision(), gallery.person("zoë").photos) == (revision, 3)


def test_people_keep_their_ids_through_renames_merges_and_exports(gallery, tmp_path):
    ada, twin = (gallery.add(name, [NewPhoto(picture(len(name)))]) for name in ("Ada", "Ada L"))
    gallery.merge("Ada L", "Ada")
    export_gallery(gallery, file := tmp_path / "out")
    import_gallery(copy := Gallery(tmp_path / "copy"), file)
    assert copy.roster().find(ada.id, twin.id).id == ada.id
    copy.rename("Ada", "Adah")
    namesake = copy.add("Ada", [NewPhoto(picture(99))])
    assert import_gallery(copy, file) == Counts(0, 0)
    assert copy.person("Ada") == namesake
    here = Gallery().add("ADA", [NewPhoto(picture(99))])
    import_gallery(Gallery(), file)
    assert Gallery().roster().find(ada.id, twin.id, here.id).id == here.id


def test_cancelling_leaves_the_gallery_and_an_older_export_alone(gallery, file):
    def cancel(done, total):
        if done == total:
            raise KeyboardInterrupt

    gallery.add("Ada", [NewPhoto(picture())])
    for transfer in (export_gallery, import_gallery):
        with pytest.raises(KeyboardInterrupt):
            transfer(gallery, file, progress=cancel)
    assert contents(gallery) == [("Ada", picture())]
    assert file.read_bytes() == GOOD
    assert set(file.parent.iterdir()) == {file, gallery.folder}


def test_export_refuses_the_gallery_itself_and_impossible_places(gallery):
    gallery.add("Ada", [NewPhoto(picture())])
    for target in (gallery.path, gallery.folder, gallery.folder / "missing" / "out"):
        with pytest.raises(HeadturnError, match="choose"):
            export_gallery(gallery, target)
    assert contents(gallery) == [("Ada", picture())]


def test_a_removal_during_an_export_is_reported(gallery, file):
    import_gallery(gallery, file)
    with pytest.raises(HeadturnError, match="removed during the export"):
        export_gallery(gallery, file, lambda *_: gallery.remove("../李"))


def test_a_file_rewritten_after_its_check_is_refused(gallery, file):
    file.write_bytes(export_of(("Ada", picture() + bytes(300_000))))  # more than Python buffers
    with pytest.raises(HeadturnError, match="changed during the import"):
        import_gallery(gallery, file, lambda *_: file.write_bytes(export_of(("Ada", b"unchecked"))))
    assert gallery.people() == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a Headturn export"),
        (picture(), "not a Headturn export"),
        (b"[" * 100_000, "not a Headturn export"),
        (GOOD.replace(b'"version": 2', b'"version": 3'), "newer Headturn"),
        (header_line(100_001), "more than 100,000"),
        (header_line(-1), "damaged"),
        (GOOD[:-50], "incomplete"),
        (GOOD + GOOD, "damaged"),
        (GOOD.replace(b"[4]", b"[3]"), "edited"),
        (header_line(1) + photo_line("Ada", [2**63], picture()), "damaged"),
        (GOOD.replace(b"Zo", b"Jo"), "of Joë was edited.*headturn rename"),
        (GOOD.decode().encode("utf-16"), "UTF-16"),
        (GOOD.replace(b"Zo", rb"\ud800"), "damaged"),
        (export_of(*PHOTOS, ("a\x1b[2J", picture())), "control character"),
        (export_of(*PHOTOS, ("Bo", picture(kind="PNG"))), "square JPEG"),
        (export_of(("Bo", picture(size=(16, 17)))), "square JPEG"),
        (export_of(("Bo", picture(size=(513, 513)))), "square JPEG"),
        (export_of(("Bo", picture(mode="CMYK"))), "square JPEG"),
        (export_of(("Bo", picture()[:-8])), "square JPEG"),
        (export_of(("Bo", CLAIMS_TO_BE_HUGE)), "square JPEG"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_export_is_refused_before_the_gallery_is_touched(gallery, file, content, message):
    file.write_bytes(content)
    with pytest.raises(HeadturnError, match=message):
        import_gallery(gallery, file)
    assert not gallery.folder.exists()


@pytest.mark.parametrize(
    "content",
    [
        GOOD.replace(rb"\u00eb", rb"e\u0308"),
        b"\xef\xbb\xbf" + GOOD,
        GOOD + b"\n",
        GOOD.rstrip(),
        b"\n" + GOOD.replace(b"\n", b" \r\n\r\n"),
    ],
    ids=[
        "split accents",
        "byte-order mark",
        "blank last line",
        "no last newline",
        "Windows, spaces and blank lines",
    ],
)
def test_an_export_that_an_editor_saved_again_imports(content):
    assert imported(content) == PHOTOS


def test_missing_and_oversized_files_are_refused_in_little_memory(gallery, file, monkeypatch):
    with pytest.raises(HeadturnError, match="no such file"):
        import_gallery(gallery, file.parent)
    file.write_bytes(header_line(1))
    os.truncate(file, 64 * 2**20)
    tracemalloc.start()
    try:
        with pytest.raises(HeadturnError, match="damaged"):
            import_gallery(gallery, file)
        assert tracemalloc.get_traced_memory()[1] < 8 * 2**20
    finally:
        tracemalloc.stop()
    monkeypatch.setattr(archive_format, "MAX_FILE_BYTES", 2**20)
    with pytest.raises(HeadturnError, match="larger than"):
        import_gallery(gallery, file)


def imported(content):
    """What an empty gallery holds after trying to import this."""
    with tempfile.TemporaryDirectory() as folder, Gallery(Path(folder)) as gallery:
        (gallery.folder / "export").write_bytes(content)
        try:
            import_gallery(gallery, gallery.folder / "export")
        except HeadturnError:
            assert not gallery.path.exists()
        return contents(gallery)


def splices(original):
    return st.builds(
        lambda at, cut, new: original[:at] + new + original[at + cut :],
        st.integers(0, len(original)),
        st.integers(0, 20),
        st.binary(max_size=4),
    )


@seeded
@given(splices(GOOD))
def test_a_changed_export_imports_exactly_or_not_at_all(content):
    assert imported(content) in ([], PHOTOS)


@seeded
@given(splices(picture()))
def test_a_changed_jpeg_is_imported_only_if_it_decodes(crop):
    for _, stored in imported(export_of(("Ada", crop))):
        assert max(Image.open(io.BytesIO(stored)).convert("RGB").size) <= 512


@seeded
@given(
    st.sampled_from(
        [(0, "format"), (0, "version"), (0, "photos"), (1, "name"), (1, "ids"), (2, "crop"), (3, "sha256")]
    ),
    st.recursive(st.none() | st.booleans() | st.integers() | st.floats() | st.text(), st.lists, max_leaves=3),
)
def test_a_field_of_any_other_type_or_value_is_refused(place, value):
    lines = [json.loads(line) for line in GOOD.splitlines()]
    lines[place[0]][place[1]] = value
    content = "".join(f"{json.dumps(line)}\n" for line in lines).encode()
    assert imported(content) == (PHOTOS if content == GOOD else [])
