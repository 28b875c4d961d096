"""Every route, with the status that it gives each of the cast."""

from urllib.parse import parse_qsl

CAST = ("operator", "administrator", "reviewer", "uploader", "outsider", "consumer", "stranger")
EVERYONE = (200, 200, 200, 200, 200, 200, 302)
SUPPLIERS = (200, 200, 200, 200, 200, 403, 302)
OWNERS = (200, 200, 200, 200, 404, 403, 302)
READERS = (200, 200, 200, 200, 404, 200, 302)
REVIEWERS = (200, 200, 200, 403, 404, 403, 302)
ADMINISTRATORS = (200, 200, 403, 403, 404, 403, 302)
WEBHOOK_OWNERS = (200, 200, 403, 403, 404, 404, 302)
COMPANY = (200, 200, 200, 200, 404, 404, 302)
SELECTION_ACTIONS = ("", "/delete", "/schedule", "/schedule/run", "/schedule/remove")
WEBHOOK_USERS = (200, 200, 403, 403, 200, 200, 302)
WEBHOOK_ACTIONS = ("", "/secret", "/test", "/suspend", "/resume", "/delete")
FETCHING = "/suppliers/{supplier}/channels/{channel}/fetching"
CUSTOM = "/suppliers/{supplier}/channels/{custom}"
OPERATOR = (200, 403, 403, 403, 403, 403, 302)
CONSUMERS = (403, 403, 403, 403, 403, 200, 302)
STRANGERS_TOO = (200,) * 7
ONLY_BY_LINK = (403,) * 7
LINKED_TABS = ("", "/questions", "/statistics", "/review", "/changes", "/progress", "/findings.xlsx")
PAGES = {
    "/": (302,) * 7,
    "/sign-in": (302, 302, 302, 302, 302, 302, 200),
    "/healthz": STRANGERS_TOO,
    "/metrics": (404,) * 7,
    "/docs/api": STRANGERS_TOO,
    "/api/v1/openapi.json": STRANGERS_TOO,
    "/forgot-password": STRANGERS_TOO,
    "/password": ONLY_BY_LINK,
    "/set-up": ONLY_BY_LINK,
    "/account": EVERYONE,
    "/catalogue": EVERYONE,
    "/clean-set": EVERYONE,
    "/faults": EVERYONE,
    "/products/{product}": READERS,
    "/articles/{article}": READERS,
    "/upload": SUPPLIERS,
    "/provisions": SUPPLIERS,
    **{f"/provisions/{{provision}}{tab}": OWNERS for tab in (*LINKED_TABS, "/history", "/file")},
    "/traces": SUPPLIERS,
    "/traces?record={article}": OWNERS,
    "/traces/{published}?record={article}": OWNERS,
    "/checks": EVERYONE,
    "/dry-run": SUPPLIERS,
    "/settings": (302, 302, 302, 302, 302, 403, 302),
    "/suppliers/{supplier}/settings": OWNERS,
    **{f"/suppliers/{{supplier}}/{tab}": ADMINISTRATORS for tab in ("company", "people", "machines")},
    "/suppliers/{supplier}/access": ADMINISTRATORS,
    **{f"/suppliers/{{supplier}}/attributes{part}": OWNERS for part in ("", "/{attribute}")},
    FETCHING: ADMINISTRATORS,
    "/exports": EVERYONE,
    "/exports/{export}/losses": COMPANY,
    "/template.xlsx": SUPPLIERS,
    **{f"/selections/{{selection}}{part}": COMPANY for part in ("", "/export")},
    "/channels": SUPPLIERS,
    "/channels/new": (200, 200, 200, 403, 200, 403, 302),
    **{CUSTOM + part: OWNERS for part in ("", "/versions", "/versions/{version}.toml", "/records")},
    "/webhooks": WEBHOOK_USERS,
    "/webhooks/new": WEBHOOK_USERS,
    "/webhooks/{webhook}": WEBHOOK_OWNERS,
    "/suppliers": OPERATOR,
    "/suppliers/new": OPERATOR,
    "/consumers": OPERATOR,
    "/consumers/{consumer}": OPERATOR,
    "/operators": OPERATOR,
    "/lanes": OPERATOR,
    "/workers": OPERATOR,
    "/audit-log": OPERATOR,
    "/reference": OPERATOR,
    "/mailbox": OPERATOR,
    "/mailbox/{mail}": OPERATOR,
    "/mailbox/{mail}/html": OPERATOR,
}
# Here 200 stands for any answer but a refusal of the sender. Each form is sent with FIELDS.
FORMS = {
    "/sign-in": STRANGERS_TOO,
    "/sign-out": EVERYONE,
    "/forgot-password": STRANGERS_TOO,
    "/password": ONLY_BY_LINK,
    "/set-up": ONLY_BY_LINK,
    "/account/password": EVERYONE,
    "/account/tokens": EVERYONE,
    "/faults": CONSUMERS,
    "/faults/{fault}/resolve": OWNERS,
    "/account/tokens/revoke": (200, 200, 404, 404, 404, 404, 302),
    "/upload": OWNERS,
    "/dry-run": OWNERS,
    **{f"/provisions/{{provision}}/{action}": REVIEWERS for action in ("tick", "approve", "reject")},
    **{f"/provisions/{{provision}}/{action}": OWNERS for action in ("withdraw", "restore", "questions")},
    "/suppliers/{supplier}/settings/forget": OWNERS,
    **{
        f"/suppliers/{{supplier}}/settings/{part}": REVIEWERS
        for part in ("thresholds", "automatic", "channel")
    },
    **{f"/suppliers/{{supplier}}/{part}": ADMINISTRATORS for part in ("company", "people", "machines")},
    **{f"/suppliers/{{supplier}}/access/{part}": ADMINISTRATORS for part in ("visibility", "grant")},
    **{
        f"/suppliers/{{supplier}}/attributes{part}": REVIEWERS
        for part in ("", "/calculate-again", "/{attribute}", "/{attribute}/delete")
    },
    "/suppliers/{supplier}/keys": ADMINISTRATORS,
    "/suppliers/{supplier}/keys/remove": ADMINISTRATORS,
    **{f"/people/{action}": ADMINISTRATORS for action in ("role", "link", "remove")},
    "/suppliers/new": OPERATOR,
    "/channels/new": REVIEWERS,
    **{CUSTOM + action: OWNERS for action in ("", "/preview", "/deliver")},
    **{CUSTOM + action: REVIEWERS for action in ("/sample", "/import", "/hand-over")},
    "/suppliers/{supplier}/channels/{channel}/delete": REVIEWERS,
    **{FETCHING + action: ADMINISTRATORS for action in ("", "/run", "/remove")},
    "/webhooks/new": WEBHOOK_USERS,
    **{f"/webhooks/{{webhook}}{action}": WEBHOOK_OWNERS for action in WEBHOOK_ACTIONS},
    "/exports": EVERYONE,
    "/selections": WEBHOOK_USERS,
    **{f"/selections/{{selection}}{action}": WEBHOOK_OWNERS for action in SELECTION_ACTIONS},
    "/suppliers/{supplier}/suspend": OPERATOR,
    "/suppliers/{supplier}/resume": OPERATOR,
    "/consumers": OPERATOR,
    **{f"/consumers/{{consumer}}{part}": OPERATOR for part in ("", "/name", "/people")},
    "/operators": OPERATOR,
    "/checks": OPERATOR,
    "/reference": OPERATOR,
    "/reference/remove": OPERATOR,
}
FIELDS = dict(
    parse_qsl(
        "supplier=acme&email=colleague@acme.example&role=reviewer&channel=default&run=1&subject=statistics"
        "&when=now&reason=No.&allowed=false&check=mass-removal&choice=keep&severity=warning&heir=default"
        "&record_id=0"
    )
)
API = {
    "products": EVERYONE,
    "articles": EVERYONE,
    "clean-set": EVERYONE,
    "search": EVERYONE,
    "faults": EVERYONE,
    "products/{product}/offers": READERS,
    "products/{product}/history": READERS,
    "articles/{article}/history": READERS,
    "changes": EVERYONE,
    "products/{product}": READERS,
    "articles/{article}": READERS,
    **dict.fromkeys(("export", "exports", "selections"), EVERYONE),
    **dict.fromkeys(
        ("exports/{export}", "exports/{export}/losses", "selections/{selection}/export"), COMPANY
    ),
    "webhooks": WEBHOOK_USERS,
    **{f"webhooks/{{webhook}}{part}": WEBHOOK_OWNERS for part in ("", "/log")},
    "provisions": SUPPLIERS,
    "provisions/{provision}": OWNERS,
    "provisions/{provision}/findings": OWNERS,
    "provisions/{provision}/questions": OWNERS,
}
# Each with a body that is well-formed.
API_ACTIONS = {
    **{f"{kind}/batch": (EVERYONE, {"numbers": ["A"]}) for kind in ("products", "articles")},
    "faults": (CONSUMERS, {"record_id": 0, "text": ""}),
    "faults/{fault}/resolve": (OWNERS, {}),
    "provisions?supplier=acme": (OWNERS, {}),
    "records?supplier=acme": (OWNERS, {}),
    "selections": (WEBHOOK_USERS, {"name": "All", "selection": {}}),
    "selections/{selection}": (WEBHOOK_OWNERS, {"name": "All", "selection": {}}),
    "selections/{selection}/delete": (WEBHOOK_OWNERS, {}),
    "webhooks": (WEBHOOK_USERS, {"url": "nowhere"}),
    **{f"webhooks/{{webhook}}{action}": (WEBHOOK_OWNERS, {}) for action in WEBHOOK_ACTIONS},
    "provisions/{provision}/answer": (OWNERS, {"run": 1, "check": "mass-removal", "choice": "keep"}),
    "provisions/{provision}/tick": (REVIEWERS, {"run": 1, "subject": "statistics"}),
    "provisions/{provision}/approve": (REVIEWERS, {"run": 1}),
    "provisions/{provision}/reject": (REVIEWERS, {"run": 1, "reason": "No."}),
    "provisions/{provision}/withdraw": (OWNERS, {}),
}
# Both on the pages and in the API.
FILES = {
    f"{where}products/{{product}}/media/{{{file}}}{size}": expected
    for where, file, expected in (
        ("", "picture", READERS),
        ("provisions/{provision}/", "new_picture", OWNERS),
    )
    for size in ("", "/thumbnail")
}
