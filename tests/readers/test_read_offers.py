"""The first offer is the reading that a file's owner means, and a reading that looks wrong is mended or named."""

import networkx as nx
import pytest
from reading import Read, read, saved

from vatmine.cli.offered import whole_command
from vatmine.errors import InputError, Offer

OATS = [["oat", "fig", "yam"], ["fig", "oat"], ["yam", "oat"]]
FILES = {
    "lists": ("filmId,title,genres\n1,A,oat|fig|yam\n2,B,fig|oat\n3,C,yam|oat\n", OATS),
    "quoted": ('"oat,fig,yam"\n"fig,oat"\n"yam,oat"\n', OATS),
    "baskets": ("Ticket,Item1,Item2,Item3\n1,oat,fig,yam\n2,fig,oat,\n3,yam,oat,\n", OATS),
    "pivot": ("Order,oat,fig\n7,2,1\n8,,3\n9,1,\nTotal,3,4\n", [["oat", "fig"], ["fig"], ["oat"]]),
    "ratings": ("userId,movieId,rating,timestamp\n1,11,4,9\n1,12,3,8\n2,11,4,7\n", [["11", "12"], ["11"]]),
    "german": ("Menge,Artikel,Bestellnummer\n1,oat,7\n2,fig,7\n1,oat,8\n", [["oat", "fig"], ["oat"]]),
    "log": ("activity,time,case\npay,2,c\nask,1,c\nask,3,d\n", [[("ask", 1), ("pay", 2)], [("ask", 3)]]),
}


@pytest.mark.parametrize("name", FILES)
def test_the_first_offer(tmp_path, name):
    text, records = FILES[name]
    path = saved(tmp_path, "a.csv", text)
    with pytest.raises(InputError) as caught:
        Read(path)
    first = caught.value.offers[0]
    assert read(path, **first.options).records == records
    assert first.as_keywords() in str(caught.value)


def test_a_command_keeps_what_was_typed_but_no_password():
    offer = Offer({"id": ["a b", "c"], "header": False, "format": None})
    typed = ["rules", "postgresql://me:secret@db/x", "--id=q", "--header", "--format", "long", "--top", "5"]
    assert whole_command(typed, offer) == "vatmine rules URL --top 5 --id 'a b' --id c --no-header"


def test_lists_are_split_but_not_names_with_commas(tmp_path):
    path = saved(tmp_path, "a.csv", "id,x\n1,oat\tfig\n1,yam\n2,fig\toat\n")
    assert read(path, id="id", item="x").records == OATS[:2]
    assert read(path, id="id", item="x", item_separator="none").records[1] == ["fig\toat"]
    path = saved(tmp_path, "b.csv", 'id,x\n1,"milk, whole"\n1,"milk, skim"\n')
    assert read(path, id="id", item="x").records == [["milk, whole", "milk, skim"]]


def test_headers_ids_and_points(tmp_path):
    assert read(saved(tmp_path, "a.csv", FILES["baskets"][0]), format="baskets").records == OATS
    assert len(read(saved(tmp_path, "b.csv", "a,b,c\na,d,c\ne,b,c\n"), format="table").records) == 3
    found = read(saved(tmp_path, "c.csv", "11,12.0\n12,\n12,11.0\n"), format="baskets")
    assert found.records == [["11", "12"], ["12"], ["12", "11"]]
    assert "12 and 12.0" in Read(saved(tmp_path, "d.csv", "id,x\n1,12\n2,12.0\n"), id="id", item="x").notes


def test_networkx_labels_under_another_attribute():
    network = nx.path_graph(2)
    nx.set_node_attributes(network, "red", "colour")
    found = read([network])
    assert found.records[0][0][0] == 0 and "'colour'" in found.notes
    nx.set_node_attributes(network, "C", "element")
    assert read([network]).records[0][0][0] == "C"


@pytest.mark.parametrize("sign", ",;|")
def test_a_dat_file_with_other_separators_is_not_read_as_one_item_a_line(tmp_path, sign):
    path = saved(tmp_path, "a.dat", "".join(sign.join(record) + "\n" for record in OATS))
    with pytest.raises(InputError, match="and no blank") as caught:
        Read(path)
    assert read(path, **caught.value.offers[0].options).records == OATS


@pytest.mark.parametrize("name", ["a.dat", "a.csv"])
def test_an_encoding_is_offered_for_a_byte_far_into_the_file(tmp_path, name):
    (tmp_path / name).write_bytes(b"C\n" * 70_000 + b"\xe9\n")
    with pytest.raises(InputError, match="line 70001") as caught:
        read(tmp_path / name, **({"format": "baskets"} if name == "a.csv" else {}))
    assert caught.value.offers[0].options == {"encoding": "cp1252"}
