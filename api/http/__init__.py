"""What every route shares: access, bodies, parameters, errors and telemetry."""
