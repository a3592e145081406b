"""The mapper, as a file of each syntax and as objects."""

import json
import random

import pytest
from reading import read, refusal, saved
from support import mined

from vatmine import Bins, Mapper
from vatmine.options.reading import Reading
from vatmine.readers.identity import described

PEOPLE = "who,age,town,buys,plan\n1,29,Oslo,apple,a\n2,30,Lund,leek,b\n3,55.5,Ely,?,a\n"
TOML = """
id = "who"
class = "plan"
missing = ["?"]
[bins]
age = { edges = [30, 40] }
[column_groups.town]
Nordic = ["Oslo", "Lund"]
[taxonomy]
food = ["fruit", "buys=leek"]
fruit = ["buys=apple"]
"""
XML = """<mapper>
  <id column="who"/> <class column="plan"/> <missing value="?"/>
  <bins column="age" edges="30 40"/>
  <group column="town" name="Nordic"><value>Oslo</value><value>Lund</value></group>
  <taxonomy>
    <node name="food"><node name="fruit"><value>buys=apple</value></node><value>buys=leek</value></node>
  </taxonomy>
</mapper>"""
OBJECTS = Mapper(
    id="who",
    class_="plan",
    missing="?",
    bins={"age": Bins(edges=[30, 40])},
    column_groups={"town": {"Nordic": ["Oslo", "Lund"]}},
    taxonomy={"food": ["fruit", "buys=leek"], "fruit": ["buys=apple"]},
)


def test_three_ways_to_write_one_mapping(tmp_path):
    path = saved(tmp_path, "a.csv", PEOPLE)
    for mapping in (saved(tmp_path, "m.toml", TOML), saved(tmp_path, "m.xml", XML), OBJECTS):
        found = read(path, map=mapping)
        assert found.records == [
            ["age=(-inf,30)", "town=Nordic", "buys=apple", "fruit", "food"],
            ["age=[30,40)", "town=Nordic", "buys=leek", "food"],
            ["age=[40,inf)", "town=Ely"],
        ]
        assert found.classes == ["a", "b", "a"]
        assert found.source.taxonomy == {"fruit": ["food"], "buys=leek": ["food"], "buys=apple": ["fruit"]}
        assert json.loads(json.dumps(described(Reading(map=mapping)))) == {"map": OBJECTS.describe()}


def test_bins_found_from_the_whole_column():
    numbers = random.Random(1).sample(range(-50, 50), 100)
    found = read(
        {"w": numbers, "f": [n**3 for n in numbers]},
        map=Mapper(bins={"w": Bins(equal_width=3), "f": Bins(equal_frequency=4)}),
    )
    widths, frequencies = (
        ["[-50,-17)", "[-17,16)", "[16,49]"],
        ["[-125000,-15625)", "[-15625,0)", "[0,15625)", "[15625,117649]"],
    )
    assert found.records == [
        [f"w={widths[min((n + 50) // 33, 2)]}", f"f={frequencies[(n + 50) // 25]}"] for n in numbers
    ]
    found = read({"x": [5, 5, None]}, map=Mapper(bins={"x": Bins(equal_frequency=2)}))
    assert found.records == [["x=[5,5]"], ["x=[5,5]"], []]


def test_groups_and_ancestors_apply_to_any_input():
    mapper = Mapper(groups={"apple": ["cox", 7]}, taxonomy={"fruit": ["apple", "fig"]})
    assert read([["cox", "ham", 7]], "sequence", map=mapper).records == [
        [("apple", 1), ("fruit", 1), ("ham", 2), ("apple", 3), ("fruit", 3)]
    ]
    found = mined([["cox", "ham"], ["fig", "ham"]], map=mapper, min_count=2)
    assert {frozenset(pattern) for pattern in found} == {
        frozenset(each) for each in (["ham"], ["fruit"], ["ham", "fruit"])
    }


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("m.toml", 'id = "who"\nidd = 1\n', "line 2: 'idd' is unknown"),
        ("m.toml", "[bins]\n\nage = { edges = [40, 30] }\n", "line 3: the edges [40, 30]"),
        ("m.toml", "id = \n", "line 1"),
        ("m.toml", '[taxonomy]\na = ["b"]\nb = ["a"]\n', "own ancestor"),
        ("m.toml", '[groups]\na = ["x"]\nb = ["x"]\n', "line 2: 'x' is in the groups"),
        ("m.toml", "[bins]\ntown = [1]\n", "line 2: 'Oslo' in column 'town' is not a number"),
        ("m.xml", '<mapper>\n<bins column="age" edges="1 x"/></mapper>', "line 2: 'x' is not a number"),
        ("m.xml", "<mapper>\n\n<bin/></mapper>", "line 3: 'bin' is unknown"),
    ],
)
def test_bad_mappings(tmp_path, name, text, expected):
    assert expected in refusal(saved(tmp_path, "a.csv", PEOPLE), map=saved(tmp_path, name, text))
