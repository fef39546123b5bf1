"""Seeing an operation through to its end, whatever befalls it."""

import logging
from contextlib import suppress

from dictionaries.files import InputError
from portal.leases import LeaseLostError
from portal.operations import running
from portal.operations.models import Operation, OperationStatus
from portal.operations.running import Outcome
from portal.outages import is_disk_full, is_outage, once_the_database_answers
from portal.queue import Queue
from worker.activity import activity

logger = logging.getLogger(__name__)


def run_next(queue: Queue) -> bool:
    """Whether there was an operation to run."""
    if not (operation := running.claim(queue)):
        return False
    logger.info("Operation %d: %s.", operation.pk, operation.kind)
    with suppress(LeaseLostError), activity.holding(operation):
        if ending := _run(operation):
            once_the_database_answers(lambda: running.end(operation, *ending))
            logger.info("Operation %d: %s.", operation.pk, ending[0])
        else:
            once_the_database_answers(operation.release)
    return True


def _run(operation: Operation) -> tuple[OperationStatus, Outcome] | None:
    """None if an outage cut it short."""
    from worker.operations import RUNNERS  # it loads torch

    try:
        with running.local_files(operation) as files:
            return OperationStatus.DONE, RUNNERS[operation.kind](operation, files)
    except LeaseLostError:
        raise
    except InputError as error:
        reason = str(error)
    except Exception as error:
        logger.exception("Operation %d failed.", operation.pk)
        if is_disk_full(error):
            reason = "The disk is full. Make room, and then start it again."
        elif is_outage(error):
            return None
        else:
            reason = str(error) if isinstance(error, OSError) else ""
    return OperationStatus.FAILED, Outcome(reason or "It failed. The workers' logs say why.")
