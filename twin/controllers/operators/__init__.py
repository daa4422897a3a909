"""Operators: custom resources become workloads and budgets, and custom workloads become pods."""
