"""Operations that go on over time: drains, evictions and node upgrades."""
