"""The leaderboard's page, and the report's sections for checkpoints and domains."""

from playwright.sync_api import expect

from support import BANANAS, FERRY, ROOT


def test_the_heat_map_opens_each_pair(cli, open_page, tmp_path):
    path = tmp_path / "board.html"
    cli("leaderboard", "-t", ROOT / "examples/formats/engines.csv", "--report", path)
    page = open_page(path)
    heat = page.locator(".heat").first
    assert heat.locator("td.starred").evaluate_all("all => all.map(c => c.cellIndex)") == [1, 2]
    heat.get_by_role("link", name="fr").click()
    frame = page.frame_locator("iframe")
    expect(frame.locator(".lead")).to_contain_text("Beta is significantly better than Alpha")
    expect(frame.locator(".segment").first).to_contain_text("dossier")
    page.get_by_label("Pair", exact=False).last.select_option("de")
    expect(frame.locator(".lead")).to_contain_text("Alpha is significantly better than Beta")
    page.reload()
    expect(frame.locator(".lead")).to_contain_text("Alpha is significantly better than Beta")
    page.go_back()
    expect(frame.locator(".lead")).to_contain_text("Beta is significantly better than Alpha")
    page.get_by_role("link", name="All pairs").click()
    expect(page.locator("dialog")).to_be_hidden()


def test_checkpoints_and_domains(cli, write, open_page, tmp_path):
    rows = [f"{domain},{FERRY},{BANANAS},{FERRY},{FERRY}" for domain in "xy" * 10]
    write("t.csv", ["domain,reference,step-100,step-20000,step-3000", *rows])
    cli("compare", "-t", "t.csv", "--by", "domain", "--report", "r.html")
    page = open_page(tmp_path / "r.html")
    names = ["step-100", "step-3000", "step-20000"]
    assert page.locator("#checkpoints tbody th").all_inner_texts() == names
    assert page.locator("#checkpoints circle.worse title").all_text_contents() == ["step-100"]
    assert page.locator("#domains option").all_inner_texts() == ["x", "y"]


def test_a_pair_keeps_its_view_in_the_outer_address(cli, open_page, tmp_path):
    path = tmp_path / "board.html"
    cli(
        "leaderboard",
        "-t",
        ROOT / "examples/formats/engines.csv",
        "--report",
        path,
        "--title",
        "Q3",
    )
    page = open_page(path, "#pair=fr")
    assert page.title() == "Q3"
    frame = page.frame_locator("iframe")
    cards = frame.locator(".segment")
    expect(cards).to_have_count(8)
    frame.locator("[name=search]").fill("dossier")
    page.wait_for_url("**#pair=fr&segments&search=dossier")
    expect(cards.first).to_contain_text("dossier")
    link = cards.first.get_by_role("link")
    number, address = cards.first.get_attribute("data-segment"), link.get_attribute("href")
    assert address == f"{path.as_uri()}#pair=fr&segments&segment={number}"
    link.click()
    page.wait_for_url(address)
    page.go_back()
    expect(frame.locator("[name=search]")).to_have_value("dossier")
    page.reload()
    expect(frame.locator("[name=search]")).to_have_value("dossier")
    page.go_back()
    expect(cards).to_have_count(8)
    pasted = open_page(path, address[address.index("#") :]).frame_locator("iframe")
    expect(pasted.locator(".segment")).to_have_attribute("data-segment", number)
    expect(pasted.locator(".segment")).to_be_in_viewport()
