"""Telling a fault of the machine, which is worth another try, from one of a file or of the code."""

import errno
import ssl

import psycopg

from datapool.errors import Outage

_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO, errno.ESTALE)
# PostgreSQL's: connection, deadlock, full disk, too many connections, shutdown, and input or output.
_SERVER_FAULTS = ("08", "40", "53100", "53300", "57P", "58")


def is_outage(error: BaseException | None) -> bool:
    """Also for an error that wraps one, as SQLAlchemy's do, or that came of cleaning up after one."""
    match error:
        case None:
            return False
        case Outage():
            return True
        case ssl.SSLError():
            pass  # Its `errno` is one of OpenSSL's own codes.
        case OSError() if error.errno in _DISK_FAULTS:
            return True
        case psycopg.OperationalError() if not error.sqlstate or error.sqlstate.startswith(_SERVER_FAULTS):
            return True
    return is_outage(error.__context__)
