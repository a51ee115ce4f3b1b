import pytest

from varkit import InputError
from varkit.formats.word_lists import Variant, read_variants, read_words


def test_variants_are_folded_and_keep_only_a_words_own_capital(write):
    path = write("a.csv", "Old,Modern,Count\nHaue,Have,3\niohn,John\nour  selues,ourselves,0\n")
    assert read_variants(path) == [
        Variant("haue", "have", 3, f"{path}, line 2"),
        Variant("iohn", "John", 1, f"{path}, line 3"),
        Variant("our selues", "ourselves", 1, f"{path}, line 4"),
    ]


def test_words_may_have_counts_or_share_a_line(write):
    path = write("a.txt", "# a comment\nword\tfrequency\nhaue\t3\nvp 2\nour selues\nye, yt\n")
    assert read_words(path) == {"haue": 3, "vp": 2, "our selues": 1, "ye": 1, "yt": 1}


def test_a_number_may_be_a_form_but_row_numbers_are_refused(write):
    assert [variant.form for variant in read_variants(write("a.csv", "2,two,1\nvp,up,1\nvs,us,1"))] == ["2", "vp", "vs"]
    with pytest.raises(InputError, match="line 2: the first column holds numbers"):
        read_variants(write("a.csv", "form,norm\n1,haue,have\n2,vp,up"))


def test_a_count_may_have_decimals_or_commas_between_its_thousands(write):
    variants = read_variants(write("a.tsv", "haue\thave\t3.0\nvp\tup\t1,200\nvs\tus\t1,000,000.5\nye\tthe\t16th c.\n"))
    assert [variant.times for variant in variants] == [3, 1200, 1_000_000.5, 1]
    assert read_words(write("a.txt", "haue\t3.0\nvp\t1,200\nvs,7\n")) == {"haue": 3, "vp": 1200, "vs": 7}


def test_a_count_that_cannot_be_read_gets_a_warning(write, caplog):
    assert read_variants(write("a.csv", "haue;have;1.200.000\nvp;up;2,5\n"))[0].times == 1
    assert "line 1: cannot read the count '1.200.000'. Rows with such counts (2) count once" in caplog.text
