"""The scenario, its events and expectations, and their parsing."""
