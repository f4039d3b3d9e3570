"""The routes, described in OpenAPI 3.1."""

from typing import Any

from dmner_cli import __version__
from dmner_cli.server.bodies import FILE, FORMATS, JSON, JSONL, TEXT
from dmner_cli.server.limits import Limits

_Json = dict[str, Any]

_STRING, _NUMBER = {"type": "string"}, {"type": "number"}
_RECORD, _ENTITY, _ERROR = (
    {"$ref": f"#/components/schemas/{name}"} for name in ("Record", "Entity", "Error")
)


def _list(items: _Json) -> _Json:
    return {"type": "array", "items": items}


def _one_or_many(*kinds: _Json) -> _Json:
    return {"anyOf": [*kinds, _list({"anyOf": list(kinds)})]}


def _object(required: str, about: str, **properties: _Json) -> _Json:
    return {"type": "object", "description": about, "required": required.split(), "properties": properties}


def _text(about: str) -> _Json:
    return _STRING | {"description": about}


def _content(schemas: _Json) -> _Json:
    return {"content": {media_type: {"schema": schema} for media_type, schema in schemas.items()}}


_OFFSET = {"type": "integer", "minimum": 0}
_LINES = _text("A record a line.")
_SCHEMAS = {
    "Record": _object(
        "text",
        "A document. Other keys pass through.",
        id={"type": ["string", "integer"], "description": "By default its position, from 1."},
        text=_STRING | {"examples": ["Atorvastatin may cause myopathy."]},
        entities=_list(_ENTITY),
        relations={"description": "With --relate, a list of objects with type, ids, score and evidence."},
    ),
    "Entity": _object(
        "start end",
        "A mention. Offsets count the code points of the record's text, and the end is left out.",
        **dict.fromkeys(["start", "end"], _OFFSET),
        **dict.fromkeys(["text", "type", "name", "taxon", "ortholog", "hgvs", "gene"], _STRING),
        **dict.fromkeys(["score", "similarity", "id_score"], _NUMBER),
        **dict.fromkeys(["ids", "xrefs"], _list(_STRING)),
        context={"description": "With --context, a list such as [negated]."},
    ),
    "Error": _object("error", "Why a request was not served.", error=_text("The cause, then the remedy.")),
}


def _post(name: str, summary: str, bodies: _Json, limits: Limits) -> _Json:
    refusals = {
        "400": "The body or a parameter cannot be read.",
        "401": "The server has a token, and this is not it.",
        "403": "The Host or Origin is another site's.",
        "408": f"The body took over {limits.upload_seconds} seconds to arrive.",
        "413": f"The body is past {limits.megabytes} MB or {limits.records:,} records.",
        "415": "The media type is not read.",
        "503": f"The server already has {limits.requests} requests.",
    }
    results = {JSON: _one_or_many(_RECORD), JSONL: _LINES}
    return {
        "post": {
            "operationId": name,
            "summary": summary,
            "security": [{}, {"token": []}],
            "parameters": [
                {
                    "name": "from",
                    "in": "query",
                    "description": "Read the body as a file in this format, and answer with lines.",
                    "schema": _STRING | {"enum": FORMATS},
                }
            ],
            "requestBody": {"required": True, **_content(bodies)},
            "responses": {
                "200": {"description": "A record for each one sent, in order.", **_content(results)},
                **{code: {"description": why, **_content({JSON: _ERROR})} for code, why in refusals.items()},
            },
        }
    }


def _get(name: str, summary: str, schemas: _Json) -> _Json:
    return {"get": {"operationId": name, "responses": {"200": {"description": summary, **_content(schemas)}}}}


def description(limits: Limits) -> _Json:
    documents = {
        JSON: _one_or_many(_RECORD),
        JSONL: _LINES,
        TEXT: _text("One document."),
        FILE: _text("A file, whose format is told as on standard input."),
    }
    terms = {JSON: _one_or_many(_STRING, _RECORD), JSONL: _LINES, TEXT: _text("A term a line.")}
    health = _object("status", "", status=_STRING, version=_STRING, requests={"type": "integer"})
    return {
        "openapi": "3.1.0",
        "info": {"title": "dmner", "version": __version__},
        "paths": {
            "/annotate": _post("annotate", "Run the pipeline on documents.", documents, limits),
            "/names": _post("names", "Link bare terms, as match --names does.", terms, limits),
            "/health": _get(
                "health", "The models are loaded, with so many requests in hand.", {JSON: health}
            ),
            "/": _get("page", "The review page.", {"text/html": _STRING}),
        },
        "components": {
            "schemas": _SCHEMAS,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }
