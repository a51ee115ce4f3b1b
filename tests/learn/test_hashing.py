from hypothesis import given, settings
from hypothesis import strategies as st

from varkit.learn.hashing import AffixHashes, hashes


@given(st.lists(st.text("aeſ𝔞"), min_size=1), st.integers(0, 5))
@settings(max_examples=20)
def test_parts_of_words_have_the_hashes_of_their_strings(words, size):
    assert AffixHashes(words).first(size).tolist() == hashes([word[:size] for word in words]).tolist()
    assert AffixHashes(words).last(size + 1).tolist() == hashes([word[-size - 1 :] for word in words]).tolist()
