"""The caller's own account and tokens, and the admins' calls on users."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status
from rest_framework.decorators import action
from rest_framework.permissions import IsAdminUser, IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter
from rest_framework.viewsets import GenericViewSet, ReadOnlyModelViewSet

from portal.accounts.digests import digest_of
from portal.accounts.forms import PasswordChangeForm
from portal.accounts.managing import change_user, create_user, grant_password_link
from portal.accounts.models import ApiToken, User
from portal.accounts.users import issue_token
from portal.api.authentication import caller
from portal.api.replies import validated


class TokenSerializer(serializers.ModelSerializer[ApiToken]):
    class Meta:
        model = ApiToken
        fields = ("id", "name", "read_only", "created", "last_used")
        read_only_fields = ("last_used",)


class IssuedTokenSerializer(TokenSerializer):
    token = serializers.CharField(read_only=True, help_text="It is not shown again.")

    class Meta:
        model = ApiToken
        fields = (*TokenSerializer.Meta.fields, "token")


class TokenViewSet(mixins.ListModelMixin, mixins.DestroyModelMixin, GenericViewSet[ApiToken]):
    """The caller's API tokens. Deleting one revokes it."""

    queryset = ApiToken.objects.none()
    serializer_class = TokenSerializer
    lookup_value_converter = "int"

    def get_queryset(self) -> QuerySet[ApiToken]:
        return caller(self.request).tokens.all()

    @extend_schema(responses={201: IssuedTokenSerializer})
    def create(self, request: Request) -> Response:
        """Make a token."""
        token = issue_token(caller(request), **validated(TokenSerializer, request))
        stored = self.get_queryset().get(digest=digest_of(token))
        return Response(TokenSerializer(stored).data | {"token": token}, status.HTTP_201_CREATED)


class UserSerializer(serializers.ModelSerializer[User]):
    admin = serializers.BooleanField(source="is_staff")
    active = serializers.BooleanField(source="is_active", help_text="False closes the account.")

    class Meta:
        model = User
        fields = ("id", "username", "email", "admin", "active", "last_login")
        read_only_fields = ("username", "last_login")


class NewUserSerializer(serializers.Serializer[Any]):
    username = serializers.CharField(max_length=150)
    email = serializers.EmailField(max_length=254, default="", allow_blank=True)
    admin = serializers.BooleanField(default=False)


class PasswordsSerializer(serializers.Serializer[Any]):
    old = serializers.CharField(trim_whitespace=False)
    new = serializers.CharField(trim_whitespace=False)


class PasswordLinkSerializer(serializers.Serializer[Any]):
    link = serializers.URLField(help_text="It works once, for three days.")


class UserViewSet(ReadOnlyModelViewSet[User]):
    """Everyone who has an account. For admins."""

    queryset = User.objects.all()
    serializer_class = UserSerializer
    permission_classes = (IsAdminUser,)
    lookup_value_converter = "int"

    @action(detail=False, permission_classes=(IsAuthenticated,))
    def me(self, request: Request) -> Response:
        """Whose token this is. For anyone."""
        return Response(UserSerializer(caller(request)).data)

    @extend_schema(request=PasswordsSerializer, responses={204: None})
    @action(
        detail=False, methods=["post"], url_path="me/password", permission_classes=[IsAuthenticated]
    )
    def password(self, request: Request) -> Response:
        """Change the caller's password, which ends their sessions. For anyone."""
        given = validated(PasswordsSerializer, request)
        fields = dict.fromkeys(["new_password1", "new_password2"], given["new"])
        form = PasswordChangeForm(caller(request), fields | {"old_password": given["old"]})
        if not form.is_valid():
            raise serializers.ValidationError([str(m) for field in form for m in field.errors])
        form.save()
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(request=NewUserSerializer, responses={201: UserSerializer})
    def create(self, request: Request) -> Response:
        """Add a user, who then needs a password link."""
        user = create_user(caller(request), **validated(NewUserSerializer, request))
        return Response(UserSerializer(user).data, status.HTTP_201_CREATED)

    def partial_update(self, request: Request, pk: int) -> Response:
        """Change a user's address or rights, or close or reopen their account."""
        user = self.get_object()
        given = UserSerializer(user, request.data, partial=True)
        given.is_valid(raise_exception=True)
        change_user(
            caller(request),
            user,
            email=given.validated_data.get("email", user.email),
            admin=given.validated_data.get("is_staff", user.is_staff),
            active=given.validated_data.get("is_active", user.is_active),
        )
        return Response(UserSerializer(user).data)

    @extend_schema(request=None, responses=PasswordLinkSerializer)
    @action(detail=True, methods=["post"], url_path="password-link")
    def password_link(self, request: Request, pk: int) -> Response:
        """Make a link with which the user chooses a password."""
        return Response({"link": grant_password_link(caller(request), self.get_object())})


_router = SimpleRouter(use_regex_path=False)
_router.register("tokens", TokenViewSet, "token")
_router.register("users", UserViewSet, "user")
urlpatterns = _router.urls
