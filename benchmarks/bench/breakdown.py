"""Where the time goes, on one thread, and how near the network runs to the CPU's limit."""

import json
import math
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.bench.inputs import Bench, apart
from benchmarks.running import print_table

_INT8_PRODUCTS = ("DynamicQuantizeMatMul", "MatMulIntegerToFloat", "MatMulInteger")
_ATTENTION = "QAttention"


def _stage_seconds(model: str, texts: Path) -> Counter[str]:
    from dmner_cli.detection.loading import load_detector
    from dmner_cli.formats import json_line, read_records
    from dmner_cli.matching.linking import Linker
    from dmner_cli.terminology.dictionaries import open_dictionary

    detector, matcher, spent = load_detector(model), Linker([open_dictionary("default")]), Counter[str]()

    @contextmanager
    def stage(name: str) -> Iterator[None]:
        started = time.thread_time()
        yield
        spent[name] += time.thread_time() - started

    with stage("Reading and writing"):
        records = list(read_records([texts]))
    for record in records:
        with stage("Words, pieces and lexicon features"):
            document = detector.encoder.encode(record)
            windows = [detector.encoder.inputs(document, window) for window in document.windows]
        with stage("The network"):
            scores = list(map(detector.network, windows))
        with stage("Decoding and context"):
            record["entities"] = detector.scheme.entities(document, scores)
    with stage("Reading and writing"):
        (detected := texts.with_suffix(".jsonl")).write_bytes(b"".join(map(json_line, records)))
        records = list(read_records([detected]))
    with stage("Linking"):
        records = list(map(matcher.link, records))
    with stage("Reading and writing"):
        b"".join(map(json_line, records))
    return spent


def stages(bench: Bench) -> None:
    count = bench.share(2)
    texts = bench.write("profiled.txt", bench.sample(count))
    spent = [apart(_stage_seconds, model, texts) for model in bench.models]
    rows = ([name, *(1000 * each[name] / count for each in spent)] for name in spent[0])
    print_table([f"CPU ms an abstract, over {count}", *bench.models], rows)


def _int8_limit() -> float:
    """Multiply-adds a second in onnxruntime's best run of one large int8 product, on one core."""
    import numpy as np
    import onnxruntime
    from onnx import TensorProto, helper, numpy_helper

    size = 768
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["rows", "weights"], ["sums"])],
        "product",
        [helper.make_tensor_value_info("rows", TensorProto.UINT8, [size, size])],
        [helper.make_tensor_value_info("sums", TensorProto.INT32, [size, size])],
        [numpy_helper.from_array(np.ones((size, size), np.int8), "weights")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    feed, best = {"rows": np.ones((size, size), np.uint8)}, math.inf
    for _ in range(100):
        started = time.perf_counter()
        session.run(None, feed)
        best = min(best, time.perf_counter() - started)
    return size**3 / best


def _network_figures(model: str, texts: list[str], work: Path) -> dict[str, float]:
    """The shapes come from onnxruntime's profile, so they are those that each layer really sees."""
    import numpy as np
    import onnxruntime

    from dmner_cli.detection.dequantising import float_graph
    from dmner_cli.detection.folder import GRAPH, ModelFolder, find_folder
    from dmner_cli.detection.sessions import SLOW_FUSIONS

    folder = ModelFolder.open(find_folder(model))
    detector = folder.detector()
    documents = (detector.encoder.encode({"id": "", "text": text}) for text in texts)
    windows = [detector.encoder.inputs(each, window) for each in documents for window in each.windows]
    feeds = [
        {"pieces": pieces[None], "features": features[None].astype(np.float32), "words": words[None]}
        for pieces, features, words in windows
    ]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1

    def timed(graph: Path | bytes) -> float:
        plain = onnxruntime.InferenceSession(
            graph, options, ["CPUExecutionProvider"], disabled_optimizers=SLOW_FUSIONS
        )
        started = time.thread_time()
        for feed in feeds:
            plain.run(None, feed)
        return time.thread_time() - started

    seconds, float_seconds = timed(folder.path / GRAPH), timed(float_graph(folder.path / GRAPH))
    options.enable_profiling, options.profile_file_prefix = True, str(work / "network")
    session = onnxruntime.InferenceSession(
        folder.path / GRAPH, options, ["CPUExecutionProvider"], disabled_optimizers=SLOW_FUSIONS
    )
    for feed in feeds:
        session.run(None, feed)
    trace = Path(session.end_profiling())
    nodes = [
        event for event in json.loads(trace.read_bytes()) if "output_type_shape" in event.get("args", ())
    ]
    trace.unlink()

    durations, operations, lengths = Counter[str](), 0, []
    for node in nodes:
        kind = node["args"]["op_name"]
        durations[kind] += node["dur"]
        if kind in (*_INT8_PRODUCTS, _ATTENTION):
            (taken,), (given,) = (
                node["args"][f"{side}_type_shape"][0].values() for side in ("input", "output")
            )
            # Attention makes a query, a key and a value.
            operations += math.prod(taken) * given[-1] * (3 if kind == _ATTENTION else 1)
            lengths += [taken[-2]] * (kind == _ATTENTION)
    limit, products = _int8_limit(), sum(durations[kind] for kind in _INT8_PRODUCTS) / durations.total()
    return {
        "Milliseconds an abstract": 1000 * seconds / len(texts),
        "The same graph in floating point": 1000 * float_seconds / len(texts),
        "Word pieces an abstract": sum(len(inputs.pieces) for inputs in windows) / len(texts),
        "Positions in the encoder": sum(lengths) / max(1, len(lengths)) * len(windows) / len(texts),
        "Billions of int8 multiply-adds an abstract": operations / len(texts) / 1e9,
        "Billions a second": operations / seconds / 1e9,
        "The limit, billions a second": limit / 1e9,
        "Share of the limit, %": 100 * operations / seconds / limit,
        "Time in int8 products outside attention, %": 100 * products,
        "Time in attention, %": 100 * durations[_ATTENTION] / durations.total(),
    }


def network(bench: Bench) -> None:
    texts = bench.sample(bench.share(25))
    figures = [apart(_network_figures, model, texts, bench.work) for model in bench.models]
    rows = ([name, *(each[name] for each in figures)] for name in figures[0])
    print_table([f"The network on one core, over {len(texts)} abstracts", *bench.models], rows)
