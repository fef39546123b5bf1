from django.urls import path

from portal.evaluations import views

urlpatterns = [
    path("", views.evaluations, name="evaluations"),
    path("new/", views.new_evaluation, name="new-evaluation"),
    path("dashboard/", views.dashboard, name="dashboard"),
    path("<int:evaluation_id>/mistakes/", views.mistakes, name="mistakes"),
    path("<int:evaluation_id>/mistakes/<int:mistake_id>/", views.mistake, name="mistake"),
    path("<int:evaluation_id>/delete/", views.delete, name="delete-evaluation"),
]
