"""Labels from patterns, datasets' names, and tables as spreadsheets save them."""

import numpy as np
import pytest
import writers
from writers import NAMES, imported, templates

EYES = ["anna", "anna", "bo", "bo"]
TABLE = "name,eye\na_1,anna\na_2,anna\nb_1,bo\nb_2,bo\n"


@pytest.fixture
def arguments(tmp_path):
    """Writes a gallery with these names and, if given, a table; returns the arguments for both."""

    def write(table=None, names=NAMES):
        codes, _ = templates((1, 2, 8), len(names))
        np.savez(tmp_path / "g.npz", codes=codes, names=names)
        if table is None:
            return ["g.npz"]
        (tmp_path / "eyes.csv").write_bytes(table.encode() if isinstance(table, str) else table)
        return ["g.npz", "--labels", "eyes.csv"]

    return write


@pytest.mark.parametrize(
    "pattern, names, eyes",
    [
        (r"(\d+)/\d+_([LR])", ["001/01_L", "001/02_R"], ["001L", "001R"]),
        (r"^[a-z]+", ["ab1", "cd2"], ["ab", "cd"]),
        (r"(\d+)_(\d+)", ["1_11", "11_1"], ["1_11", "11_1"]),
        (r"(é+)(x)?", ["éé1", "éx"], ["éé", "éx"]),
    ],
)
def test_eye_pattern(irisbatch, arguments, pattern, names, eyes):
    assert imported(irisbatch, *arguments(names=names), "--eye-pattern", pattern)["labels"] == eyes


@pytest.mark.parametrize(
    "naming, names, eyes, sides",
    [
        ("casia-v1", ["001/1/001_1_2", "108_2_4.jpg"], ["001", "108"], None),
        ("casia-interval", ["S1001L01", "s1001r10"], ["S1001L", "S1001R"], ["L", "R"]),
        ("casia-lamp", ["S2001L01"], ["S2001L"], ["L"]),
        ("casia-thousand", ["000/L/S5000L00"], ["S5000L"], ["L"]),
        ("iitd", ["001/01_L", "db/224/06_R"], ["001L", "224R"], ["L", "R"]),
        ("mmu1", ["1/left/aeval1", "db/1/Right/aevar1"], ["1LEFT", "1RIGHT"], ["L", "R"]),
        ("mmu2", ["010203", "db/1000101"], ["0102", "10001"], None),
        ("ubiris-v1", ["Sessao_1/12/Img_12_1_3", "Img_1_2_5"], ["12", "1"], None),
    ],
)
def test_naming(irisbatch, arguments, naming, names, eyes, sides):
    gallery = imported(irisbatch, *arguments(names=names), "--naming", naming)
    assert (gallery["labels"], gallery.get("sides")) == (eyes, sides)


def test_patterns_that_cannot_work(irisbatch, arguments):
    command = ["info", *arguments()]
    assert "'b_1'" in irisbatch.error(*command, "--eye-pattern", "(a)_")
    assert "'a_1'" in irisbatch.error(*command, "--naming", "iitd")
    assert "--eye-pattern" in irisbatch.error(*command, "--eye-pattern", "(", status=2)
    assert "casia-v1" in irisbatch.error(*command, "--naming", "casia", status=2)
    assert "only one" in irisbatch.error(*command, "--naming=iitd", "--labels=x", status=2)


