"""One round of training for the bundled detectors: `python -m recipes.detectors CORPORA WORK_FOLDER`."""
