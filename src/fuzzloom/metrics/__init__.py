"""BaseFuzzerState and the JSON report."""
