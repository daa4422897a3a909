"""Thin handlers over `twin.service`, one module for each group of routes."""

from twin_api.routes import drills, imports, operations, page, queries, report, scenarios

HANDLERS = [
    *scenarios.HANDLERS,
    *queries.HANDLERS,
    *drills.HANDLERS,
    *imports.HANDLERS,
    *report.HANDLERS,
    *operations.HANDLERS,
    *page.HANDLERS,
]
