"""Test how the host's pip configuration is used, and which failures are blamed on the host."""

import re
import shutil
import ssl
import subprocess
import threading

import pytest

from arena.submissions.dependencies.python.settings import host_settings
from arena.submissions.dependencies.resolver import PackageResolver
from tests.submissions.dependencies.helpers import files_in_cache, host_failure, refusal, resolve_python, versions
from tests.submissions.dependencies.indexes import USER, FakePythonIndex, wheel
from tests.support import write


@pytest.mark.parametrize("status", [401, 403, 429, 500, 503])
def test_a_failing_index_is_the_host_s_failure(status, index):
    index.status = status
    assert f"HTTP {status}" in host_failure(resolve_python, "a")
    assert index.host in host_failure(PackageResolver().league_environment, ["a"])


def test_a_failure_is_not_remembered_once_it_is_reported(index):
    index.add("a")
    resolver = PackageResolver()
    index.status = 503
    host_failure(resolve_python, "a", resolver=resolver)
    index.status = None
    assert resolve_python("a", resolver=resolver)


def test_an_unreachable_extra_index_matters_only_for_what_the_others_lack(index, configure):
    index.add("a")
    with FakePythonIndex("s3cret") as spare:
        configure({"PIP_EXTRA_INDEX_URL": spare.address})
        spare.add("b")
        assert versions(resolve_python("a\nb")) == {"a": "1.0", "b": "1.0"}
    assert resolve_python("a")
    assert f"{spare.host} cannot be reached" in refusal(resolve_python, "b", blame="unclear")


def test_an_index_that_answers_403_for_what_it_lacks_is_not_down(index, configure):
    index.add("a")
    with FakePythonIndex() as strict:
        strict.pages = {}
        strict.status_if_missing = 403
        strict.add("b")
        configure({"PIP_EXTRA_INDEX_URL": strict.address})
        assert versions(resolve_python("a\nb")) == {"a": "1.0", "b": "1.0"}
        message = refusal(resolve_python, "a\nmispelt", blame="unclear")
        assert message.startswith("requirements.txt, line 2: ") and "mispelt" in message and strict.host in message
        strict.pages["/simple/"] = b'<a href="b/">b</a>'
        configure({"PIP_INDEX_URL": strict.address})
        assert "mispelt" in refusal(resolve_python, "mispelt")


def test_a_folder_of_wheels_that_is_gone_is_named_only_if_a_package_is_missing(index, configure, tmp_path):
    index.add("a")
    configure({"PIP_FIND_LINKS": tmp_path / "gone"})
    assert resolve_python("a")
    message = refusal(resolve_python, "missing", blame="unclear")
    assert str(tmp_path / "gone") in message and "missing" in message


def test_a_page_that_fails_leaves_out_only_the_bot_that_needs_it(index):
    index.add("a", requires=["broken"])
    index.pages["/simple/broken/"] = lambda handler: handler.send_error(500)
    message = refusal(resolve_python, "a", blame="unclear")
    assert "`a`" in message and "broken" in message and "500" in message


def test_a_token_in_the_index_s_path_is_neither_shown_nor_kept(index, configure):
    index.add("a")
    index.pages = {f"/s3cret{path}": page for path, page in index.pages.items()}
    index.pages["/s3cret/simple/broken/"] = lambda handler: handler.send_error(500)
    configure({"PIP_INDEX_URL": index.address.replace("/simple", "/s3cret/simple")})
    assert index.host in refusal(resolve_python, "broken", blame="unclear")
    assert resolve_python("a")
    assert b"s3cret" not in files_in_cache()


def test_the_host_s_settings_for_uv_are_not_obeyed(index, other_server, configure, tmp_path):
    index.add("a")
    settings = write(tmp_path / "uv" / "uv.toml", f'extra-index-url = ["{other_server.url}"]')
    configure({"UV_EXTRA_INDEX_URL": other_server.url, "XDG_CONFIG_HOME": tmp_path, "UV_CONFIG_FILE": settings})
    assert resolve_python("a")
    assert not other_server.requests


def test_without_settings_the_index_is_pip_s_default(index, monkeypatch):
    monkeypatch.delenv("PIP_INDEX_URL")
    assert [re.fullmatch(r"https://[\w.]+/simple", address) is not None for address in host_settings().indexes] == [
        True
    ]


def test_a_silent_index_is_the_host_s_failure(index, configure):
    configure({"PIP_DEFAULT_TIMEOUT": "", "PIP_TIMEOUT": 0.1})
    finished = threading.Event()
    index.pages = dict.fromkeys(["/simple/a/", "/simple/pip/"], lambda handler: finished.wait(60))
    try:
        assert "does not answer" in host_failure(resolve_python, "a")
    finally:
        finished.set()


