"""Projects, their members, and invitations."""

from typing import Any

from django.db.models import F, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter
from rest_framework.viewsets import GenericViewSet, ReadOnlyModelViewSet

from portal.accounts.models import Membership, Project, Role, User
from portal.api.authentication import caller
from portal.api.replies import validated
from portal.projects import invitations, managing
from portal.projects.models import Invitation


class ProjectSerializer(serializers.ModelSerializer[Project]):
    role = serializers.ChoiceField(Role.choices, read_only=True, help_text="The caller's.")

    class Meta:
        model = Project
        fields = ("id", "name", "role")


class MemberSerializer(serializers.ModelSerializer[Membership]):
    id = serializers.IntegerField(source="user_id", read_only=True, help_text="The user's.")
    username = serializers.CharField(source="user", read_only=True)
    role = serializers.ChoiceField(Role.choices)

    class Meta:
        model = Membership
        fields = ("id", "username", "role")


class InvitationSerializer(serializers.ModelSerializer[Invitation]):
    makes_account = serializers.BooleanField(
        read_only=True, help_text="Whether someone with no account can use it."
    )

    class Meta:
        model = Invitation
        fields = ("id", "role", "note", "expires", "makes_account")
        read_only_fields = ("expires",)


class LinkedInvitationSerializer(InvitationSerializer):
    link = serializers.URLField(read_only=True, help_text="It is not shown again.")

    class Meta:
        model = Invitation
        fields = (*InvitationSerializer.Meta.fields, "link")


class JoinSerializer(serializers.Serializer[Any]):
    link = serializers.CharField(max_length=1000, help_text="An invitation's.")


def _projects_of(user: User) -> QuerySet[Project]:
    return Project.objects.filter(memberships__user=user).annotate(role=F("memberships__role"))


def _project_reply(user: User, project: Project, code: int = status.HTTP_200_OK) -> Response:
    return Response(ProjectSerializer(_projects_of(user).get(pk=project.pk)).data, code)


class ProjectViewSet(ReadOnlyModelViewSet[Project]):
    """The caller's projects."""

    queryset = Project.objects.none()
    serializer_class = ProjectSerializer
    lookup_value_converter = "int"

    def get_queryset(self) -> QuerySet[Project]:
        return _projects_of(caller(self.request))

    def create(self, request: Request) -> Response:
        """Start a project, as its owner."""
        user, name = caller(request), validated(ProjectSerializer, request)["name"]
        return _project_reply(user, user.start_project(name), status.HTTP_201_CREATED)

    def partial_update(self, request: Request, pk: int) -> Response:
        """Rename a project. For owners."""
        project = managing.owned_project(pk, caller(request))
        given = ProjectSerializer(project, request.data, partial=True)
        given.is_valid(raise_exception=True)
        return _project_reply(caller(request), given.save())

    def destroy(self, request: Request, pk: int) -> Response:
        """Delete a project with its jobs and corpora. For owners."""
        managing.delete_project(caller(request), pk)
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(request=JoinSerializer)
    @action(detail=False, methods=["post"])
    def join(self, request: Request) -> Response:
        """Accept an invitation."""
        secret = validated(JoinSerializer, request)["link"].rstrip("/").rpartition("/")[2]
        invitation = invitations.find_invitation(secret)
        if invitation is None:
            raise NotFound(invitations.GONE)
        member = invitations.accept(invitation, caller(request))
        return _project_reply(member.user, member.project)


class MemberViewSet(mixins.ListModelMixin, GenericViewSet[Membership]):
    """A project's members."""

    queryset = Membership.objects.none()
    serializer_class = MemberSerializer
    lookup_value_converter = "int"

    def get_queryset(self) -> QuerySet[Membership]:
        mine = managing.membership_in(self.kwargs["project_id"], caller(self.request))
        return managing.members_of(mine.project)

    def update(self, request: Request, project_id: int, pk: int) -> Response:
        """Change a member's role. For owners."""
        managing.owned_project(project_id, caller(request))
        role = validated(MemberSerializer, request)["role"]
        member = managing.set_role(caller(request), project_id, pk, role)
        return Response(MemberSerializer(member).data)

    def destroy(self, request: Request, project_id: int, pk: int) -> Response:
        """Leave, or as an owner remove anyone."""
        managing.remove_member(caller(request), project_id, pk)
        return Response(status=status.HTTP_204_NO_CONTENT)


class InvitationViewSet(
    mixins.ListModelMixin, mixins.DestroyModelMixin, GenericViewSet[Invitation]
):
    """A project's open invitations. For owners."""

    queryset = Invitation.objects.none()
    serializer_class = InvitationSerializer
    lookup_value_converter = "int"

    def get_queryset(self) -> QuerySet[Invitation]:
        project = managing.owned_project(self.kwargs["project_id"], caller(self.request))
        return project.invitations.open().select_related("inviter")

    @extend_schema(responses={201: LinkedInvitationSerializer})
    def create(self, request: Request, project_id: int) -> Response:
        """Make a link that lets one person in, within a week."""
        project = managing.owned_project(project_id, caller(request))
        given = validated(InvitationSerializer, request)
        invitation, link = invitations.invite(caller(request), project, **given)
        made = InvitationSerializer(invitation).data | {"link": link}
        return Response(made, status.HTTP_201_CREATED)


_router = SimpleRouter(use_regex_path=False)
_router.register("projects", ProjectViewSet, "project")
_router.register("projects/<int:project_id>/members", MemberViewSet, "member")
_router.register("projects/<int:project_id>/invitations", InvitationViewSet, "invitation")
urlpatterns = _router.urls
