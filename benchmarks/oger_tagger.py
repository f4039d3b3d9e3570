"""OGER's pipeline, for comparison: a document a line. It runs in OGER's own environment, without dmner."""

import io
import json
import sys
from pathlib import Path

from oger.ctrl.router import PipelineServer, Router

if __name__ == "__main__":
    terms, symbols, documents = (Path(argument).resolve() for argument in sys.argv[1:])
    # The best settings on BC5CDR dev. Stemming did worse, and without the stop words F1 was about 50.
    settings = Router(
        termlist_path=str(terms),
        termlist_field_format=4,
        termlist_stopwords=str(symbols),
        termlist_abbrev_detection=True,
        postfilter="builtin:remove_overlaps builtin:frequentFP",
    )
    server = PipelineServer(settings)
    with documents.open(encoding="utf-8") as lines:
        for line in lines:
            document = server.load_one(io.StringIO(line), "txt")
            server.process(document)
            server.postfilter(document)
            spans = sorted({(found.start, found.end, found.type) for found in document.iter_entities()})
            entities = [{"start": start, "end": end, "type": kind} for start, end, kind in spans]
            print(json.dumps({"text": line.rstrip("\n"), "entities": entities}))
