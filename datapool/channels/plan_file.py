"""A transfer plan as one TOML file, to read, keep or take to another pool."""

from typing import BinaryIO

import msgspec

from datapool.errors import PoolError, TooLarge
from datapool.plans.model import TransferPlan

MAX_PLAN_BYTES = 1024**2


def written(transfer_plan: TransferPlan) -> bytes:
    return b"# A transfer plan for datapool.\n" + msgspec.toml.encode(transfer_plan)


def parsed(file: BinaryIO) -> TransferPlan:
    content = file.read(MAX_PLAN_BYTES + 1)
    if len(content) > MAX_PLAN_BYTES:
        raise TooLarge("A plan's file is at most 1 MB.")
    try:
        return msgspec.toml.decode(content.decode("utf-8-sig"), type=TransferPlan)
    except UnicodeDecodeError:
        raise PoolError("A plan's file is TOML in UTF-8. Save it with that encoding.") from None
    except (msgspec.DecodeError, RecursionError) as error:
        raise PoolError(f"This is not a plan's TOML file: {str(error).replace('$.', '')}") from None
