from django.urls import path

from portal.releases import views

urlpatterns = [path("", views.releases, name="releases")]
