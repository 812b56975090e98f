"""The rules of `kb lint`, one a file. kb.audit.inspection lists those for a page, kb.audit.lint the rest."""
