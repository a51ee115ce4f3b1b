"""A made-up text under review, and ways to look at it."""

from dataclasses import replace

from varkit import Query

TEXT = (
    "I haue receiued your letter, cosen Qwyrke.\nThen my Cosen came, and it shalbe more then\n"
    "COSEN Qwyrke can tell; vn done our selues know it, and so farewell."
)


ENGLISH = "early-modern-english"


def word(project, form, number=0):
    return project.search(Query(form=form)).words[number]


def norms(project, form):
    return [(one.norm, one.norm_status) for one in project.search(Query(form=form)).words]


def everything(project):
    pages = [project.words(one.name).words for one in project.documents()]
    assert [replace(one, left="", right="") for one in project.search(Query()).words] == [
        one for page in pages for one in page
    ]
    return pages, project.threshold_curve(), project.misfits()
