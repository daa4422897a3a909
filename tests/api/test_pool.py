import asyncio
from functools import partial

import pytest

from twin.service.core import Service
from twin.service.errors import Unavailable
from twin_api.workers.calls import UseCaseCall
from twin_api.workers.pool import Pool

pytestmark = pytest.mark.slow


def test_a_worker_that_runs_out_of_memory_gives_503_and_is_replaced():
    # Made of built-ins, since a worker cannot import this module.
    allocate_an_exabyte = partial(max, 1 << 60, key=bytearray)

    async def exhaust_then_list(pool):
        try:
            with pytest.raises(Unavailable, match="ran out of memory"):
                await pool.run(UseCaseCall(allocate_an_exabyte, (), {}), None)
            return await pool.run(UseCaseCall(Service.scenarios, (), {}), None)
        finally:
            await pool.close()

    with Service.open() as service:
        assert asyncio.run(exhaust_then_list(Pool(service, 1))).items == []
