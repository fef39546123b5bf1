"""Postgres and Redis as a deployment has them: on TCP, with passwords, and not the launcher's."""

import os
import pwd
import shlex
import signal
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager

import psycopg2

from nomena.launcher.binaries import postgres_folder, redis_program
from tests.live.portal import eventually


@contextmanager
def _running(command, stop_signal, **options):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, **quiet, **options) as server:
        try:
            yield
        finally:
            server.send_signal(stop_signal)


@contextmanager
def outside_postgres(service, port):
    programs, settings = postgres_folder(), service["environment"]
    user, password = settings["POSTGRES_USER"], settings["POSTGRES_PASSWORD"]
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp"))
        options = {"cwd": folder}
        if os.geteuid() == 0:
            options["user"] = pwd.getpwnam("nobody").pw_uid
            os.chown(folder, options["user"], -1)
        with open(f"{folder}/password", "w") as file:
            print(password, file=file)
        initdb = f"data -U {user} --pwfile password -A scram-sha-256 -E UTF8 --locale C.UTF-8 -N"
        subprocess.run([programs / "initdb", *initdb.split()], check=True, **options)
        command = [programs / "postgres", *shlex.split(service["command"])[1:]]
        command += ["-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        stack.enter_context(_running(command, signal.SIGINT, **options))

        def create_database():
            try:
                connection = psycopg2.connect(
                    f"postgres://{user}:{password}@127.0.0.1:{port}/postgres"
                )
            except psycopg2.OperationalError:
                return False
            connection.autocommit = True
            connection.cursor().execute(f"CREATE DATABASE {user}")
            connection.close()
            return True

        eventually(create_database)
        yield


def outside_redis(service, port):
    command = [redis_program(), *shlex.split(service["command"])[1:]]
    return _running([*command, "--bind", "127.0.0.1", "--port", str(port)], signal.SIGKILL)