SAVED_AS = {
    "plain": TABLE,
    "bom and quotes": '\ufeff"' + TABLE.replace(",", '","').replace("\n", '"\n"')[:-1],
    "semicolons, crlf": "sep=;\r\n" + TABLE.replace(",", ";").replace("\n", "\r\n"),
    "tabs, utf-16": TABLE.replace(",", "\t").encode("utf-16"),
    "old mac": TABLE.replace("\n", "\r").rstrip(),
    "title, empty rows": 'The "name, eye" list,\n,\n\n' + TABLE.replace("\nb_1", "\n,\n\nb_1"),
    "letter case": TABLE.replace("name,eye", " Name , EYE").replace("a_", "A_"),
    "odd spaces": TABLE.replace(",", "\xa0, \u200b"),
    "extensions": TABLE.replace("_1", "_1.jpg").replace("_2", "_2_code.PNG"),
    "folders": TABLE.replace("a_", "C:\\iris\\a_").replace("b_", "./b_"),
    "other galleries, repeats": TABLE + "c_1,cy\n" + TABLE,
    "other columns": (
        'note;eye;side;name\n"a;\nb";anna;;a_1\ncafé;anna;;a_2\n;bo;;b_2;;\n5" disk;bo;;b_1'
    ).encode("cp1252"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_tables_as_people_save_them(irisbatch, arguments, form):
    assert imported(irisbatch, *arguments(SAVED_AS[form]))["labels"] == EYES


@pytest.mark.parametrize(
    "names, rows",
    [
        (["001_1_1.jpg", "2004.1"], ["001_1_1", "2004.1"]),
        (["x/s/1", "x/t/1"], ["s/1.bmp", "t/1.bmp"]),
        (["010203", "010204"], ["10203", "10204"]),
        (["a", "A"], ["a.png", "A.png"]),
        (["e\u0301", "b"], ["É", "b"]),
    ],
)
def test_names_need_not_be_exact(irisbatch, arguments, names, rows):
    table = f"name,eye\n{rows[1]},second\n{rows[0]},first\n"
    assert imported(irisbatch, *arguments(table, names))["labels"] == ["first", "second"]


def test_sides_and_sessions(irisbatch, arguments):
    table = "name,eye,side,session\na_1,a,left,1\na_2,a,L,2\nb_1,b,Right,1\nb_2,b,r,spring\n"
    gallery = imported(irisbatch, *arguments(table))
    assert (gallery["sides"], gallery["sessions"]) == (list("LLRR"), ["1", "2", "1", "spring"])


def test_one_table_for_two_galleries_with_the_same_names(irisbatch, tmp_path):
    (tmp_path / "eyes.csv").write_text("name,eye\nold/1,a\nnew/1,b\nnew/2,a\nold/2,b\n")
    for folder, eyes in (("old", ["a", "b"]), ("new", ["b", "a"])):
        writers.write_folder(tmp_path / folder, writers.sic_gen, ["1", "2"])
        assert imported(irisbatch, folder, "--labels", "eyes.csv")["labels"] == eyes


@pytest.mark.parametrize(
    "table, cause",
    [
        (TABLE.replace("b_1,bo\n", ""), "no row names the template 'b_1'"),
        (TABLE.replace("b_1,bo", "b_1,"), "row 4 gives 'b_1' no eye"),
        (TABLE + "\r\nA_2.png,bo", "'a_2' is given two eyes: 'anna' in row 3 and 'bo' in row 7"),
        ("name,eye\n" + ",\n".join(NAMES), "row 2 gives 'a_1' no eye"),
        (TABLE.replace("bo", "#N/A"), "row 4 gives 'b_1' no eye, only #N/A"),
        (TABLE.replace("bo", "#REF!"), "no eye"),
        (
            TABLE.replace("bo", "07", 1).replace("bo", "7.0"),
            "'07' and '7.0' in the labels differ only in spelling",
        ),
        (TABLE + "images/a_2.png,bo", "'a_2' is given two eyes"),
        (TABLE.replace("b_2,bo", "b_2,Bo"), "'bo' and 'Bo'"),
        (TABLE.replace("b_2,bo", "b_2,b,o"), "row 5 has more cells"),
        (TABLE.replace("a_2,", 'a_2,"'), "row 3 opens a quote"),
        (TABLE.replace("bo", "bö").encode("cp1252"), "row 4: its eye is not UTF-8"),
        (TABLE.replace("eye", "eye,Eye"), "two columns"),
        (TABLE.replace("eye", "who"), "'name' and 'eye'"),
        (TABLE.replace("eye", "person"), "two eyes; add a column 'side'"),
        ("name,id,eye\na_1,1,L\na_2,1,L\nb_1,2,L\nb_2,2,R", "left or right"),
        ("", "header"),
        (b"PK\3\4\0\0", "CSV"),
    ],
)
def test_tables_that_leave_doubt_are_refused(irisbatch, arguments, table, cause):
    message = irisbatch.error("info", *arguments(table))
    assert "eyes.csv" in message and cause in message


def test_a_name_must_not_stray_to_another_folder(irisbatch, arguments):
    names = ["001/01_L", "002/01_L"]
    assert "several" in irisbatch.error("info", *arguments("name,eye\n01_L,a\n", names))
    table = "name,eye\n001/01_L,a\n003/01_L,b\n"
    assert "'002/01_L'" in irisbatch.error("info", *arguments(table, names))


@pytest.mark.parametrize("eyes", [["L", "L", "R", "R"], ["aB", "aB", "Ab", "Ab"]])
def test_doubtful_eyes_can_be_trusted(irisbatch, arguments, eyes):
    table = "name,eye\n" + "".join(f"{name},{eye}\n" for name, eye in zip(NAMES, eyes, strict=True))
    assert "--trust-input" in irisbatch.error("info", *arguments(table))
    assert imported(irisbatch, *arguments(table), "--trust-input")["labels"] == eyes


def test_rows_of_other_galleries_raise_no_doubt(irisbatch, arguments):
    assert imported(irisbatch, *arguments(TABLE + "c_1,Bo\n"))["labels"] == EYES


def test_a_column_with_gaps_fails_only_the_option_that_needs_it(irisbatch, arguments):
    table = "name,eye,side,session\na_1,anna,L,1\na_2,anna,L,\nb_1,bo,R,1\nb_2,bo,R,2\n"
    gallery = imported(irisbatch, *arguments(table))
    assert (gallery["labels"], gallery["sides"]) == (EYES, list("LLRR"))
    assert "sessions" not in gallery
    assert "row 3 has no session" in irisbatch.error("match", *arguments(table), "--cross-session")


def test_missing_labels_in_an_npz_do_not_become_one_eye(irisbatch, tmp_path):
    np.savez(tmp_path / "g.npz", codes=templates((1, 2, 8))[0], labels=["a", "a", np.nan, np.nan])
    assert "'2' has no label, only 'nan'" in irisbatch.error("match", "g.npz")
    assert irisbatch.json("match", "g.npz", "--trust-input")["pairs"]["genuine"] == 2


def test_a_pair_list_cannot_fold_two_folders_into_one(irisbatch, arguments, tmp_path):
    command = ["match", *arguments(), "--pairs", "list.csv"]
    (tmp_path / "list.csv").write_text("day1/a_1.png,day1/a_2.png\n./db/Day1/a_1,b_1\n")
    assert irisbatch.json(*command)["all"]["count"] == 2
    (tmp_path / "list.csv").write_text("day1/a_1.png,day1/a_2.png\nday2/a_1.png,day1/b_1.png\n")
    assert "row 2: 'day1/a_1.png' and 'day2/a_1.png'" in irisbatch.error(*command)
