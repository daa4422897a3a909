"""Audit logs of EKS as CloudWatch exports them: `aws logs`, Logs Insights, Firehose and S3."""

from __future__ import annotations

import re

WRAPPERS = ("events", "logEvents", "results", "message", "@message")
# `aws logs tail` and exports to S3 put a time, and maybe a stream's name, before each entry.
LINE_PREFIX = re.compile(r'[^{\n]{1,300}(?=\{"kind": ?"Event")')
