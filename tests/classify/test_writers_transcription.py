from dataclasses import replace

import varkit


def test_an_editors_letters_do_not_set_texts_apart(charters):
    texts = list(charters)[:12]
    edited = [replace(d, text=d.text.replace("s", "ſ").replace("v", "u")) if n % 2 else d for n, d in enumerate(texts)]
    assert varkit.writers(edited, label="place").texts == varkit.writers(texts, label="place").texts
    sides = [text.components[0] > 0 for text in varkit.writers(edited, transcription="none").texts]
    assert sides == [False, True] * 6
