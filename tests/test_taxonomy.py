import pytest
from oracles import itemset as oracle
from support import mined

ROWS = ["cola,crisps", "cola,water", "water,nuts", "cola,nuts", "nuts"]
ABOVE = {"cola": {"drink"}, "water": {"drink"}, "crisps": {"snack"}, "nuts": {"snack"}}


def plain(pattern):
    return tuple(label for label in pattern if not any(label in ABOVE.get(other, ()) for other in pattern))


@pytest.mark.parametrize("only", [None, "closed", "maximal", "generators"])
@pytest.mark.parametrize("sizes", [range(1, 9), range(2, 3)])
def test_ancestors_are_judged_and_then_left_out(only, sizes, tmp_path):
    (tmp_path / "a.csv").write_text("\n".join(ROWS))
    (tmp_path / "map.toml").write_text('[taxonomy]\ndrink = ["cola", "water"]\nsnack = ["crisps", "nuts"]\n')
    completed = [set(row.split(",")).union(*(ABOVE[label] for label in row.split(","))) for row in ROWS]
    wanted = {plain(pattern): count for pattern, count in oracle.answer(completed, 2, only).items()}
    options = {"format": "baskets", "map": tmp_path / "map.toml", "min_size": sizes[0], "max_size": sizes[-1]}
    found = mined(tmp_path / "a.csv", min_count=2, only=only, **options)
    assert found == {pattern: count for pattern, count in wanted.items() if len(pattern) in sizes}
