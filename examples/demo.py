"""Serve a small, untidy site on loopback, run the real command on it, and show the rows."""

import json
import subprocess
import sys
import tempfile
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

UTF8 = {"Content-Type": "text/html; charset=utf-8"}
RUSSIAN = "<title>Расписание паромов</title><p>Первый паром отходит от причала в шесть часов утра."
SITE = {
    "/": (200, UTF8, b"<title>\n Harbour   news </title><h1>Today</h1><p>Calm &amp; sunny."),
    "/old": (301, {"Location": "/"}, b""),
    "/mislabelled": (200, UTF8, RUSSIAN.encode("windows-1251")),
    "/chart.pdf": (200, {"Content-Type": "application/pdf"}, b"%PDF-1.7"),
    "/robots.txt": (200, {"Content-Type": "text/plain"}, b"User-agent: *\nDisallow: /staff"),
}
PATHS = ["/", "/old", "/mislabelled", "/chart.pdf", "/missing", "/staff"]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        status, headers, body = SITE.get(self.path, (404, UTF8, b"<title>Not found</title>"))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        with suppress(ConnectionError):  # the crawler hangs up on a PDF
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def crawl(urls: list[str]) -> list[dict]:
    with tempfile.TemporaryDirectory() as folder:
        listing, output = Path(folder, "urls.txt"), Path(folder, "rows.jsonl")
        listing.write_text("\n".join(urls))
        command = ["scrapy", "crawl", "titles", "-a", f"urls={listing}", "-O", str(output)]
        print("$", *command, flush=True)
        # The site is here, whatever proxy the environment names.
        subprocess.run([sys.executable, "-m", *command, "-s", "HTTPPROXY_ENABLED=0"], check=True)
        return [json.loads(line) for line in output.read_bytes().splitlines()]


def main() -> None:
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        rows = crawl([*(f"http://127.0.0.1:{server.server_port}{path}" for path in PATHS), "oops"])
        server.shutdown()
    for row in sorted(rows, key=lambda row: row["line"]):
        print(f"\n{row['line']}  {row['url']}")
        for field in ("outcome", "title", "text", "encoding", "notes", "detail"):
            if row[field]:
                print(f"   {field:9}{row[field]!r}")


if __name__ == "__main__":
    main()
