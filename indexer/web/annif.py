"""Annif's REST API, so that its clients can use a library as a project."""

import base64
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any

from fastapi import Body, Depends, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from analyzers.languages import language_code, language_shares
from indexer.errors import CatalogistError, InputError
from indexer.formats.json_form import extra_name, from_json
from indexer.formats.typed import text_record
from indexer.library import Library
from indexer.options import MOST_SUGGESTIONS
from indexer.records import Record
from indexer.web import annif_schemas as schemas
from indexer.web.access import Bearer, token_holder
from indexer.web.guard import MAX_BODY_BYTES
from indexer.web.routing import json_router, refuse
from indexer.web.schemas import MOST_RECORDS_TO_ADD
from indexer.web.site import site_of

router = json_router("/v1", "annif")

Form = dict[str, Any]

_METADATA = ("title", "abstract", "keywords", "authors", "publisher", "journal", "year", "language")
_SUGGEST_FORM = {"application/x-www-form-urlencoded": {"schema": schemas.SuggestForm.model_json_schema()}}


async def _named_project(request: Request, project_id: str) -> Library:
    return site_of(request).library(project_id)


NamedProject = Annotated[Library, Depends(_named_project)]


def _project(library: Library) -> schemas.Project:
    status, languages = library.status(), library.label_languages() or ["und"]
    size = status.categories
    return schemas.Project(
        project_id=library.name,
        name=library.name,
        language=languages[0],
        backend=schemas.Backend(backend_id="catalogist"),
        vocab=schemas.Vocab(vocab_id=library.name, languages=sorted(languages), size=size, loaded=size > 0),
        vocab_language=languages[0],
        is_trained=status.model is not None,
        modification_time=status.trained_at,
        metadata_fields=list(_METADATA),
    )


def _form(text: str, metadata: Mapping[str, str]) -> Form:
    """A document in the JSON form of a record. Empty if it has no text: Annif gives that no subjects."""
    form = {name if name in _METADATA else extra_name(name): value for name, value in metadata.items()}
    if text.strip():
        titled = form.get("title", "").strip()
        record = Record("", titled, text) if titled else text_record(text)
        form |= {"title": record.title, "abstract": f"{record.abstract}\n\n{form.get('abstract', '')}"}
    return form if any(form.get(name, "").strip() for name in ("title", "abstract", "keywords")) else {}


def _results(library: Library, forms: Sequence[Form], cutoffs: schemas.Cutoffs) -> list[list[schemas.Result]]:
    language = cutoffs.language and language_code(cutoffs.language)
    if cutoffs.language and language not in (known := library.label_languages()):
        raise InputError(
            f'The vocabulary has no labels in "{cutoffs.language}". Choose from: {", ".join(known)}.'
        )
    limit = min(cutoffs.limit, MOST_SUGGESTIONS)
    answers = iter(list(library.suggest(filter(None, forms), limit=limit, on_refusal=refuse)))
    vocabulary = library.recent_vocabulary()

    def result(category_id: str, label: str, score: float) -> schemas.Result:
        category = vocabulary.get(category_id)
        label = category.labels.get(language, label) if category else label
        return schemas.Result(
            uri=category_id, label=label, notation=(category and category.notation) or None, score=score
        )

    ranked = (next(answers).suggestions if form else () for form in forms)
    return [
        [result(s.id, s.label, s.confidence) for s in each if s.confidence >= cutoffs.threshold]
        for each in ranked
    ]


@router.post(
    "/projects/{project_id}/suggest",
    openapi_extra={"requestBody": {"required": True, "content": _SUGGEST_FORM}},
)
async def annif_suggest(request: Request, project_id: str) -> schemas.Results:
    """Suggest subjects for one text."""
    library = site_of(request).library(project_id)
    async with request.form(max_files=0, max_part_size=MAX_BODY_BYTES) as form:
        sent = {name: str(value) for name, value in form.items()}
    try:
        asked = schemas.SuggestForm.model_validate(sent)
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from error
    metadata = {
        name.removeprefix("metadata_"): value for name, value in sent.items() if name.startswith("metadata_")
    }
    [results] = await run_in_threadpool(lambda: _results(library, [_form(asked.text, metadata)], asked))
    return schemas.Results(results=results)


