"""The real Thunderbird on a virtual screen, in a fresh profile that never goes online."""

import json
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from mailbox_tools import as_mbox
from marionette import Marionette, started
from waiting import eventually

IS_PRESENT = bool(shutil.which("thunderbird") and shutil.which("Xvfb"))
HELPERS = Path(__file__).with_name("driving.js").read_text()
OFFLINE = {
    "offline.startup_state": 3,  # always offline
    "offline.autoDetect": False,
    "offline.send.unsent_messages": 2,  # never
    "offline.download.download_messages": 2,
    "network.manage-offline-status": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.proxy.type": 0,
    "app.update.disabledForTesting": True,
    "extensions.update.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.blocklist.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
    "telemetry.fog.test.localhost_port": -1,  # drops every ping
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "dom.push.connection.enabled": False,
    "mail.inappnotifications.enabled": False,
    "mailnews.start_page.enabled": False,
    "mailnews.start_page_override.mstone": "ignore",
    "mail.server.default.login_at_startup": False,
    "mail.server.default.check_new_mail": False,
}
QUIET = {
    "mail.shell.checkDefaultClient": False,
    "mail.rights.version": 1,
    "mail.spotlight.firstRunDone": True,
    "mailnews.database.global.indexer.enabled": False,
    "mail.spellcheck.inline": False,
}


class Thunderbird(Marionette):
    """`part` names a place in driving.js: the "bar" above the open message, or the toolbar button's "list"."""

    def __init__(self, stream):
        super().__init__(stream)
        self.call("Marionette:SetContext", value="chrome")

    def run(self, expression, *arguments):
        """An expression that may use `args` and all of driving.js, with Thunderbird's own rights."""
        script = f"{HELPERS}\nconst args = arguments; return (async () => {expression})();"
        return self.call("WebDriver:ExecuteScript", script=script, args=arguments)["value"]

    def open(self, message_id):
        self.run("select(...args)", message_id)

    def texts(self, part, selector):
        return self.run("within(...args, texts, null)", part, selector)

    def expect(self, part, selector, words):
        eventually(lambda: any(words in text for text in self.texts(part, selector)))

    def click(self, part, selector, words=""):
        eventually(lambda: self.run("within(args[0], args[1], click, args[2])", part, selector, words))

    def type(self, *keys):
        self.run("type(args)", *keys)

    def take_reply(self, words):
        """Waits for a reply's window to hold these words, closes it unsent, and says what it held."""
        reply = eventually(lambda: self.run("replyWith(...args)", words))
        self.run("closeReply()")
        return reply


def accounts_in(profile, inboxes):
    """One account for each address, the first of them the default. Each is POP on a host that cannot exist."""
    preferences = {"mail.accountmanager.defaultaccount": "account1"}
    for number, (address, messages) in enumerate(inboxes.items(), 1):
        name, _, email = address.removesuffix(">").partition(" <")
        folder = profile / "Mail" / f"{number}.invalid"
        folder.mkdir(parents=True)
        (folder / "Inbox").write_bytes(as_mbox(*messages))
        server = {
            "type": "pop3",
            "hostname": folder.name,
            "userName": email,
            "name": email,
            "directory": str(folder),
        }
        settings = {
            f"account.account{number}": {"server": f"server{number}", "identities": f"id{number}"},
            f"server.server{number}": server,
            f"identity.id{number}": {"fullName": name, "useremail": email, "valid": True},
        }
        preferences |= {
            f"mail.{at}.{key}": value for at, table in settings.items() for key, value in table.items()
        }
    keys = ",".join(f"account{number + 1}" for number in range(len(inboxes)))
    return preferences | {"mail.accountmanager.accounts": keys}


@contextmanager
def virtual_screen():
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as screen:
        try:
            yield f":{screen.stdout.readline().strip()}"
        finally:
            screen.terminate()


@contextmanager
def running(profile, preferences, environment, **options):
    """It looks for the host under the environment's HOME."""
    size = {"width": "1280", "height": "800", "screenX": "0", "screenY": "0"}
    stored = {"chrome://messenger/content/messenger.xhtml": {"messengerWindow": size}}
    (profile / "xulstore.json").write_text(json.dumps(stored))
    with virtual_screen() as display:
        switches = {
            "GDK_BACKEND": "x11",
            "MOZ_CRASHREPORTER_DISABLE": "1",
            "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1",
        }
        environment = environment | switches | {"DISPLAY": display}
        command = ["thunderbird", "--remote-allow-system-access"]
        with started(command, profile, OFFLINE | QUIET | preferences, env=environment, **options) as stream:
            yield Thunderbird(stream)
