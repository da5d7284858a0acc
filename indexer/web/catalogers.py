"""The review queue and the status, which are for staff, and the page to try a text, which is open."""

from contextlib import suppress
from typing import Annotated, Literal
from urllib.parse import unquote

from fastapi import APIRouter, Depends, Form, Query, Request, Response
from fastapi.responses import RedirectResponse

from indexer.errors import InputError, NotFoundError, NotTrainedError
from indexer.library import Library
from indexer.web.access import Cataloger, signed_form
from indexer.web.rendering import links_of, local_address, render
from indexer.web.routing import refuse
from indexer.web.site import NamedLibrary

router = APIRouter(prefix="/libraries/{library}")

Action = Literal["accept", "reject", "withdraw", "block", "unblock", "undo", "finish", "reopen"]
_UPCOMING = 5
_MOST_PASSED = 30
"""How many records the address remembers as passed. One that was skipped earlier comes round again."""
_ACCEPTANCE_ROWS = 50


@router.get("/review")
def review_page(
    request: Request,
    library: NamedLibrary,
    cataloger: Cataloger,
    record: str = "",
    passed: Annotated[list[str] | None, Query(max_length=_MOST_PASSED)] = None,
    find: Annotated[str, Query(max_length=200)] = "",
) -> Response:
    """The named record, or else the first in the queue that has not been passed."""
    passed = passed or []
    queue = library.review_queue(_UPCOMING + 1, [*passed, record] if record else passed)
    record = record or (queue.pop(0).id if queue else "")
    return render(
        request,
        "review.html",
        library,
        sheet=library.review_sheet(record) if record else None,
        upcoming=queue[:_UPCOMING],
        passed=passed,
        passed_next=[*(each for each in passed if each != record), record][-_MOST_PASSED:],
        state=library.status(),
        find=find,
        completions=library.complete_categories(find, unused=True) if find else [],
    )


def _act(library: Library, action: Action, record: str, categories: list[str], by: str) -> None:
    match action:
        case "accept":
            library.review(record, accept=categories, done=False if categories else None, by=by)
        case "reject":
            library.review(record, reject=categories, by=by)
        case "withdraw":
            with suppress(NotFoundError):  # another cataloger has just done so
                library.review(record, withdraw=categories, by=by)
        case "block":
            library.block(*categories)
        case "unblock":
            library.unblock(*categories)
        case "undo":
            library.review(record, undo=True, by=by)
        case "finish" | "reopen":
            library.review(record, done=action == "finish", by=by)


@router.post("/review", dependencies=[Depends(signed_form)])
def decide(
    request: Request,
    library: NamedLibrary,
    cataloger: Cataloger,
    action: Annotated[Action, Form()],
    record: Annotated[str, Form()] = "",
    category: Annotated[list[str] | None, Form()] = None,
    back: Annotated[str, Form()] = "",
) -> Response:
    """Ids are percent-encoded, since a form would change the line ends in one."""
    _act(library, action, unquote(record), [unquote(each) for each in category or ()], cataloger.name)
    if "x-in-background" in request.headers:
        return Response(status_code=204)
    return RedirectResponse(local_address(request, back or links_of(request, library).page("review")), 303)


@router.get("/status")
def status_page(request: Request, library: NamedLibrary, cataloger: Cataloger) -> Response:
    acceptance = library.acceptance()
    judged = sorted(
        acceptance.by_category.items(), key=lambda item: (-item[1].rejected, -item[1].accepted, item[0])
    )
    details = library.category_details(category for category, _ in judged[:_ACCEPTANCE_ROWS])
    return render(
        request,
        "status.html",
        library,
        state=library.status(),
        acceptance=acceptance,
        judged=details,
        blocked=library.blocked(),
    )


@router.get("/suggest")
def suggest_page(request: Request, library: NamedLibrary) -> Response:
    library.public_fields()  # raises if there is no such library
    return render(request, "suggest.html", library, title="", abstract="", answer=None, problem="")


@router.post("/suggest")
def suggest_for_text(
    request: Request,
    library: NamedLibrary,
    title: Annotated[str, Form()] = "",
    abstract: Annotated[str, Form()] = "",
) -> Response:
    """What was pasted stays on the page, whatever goes wrong."""
    typed = {"title": title, "abstract": abstract}
    try:
        if not (title + abstract).strip():
            raise InputError("There is no text. Paste a title, an abstract or both.")
        [answer] = library.suggest({"id": "text", **typed}, explain=True, on_refusal=refuse)
    except (InputError, NotTrainedError) as error:
        status = 400 if isinstance(error, InputError) else 503
        return render(
            request, "suggest.html", library, answer=None, problem=str(error), status=status, **typed
        )
    details = library.category_details(suggestion.id for suggestion in answer.suggestions)
    return render(request, "suggest.html", library, answer=answer, details=details, problem="", **typed)
