"""The report of a cleaning ablation."""
