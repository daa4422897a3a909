import json

import pytest

from twin.kube.text import decode_blocks, decode_text

# Among them are texts that charset-normalizer, judging by looks, takes for another encoding.
WORDS = ["é", "café", "- ½", "- ÉTÉÉTÉ", "°C-™-ÉTÉ", "½ 数据库 €", "日本語", "🚀🎉", "привет", "═══", "“Größe”"]
FORMS = ["%s", "name: %s\n", '{"name": "%s"}', "#" * 60 + "\n# %s\n"]
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_unicode_reads_back_however_short_or_odd(encoding):
    # Without a byte order mark, only a first character in ASCII shows that a text is UTF-16.
    texts = [form % word for form in FORMS[encoding.endswith("e") :] for word in WORDS]
    assert [decode_text(text.encode(encoding)) for text in texts] == texts


def test_windows_1252_reads_back():
    texts = [form % word for form in FORMS for word in ("é", "café", "“Größe”", "5 €", "ÉTÉ")]
    assert [decode_text(text.encode("cp1252")) for text in texts] == texts


@pytest.mark.parametrize("data", [b"name: \x81", "name: a".encode("utf-16")[:-1], b"\xef\xbb\xbfname: caf\xe9"])
def test_what_fits_no_encoding_is_refused(data, faults_of):
    assert "is not text in UTF-8" in faults_of(decode_text, data, "name")["name"]


@pytest.mark.parametrize("size", [1, 7, 64])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_text_reads_the_same_wherever_its_blocks_end(encoding, size):
    text = json.dumps(WORDS, ensure_ascii=False, indent=1)
    data = text.encode(encoding)
    assert "".join(decode_blocks((data[at : at + size] for at in range(0, len(data), size)), data)) == text