def test_a_temporary_failure_is_retried(index, configure):
    def fail_once(handler):
        index.pages["/simple/a/"] = page
        handler.send_error(503)

    configure({"PIP_RETRIES": 1})
    index.add("a")
    page = index.pages["/simple/a/"]
    index.pages["/simple/a/"] = fail_once
    assert resolve_python("a")


def test_a_file_that_is_not_as_listed_is_blamed_on_nobody(index):
    def cut_short(handler):
        handler.send_response(200)
        handler.send_header("Content-Length", "1000")
        handler.end_headers()

    index.add("a", metadata=True)
    for page, cause in ((b"other", "wrong hash"), (None, "does not serve"), (cut_short, "stopped in the middle")):
        index.pages["/files/a-1.0-py3-none-any.whl"] = page
        message = refusal(resolve_python, "a", blame="unclear")
        assert cause in message and "a-1.0-py3-none-any.whl" in message


def test_a_package_missing_from_an_empty_index_is_not_blamed_on_the_bot(index):
    index.pages = {"/simple/a/": b"<p>Log in to the network.</p>"}
    assert "no packages at all" in refusal(resolve_python, "a", blame="unclear")
    index.add("curated")
    index.pages["/simple/"] = b'<a href="curated/">curated</a>'
    assert "Correct the name" in refusal(resolve_python, "a")


def test_the_password_goes_only_to_the_index(index, other_server):
    def redirect(handler):
        handler.send_response(302)
        handler.send_header("Location", f"{other_server.url}/{b[0]}")
        handler.end_headers()

    a, b = wheel("a"), wheel("b")
    other_server.pages = {f"/{file}": data for file, data in (a, b)}
    index.add_file("a", *a, address=f"{other_server.url}/{a[0]}")
    index.add_file("b", *b)
    index.pages[f"/files/{b[0]}"] = redirect
    assert "s3cret" not in repr(resolve_python("a\nb"))
    assert len(set(other_server.requests)) == 2 and not other_server.authorizations


def test_a_page_cannot_point_at_the_host_s_disk(index, tmp_path):
    file, data = wheel("a")
    index.add_file("a", file, data, address=write(tmp_path / file, data).as_uri())
    assert "is not one of pip's sources" in refusal(resolve_python, "a", blame="unclear")


def test_pip_conf_and_netrc_are_obeyed(index, configure, tmp_path, monkeypatch):
    index.add("a")
    # pip still reads the system's file, so each of its places is replaced.
    settings = f"index-url = {index.url}/simple\nextra-index-url = {index.url}/simple\nfind-links = {tmp_path}"
    monkeypatch.delenv("PIP_INDEX_URL")
    configure({"PIP_CONFIG_FILE": write(tmp_path / "pip.conf", f"[global]\nquiet = 3\n[install]\n{settings}")})
    assert "HTTP 401" in host_failure(resolve_python, "a")
    configure({"NETRC": write(tmp_path / "netrc", f"machine 127.0.0.1 login {USER} password {index.password}")})
    assert resolve_python("a")


def test_a_folder_of_wheels_serves_with_no_index(index, configure, tmp_path):
    file, data = wheel("a", "1.0+cpu")
    folder = write(tmp_path / "my-wheels" / file, data).parent
    configure({"PIP_NO_INDEX": 1, "PIP_FIND_LINKS": folder})
    assert versions(resolve_python("a==1.0")) == {"a": "1.0+cpu"}
    assert "Correct the name" in refusal(resolve_python, "b")
    shutil.rmtree(folder)
    assert f"{folder} does not exist" in refusal(resolve_python, "a", blame="unclear")
    assert not index.requests


def test_the_proxy_is_used(index, other_server, configure):
    configure({"PIP_PROXY": other_server.url})
    other_server.status = 502
    assert "HTTP 502" in host_failure(resolve_python, "a")
    assert other_server.requests[0] == f"{index.url}/simple/a/" and not index.requests


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("openssl"), reason="a certificate needs openssl, which is not installed")
def test_certificates_are_checked_as_configured(configure, tmp_path):
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    for options in (
        "-subj /CN=authority -keyout authority.key -out authority.pem -addext keyUsage=keyCertSign",
        "-subj /CN=index -keyout index.key -out index.pem -CA authority.pem -CAkey authority.key "
        "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ):
        subprocess.run(f"{request} {options}".split(), cwd=tmp_path, check=True, capture_output=True)
    certificate = tmp_path / "authority.pem"
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "index.pem", tmp_path / "index.key")
    with FakePythonIndex(tls=tls) as index:
        configure(index.variables())
        assert "TLS" in host_failure(resolve_python, "pip")
        configure({"PIP_TRUSTED_HOST": index.host})
        assert resolve_python("pip")
        configure({"PIP_TRUSTED_HOST": "", "PIP_CERT": certificate})
        assert resolve_python("pip")
