"""The Celery workers: `celery --app worker.tasks worker --queues NAME`."""

import os

import django

# Celery imports this package first, and every module in it needs Django's models.
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "portal.settings")
django.setup()
