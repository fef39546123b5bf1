from django.urls import path

from portal.training import views

urlpatterns = [
    path("new/", views.new_training, name="new-training"),
    path("<int:operation_id>/", views.training, name="training"),
    path("<int:operation_id>/cancel/", views.cancel, name="cancel-training"),
]
