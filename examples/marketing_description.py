"""Keeps each product's `marketing_description` equal to "{marketing_label} - {color}".

A webhook says that an input changed. This script fetches the record, calculates the text and posts it back.
The loop ends there, since the text is not one of the inputs. docs/webhooks.md says how to run it.
"""

import json
import os
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from standardwebhooks import Webhook, WebhookVerificationError

INPUTS = {"attributes.marketing_label", "attributes.color"}
MAX_BODY_BYTES = 64 * 1024**2


def call_pool(path: str, body: object = None) -> Any:
    headers = {"Authorization": f"Bearer {os.environ['POOL_TOKEN']}", "Content-Type": "application/json"}
    data = json.dumps(body).encode() if body else None
    with urlopen(Request(f"{os.environ['POOL_URL']}/api/v1/{path}", data, headers), timeout=10) as response:
        return json.load(response)


def needs_a_text(change: dict[str, Any]) -> bool:
    touched = change["change"] == "new" or not INPUTS.isdisjoint(change["changed_fields"])
    return touched and change["kind"] == "product"


def with_description(product: dict[str, Any]) -> dict[str, Any]:
    """What names the product, and the one value to set. The pool leaves the rest as it is."""
    attributes = product.get("attributes", {})
    label, color = attributes.get("marketing_label"), attributes.get("color")
    name = {field: product.get(field) for field in ("kind", "number", "manufacturer", "manufacturer_gln")}
    return name | {"attributes": {"marketing_description": f"{label} - {color}" if label and color else None}}


def handle(changes: list[dict[str, Any]]) -> None:
    """A message may come twice or late. So this reads each product as it is now, and is safe to repeat."""
    ids = {change["id"] for change in changes if needs_a_text(change)}
    products = [call_pool(f"products/{product_id}") for product_id in sorted(ids)]
    # Posting an expired product would bring it back, and one without a number cannot be named.
    items = [with_description(one) for one in products if one["status_code"] != "130" and one.get("number")]
    if items:
        call_pool("records", {"items": items})


class Receiver(BaseHTTPRequestHandler):
    timeout = 10

    def do_POST(self) -> None:
        body = self.rfile.read(min(abs(int(self.headers.get("Content-Length", 0))), MAX_BODY_BYTES))
        try:
            message = Webhook(os.environ["WEBHOOK_SECRET"]).verify(body, dict(self.headers))
            handle(message["data"]["items"])
        except WebhookVerificationError:
            self.send_error(401)
        except HTTPError as error:
            self.send_error(502, f"The pool answered {error.code}")  # So it sends this message again.
        else:
            self.send_response(204)
            self.end_headers()


if __name__ == "__main__":
    HTTPServer(("127.0.0.1", int(os.environ.get("PORT", 8080))), Receiver).serve_forever()
