import pytest

from tests.made_up_office import unzipped
from varkit import InputError
from varkit.formats.tables import spreadsheets
from varkit.formats.tables.spreadsheets import format_xlsx, read_sheets


def test_text_stays_text_in_xlsx(tmp_path):
    texts = ["=1+1", "{=A1}", "https://example.org", "007", "<r><t>a</t></r>", "a\nb"]
    raw = format_xlsx(["form", "count"], [*([text, 2.5] for text in texts), [None, float("nan")]])
    assert [cells for _, cells in read_sheets(raw, tmp_path)["Sheet1"]][1:] == [
        *([t, "2.5"] for t in texts),
        ["", "nan"],
    ]
    sheet = unzipped(raw)["xl/worksheets/sheet1.xml"]
    assert all(part in sheet for part in ('state="frozen"', "<v>2.5</v>"))
    assert not any(part in sheet for part in ("<f", "hyperlink"))


def test_what_excel_cannot_hold_is_refused(monkeypatch):
    with pytest.raises(InputError, match="row 2, column 1 has more"):
        format_xlsx(["note"], [["𝔄" * 20_000]])
    monkeypatch.setattr(spreadsheets, "EXCEL_ROWS", 3)
    with pytest.raises(InputError, match="this table has 4 rows"):
        format_xlsx(["text"], [["a"]] * 3)
