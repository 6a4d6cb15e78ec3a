"""The errors of the HTTP API."""

from http import HTTPStatus


class ApiError(Exception):
    """Becomes the HTTP answer `{"error": code, "message": message}`."""

    def __init__(self, status: HTTPStatus, code: str, message: str) -> None:
        super().__init__(message)
        self.status, self.code, self.message = status, code, message


def invalid(code: str, message: str) -> ApiError:
    return ApiError(HTTPStatus.BAD_REQUEST, code, message)


def unauthorized(needed: str) -> ApiError:
    cause = f"this needs {needed}, as `Authorization: Bearer TOKEN`"
    return ApiError(HTTPStatus.UNAUTHORIZED, "UNAUTHORIZED", cause)


def not_found(code: str, message: str) -> ApiError:
    return ApiError(HTTPStatus.NOT_FOUND, code, message)


def conflict(code: str, message: str) -> ApiError:
    return ApiError(HTTPStatus.CONFLICT, code, message)
