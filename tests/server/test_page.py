"""The review page in Chromium, against a real server. No test may leave an error or a request to another host."""

import re
from threading import Thread

import pytest
import uvicorn
from playwright.sync_api import expect

import varkit
from tests.conftest import ROOT
from varkit.server import guard, server

pytestmark = pytest.mark.browser
expect.set_options(timeout=30_000)

EXAMPLES = ROOT / "examples"
NOTE = "I haue a booke, and you haue a penne.\nWe shall goe if you will.\nThe mony is spyld, 𝔞ndthe rest.\n"


class Tab:
    def __init__(self, page, url):
        self.page, self.url = page, url

    def open(self, address="documents"):
        self.page.goto("about:blank")
        self.page.goto(f"{self.url}#/{address}")
        return self.settled()

    def settled(self):
        self.page.wait_for_selector("body:not(.busy) main:not([aria-busy]) h1")
        return self

    def follow(self, link, heading):
        self.page.get_by_role("link", name=link, exact=True).click()
        expect(self.page.locator("h1")).to_have_text(heading)
        return self.settled()

    def keys(self, *keys):
        """Without waiting for the page. A list is typed."""
        for key in keys:
            self.page.keyboard.type(key[0]) if isinstance(key, list) else self.page.keyboard.press(key)
        return self

    def press(self, *keys):
        return self.keys(*keys).settled()

    def click(self, name):
        self.page.get_by_role("button", name=name).click()

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def add(self, name, text, button="Add"):
        self.field("Files").set_input_files({"name": name, "mimeType": "text/plain", "buffer": text.encode()})
        self.click(button)

    def download(self, button):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=button).last.click()
        return download.value.suggested_filename, download.value.path().read_bytes()

    def says(self, message):
        expect(self.page.locator("#said")).to_contain_text(message)

    def warns(self, message):
        expect(self.page.get_by_role("alert")).to_contain_text(message)

    def is_at(self, word):
        expect(self.page.locator(".words [aria-selected]")).to_contain_text(word)


@pytest.fixture
def project(tmp_path):
    with varkit.Project(tmp_path / "letters.review") as opened:
        yield opened


@pytest.fixture
def note(project):
    project.use("early-modern-english")
    project.add(varkit.Upload("note.txt", NOTE.encode()))


@pytest.fixture
def url(project):
    with server.open_socket("127.0.0.1", 0) as listener:
        config = uvicorn.Config(server.application(project), log_config=None, lifespan="off", ws="none")
        running = uvicorn.Server(config)
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        (thread := Thread(target=running.run, args=[[listener]])).start()
        yield address
        running.should_exit = True
        thread.join()


@pytest.fixture
def new_tab(browser, url):
    context, troubles = browser.new_context(viewport={"width": 1280, "height": 800}), []
    refusal = re.compile("status of (400|409)")  # which the page shows, and the browser logs too
    context.on("weberror", lambda error: troubles.append(error.error.stack))
    context.on("console", lambda message: refusal.search(message.text) or troubles.append(message.text))
    context.on("request", lambda request: request.url.startswith((url, "data:")) or troubles.append(request.url))
    yield lambda: Tab(context.new_page(), url)
    context.close()
    assert troubles == []


@pytest.fixture
def tab(new_tab):
    return new_tab()


def words(project, form):
    return project.search(varkit.Query(form=form)).words


def steps(project):
    return [step.label for step in project.history()][::-1]


def test_a_newcomer_uploads_corrects_and_gets_her_file_back(tab):
    page = tab.open().page
    expect(tab.field("Normaliser")).to_have_value("")
    tab.field("Normaliser").select_option("early-modern-english")
    tab.field("Files").set_input_files(EXAMPLES / "letter.xml")
    tab.click("Start")
    page.get_by_role("option", name="have", exact=True).first.click()
    expect(page.get_by_role("complementary", name="Word")).to_contain_text(re.compile(r"haue → have.*known variants\d"))
    tab.field("Normal form").fill("hast")
    tab.click("Accept")
    tab.says("haue → hast")
    tab.click("Download…")
    name, content = tab.download("Download")
    assert (name, b"<teiHeader" in content) == ("letter.xml", True)
    assert re.search(rb'<w [^>]*norm="hast"[^>]*>haue</w>', content)
    tab.click("Download…")
    tab.field("Format").select_option("xlsx")
    assert tab.download("Download")[0].endswith(".xlsx")


def test_a_text_is_corrected_by_keyboard_alone(note, project, tab):
    doubtful = project.search(varkit.Query(below=0.8)).words[0]
    second = project.choices("note", doubtful.start, doubtful.end).norms[1].norm
    tab.open("text?document=note").press("Space").is_at(doubtful.norm)
    assert tab.page.locator("[aria-selected]").get_attribute("class") in ("doubt", "grave")
    tab.press("2", "Home", "ArrowRight").is_at("have")
    tab.press(["hath"], "Shift+Enter")
    assert [word.norm for word in words(project, f"haue|{doubtful.form}")] == ["hath", "hath", second]
    tab.press("Control+z").says("Undone: haue → hath (all)")
    tab.is_at("have")
    tab.press("Control+Shift+z").is_at("hath")
    tab.press("ArrowRight", "ArrowRight", "=", "Home", "ArrowDown").is_at("We")
    tab.press("ArrowRight", "ArrowRight", "!", "Home", "F2", ["gnored"], "Escape", "*", "Enter")
    assert steps(project)[2:] == ["Ignore: booke", "Dictionary: goe (all)", "I → I (all)"]
    tab.keys("?")
    expect(tab.page.get_by_role("dialog", name="Keys")).to_be_visible()
    tab.keys("Escape")
    expect(tab.page.get_by_role("listbox")).to_be_focused()


