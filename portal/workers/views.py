from django.http import HttpResponse
from django.shortcuts import render

from portal.accounts.requests import SignedIn, admin_only
from portal.charts import line_chart
from portal.workers.status import current_status


@admin_only
def workers(request: SignedIn) -> HttpResponse:
    status = current_status()
    counts = status.annotated_by_minute
    points = dict(enumerate(counts, start=1 - len(counts)))
    context = {
        "status": status,
        "recent": sum(counts),
        "busy": sum(worker.state == "busy" for worker in status.workers),
        "documents": sum(queue.documents or 0 for queue in status.queues),
        "chart": line_chart("Throughput", "Minutes from now", {"Documents a minute": points}),
    }
    return render(request, "workers/workers.html", context)
