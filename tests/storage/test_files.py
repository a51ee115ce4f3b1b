import pytest

from varkit.storage.files import atomic_writer


def test_an_interrupted_write_leaves_the_old_file(write):
    path = write("out/old.tsv", "precious")
    with pytest.raises(KeyboardInterrupt), atomic_writer(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [(file.name, file.read_text()) for file in path.parent.iterdir()] == [("old.tsv", "precious")]
