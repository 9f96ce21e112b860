"""Every failure as `application/problem+json`."""

from typing import Any

from litestar import Request, Response
from litestar.exceptions import HTTPException, ValidationException

from fivefold.api.bodies import MAX_BODY_BYTES
from fivefold.api.choices import with_choices
from fivefold.api.problems import Problem, Refusal
from fivefold_gateway.failures import as_refusal

MEDIA_TYPE = "application/problem+json"

# Litestar reports a header under the name of the handler's argument.
_HEADERS = {"key": "Idempotency-Key", "last": "Last-Event-ID"}


def problem_response(request: Request[Any, Any, Any], error: Exception) -> Response[Problem]:
    headers = {}
    if isinstance(error, HTTPException) and (known := _framework_refusal(request, error)):
        headers.update(error.headers or {})
        error = known
    problem, own = described(error)
    headers |= own
    if command := request.scope.get("state", {}).get("command"):
        headers["Fivefold-Command"] = command
    return Response(problem, status_code=problem.status, media_type=MEDIA_TYPE, headers=headers)


def described(error: Exception) -> tuple[Problem, dict[str, str]]:
    """Returns the problem for an error, and the headers to send with it."""
    problem, headers = as_refusal(error).problem(), {}
    if problem.retry_after:
        headers["Retry-After"] = str(problem.retry_after)
    if problem.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    return problem, headers


def _in_words(request: Request[Any, Any, Any], fault: dict[str, Any]) -> str:
    name = str(fault.get("key"))
    parameter = request.route_handler.parsed_fn_signature.parameters.get(name)
    message = with_choices(fault.get("message"), parameter.annotation if parameter else Any)
    return f"`{_HEADERS.get(name, name)}`: {message}"


def _framework_refusal(request: Request[Any, Any, Any], error: HTTPException) -> Refusal | None:
    if isinstance(error, ValidationException) and isinstance(error.extra, list):
        faults = "; ".join(_in_words(request, one) for one in error.extra)
        return Refusal("invalid_request", f"{faults}. Correct that field.")
    if error.status_code == 400:
        return Refusal("invalid_request", error.detail[:300])
    if error.status_code == 404:
        return Refusal("not_found", "There is no such route. /docs lists them.")
    if error.status_code == 405:
        return Refusal("method_not_allowed", "This route takes another method. /docs lists them.")
    if error.status_code == 413:
        return Refusal("too_large", f"A body may have at most {MAX_BODY_BYTES} bytes.")
    return None
