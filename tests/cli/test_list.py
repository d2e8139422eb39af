import json


def test_json_describes_each_parameter(cli):
    listed = {entry["name"]: entry for entry in json.loads(cli("list", "--json").stdout)}
    parameters = {each["name"]: each for each in listed["ifhht"]["parameters"]}
    assert parameters["rank"]["required"]
    assert parameters["psi"]["default"] == 0.8
    assert json.loads(cli("list", "ifhht", "--json").stdout) == [listed["ifhht"]]
    assert all(name in cli("list").stdout for name in listed)


def test_unknown_name_suggests_the_nearest(cli):
    assert "did you mean 'lrtc-tnn'" in cli("list", "lrtc_tnn", expect=2).stderr


def test_reference_page_is_current(cli, repository):
    page = (repository / "docs/algorithms.md").read_text()
    assert page == cli("list", "--markdown").stdout, "run: lacuna list --markdown > docs/algorithms.md"
