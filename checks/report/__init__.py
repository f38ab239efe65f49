"""The report: one offline page, and the same for CI as JUnit XML, Markdown and CSV."""
