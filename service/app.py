"""The FastAPI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

import anyio
from fastapi import FastAPI
from starlette.middleware.gzip import DEFAULT_EXCLUDED_CONTENT_TYPES, GZipMiddleware

from coterie.results.formats import MEDIA_TYPES
from service.access import LocalOnly
from service.housekeeping import start_housekeeping
from service.problems import handle_errors
from service.routes import graphs, jobs, page, plots, results, schedules, server
from service.schema import add_body_schemas
from service.waiting import listening


@asynccontextmanager
async def _lifespan(_app: FastAPI) -> AsyncIterator[None]:
    with listening():
        async with anyio.create_task_group() as tasks:
            start_housekeeping(tasks)
            yield
            tasks.cancel_scope.cancel()


def create_app() -> FastAPI:
    app = FastAPI(
        title="Coterie",
        summary="Finds the communities in a social network.",
        version=version("coterie"),
        lifespan=_lifespan,
        # FastAPI's documentation pages would run a CDN's scripts beside the page that holds a key.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        separate_input_output_schemas=False,
        generate_unique_id_function=lambda route: route.name,
    )
    for resource in (jobs, results, plots, graphs, schedules, server, page):
        app.include_router(resource.router)
    handle_errors(app)
    add_body_schemas(app)
    app.add_middleware(
        GZipMiddleware,
        minimum_size=4096,
        compresslevel=1,
        exclude_content_types=(*DEFAULT_EXCLUDED_CONTENT_TYPES, MEDIA_TYPES["parquet"]),
    )
    app.add_middleware(LocalOnly)
    return app
