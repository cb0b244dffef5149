from urllib.parse import quote

from hypothesis import given
from hypothesis import strategies as st

from netsim.sites import Sites, hide_passwords
from netsim.sites.passwords import split_password

passwords = st.text("QZ@:/?&=# '\"é", min_size=1).map("Q{}Z".format)


@given(passwords)
def test_a_password_is_set_apart_however_it_is_written(password):
    bare = "postgresql://reader@127.0.0.1/lab"
    for url in (
        f"postgresql://reader:{password}@127.0.0.1/lab",
        f"postgresql://reader:{quote(password, safe='')}@127.0.0.1/lab",
        f"{bare}?password={quote(password, safe='')}",
    ):
        assert split_password(url) == (bare, password)
        sites = Sites.model_validate([{"name": "a", "table": "t", "database": url}])
        for shown in sites.model_dump_json(), repr(sites), hide_passwords(f"database: {url}"):
            assert "Q" not in shown
            assert "Z" not in shown


def test_other_parts_of_an_address_stay():
    url = "postgresql://127.0.0.1:5433/lab?user=a&sslmode=require"
    assert split_password(url) == (url, None)
    assert split_password(url.replace("?", "?password=p&")) == (url, "p")
    assert split_password(url.replace("user=a", "user=a@b")) == (url.replace("=a", "=a@b"), None)
