"""Other data is trimmed, mapped and binned as the mined data was."""

import pandas as pd
import pytest
from support import counts_of

import vatmine
from vatmine import Bins, Mapper

GRAINS = Mapper(taxonomy={"grain": ["oat", "rye"]}, groups={"oat": ["oats"]})
pytestmark = pytest.mark.filterwarnings("ignore::vatmine.Note")


def test_groups_and_ancestors_carry_over(tmp_path):
    vatmine.mine([["oat", "jam"], ["rye", "jam"], ["fig"]], map=GRAINS, min_count=2, session=tmp_path)
    family = vatmine.open(tmp_path).family().sorted()
    other = [["oats ", "jam"], ["rye"], ["fig"]]
    assert counts_of(family.recount(other)) == {("grain",): 2, ("jam",): 1, ("grain", "jam"): 1}
    assert family.matrix(other).toarray().tolist() == [[1, 1, 1], [1, 0, 0], [0, 0, 0]]
    assert [rule.consequent for rule in family.rules().recommend([" oats"])] == [("jam",)]


@pytest.mark.parametrize("bins", [Bins(equal_frequency=2), Bins(equal_width=2)])
def test_bins_keep_their_edges_and_the_class_may_be_absent(bins):
    frame = pd.DataFrame({"age": [10, 20, 30, 40], "ill": list("nnyy")})
    family = vatmine.mine(frame, map=Mapper(bins={"age": bins}), class_="ill", min_count=1).sorted()
    young, old = (found.pattern for found in family)
    for other in pd.DataFrame({"age": [1, 11, 12, 99]}), pd.DataFrame({"age": [1, 11, 12, 99], "ill": list("nnny")}):
        assert counts_of(family.recount(other)) == {young: 3, old: 1}


def test_a_file_is_read_with_the_columns_of_the_first(tmp_path):
    (tmp_path / "may.csv").write_text("id;item;n\n1;oat;1\n1;fig;1\n2;oat;1\n")
    (tmp_path / "june.csv").write_text("id;item;n\n7;oat;1\n7;fig;0\n8;fig;2\n")
    (tmp_path / "july.dat").write_text("oat fig\n")
    family = vatmine.mine(tmp_path / "may.csv", id="id", item="item", where="n>0", min_count=1)
    assert counts_of(family.recount(tmp_path / "june.csv")) == {("oat",): 1, ("fig",): 1, ("fig", "oat"): 0}
    assert family.recount(tmp_path / "june.csv", where=()).count(["fig", "oat"]) == 1
    assert family.recount(tmp_path / "july.dat").count(["fig", "oat"]) == 1


def test_unknown_labels_are_counted_in_a_note():
    family = vatmine.mine([["oat", "rare"], ["oat"]], min_count=2)
    with pytest.warns(vatmine.Note, match="lacks 1 of the other data's 3 labels, such as 'Oat'"):
        family.recount([["oat", "rare", "Oat"]])
