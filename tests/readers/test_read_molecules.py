import gzip

import pandas as pd
import pytest

import vatmine
from vatmine.errors import InputError

chem = pytest.importorskip("rdkit.Chem")

ROWS = [("a", "CCO", 1), ("b", "CN(C)(C)(C)C", 1), ("c", "CCCO", 0), ("d", "c1ccccc1O", 0), ("e", "", 1)]
ASSAY = "name,smiles,active\n" + "".join(f"{name},{smiles},{active}\n" for name, smiles, active in ROWS)


def by_class(family):
    return {"".join(sorted(found.pattern.labels)): found.class_counts for found in family}


def mined(data, **options):
    family = vatmine.mine(data, min_count=2, skip_invalid=True, **options)
    assert any("invalid molecule" in note for note in family.run.session.notes)
    return by_class(family)


def molfile(name, smiles, active):
    molecule = chem.MolFromSmiles(smiles, sanitize=False)
    molecule.UpdatePropertyCache(strict=False)
    molecule.SetProp("_Name", name)
    return f"{chem.MolToMolBlock(molecule, kekulize=False)}>  <active>  (1)\n{active}\n\n$$$$\n"


EXPECTED = {"CO": {"0": 2, "1": 1}, "CC": {"0": 1, "1": 1}, "CCO": {"0": 1, "1": 1}}


@pytest.mark.parametrize("more", [{}, {"id": "name"}])
def test_a_column_of_smiles(tmp_path, more):
    (tmp_path / "a.csv").write_text(ASSAY)
    assert mined(tmp_path / "a.csv", smiles="smiles", class_="active", **more) == EXPECTED
    frame = pd.DataFrame(ROWS, columns=["name", "smiles", "active"]).astype(str)
    assert mined(frame, smiles="smiles", class_="active", **more) == EXPECTED
    with pytest.raises(InputError, match=r"line 3: 'CN.*' is not a valid molecule.*skip_invalid"):
        vatmine.mine(tmp_path / "a.csv", smiles="smiles", min_count=2, **more)
    assert vatmine.count(tmp_path / "a.csv", smiles="smiles", where="active=0", min_count=2, **more).records == 2


def test_the_molecules_of_one_id_are_one_record():
    family = vatmine.mine({"id": [1, 2, 1], "m": ["CO", "OC", "CN"]}, id="id", smiles="m", min_count=1)
    assert {"".join(sorted(found.pattern.labels)): found.count for found in family} == {"CO": 2, "CN": 1}


def test_classes_stay_with_their_molecules(tmp_path):
    classes = [str(active) for _, _, active in ROWS]
    (tmp_path / "a.csv").write_text(ASSAY)
    (tmp_path / "a.smi").write_text("".join(f"{smiles or 'X'} {name}\n" for name, smiles, _ in ROWS))
    (tmp_path / "b.smi").write_text("".join(f"m{name}\t{smiles or 'X'}\n" for name, smiles, _ in ROWS))
    molecules = [chem.MolFromSmiles(smiles or "X") for _, smiles, _ in ROWS]
    assert mined(tmp_path / "a.csv", smiles="smiles", classes=classes) == EXPECTED
    for data in tmp_path / "a.smi", tmp_path / "b.smi", molecules, pd.Series(molecules):
        assert mined(data, classes=classes) == EXPECTED
    assert mined([None, *molecules], classes=["1", *classes]) == EXPECTED
    with pytest.raises(InputError, match="fewer classes"):
        vatmine.mine(molecules, classes=classes[:-1], skip_invalid=True, min_count=2)


@pytest.mark.parametrize("titled", [True, False])
def test_an_sd_file(tmp_path, titled):
    text = "".join(molfile(name * titled, smiles, active) for name, smiles, active in ROWS[:4])
    (tmp_path / "a.sdf.gz").write_bytes(gzip.compress(text.replace("\n", "\r\n").encode()))
    assert mined(tmp_path / "a.sdf.gz", class_="active") == EXPECTED
    with pytest.raises(InputError, match=r"line 15: ('b'|this) is not a valid molecule"):
        vatmine.mine(tmp_path / "a.sdf.gz", min_count=2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"smiles": "m", "item": "m"}, "does not apply to molecules"),
        ({"item": "m", "skip_invalid": True}, "is for mol"),
    ],
)
def test_options_that_do_not_apply(options, message):
    with pytest.raises(InputError, match=message):
        vatmine.mine({"m": ["CO"]}, min_count=1, **options)


DRUGS = ["Cn1cnc2c1c(=O)n(C)c(=O)n2C", "CC(=O)Oc1ccccc1C(=O)O", "c1ccccc1-c1ccccn1", "N->[Pt](Cl)Cl", "N[Pt]Cl", "*C#N"]


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "parquet", "xlsx", "txt"])
def test_smarts_match_just_the_records_that_are_counted(tmp_path, ending):
    vatmine.mine(DRUGS, format="smiles", min_count=1, max_size=4, session=tmp_path / "run")
    with vatmine.open(tmp_path / "run") as session:
        frame = session.family().to_pandas()
        session.family().write(path := tmp_path / f"out.{ending}")
    molecules = list(map(chem.MolFromSmiles, DRUGS))
    for smarts, count in zip(frame["smarts"], frame["count"], strict=True):
        assert sum(each.HasSubstructMatch(chem.MolFromSmarts(smarts)) for each in molecules) == count
    written = {
        "csv": lambda: pd.read_csv(path)["smarts"],
        "tsv": lambda: pd.read_csv(path, sep="\t")["smarts"],
        "jsonl": lambda: pd.read_json(path, lines=True)["smarts"],
        "parquet": lambda: pd.read_parquet(path)["smarts"],
        "xlsx": lambda: pd.read_excel(path)["smarts"],
        "txt": lambda: [line.partition(" #SMARTS: ")[2] for line in path.read_text().splitlines()],
    }[ending]()
    assert sorted(written) == sorted(frame["smarts"])


def test_features_are_named_by_smarts():
    from vatmine.sklearn import PatternFeatures

    molecules = list(map(chem.MolFromSmiles, DRUGS))
    for data in DRUGS, pd.Series(DRUGS), molecules:
        model = PatternFeatures(min_count=2, max_size=3, select=5).fit(data, [0, 0, 0, 1, 1, 1])
        queries = list(map(chem.MolFromSmarts, model.get_feature_names_out()))
        expected = [[each.HasSubstructMatch(query) for query in queries] for each in molecules]
        assert len(queries) == 5 and model.transform(data).toarray().tolist() == expected
