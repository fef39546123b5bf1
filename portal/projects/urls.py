from django.urls import include, path

from portal.projects import views

_project = [
    path("", views.project, name="project"),
    path("rename/", views.rename_project, name="rename-project"),
    path("delete/", views.delete_project, name="delete-project"),
    path("members/<int:user_id>/role/", views.set_role, name="set-role"),
    path("members/<int:user_id>/remove/", views.remove_member, name="remove-member"),
    path("invitations/", views.invite, name="invite"),
    path(
        "invitations/<int:invitation_id>/withdraw/",
        views.withdraw_invitation,
        name="withdraw-invitation",
    ),
]
urlpatterns = [
    path("projects/", views.projects, name="projects"),
    path("projects/<int:project_id>/", include(_project)),
    path("join/<slug:secret>/", views.invitation, name="invitation"),
]
