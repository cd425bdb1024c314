"""A real redis-server and real workers."""

import subprocess

import redis

from tests.support.runs import SCRAPY, Process, launch
from tests.support.server import free_port

PASSWORD = "hunter9"


class Cluster:
    def __init__(self, program):
        self._program, self.port, self.workers = program, free_port(), []
        self.address = f"redis://127.0.0.1:{self.port}"
        self.url = f"redis://:{PASSWORD}@127.0.0.1:{self.port}"
        self.client = redis.Redis.from_url(self.url)
        self.start_redis()

    def start_redis(self, *flags):
        flags = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", "", "--requirepass", PASSWORD, *flags]
        self._redis = Process([self._program, *flags], stdout=subprocess.PIPE, text=True)
        assert any("Ready to accept" in line for line in self._redis.stdout)

    def stop_redis(self):
        self._redis.kill()
        self._redis.communicate()

    def add_workers(self, count, url=None, **env):
        command = [*SCRAPY[:-1], "worker", "-a", f"redis={url or self.address}"]
        added = [launch(*command, env={"SITECRAWL_REDIS_PASSWORD": PASSWORD, **env}) for _ in range(count)]
        self.workers += added
        for worker in added:
            assert "waiting for requests" in worker.stderr.readline()
        return added

    def keep(self):
        for process in (self._redis, *self.workers):
            process.keep()

    def close(self):
        for worker in self.workers:
            worker.kill()
            worker.communicate()
        self.stop_redis()
