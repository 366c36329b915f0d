"""A webhook receiver on loopback, and a stand-in for the network that chats would use."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from django.utils import timezone

from arena_site.announcements import collecting, sending
from arena_site.announcements.models import Receiver
from contests.transactions import writing
from tests.arena_site.server.site import free_port

SECRET = "s3cretT0ken"
CHATS = {
    "Slack": f"https://hooks.slack.com/services/T0001/B0001/{SECRET}",
    "Discord": f"https://discord.com/api/webhooks/1234/{SECRET}",
    "Teams": "https://prod-1.westus.logic.azure.com:443/workflows/abc123/triggers/manual/paths/"
    f"invoke?api-version=2016-06-01&sp=%2Ftriggers%2Fmanual%2Frun&sv=1.0&sig={SECRET}",
    "Google Chat": f"https://chat.googleapis.com/v1/spaces/AAAA/messages?key=k&token={SECRET}%3D",
    "Mattermost": f"mmosts://chat.example.org/{SECRET}",
    "Telegram": f"tgram://123456:{SECRET}/-1001234",
}


class Hook:
    """It keeps every request, and answers with `status` once `hold` is set."""

    def __init__(self):
        self.port, self.server, self.requests = free_port(), None, []
        self.url = f"http://127.0.0.1:{self.port}/{SECRET}"
        self.status, self.trickle, self.hold = 204, False, threading.Event()
        self.hold.set()

    def start(self):
        hook = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                length = int(self.headers["Content-Length"] or 0)
                body = self.rfile.read(length)
                if len(body) < length:
                    return  # its sender was killed
                status = hook.status
                hook.requests.append((dict(self.headers), body))
                hook.hold.wait(60)
                self.send_response(status)
                while hook.trickle:
                    self.send_header("X-More", "soon")
                    self.flush_headers()
                    time.sleep(0.05)
                self.send_header("Location", f"{hook.url}/elsewhere")
                self.end_headers()

            do_GET = do_POST

            def log_message(self, *args):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        self.server.handle_error = lambda *args: None  # a sender that gave up
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def stop(self):
        self.trickle = False
        self.hold.set()
        if self.server:
            self.server.shutdown()
            self.server.server_close()

    @property
    def events(self):
        return [json.loads(body) for _headers, body in self.requests]


def add_receiver(address, kind="webhook", **fields):
    with writing():
        if not Receiver.objects.active().exists():
            collecting.start_afresh()
        return Receiver.objects.create(
            name="Club", kind=kind, address=address, site_url="https://arena.example/", **fields
        )


def announce():
    """One turn of the worker, without waiting for a retry to fall due."""
    collecting.collect()
    Receiver.objects.update(due_at=timezone.now())
    for thread in sending.dispatch():
        thread.join()


def text_of(request):
    """What a chat would show."""
    payload = json.loads(request.body)
    if "attachments" not in payload:
        return payload.get("content") or payload["text"]
    [attachment] = payload["attachments"]
    return attachment.get("text") or attachment["content"]["body"][-1]["text"]
