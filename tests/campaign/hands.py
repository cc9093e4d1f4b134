"""Ways to work the annotation screen."""

from playwright.sync_api import expect

from mtgauge.campaign.export import read_campaign

expect.set_options(timeout=15_000)

CODES = {"Mistranslation": "mi", "Grammar": "gr", "Omission": "om", "Addition": "ad"}
TARGET = ".current .output .text"
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
TABLET = {**PHONE, "viewport": {"width": 820, "height": 1100}}


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end)
    page.mouse.up()


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def finish(own, page):
    """The marks of a campaign's only item."""
    press(page, "Enter")
    page.get_by_role("heading", name="All done").wait_for()
    [row] = read_campaign(own.path)
    return row.errors


def word(page, text, within=TARGET):
    return page.locator(within).get_by_text(text, exact=True)


def wait_until_saved(page):
    expect(page.locator("#saving")).to_have_text("Saved")


def scores_in(own):
    return [row.score for row in read_campaign(own.path)]


class Hands:
    def __init__(self, page):
        self.page = page

    def next_text(self):
        """The output to judge, after any page that only asks to go on. None at the end."""
        found = self.page.wait_for_selector(".current, .message")
        if found.get_attribute("class") != "message":
            self.panel = found.query_selector(".panel")
            return self.page.locator(TARGET).first.text_content()
        if not found.query_selector(".primary"):
            return None
        self.panel = found
        self.submit()
        return self.next_text()

    def submit(self):
        self.confirm()
        self.panel.wait_for_element_state("hidden")


class Mouse(Hands):
    def confirm(self):
        self.page.click(".primary")

    def choose(self, values):
        for group, value in zip(self.page.locator(".choice").all(), values, strict=True):
            group.locator(f"[value='{value}']").click()

    def slide(self, value):
        slider = self.page.get_by_role("slider")
        box, thumb = slider.bounding_box(), 22.4
        slider.click(position={"x": thumb / 2 + (box["width"] - thumb) * value / 100, "y": 10})

    def mark(self, word, nth, severity, category):
        if word:
            x, y = middle(self.page.locator(TARGET).get_by_text(word, exact=True).nth(nth))
            drag(self.page, (x - 2, y), (x + 2, y))
        else:
            self.page.get_by_role("button", name="Missing").click()
        self.page.click(f".menu .{severity}")
        if category:
            self.page.get_by_role("option", name=f"/{category}").click()

    def rewrite(self, text):
        self.page.get_by_role("textbox").fill(text)


class Finger(Hands):
    def confirm(self):
        self.page.tap(".primary")

    def choose(self, values):
        for group, value in zip(self.page.locator(".choice").all(), values, strict=True):
            group.locator(f"[value='{value}']").tap()

    def slide(self, value):
        slider = self.page.get_by_role("slider")
        box, thumb = slider.bounding_box(), 22.4
        slider.tap(position={"x": thumb / 2 + (box["width"] - thumb) * value / 100, "y": 10})

    def mark(self, text, nth, severity, category):
        if text:
            word(self.page, text).nth(nth).tap()
        else:
            self.page.get_by_role("button", name="Missing").tap()
        self.page.tap(f".menu .{severity}")
        if category:
            self.page.get_by_role("option", name=f"/{category}").tap()

    def rewrite(self, text):
        self.page.get_by_role("textbox").fill(text)


class Keys(Hands):
    def confirm(self):
        press(self.page, "Enter")

    def choose(self, values):
        self.page.keyboard.type("".join(map(str, values)))

    def slide(self, value):
        self.page.keyboard.type(str(value))

    def mark(self, word, _nth, severity, category):
        words = self.page.locator(TARGET).text_content().split()
        press(self.page, "Home" + " ArrowRight" * words.index(word) if word else "m")
        press(self.page, "1" if severity == "minor" else "2")
        if category:
            press(self.page, " ".join([*CODES[category], "Enter"]))

    def rewrite(self, text):
        press(self.page, "ControlOrMeta+a")
        self.page.keyboard.insert_text(text)
