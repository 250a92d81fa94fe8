"""What `pocketmt up` supervises: the server, the worker and the watchdog."""
