"""What the pool takes for an e-mail address."""

import re

MAX_REPORT_ADDRESSES = 20

_EMAIL = re.compile(r"[\w.+'%=&-]{1,64}@[\w-]+(\.[\w-]+)*", re.ASCII)


def is_email_address(text: str) -> bool:
    return len(text) <= 254 and bool(_EMAIL.fullmatch(text))
