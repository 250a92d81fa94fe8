import signal

import pytest

from pocketmt_prefect.connection import Interrupted, _handle_interrupts


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_a_stop_while_a_native_module_loads_is_still_a_stop(sent):
    with pytest.raises(Interrupted) as stopped, _handle_interrupts():
        try:
            (signal.getsignal(sent) if sent == signal.SIGTERM else signal.default_int_handler)(
                sent, None
            )
        except KeyboardInterrupt as error:
            raise ImportError("initialization failed") from error
    assert stopped.value.exit_status == 128 + sent


def test_any_other_import_error_is_left_as_it_is():
    with pytest.raises(ImportError), _handle_interrupts():
        raise ImportError("No module named torch")
