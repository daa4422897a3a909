"""The descheduler, after its documentation: `periodic` runs passes, and a pass hands each strategy an `Evictor`."""
