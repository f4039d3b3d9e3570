"""Biomedical named-entity recognition and linking as Unix filters."""

import os

# onnxruntime would otherwise queue usage reports to its makers. It reads this as it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__version__ = "0.2.0"