@router.post("/projects/{project_id}/suggest-batch")
def annif_suggest_batch(
    library: NamedProject, body: schemas.Documents, cutoffs: Annotated[schemas.Cutoffs, Query()]
) -> list[schemas.DocumentResults]:
    """Suggest subjects for up to 32 documents."""
    found = _results(library, [_form(each.text, each.metadata) for each in body.documents], cutoffs)
    return [
        schemas.DocumentResults(document_id=document.document_id, results=results)
        for document, results in zip(body.documents, found, strict=True)
    ]


def _basic_password(request: Request) -> str:
    """annif-client can send no header of its own, but it passes on a password that is in its address."""
    scheme, _, encoded = request.headers.get("authorization", "").partition(" ")
    with suppress(ValueError):
        return base64.b64decode(encoded).decode().partition(":")[2] if scheme.lower() == "basic" else ""
    return ""


@router.post("/projects/{project_id}/learn", status_code=204)
def annif_learn(
    request: Request,
    library: NamedProject,
    bearer: Bearer,
    documents: Annotated[list[schemas.IndexedDocument], Body(max_length=MOST_RECORDS_TO_ADD)],
) -> None:
    """Keep documents with their subjects, to learn from. Patrons do not see them."""
    status = library.status()
    token_holder(request, library, bearer.credentials if bearer else _basic_password(request), 403)
    if status.attached_to:
        raise HTTPException(403, "This library's records are in someone else's index. Add them there.")
    forms = [
        form
        | {
            "categories": [subject.uri for subject in document.subjects],
            "category_labels": {subject.uri: subject.label for subject in document.subjects if subject.label},
            "suppressed": True,
        }
        for document in documents
        if document.subjects and (form := _form(document.text, document.metadata))
    ]
    if records := list(map(from_json, forms)):
        for refusal in library.learn(records).refusals:
            refuse(refusal)


@router.get("/")
def annif_info(request: Request) -> schemas.ApiInfo:
    return schemas.ApiInfo(title="catalogist, speaking Annif's REST API", version=request.app.version)


@router.get("/projects")
def annif_projects(request: Request) -> schemas.Projects:
    """Every library. One that cannot be read, as when it is just being deleted, is left out."""
    site, projects = site_of(request), []
    for name in site.connection.libraries():
        try:
            projects.append(_project(site.library(name)))
        except CatalogistError:
            site.connection.ping()  # an engine that is down is an error, not a shorter list
    return schemas.Projects(projects=projects)


@router.get("/projects/{project_id}")
def annif_project(library: NamedProject) -> schemas.Project:
    return _project(library)


@router.get("/vocabs")
def annif_vocabs(request: Request) -> schemas.Vocabs:
    """Each library has a vocabulary of its own name."""
    return schemas.Vocabs(vocabs=[project.vocab for project in annif_projects(request).projects])


@router.post("/detect-language")
def annif_detect_language(body: schemas.LanguageQuestion) -> schemas.LanguageScores:
    """The share of the text in each of the languages. What is in none of them is under null."""
    shares = language_shares(body.text, guess=True)
    scores: dict[str | None, float] = {}
    for spelling in body.languages:
        if not language_code(spelling):
            raise InputError(f'"{spelling}" is not a language. Give a code such as en or fi.')
        scores[spelling] = shares.get(language_code(spelling), 0)
    scores[None] = max(round(1 - sum(scores.values()), 2), 0)
    best_first = sorted(scores.items(), key=lambda item: -item[1])
    return schemas.LanguageScores(results=[schemas.LanguageScore(language=k, score=v) for k, v in best_first])
