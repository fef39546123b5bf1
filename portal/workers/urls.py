from django.urls import path

from portal.workers import views

urlpatterns = [path("workers/", views.workers, name="workers")]
