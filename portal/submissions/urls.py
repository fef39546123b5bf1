from django.urls import path

from portal.submissions import views

urlpatterns = [
    path("", views.home, name="home"),
    path("example/", views.example, name="example"),
    path("pmids/", views.understood, name="pmids"),
    path("names/", views.names, name="names"),
]