def test_quick_typing_loses_and_reorders_nothing(note, project, tab):
    page, held = tab.open("text?document=note&at=1").page, []
    page.get_by_label("Skip sure words").click()
    page.route("**/api/edit", lambda route: held.append(route), times=1)  # noqa: PLW0108 (no built-in)
    tab.keys(["hath"], "Enter", "Enter", ["tome"], "Enter", "ArrowRight", "#", ["PRON"], "Tab", ["thou"], "Enter")
    tab.keys(["VE"])
    held[0].continue_()
    tab.settled().press(["RB"], "Enter")
    assert steps(project) == ["haue → hath", "a → a", "booke → tome", "you → PRON, thou", "haue → VERB"]


def test_words_are_merged_and_split(note, project, tab):
    tab.open(f"text?document=note&at={words(project, 'booke')[0].index}").press("<")
    assert len(words(project, "a booke")) == 1
    tab.press("Control+z", ">").says("Merge: a + booke")
    tab.open(f"text?document=note&at={words(project, '𝔞ndthe')[0].index}").keys("/")
    expect(tab.page.get_by_role("dialog")).to_be_visible()
    tab.press("ArrowDown", "ArrowDown", "Enter").says("Split: 𝔞nd | the")
    expect(tab.page.get_by_role("listbox")).to_be_focused()


def test_tags_are_chosen_and_clitics_built_in_the_matrix(project, tab):
    project.use(tagger="middle-low-german")
    project.add(EXAMPLES / "charter.txt")
    page = tab.open("text?document=charter").follow("Matrix", "charter").page
    tab.field("Form").fill("hefft")
    tab.click("Filter")
    expect(page.locator(".words tbody tr")).to_have_count(3)
    tab.settled().press("1")
    assert [word.tag_status for word in words(project, "hefft")] == ["decided", "model", "model"]
    tab.keys("+")
    tab.field("Tag 2").fill("PPER")
    tab.field("Lemma 2").fill("he")
    tab.press("Enter")
    word = words(project, "hefft")[1]
    assert (word.tag.split("+")[1:], word.lemma.split("+")[1:]) == (["PPER"], ["he"])
    tab.keys("@")
    expect(page.get_by_role("listbox")).to_be_focused()
    tab.is_at("+PPER")


def test_the_queue_the_variants_and_the_threshold(note, project, tab):
    page, first = tab.open("queue").page, project.queue().groups[0].word.form
    tab.is_at(first)
    tab.press("Enter").is_at(project.queue().groups[0].word.form)
    assert words(project, first)[0].norm_status == "decided"
    tab.follow("Variants", "Variants").is_at("haue")
    expect(page.get_by_role("table", name="Concordance").locator("tbody tr")).to_have_count(2)
    tab.press("Enter")
    assert {word.norm_status for word in words(project, "haue")} == {"decided"}
    tab.field("Threshold").fill("100")
    expect(page.locator(".threshold")).to_contain_text("fewer than now")
    assert project.state().threshold < 1
    tab.click("Apply")
    tab.says("Threshold 100%")


def test_the_queue_is_accepted_down_to_the_chosen_group(note, project, tab):
    forms = [group.word.form for group in project.queue().groups]
    tab.open("queue").press("ArrowDown").press("%").is_at(forms[2])
    assert [words(project, form)[0].norm_status == "decided" for form in forms[:3]] == [True, True, False]
    assert len(steps(project)) == 1


def test_a_bulk_correction_is_previewed_and_undone_as_one(note, project, tab):
    project.add(varkit.Upload("other.txt", b"They haue gone."))
    page = tab.open("search").keys(["h?ue"], "Tab", ["have"], "Enter").page
    expect(page.locator(".words tbody tr")).to_have_count(3)
    tab.click("Correct all of them")
    page.get_by_role("dialog").get_by_label("Lemma").fill("habban")
    expect(page.locator("dialog ins")).to_have_text(["habban"] * 3)
    assert steps(project) == []
    page.get_by_role("button", name="Correct", exact=True).click()
    expect(page.get_by_role("gridcell", name="habban")).to_have_count(3)
    tab.click("Undo")
    expect(page.get_by_role("gridcell", name="habban")).to_have_count(0)


