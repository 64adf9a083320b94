"""Runs a sale and a draw through the client that openapi-python-client makes of /openapi.json.

openapi.rs generates the package `doorbuster_client`, and sets the variables that are read here.
"""

import json
import os
import time
from datetime import UTC, datetime, timedelta

from doorbuster_client import AuthenticatedClient, models
from doorbuster_client.api.operator import (
    audit_sale,
    change_stock,
    close_sale,
    create_sale,
    edit_sale,
    get_sale,
    list_entries,
    list_events,
    list_sale_orders,
    list_sales,
    list_webhooks,
    metrics,
    openapi,
    pay_order,
)
from doorbuster_client.api.shopper import buy, get_link, get_public_sale

PATIENCE_SECONDS = 60


def client(url_variable, token_variable):
    return AuthenticatedClient(
        base_url=os.environ[url_variable],
        token=os.environ[token_variable],
        raise_on_unexpected_status=True,
        httpx_args={"trust_env": False},
    )


operator = client("ADMIN_URL", "ADMIN_KEY")
shopper = client("EDGE_URL", "BUYER_TOKEN")


def eventually(ask, is_done):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not is_done(answer := ask()):
        assert time.monotonic() < deadline, answer
        time.sleep(0.3)
    return answer


def answer_of(model, route, *arguments, **options):
    """Calls a route, again while it is busy, and checks that the client's model knows every field that came."""
    response = eventually(lambda: route.sync_detailed(*arguments, **options), lambda it: it.status_code != 503)
    assert isinstance(response.parsed, model), response
    assert not response.parsed.additional_properties, response
    assert response.parsed.to_dict().keys() == json.loads(response.content).keys(), response
    return response.parsed


def create(sale_id, mode):
    now = datetime.now(UTC)
    body = models.CreateSaleBody(
        id=sale_id,
        title="From Python",
        currency="EUR",
        starts_at=now - timedelta(minutes=1),
        ends_at=now + timedelta(hours=1),
        mode=mode,
        limit_per_buyer=2,
        items=[
            models.CreateSaleBodyItemsItem(sku="a", name="Limited", price=1000, stock=3),
            models.CreateSaleBodyItemsItem(sku="b", name="Unlimited", price=500, stock=None),
        ],
    )
    return answer_of(models.Sale, create_sale, client=operator, body=body)


def take_part(sale_id):
    body = models.GetLinkBody(lines=[models.GetLinkBodyLinesItem(sku="a", quantity=1)])
    link = eventually(
        lambda: get_link.sync(sale_id, client=shopper, body=body), lambda it: isinstance(it, models.IssuedLink)
    )
    return eventually(
        lambda: buy.sync_detailed(link.url.removeprefix("/buy/"), client=shopper),
        lambda it: it.status_code in (200, 201),
    ).parsed


sale = create("from-python", models.CreateSaleBodyMode.FIRST_COME)
assert [item.total for item in sale.items] == [3, None]
assert [it.id for it in answer_of(models.SalePage, list_sales, client=operator).sales] == [sale.id]

# A patch sends only what was set, and can send a null.
patch = models.EditSaleBody(title="Edited", description=None)
assert patch.to_dict() == {"title": "Edited", "description": None}
assert answer_of(models.Sale, edit_sale, sale.id, client=operator, body=patch).limit_per_buyer == 2
restock = models.ChangeStockBody(sku="a", delta=2)
restocked = answer_of(models.Sale, change_stock, sale.id, client=operator, body=restock, idempotency_key="key")
assert restocked.items[0].total == 5

order = take_part(sale.id)
assert order.state is models.OrderState.HELD
assert answer_of(models.PublicSale, get_public_sale, sale.id, client=shopper).id == sale.id
too_little = models.PayOrderBody(payment_id="p", amount=1)
refusal = answer_of(models.Problem, pay_order, order.id, client=operator, body=too_little)
assert (refusal.status, refusal.code) == (422, models.Code.AMOUNT_MISMATCH)
payment = models.PayOrderBody(payment_id="p", amount=1000)
paid = answer_of(models.Order, pay_order, order.id, client=operator, body=payment)
assert paid.state is models.OrderState.PAID
found = answer_of(models.OrderPage, list_sale_orders, sale.id, client=operator, state=models.ListSaleOrdersState.PAID)
assert found.orders == [paid]
assert answer_of(models.Audit, audit_sale, sale.id, client=operator).ok
answer_of(models.Sale, close_sale, sale.id, client=operator)

feed = eventually(lambda: answer_of(models.EventPage, list_events, client=operator), lambda it: len(it.events) == 3)
assert [(event.type_.value, type(event.data)) for event in feed.events] == [
    ("order.held", models.Order),
    ("order.paid", models.Order),
    ("sale.settled", models.Sale),
]
assert answer_of(models.EventPage, list_events, client=operator, cursor=feed.next_cursor).events == []
assert len(answer_of(models.WebhookPage, list_webhooks, client=operator).webhooks) == 3

draw = create("python-draw", models.CreateSaleBodyMode.DRAW)
assert draw.draw.beacon.type_ == "seed"
entry = take_part(draw.id)
assert isinstance(entry, models.Entry)
assert [it.id for it in answer_of(models.EntryPage, list_entries, draw.id, client=operator).entries] == [entry.id]

assert answer_of(models.Problem, get_sale, "no-such-sale", client=operator).code is models.Code.NOT_FOUND
assert "doorbuster_ledger_up" in metrics.sync(client=operator)
assert openapi.sync(client=operator)["openapi"] == "3.1.0"
