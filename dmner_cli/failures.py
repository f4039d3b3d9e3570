"""Any exception as one line for a user."""

import errno

from dmner_cli.errors import DmnerError, first_line

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_REMEDIES = {
    errno.ENOENT: "check the path",
    errno.EISDIR: "name a file",
    errno.EACCES: "check its permissions",
    **dict.fromkeys(NO_ROOM, "free some space or write elsewhere, then run the command again"),
}


def describe(error: BaseException) -> str:
    if isinstance(error, DmnerError):
        return str(error)
    if isinstance(error, OSError) and error.errno:
        remedy = _REMEDIES.get(error.errno)
        return f"{error.filename or 'output'}: {error.strerror}" + (f"; {remedy}" if remedy else "")
    return f"unexpected {type(error).__name__}: {first_line(error)}; DMNER_TRACEBACK=1 shows where"