def test_two_tabs_that_edit_one_word_get_a_conflict(note, project, new_tab):
    first, second = (new_tab().open("text?document=note&at=1") for _ in range(2))
    first.press(["hath"], "Enter")
    second.press(["had"], "Enter").warns("was changed elsewhere")
    second.press(["typed on"], "Enter", "Control+z").is_at("hath")
    assert steps(project) == ["haue → hath"]
    second.press("Escape", ["had"], "Enter")
    first.press("Control+z").warns("has changed since you saw this")
    assert steps(project) == ["haue → hath", "haue → had"]


def test_a_decision_that_no_longer_fits_is_shown_and_the_log_travels(note, project, tab, tmp_path):
    project.edit(words(project, "penne")[0], norm="quill")
    project.edit(words(project, "mony")[0], norm="coin")
    page = tab.open().page
    tab.add("note.txt", NOTE.replace("penne", "knife"))
    tab.click("Replace")
    expect(page.get_by_role("option", name="coin")).to_be_visible()
    expect(page.locator("#misfits")).to_contain_text("1 decision no longer fits")
    tab.follow("See which", "History")
    expect(page.get_by_role("table", name="no longer fit")).to_contain_text("quill")
    (log := tmp_path / "log.jsonl").write_bytes(tab.download("Export the log")[1])
    with page.expect_file_chooser() as chooser:
        tab.click("Import a log")
    chooser.value.set_files(log)
    tab.says("Import 2 decisions")


def test_a_model_is_trained_used_and_downloaded(project, tab, normaliser_path):
    project.use(normaliser_path)
    project.add(varkit.Upload("note.txt", NOTE.encode()))
    tab.open("models").click("Train a normaliser")
    tab.warns("nothing to learn")
    project.edit(words(project, "penne")[0], norm="pen")
    tab.click("Train a normaliser")
    tab.click("Use letters-normaliser-1")
    expect(tab.field("Normaliser")).to_have_value("letters-normaliser-1")
    assert tab.download("Download")[0] == "letters-normaliser-1.varkit"


def test_markup_in_a_name_or_a_text_stays_text(project, tab):
    markup = "<img src=x onerror=alert(1)>"
    page = tab.open().page
    tab.add(f"../{markup}&#.txt", f"Dere {markup} frend <script>alert(2)</script>", "Start")
    expect(page.get_by_role("listbox")).to_contain_text(f"Dere {markup} frend <script>")
    tab.settled().press("F2", [markup], "Enter").says(markup)
    name = project.documents()[0].name
    for view in ("history", "search?form=*", "variants?kind=decided", f"text?document={markup}", "documents"):
        tab.open(view)
        assert page.locator("body img, body script").count() == 0
    tab.follow(name, name)


def test_a_long_text_keeps_its_place_over_pages_reload_and_back(project, tab):
    project.add(varkit.Upload("long.txt", " ".join(["alpha beta"] * 800 + ["omega"]).encode()))
    page = tab.open("text?document=long").press("End").page
    scrolled = page.evaluate("document.querySelector('.words').scrollTop")
    tab.press("ArrowLeft", ["first"], "Enter")
    assert page.evaluate("document.querySelector('.words').scrollTop") == pytest.approx(scrolled, abs=40)
    tab.press("ArrowRight", "End").is_at("omega")
    page.wait_for_url("**at=1600")
    page.reload()
    tab.is_at("omega")
    tab.follow("Queue", "Queue")
    page.go_back()
    tab.is_at("omega")


def test_a_bad_upload_is_explained_and_the_limit_stated(tab):
    page = tab.open().page
    expect(page.locator("main")).to_contain_text(f"up to {guard.MAX_UPLOAD_BYTES // 1_000_000} MB")
    tab.add("blank.txt", " ", "Start")
    tab.warns("blank.txt is empty")
    latin = {"name": "old.txt", "mimeType": "text/plain", "buffer": "né".encode("latin-1")}
    page.get_by_label("Files").set_input_files(latin)
    tab.click("Start")
    tab.warns("give the Encoding under “How it is read”")
    page.locator("summary", has_text="How it is read").click()
    tab.field("Encoding").fill("cp1252")
    tab.field("Format").fill("text")
    tab.click("Start")
    tab.is_at("né")


def test_a_pasted_charter_gets_its_report(tab):
    page = tab.open("charter").page
    tab.field("Text").fill((EXAMPLES / "charter.txt").read_text("utf-8"))
    tab.field("Model").select_option("low-german-charters")
    tab.click("Make the report")
    expect(page.frame_locator("iframe").locator(".verdict")).to_be_visible()


def test_every_view_fits_a_narrow_window_and_names_its_controls(note, tab):
    page = tab.page
    page.set_viewport_size({"width": 380, "height": 700})
    views = ["documents", "text?document=note", "matrix?document=note", "queue", "variants", "search?form=haue"]
    for view in [*views, "models", "history", "charter"]:
        tab.open(view)
        widths = page.evaluate("[...document.querySelectorAll('html, main')].map((part) => part.scrollWidth)")
        unnamed = re.findall(
            r"- (?:button|link|textbox|combobox|radio|checkbox|slider|listbox|grid)\b(?! \").*",
            page.locator("body").aria_snapshot(),
        )
        assert (view, max(widths), unnamed) == (view, 380, [])
