import pytest

from tests.made_up_office import xlsx
from varkit import InputError
from varkit.formats.tables.rows import format_table, read_table

HEADER, DEFAULT = [{"form", "norm"}], ("form", "norm", "count")
ROWS = [{"form": "haue", "norm": "have"}, {"form": "vp", "norm": "up"}]


def cells(path, **options):
    return [row.cells for row in read_table(path, HEADER, **options)]


@pytest.mark.parametrize("default", [(), DEFAULT])
@pytest.mark.parametrize(
    "content",
    [
        "form\tnorm\nhaue\thave\nvp\tup\n",
        "\ufeffMy list, revised\r\n\r\nNorm;Form\r\n;\r\nhave;haue\r\nup;vp",
        'sep=,\n"form","norm"\n# a comment\n"haue","have"\n vp , up\n',
        "form|norm\nhaue|have\nvp|up\n",
        xlsx(a=[["A title"], ["form", "norm"], ["haue", "have"], ["vp", "up"]]),
    ],
    ids=["tabs", "title", "quoted", "bars", "xlsx"],
)
def test_a_header_is_found_whether_or_not_it_may_be_left_out(write, content, default):
    assert cells(write("a", content), default_header=default) == ROWS


@pytest.mark.parametrize(
    "content",
    ["haue\thave\nvp\tup", "# old, and new\nhaue;have\n\nvp;up\n", xlsx(a=[["haue", "have"], ["vp", "up"]])],
    ids=["tabs", "comment", "xlsx"],
)
def test_only_a_default_header_stands_in_for_a_missing_one(write, content):
    assert cells(write("a", content), default_header=DEFAULT) == ROWS
    with pytest.raises(InputError, match="found no header with a column form and norm"):
        cells(write("a", content))


def test_without_a_header_each_line_is_a_row(write):
    path = write("a.tsv", '\nhaue\thave\t3\t"\nvp\tup\t2\t"\n' + "a\tb\n" * 3 + "form\tnorm\n")
    rows = read_table(path, HEADER, default_header=DEFAULT)
    assert rows[1] == (f"{path}, line 3", {"form": "vp", "norm": "up", "count": "2", "": ""})
    assert [row.cells["form"] for row in rows] == ["haue", "vp", "a", "a", "a", "form"]


@pytest.mark.parametrize("separator", "\t,")
def test_what_is_written_is_read_back(write, separator):
    rows = [["=1+1", 'a, "b"'], ["-en", "c\td"]]
    path = write("a", format_table(["form", "norm"], rows, separator))
    assert [list(row.values()) for row in cells(path)] == rows
