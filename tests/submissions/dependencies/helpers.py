"""Provide short helpers that resolve a bot's packages in a test."""

import json

import pytest

from arena.common.errors import HostError
from arena.league.bots.cache import cache_folder
from arena.league.bots.spec import UnusableBotError
from arena.submissions.dependencies.resolver import PackageResolver


def tree(files):
    return {path: content if isinstance(content, bytes) else content.encode() for path, content in files.items()}


def resolve_python(files, league=None, resolver=None, folder=""):
    """Resolve the packages of a bot with these files, or with this text as its requirements.txt."""
    files = files if isinstance(files, dict) else {"requirements.txt": files}
    return (resolver or PackageResolver()).own_environment("python", tree(files), folder, league)


def resolve_node(dependencies, lock=None, files=None, **manifest):
    documents = {"package.json": {"dependencies": dependencies, **manifest}}
    if lock:
        documents["package-lock.json"] = lock if "lockfileVersion" in lock else {"packages": lock}
    texts = {path: json.dumps(document, indent=2) for path, document in documents.items()}
    return PackageResolver().own_environment("node", tree(texts | (files or {})), "", None)


def versions(environment):
    """Return each package's version by its name, or for Node by its path without `node_modules/`."""
    return {
        package.place.replace("node_modules/", "") or package.name: package.version for package in environment.packages
    }


def refusal(resolve, *arguments, blame="bot", **options):
    """Assert that the call refuses the bot with this blame and does not leak the password. Return the message."""
    with pytest.raises(UnusableBotError) as caught:
        resolve(*arguments, **options)
    assert caught.value.blame == blame, caught.value
    assert "s3cret" not in str(caught.value)
    return str(caught.value)


def host_failure(resolve, *arguments, **options):
    """Assert that the call raises HostError and does not leak the password. Return the message."""
    with pytest.raises(HostError) as caught:
        resolve(*arguments, **options)
    assert "s3cret" not in str(caught.value)
    return str(caught.value)


def files_in_cache():
    """Return the bytes of all the files in arena's cache."""
    return b"".join(path.read_bytes() for path in cache_folder().rglob("*") if path.is_file())
