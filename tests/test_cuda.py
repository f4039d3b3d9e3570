"""`--device cuda`, as far as a machine without a GPU can show."""

import onnx
import onnxruntime
import pytest
from conftest import ROOT, run_dmner

import dmner
from dmner_cli.detection.dequantising import float_graph
from dmner_cli.detection.loading import load_detector
from dmner_cli.errors import DmnerError

CUDA, CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
MODELS = sorted(path.parent.name for path in ROOT.glob("models/*/model.onnx"))
RealSession = onnxruntime.InferenceSession


@pytest.fixture
def cuda_build(monkeypatch):
    """Have onnxruntime list the provider. Returns a function that sets what makes its sessions."""
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CUDA, CPU])
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: None, raising=False)
    return lambda session: monkeypatch.setattr(onnxruntime, "InferenceSession", session)


class FallenBack(RealSession):
    def __init__(self, graph, options, providers, **_):
        assert providers == [CUDA]
        self.graph = onnx.load_from_string(graph).graph
        print("Failed to load libcublas")
        super().__init__(graph, options, providers=[CPU])


class PretendGpu(FallenBack):
    def get_providers(self):
        assert not any("Quantize" in node.op_type for node in self.graph.node)
        return [CUDA, CPU]


def no_driver(*_, **__):
    raise RuntimeError("CUDA failure 35: the driver is too old\nmore")


@pytest.mark.parametrize("model", MODELS)
def test_the_float_graph_finds_nearly_the_mentions_of_the_int8_one(model, cuda_build):
    records = dmner.load([ROOT / "docs/sample.txt", *ROOT.glob("docs/examples/*.xml")])

    def mentions(detector):
        return {
            (record["id"], entity["start"], entity["end"], entity["type"]): entity["score"]
            for record in records
            for entity in detector.find(record)
        }

    rounded = mentions(load_detector(model))
    cuda_build(PretendGpu)
    exact = mentions(load_detector(model, device="cuda"))
    shared = rounded.keys() & exact.keys()
    assert len(shared) >= max(15, 0.9 * len(rounded | exact))
    assert sum(abs(rounded[key] - exact[key]) for key in shared) / len(shared) < 0.02


@pytest.mark.parametrize(("session", "cause"), [(FallenBack, "libcublas"), (no_driver, "driver is too old")])
def test_a_provider_that_is_listed_but_does_not_start_is_an_error(cuda_build, capsys, session, cause):
    cuda_build(session)
    with pytest.raises(DmnerError, match=f"could not start its CUDA provider .*{cause}"):
        dmner.detect("Gout.", device="cuda")
    assert capsys.readouterr().out == ""


@pytest.mark.skipif(CUDA in onnxruntime.get_available_providers(), reason="needs onnxruntime's CPU build")
@pytest.mark.parametrize("command", [["detect"], ["batch", "-o", "out"]])
def test_a_missing_provider_is_an_error(tmp_path, command):
    done = run_dmner(*command, ROOT / "docs/sample.txt", "--device", "cuda", cwd=tmp_path, status=1)
    assert "onnxruntime-gpu" in done.error and not done.stdout and not list(tmp_path.rglob("*.jsonl"))


def test_quantisation_of_another_kind_is_refused(tmp_path):
    graph = "<ir_version: 8> g (float[1] x, float s) => (uint8[1] y) { y = QuantizeLinear(x, s) }"
    onnx.save(onnx.parser.parse_model(graph), tmp_path / "model.onnx")
    with pytest.raises(DmnerError, match="QuantizeLinear into floating point"):
        float_graph(tmp_path / "model.onnx")
