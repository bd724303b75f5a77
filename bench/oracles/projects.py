"""The public projects on which `impact` is judged."""

from dataclasses import dataclass
from typing import Literal

Language = Literal["typescript", "python", "go"]


@dataclass(frozen=True)
class Project:
    repository: str
    commit: str
    language: Language
    held_out: bool = False
    """Reported apart. Its misses must not guide a change."""

    @property
    def group(self) -> str:
        return "held_out" if self.held_out else "tuning"


PROJECTS = (
    Project("vuejs/core", "e2bede96134f757aad5c5b33ac9be055022dbfc8", "typescript"),
    Project("honojs/hono", "28a9c128912de19f3fb28b00ae289c9b93f6f392", "typescript"),
    Project("scrapy/scrapy", "11079cb1c85b9e75a39a7269943c69d1a975d485", "python"),
    Project(
        "open-telemetry/opentelemetry-python", "0a5d76b65094a4bad414e0c0ab68981fc266f0a9", "python"
    ),
    Project("cli/cli", "44ee17760709bedf1cad7e452e61751489b81a33", "go"),
    Project("etcd-io/etcd", "c34dc7ee0048fd2bcc44d50beff002e5e8069b69", "go"),
    Project(
        "TanStack/query", "40321a0b1b3bdd0afa11f0e439642ab84cdf6afe", "typescript", held_out=True
    ),
    Project(
        "pallets/werkzeug", "1b00618e787f40dfb21eba29caf8f8be7c8e1d93", "python", held_out=True
    ),
    Project("caddyserver/caddy", "0cf03d32f7d99cf160d5375e8a40fbe3d910d515", "go", held_out=True),
)
