"""Checking of a class's submissions, and the reports: terminal, JSON, CSV and HTML."""

CSV_REPORT_NAME = "marks.csv"
HTML_REPORT_NAME = "report.html"
