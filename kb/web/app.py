"""The routes."""

from typing import Any
from unicodedata import normalize

from flask import Flask, abort, redirect, request, send_file
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from kb.errors import KbError, UsageError
from kb.sources.limits import UnreadableSource
from kb.web.addresses import Addresses
from kb.web.asking import Question, Questions, answer_article
from kb.web.failures import explain
from kb.web.health import Reports, Values, history, saved_results
from kb.web.jobs import Job, Jobs
from kb.web.reader import Reader, templates
from kb.web.security import protect
from kb.web.site import Site

_HITS = 30
_LONGEST_QUERY = 500


def create_app(site: Site, host: str) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = 100_000
    views = _Views(site, protect(app, host))
    app.get("/")(views.home)
    app.get("/wiki/<path:name>")(views.page)
    app.get("/raw/<path:name>")(views.source)
    app.get("/search")(views.search)
    app.get("/health")(views.health)
    app.get("/history")(views.history)
    app.get("/history/<commit>")(views.operation)
    app.get("/changes")(views.changes)
    if not site.read_only:
        app.route("/ask", methods=["GET", "POST"])(views.ask)
        app.route("/ask/<name>", methods=["GET", "POST"])(views.answer)
    app.register_error_handler(Exception, views.problem)
    return app


class _Views:
    def __init__(self, site: Site, token: str) -> None:
        self.site = site
        self.token = token
        self.addresses = Addresses(site.catalogue)
        self.questions = Questions(site)
        self.reports = Reports(site)
        self.searches: Jobs[Values] = Jobs()

    def home(self) -> ResponseReturnValue:
        path = self.site.pages.read(Reader.home)
        return redirect(self.addresses.file(path)) if path else self._show("empty.html")

    def page(self, name: str) -> ResponseReturnValue:
        path, version = normalize("NFC", f"wiki/{name}"), self.site.changes.version()

        def view(reader: Reader) -> ResponseReturnValue:
            if (text := reader.catalogue.text(path)) is None:
                return self._image(reader, path) or abort(404, f"There is no page {path}. Try the search.")
            return self._show("page.html", version=version, **reader.page(path, text, self.addresses))

        return self.site.pages.read(view)

    def source(self, name: str) -> ResponseReturnValue:
        path, version = normalize("NFC", f"raw/{name}"), self.site.changes.version()

        def view(reader: Reader) -> ResponseReturnValue:
            try:
                return self._image(reader, path) or self._show(
                    "source.html", version=version, **reader.source_view(path, request.args.get("at", ""))
                )
            except UnreadableSource as error:
                abort(404, f"{path}: {error}")

        return self.site.pages.read(view)

    def search(self) -> str:
        query = request.args.get("q", "").strip()[:_LONGEST_QUERY]
        if not query:
            return self._show("search.html", query="", hits=[])
        version = self.site.changes.version()

        def view(reader: Reader) -> Values:
            return {"query": query, "hits": reader.hits(query, _HITS, self.addresses), "version": version}

        job = self.searches.get((query, version), "Searching", lambda _: self.site.searches.read(view))
        return self._report("search.html", query, job)

    def ask(self) -> ResponseReturnValue:
        if request.method == "POST":
            return redirect(f"/ask/{self.questions.ask(request.form.get('question', '')).id}", 303)
        return self._show("ask.html", recent=self.questions.recent(), version="")

    def answer(self, name: str) -> ResponseReturnValue:
        question = self.questions.get(name) or abort(
            404, "The server no longer holds this answer. Ask again."
        )
        if not question.asking.finished():
            return self._working(question.text, question.asking)
        answer = question.asking.result
        if request.method == "POST":
            self.questions.file(question, answer or abort(409, "There is no answer to file. Ask again."))
            return redirect(request.path, 303)
        if question.filing and not question.filing.finished():
            return self._working(question.text, question.filing)
        return self.site.pages.read(lambda reader: self._answer(reader, question))

    def health(self) -> str:
        return self._report("health.html", "Health", self.reports.health(), **saved_results(self.site.root))

    def history(self) -> str:
        with self.site.session() as session:
            return self._show("history.html", **history(session, request.args.get("before", "")))

    def operation(self, commit: str) -> str:
        job = self.reports.operation(commit) or abort(404, "There is no such operation in the history.")
        return self._report("operation.html", "History", job)

    def changes(self) -> ResponseReturnValue:
        return {"version": self.site.changes.version()}

    def problem(self, error: Exception) -> ResponseReturnValue:
        if isinstance(error, HTTPException):
            status, title, message = error.code or 500, error.name, error.description
        else:
            status, title, message = (
                400 if isinstance(error, UsageError) else 500,
                "That failed",
                explain(error),
            )
        if status == 403:  # the asker may be another site, which is to learn nothing
            return message or "", status, {"Content-Type": "text/plain; charset=utf-8"}
        # Loading a failed form's page again would send the form again.
        version = self.site.changes.version() if request.method == "GET" else ""
        return self._show("problem.html", title=title, message=message, version=version), status

    def _answer(self, reader: Reader, question: Question) -> str:
        answer = question.asking.result
        article = answer_article(reader, answer, self.addresses) if answer and answer.answered else None
        return self._show("answer.html", question=question, article=article, version="")

    def _report(self, template: str, title: str, job: Job[Values], **more: Any) -> str:
        if not job.finished():
            return self._working(title, job)
        if (values := job.result) is None:
            raise KbError(job.error)
        return self.site.pages.read(lambda _: self._show(template, **values, **more))

    def _working(self, title: str, job: Job[Any]) -> str:
        return self._show("working.html", title=title, job=job, version="")

    def _image(self, reader: Reader, path: str) -> ResponseReturnValue | None:
        if not (file := reader.image(path)):
            return None
        response = send_file(file)
        # An SVG file may hold scripts.
        response.headers["Content-Security-Policy"] = "default-src 'none'; style-src 'unsafe-inline'; sandbox"
        return response

    def _show(self, template: str, **values: Any) -> str:
        """A page with a `version` loads itself again when the files' version differs."""
        shared = {
            "to": self.addresses,
            "name": self.site.root.name,
            "can_ask": not self.site.read_only,
            "token": self.token,
            "version": self.site.changes.version(),
        }
        return templates().get_template(template).render(shared | values)
