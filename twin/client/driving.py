"""Operations: methods that are written once, as steps, and then either block or are awaited."""

from __future__ import annotations

import time
from collections.abc import Callable, Coroutine
from functools import wraps
from types import MethodType
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, Protocol, overload

from twin.client.calls import PAUSE, Call, Reply, Steps
from twin.service.errors import InvalidInput, ServiceError

if TYPE_CHECKING:
    from twin.client.clients import AsyncScenario, Scenario
    from twin.client.jobs import AsyncJob, BaseJob, Job

Arguments = ParamSpec("Arguments")


class Backend(Protocol):
    def call(self, call: Call) -> Any: ...

    async def call_async(self, call: Call) -> Any: ...

    def close(self) -> None: ...

    async def close_async(self) -> None: ...


class Blocking:
    _backend: Backend


class Awaiting:
    _backend: Backend


class _Operation(Generic[Arguments, Reply]):
    def __init__(self, steps: Callable[Concatenate[Any, Arguments], Steps[Reply]]) -> None:
        @wraps(steps)
        def blocking(owner: Blocking, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Any:
            __tracebackhide__ = True
            run, reply = steps(owner, *args, **kwargs), None
            while isinstance(step := _resume(run, reply), Call):
                try:
                    reply = (_pause if step.route is PAUSE else owner._backend.call)(step)
                except (ServiceError, InvalidInput) as error:
                    reply = error
            return step.value

        @wraps(steps)
        async def awaiting(owner: Awaiting, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Any:
            __tracebackhide__ = True
            run, reply = steps(owner, *args, **kwargs), None
            while isinstance(step := _resume(run, reply), Call):
                try:
                    reply = await (_pause_async if step.route is PAUSE else owner._backend.call_async)(step)
                except (ServiceError, InvalidInput) as error:
                    reply = error
            return step.value

        self._blocking, self._awaiting = blocking, awaiting

    def _bind(self, instance: object, owner: type) -> Any:
        function = self._awaiting if issubclass(owner, Awaiting) else self._blocking
        return function if instance is None else MethodType(function, instance)


class operation(_Operation[Arguments, Reply]):
    @overload
    def __get__(self, instance: Blocking, owner: type) -> Callable[Arguments, Reply]: ...

    @overload
    def __get__(self, instance: Awaiting, owner: type) -> Callable[Arguments, Coroutine[Any, Any, Reply]]: ...

    def __get__(self, instance: object, owner: type) -> Any:
        return self._bind(instance, owner)


class opening(_Operation[Arguments, Any]):
    """An operation that gives a scenario, which is of its caller's own kind."""

    @overload
    def __get__(self, instance: Blocking, owner: type) -> Callable[Arguments, Scenario]: ...

    @overload
    def __get__(self, instance: Awaiting, owner: type) -> Callable[Arguments, Coroutine[Any, Any, AsyncScenario]]: ...

    def __get__(self, instance: object, owner: type) -> Any:
        return self._bind(instance, owner)


class starting(_Operation[Arguments, Any], Generic[Arguments, Reply]):
    """An operation that gives a job, which is of its caller's own kind."""

    def __init__(self, steps: Callable[Concatenate[Any, Arguments], Steps[BaseJob[Reply]]]) -> None:
        super().__init__(steps)

    @overload
    def __get__(self, instance: Blocking, owner: type) -> Callable[Arguments, Job[Reply]]: ...

    @overload
    def __get__(self, instance: Awaiting, owner: type) -> Callable[Arguments, Coroutine[Any, Any, AsyncJob[Reply]]]: ...

    def __get__(self, instance: object, owner: type) -> Any:
        return self._bind(instance, owner)


def _pause(step: Call) -> Any:
    time.sleep(step.body)


async def _pause_async(step: Call) -> Any:
    import asyncio  # which would add a twentieth to the start of each command

    await asyncio.sleep(step.body)


def _resume(run: Steps[Any], reply: object) -> Call | StopIteration:
    __tracebackhide__ = True  # pytest then shows a failure at the test's own line
    try:
        return run.throw(reply) if isinstance(reply, Exception) else run.send(reply)
    except StopIteration as done:
        return done
    except (ServiceError, InvalidInput) as error:
        # The message names the cause; the frames within the service are of no use to the caller.
        error.with_traceback(None)
        raise
