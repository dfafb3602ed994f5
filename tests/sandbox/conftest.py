import os

import pytest

from arena.sandbox.host import sandbox_support
from tests.sandbox.hosts import ALL_HOSTS, Host, as_parameters
from tests.support import HAS_SANDBOX, NO_SANDBOX


@pytest.fixture(params=as_parameters(ALL_HOSTS))
def host(request, tmp_path):
    if not HAS_SANDBOX:
        pytest.skip(NO_SANDBOX)
    if request.param[0] == "root" and os.geteuid() != 0:
        pytest.skip("this tries the sandbox as root, and the tests are not run as root")
    host = Host(tmp_path, *request.param)
    if host.switches_user and not sandbox_support().isolation.namespaces:
        pytest.skip("becoming an ordinary user takes a mount namespace, which this host refuses")
    return host
