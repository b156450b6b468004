"""`/v1/jobs/{id}/plot`."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from coterie.errors import ConflictError, NotFoundError
from coterie.plots.kinds import DEFAULT_KINDS, MEDIA_TYPES, PlotFormat, PlotKind
from service.access import Owner
from service.drawing import plot
from service.problems import problems
from service.rendering import succeeded_job
from service.routes.parameters import JobId

router = APIRouter(prefix="/v1/jobs", tags=["results"])

# An SVG that is opened by itself is a page of this origin, so it may run and fetch nothing.
_INERT = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox",
    "X-Content-Type-Options": "nosniff",
}
_KINDS = (
    "A communities job has `network`, and by its algorithm `dendrogram` or `confidence`. "
    "Any other job has one plot, named as its type."
)


@router.get(
    "/{id}/plot",
    response_class=Response,
    responses={
        200: {"content": {media_type: {} for media_type in MEDIA_TYPES.values()}},
        **problems(NotFoundError, ConflictError),
    },
)
async def get_plot(
    owner: Owner,
    id: JobId,
    kind: Annotated[PlotKind | None, Query(description=_KINDS)] = None,
    format: PlotFormat = "svg",
) -> Response:
    job = await succeeded_job(owner, id)
    kind = kind or DEFAULT_KINDS[job.type]
    headers = {**_INERT, "Content-Disposition": f'inline; filename="{kind}-{job.id}.{format}"'}
    picture = await plot(owner, job, kind, format)
    return Response(picture, headers=headers, media_type=MEDIA_TYPES[format])
