"""Telling people, through a Slack-compatible webhook.

Its address is a secret, so it comes from the environment, and never from a setting that would be
recorded.
"""

import html
import logging
import os

import httpx
import socksio
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from pocketmt.errors import InputError
from pocketmt.system.environment import check_proxies
from pocketmt.system.redaction import redact

log = logging.getLogger(__name__)

WEBHOOK_VARIABLE = "POCKETMT_WEBHOOK_URL"


def send_alert(event: str, project: str, message: str) -> None:
    """An alert that cannot be sent is logged, and does not change how the run ends."""
    address = os.environ.get(WEBHOOK_VARIABLE)
    if not address:
        return
    # Slack reads <...> as a link or a mention, and a message can quote the corpus.
    text = html.escape(f"pocketmt {project}: {redact(message)}", quote=False)
    body = {"text": text, "mrkdwn": False, "event": event, "project": project}
    retrying = Retrying(
        retry=retry_if_exception(_may_pass),
        stop=stop_after_attempt(3),
        wait=wait_exponential(),
        reraise=True,
    )
    try:
        check_proxies()
        retrying(lambda: httpx.post(address, json=body, timeout=10).raise_for_status())
    except InputError as error:
        log.warning("The alert was not delivered. %s", error)
    except (httpx.HTTPError, httpx.InvalidURL, socksio.SOCKSError) as error:
        # The error's own text would show the address.
        answered = isinstance(error, httpx.HTTPStatusError) and error.response.status_code
        cause = f"status {answered}" if answered else type(error).__name__
        log.warning("The alert was not delivered (%s). Check %s.", cause, WEBHOOK_VARIABLE)


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.is_server_error or error.response.status_code == 429
    return isinstance(error, httpx.NetworkError | httpx.TimeoutException)
