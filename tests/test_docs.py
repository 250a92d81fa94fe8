import re

from docs.generate_settings import PAGE, settings_page
from pocketmt.config.loading import setting_names


def test_the_settings_page_is_up_to_date():
    assert PAGE.read_text("utf-8") == settings_page(), "Run `make docs`."


def test_the_settings_page_describes_every_setting():
    described = re.findall(r"(?m)^\| `([\w.]+)` \|.*\| \S.* \|$", settings_page())
    assert sorted(described) == sorted(setting_names())
