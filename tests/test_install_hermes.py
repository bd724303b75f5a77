"""`neuralmind install-hermes-plugin`, with the real Hermes."""

import json
import shutil

import pytest
import yaml

from harness import REPOSITORY

INSTALL = "install-hermes-plugin"


def config(home):
    return json.loads((home / "plugins/neuralmind/config.json").read_text())


def status(hermes, *flags):
    plugins = json.loads(hermes.run(*flags, "plugins", "list", "--json").stdout)
    return {plugin["name"]: plugin["status"] for plugin in plugins}.get("neuralmind")


@pytest.fixture
def home(project):
    """A Hermes home in which Hermes has never run."""
    (project.home / ".hermes").mkdir()
    return project.home / ".hermes"


def test_it_is_enabled_unless_the_user_disabled_it(hermes):
    hermes.neuralmind(INSTALL)
    assert status(hermes) == "enabled"
    hermes.run("plugins", "disable", "neuralmind")
    assert "disabled" in hermes.neuralmind(INSTALL).stderr
    assert status(hermes) == "disabled"

    hermes.neuralmind(INSTALL, "--uninstall")
    assert not (hermes.home / "plugins/neuralmind").exists()
    assert "neuralmind" not in (hermes.home / "config.yaml").read_text()


def test_a_repeated_key_is_read_as_hermes_reads_it(hermes):
    with (hermes.home / "config.yaml").open("a") as file:
        file.write("plugins: {enabled: [neuralmind]}\nplugins: {disabled: [neuralmind]}\n")
    assert "the plugin is disabled" in hermes.neuralmind(INSTALL).stderr
    assert status(hermes) == "disabled"


def test_no_enable_leaves_the_config_alone(hermes):
    before = (hermes.home / "config.yaml").read_bytes()
    assert "hermes plugins enable neuralmind" in hermes.neuralmind(INSTALL, "--no-enable").stderr
    assert (hermes.home / "config.yaml").read_bytes() == before


def test_the_active_profile_is_used_unless_a_home_is_named(hermes):
    profile = hermes.home / "profiles/work"
    hermes.set_up(profile)
    (hermes.home / "active_profile").write_text("work\n")
    assert "profile work" in hermes.neuralmind(INSTALL, "--no-enable").stdout
    assert config(profile) and not (hermes.home / "plugins").exists()

    hermes.neuralmind(INSTALL, "--hermes-home", hermes.home)
    assert status(hermes, "-p", "default") == "enabled"
    assert "neuralmind" not in (profile / "config.yaml").read_text()


def test_the_mcp_server_follows_the_pin_and_keeps_the_users_settings(shop, hermes):
    def server():
        return yaml.safe_load((hermes.home / "config.yaml").read_text())["mcp_servers"][
            "neuralmind"
        ]

    hermes.run("config", "set", "mcp_servers.neuralmind.command", "neuralmind-mcp")
    hermes.neuralmind(INSTALL, "--uninstall")
    assert server() == {"command": "neuralmind-mcp"}

    hermes.neuralmind(INSTALL, "--mcp", "--no-enable")
    assert (server()["command"], server()["args"]) == (str(shop.binary), ["mcp"])
    hermes.run("config", "set", "mcp_servers.neuralmind.env.MINE", "kept")
    hermes.neuralmind(INSTALL, ".", "--no-enable")
    assert server()["env"] == {"MINE": "kept", "NEURALMIND_PROJECT": str(shop.root)}
    hermes.neuralmind(INSTALL, "--unpin", "--no-enable")
    assert server()["env"] == {"MINE": "kept"}


def test_a_missing_home_is_an_error(project):
    assert "--hermes-home" in project.run(INSTALL, code=1).stderr
    assert not (project.home / ".hermes").exists()


def test_a_home_that_is_not_set_up_gets_only_the_plugin(project, home):
    assert "not set up" in project.run(INSTALL).stderr
    assert [path.name for path in home.iterdir()] == ["plugins"]
    copied = {path.name for path in (home / "plugins/neuralmind").glob("*.py")}
    assert copied == {path.name for path in (REPOSITORY / "hermes_plugin").glob("*.py")}


def test_a_pin_and_rewind_stay_until_they_are_undone(project, home):
    assert "not built" in project.run(INSTALL, ".", "--rewind").stderr
    project.run(INSTALL)
    same = {"version": 1, "binary": str(project.binary), "mcp": False}
    assert config(home) == same | {"project": str(project.root), "rewind": True}
    project.run(INSTALL, "--unpin", "--no-rewind")
    assert config(home) == same | {"project": None, "rewind": False}


def test_the_python_neuralminds_copy_is_replaced_and_its_pin_kept(project, home):
    plugin = project.at(home / "plugins/neuralmind")
    plugin.write("__init__.py", "def register(ctx): ...\n")
    plugin.write("plugin.yaml", 'name: neuralmind\nrequires_hermes: ">=0.21.5"\n')
    plugin.write("config.json", json.dumps({"python": "/venv/bin/python", "project": "/shop"}))
    project.run(INSTALL)
    for name in ("__init__.py", "plugin.yaml"):
        assert (plugin.root / name).read_text() == (REPOSITORY / "hermes_plugin" / name).read_text()
    assert config(home)["project"] == "/shop" and "python" not in config(home)


def test_a_plugin_that_hermes_installed_gets_only_its_config(project, home):
    plugin = home / "plugins/neuralmind"
    shutil.copytree(REPOSITORY / "hermes_plugin", plugin)
    (plugin / "events.py").write_text("# newer\n")
    assert "only config.json" in project.run(INSTALL).stdout
    assert (plugin / "events.py").read_text() == "# newer\n"
    assert config(home)["binary"] == str(project.binary)


def test_a_link_is_refused_and_removed_without_its_target(project, home):
    kept = project.write("__init__.py", "# mine\n")
    (home / "plugins").mkdir()
    (home / "plugins/neuralmind").symlink_to(project.root)
    assert "symbolic link" in project.run(INSTALL, code=1).stderr
    project.run(INSTALL, "--uninstall")
    assert not (home / "plugins/neuralmind").is_symlink()
    assert list(project.root.iterdir()) == [kept]


@pytest.mark.parametrize(
    ("name", "content"), [("config.yaml", "a: [1"), ("plugins/neuralmind/config.json", "{")]
)
def test_a_broken_config_is_named_before_anything_is_written(project, home, name, content):
    file = project.at(home).write(name, content)
    assert str(file) in project.run(INSTALL, code=1).stderr
    assert [path for path in home.rglob("*") if path.is_file()] == [file]
