"""Short ways for a test to ask for an environment."""

import json

import pytest

from arena.common.errors import HostError
from arena.league.bots.spec import Unusable
from arena.submissions.dependencies.resolving import Resolver


def tree(files):
    return {path: content if isinstance(content, bytes) else content.encode() for path, content in files.items()}


def python(files, league=None, resolver=None):
    """Of a bot with these files, or with this text as its requirements.txt."""
    files = files if isinstance(files, dict) else {"requirements.txt": files}
    return (resolver or Resolver()).own_environment("python", tree(files), league)


def node(dependencies, lock=None, files=None, **manifest):
    documents = {"package.json": {"dependencies": dependencies, **manifest}}
    if lock:
        documents["package-lock.json"] = lock if "lockfileVersion" in lock else {"packages": lock}
    texts = {path: json.dumps(document, indent=2) for path, document in documents.items()}
    return Resolver().own_environment("node", tree(texts | (files or {})), None)


def versions(environment):
    """By name, or for Node by its place without `node_modules/`."""
    return {each.place.replace("node_modules/", "") or each.name: each.version for each in environment.packages}


def refusal(ask, *arguments, blame="bot", **options):
    with pytest.raises(Unusable) as caught:
        ask(*arguments, **options)
    assert caught.value.blame == blame, caught.value
    assert "s3cret" not in str(caught.value)
    return str(caught.value)


def host_failure(ask, *arguments, **options):
    with pytest.raises(HostError) as caught:
        ask(*arguments, **options)
    assert "s3cret" not in str(caught.value)
    return str(caught.value)
