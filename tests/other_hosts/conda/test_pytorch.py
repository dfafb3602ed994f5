"""`.ci/conda` runs this test with conda-forge's PyTorch, which is built on LLVM's OpenMP."""

import pytest

from tests.support import faults_of, run, write_bot

pytestmark = pytest.mark.real_workers


def test_a_pytorch_bot_plays_knows_its_processor_and_stays_on_its_core(tmp_path):
    setup = """
        import torch
        torch.optim.SGD(torch.nn.Linear(4, 4).parameters(), lr=0.1)  # It asks for the user's name.
        torch.set_num_threads(2)
        torch.nn.EmbeddingBag(10, 8)(torch.tensor([[1, 2]]))  # It fails without /proc/cpuinfo.
    """
    on_turn = """
        torch.ones(300, 300) @ torch.ones(300, 300)
        assert {len(os.sched_getaffinity(int(task))) for task in os.listdir("/proc/self/task")} == {1}
        reply()
    """
    limits = {"startup": "120s", "move": "30s", "memory": "2GB"}
    results = run(tmp_path, write_bot(tmp_path / "net.py", on_turn, setup), "builtin:random", limits=limits)
    assert faults_of(results, "net") == [None, None]
