from tests.catalogues import article, catalogue, new_prices, price, price_update


def test_a_price_leads_to_its_source_and_a_trace_back_to_its_record(acme, uploader, consumer):
    acme.publish(catalogue(article("A"), article("B", text=None)))
    acme.publish(price_update(new_prices("A", price("11"))))
    page = f"/articles/{acme.articles()['A']['id']}"

    [link] = uploader.page(page).xpath("//*[@id='traces']//tr[th='Prices']//a/@href")

    assert "<PRICE_AMOUNT>11</PRICE_AMOUNT>" in uploader.texts(link, "//pre")[0]
    assert uploader.texts(link, "//*[@id='changes']//ins") == ["11 EUR per 1 C62"]
    assert uploader.texts(page, "//*[@id='channels']//tbody/tr")[0].startswith("default A current")
    assert not consumer.page(page).xpath("//*[@id='channels' or @id='traces']")
    links = uploader.page("/traces").xpath("//tbody//a/@href")
    assert page in links
    assert sum("no description" in uploader.text(one) for one in links) == 1
