import pyarrow as pa
from cryptography.hazmat.primitives.ciphers.algorithms import AES
from cryptography.hazmat.primitives.cmac import CMAC
from hypothesis import example, given
from hypothesis import strategies as st

from algorithms.ddbc.data.hashing import cmac


@given(st.binary(min_size=32, max_size=32), st.lists(st.text(max_size=40)))
@example(bytes(32), ["x" * length for length in range(50)])
def test_cmac_is_the_librarys(key, texts):
    tags = cmac(key, pa.array(["cut off", *texts])[1:])
    for text, tag in zip(texts, tags, strict=True):
        expected = CMAC(AES(key))
        expected.update(text.encode())
        assert tag.tobytes() == expected.finalize()
