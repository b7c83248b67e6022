"""Results as plain frames, and as tables for documents."""

from statclf.reports.notebook import keep_alignment

keep_alignment()
